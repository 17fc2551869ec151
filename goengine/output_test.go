package goengine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
)

func TestOutputNeverReplacesAnInputOrSourceData(t *testing.T) {
	input, other := simulateFiles(t), simulateFiles(t)
	directory := t.TempDir()
	listPath := writeFile(t, filepath.Join(directory, "list.txt"), strings.Join(input.Paths, "\n"))
	energiesPath := writeFile(t, filepath.Join(directory, "energies.txt"), "text")
	linkPath := filepath.Join(directory, "link.txt")
	must(0, os.Link(energiesPath, linkPath))(t)
	protected := []string{
		listPath, energiesPath, linkPath, directory, input.Paths[1], input.Annotation.Files[annotation.RoleProbes].Path,
		other.Paths[0], other.Annotation.Files[annotation.RoleProbes].Path,
	}
	input.Paths, input.OtherInputs = []string{listPath}, []string{energiesPath}
	open := func(output string) error {
		input.Outputs = []string{output}
		_, _, err := goengine.Open(t.Context(), input, newOptions(goengine.ModelNone), nil)
		return err
	}
	for _, output := range protected {
		requireError(t, open(output), goengine.ErrOption.Error(), output)
	}
	earlierResult := writeFile(t, filepath.Join(directory, "expression.tsv"), "probeset\ta.CEL\n1_at\t2.5\n")
	for _, output := range []string{"", "-", os.DevNull, filepath.Join(directory, "new.tsv"), earlierResult} {
		if err := open(output); err != nil {
			t.Errorf("%q: %v", output, err)
		}
	}
}
