package goengine_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
)

func TestFormat1ReferenceAppliesToSetsNamedByTranscriptCluster(t *testing.T) {
	const directory = "testdata/reference-1/"
	options, input := newOptions(goengine.ModelRMA), newFileInput(annotation.RoleProbes, directory+"probes.tsv")
	reference := must(goengine.ParseReference("rma.ref", must(os.ReadFile(directory+"rma.ref"))(t)))(t)
	paths := []string{directory + "simulated_later.CEL"}
	expected := must(loadChips(t, input, paths).runFrozen(t, options, reference))(t)

	// The cluster names are in the reverse order of the IDs.
	mps := []byte("probeset_id\ttranscript_cluster_id\tprobeset_list\n")
	for i, set := range expected.Column("probeset").Text {
		mps = fmt.Appendf(mps, "%s\tTC%d.hg.1\t%s\n", set, 999_999-i, set)
	}
	input.Files[annotation.RoleMPS] = annotation.File{Path: "clusters.mps", Data: mps}
	actual := must(loadChips(t, input, paths).runFrozen(t, options, reference))(t)
	if name := actual.Column("probeset").Text[0]; !strings.HasPrefix(name, "TC") {
		t.Fatalf("the first set is %s", name)
	}
	slices.Reverse(actual.Columns[1].Floats)
	requireClose(t, actual, expected, 0)
}
