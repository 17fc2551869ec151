package goengine_test

import (
	"math"
	"slices"
	"testing"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/chip"
	"psaa/internal/shareddata"
)

func loadExcerpt(t *testing.T, scans string, roles map[annotation.Role]string) *experiment {
	const directory = "data/formats/"
	files := map[annotation.Role]annotation.File{}
	for role, pattern := range roles {
		files[role] = annotation.File{Path: shareddata.Path(t, directory+pattern)}
	}
	return loadChips(t, annotation.Input{Files: files}, shareddata.Glob(t, directory+scans))
}

func TestTilingArrayIsFitted(t *testing.T) {
	e := loadExcerpt(t, "bpmap_starr/*.cel", map[annotation.Role]string{annotation.RoleBPMAP: "bpmap_starr/*.bpmap"})
	if r2 := e.run(t, goengine.DefaultOptions(), goengine.TaskFit).summary.Fits.Column("r2_mm").Floats; slices.Min(r2) < 0.6 {
		t.Errorf("the background explains %.2f of the MMs", r2)
	}
}

func TestFewProbesCannotRejectAListedChipType(t *testing.T) {
	e := loadExcerpt(t, "pgf_clf/huex_*.CEL", map[annotation.Role]string{annotation.RolePGF: "pgf_clf/HuEx-test.pgf", annotation.RoleCLF: "pgf_clf/HuEx-test.clf"})
	if values := e.run(t, goengine.DefaultOptions(), goengine.TaskExpression).getValues(e.names[0]); slices.ContainsFunc(values, math.IsNaN) {
		t.Error(values)
	}
	e.annotation.ChipTypes = []string{"Another"}
	requireError(t, e.getError(t, goengine.DefaultOptions(), goengine.TaskFit), "another chip type")
}

func TestMMsOffTheChipAreNamedOrIgnored(t *testing.T) {
	e := loadExcerpt(t, "bpmap_rmat/*.CEL", map[annotation.Role]string{annotation.RoleBPMAP: "bpmap_rmat/*.bpmap"})
	options := goengine.DefaultOptions()
	requireError(t, e.getError(t, options, goengine.TaskFit), "an MM of", "x=1020, y=1154")
	// This excerpt's PMs were moved, and so do not fit the scan either.
	options.Mismatches, options.TrustAnnotation = chip.MismatchesNone, true
	if training := e.run(t, options, goengine.TaskFit).summary.Fits.Column("training").Text[0]; training != "quiet_pm" {
		t.Errorf("the training set is %s", training)
	}
}
