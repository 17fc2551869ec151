package report_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"psaa/goengine"
)

// freezeReference returns a request with the reference of the chips, after a round trip through its file format.
func (f fixture) freezeReference(t *testing.T, engine *goengine.Engine) goengine.Request {
	t.Helper()
	summary := must(engine.Run(t.Context(), goengine.Request{Task: goengine.TaskReference, Batch: f.newBatch()}))(t)
	encoded := must(summary.Reference.MarshalBinary())(t)
	return goengine.Request{Reference: must(goengine.ReadReference("reference", bytes.NewReader(encoded)))(t)}
}

func TestSingleChipAgainstReference(t *testing.T) {
	chips := brain.readChips(t)
	engine := chips.newEngine(t, brain.model)
	request := chips.selectChips(0, 2, 3, 6, 7).freezeReference(t, engine)

	passing := chips.selectChips(4).runReport(t, engine, request)
	passing.requirePassed(t, 0)
	passing.requireText(t, true, "compared with 5 reference chips", ">NUSE median<", ">PC1<")
	passing.requireText(t, false, "needs 3 chips")

	// The other chips of the run do not change a chip's results.
	f := chips.selectChips(4, 1, 4, 4, 4)
	f.names[2], f.names[3], f.names[4] = "degraded", "scratched", "K562"
	f.degradeRNA(2)
	scratch := injectedArtefact{x: 300, y: 300, length: 200, width: 2, angle: 1, foldChange: 2}
	scratch.applyTo(f.scans[3])
	f.scans[4] = replicates.readChips(t).scans[0]
	report := f.runReport(t, engine, request)
	for _, column := range passing.Tables[0].Columns {
		if column.Floats != nil && math.Float64bits(column.Floats[0]) != math.Float64bits(report.getMetric(column.Name)[0]) {
			t.Errorf("%s = %g in a batch, and %g alone", column.Name, report.getMetric(column.Name)[0], column.Floats[0])
		}
	}
	for index, expected := range map[int]string{1: "median NUSE", 2: "RNA degradation slope", 4: "far above the reference's"} {
		if !strings.Contains(report.getReasons(index), expected) {
			t.Errorf("%s has the reasons %q, expected %q", f.names[index], report.getReasons(index), expected)
		}
	}
	if !scratch.isDescribedIn(report.getReasons(3)) {
		t.Errorf("%+v is not described in: %s", scratch, report.getReasons(3))
	}
}

func TestNewReplicateHasNUSENearOne(t *testing.T) {
	for _, referenceCount := range []int{3, 8, 70} {
		f := generateChips(referenceCount+1, 100, 100, true)
		engine, last := f.newEngine(t, goengine.ModelNone), f.selectChips(referenceCount)
		f.names, f.scans = f.names[:referenceCount], f.scans[:referenceCount]
		report := last.runReport(t, engine, f.freezeReference(t, engine))
		if nuse := report.getMetric("nuse_median")[0]; !(math.Abs(nuse-1) < 0.03) {
			t.Errorf("%d reference chips: NUSE = %g", referenceCount, nuse)
		}
		report.requireText(t, referenceCount > 64, "compared with 64 reference chips")
	}
}

func TestReferenceWithoutBaselineWarns(t *testing.T) {
	f := generateChips(3, 60, 60, true)
	engine := f.newEngine(t, goengine.ModelRMA)
	report := f.runReport(t, engine, f.selectChips(0, 1).freezeReference(t, engine))
	if !slices.ContainsFunc(report.Warnings, func(warning string) bool { return strings.Contains(warning, "no QC baseline") }) {
		t.Errorf("warnings = %q", report.Warnings)
	}
	report.requireText(t, true, "no QC baseline", ">NUSE median<")
}
