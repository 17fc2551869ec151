package goengine_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/chip"
	"psaa/goengine/simulate"
	"psaa/internal/shareddata"
)

func TestMixedTypesNeedTheOverride(t *testing.T) {
	paths := []string{shareddata.Glob(t, "data/latin-square-u95a/*.gz")[0], shareddata.Path(t, "data/binary-u95av2/GSM242895.CEL")}
	options := newOptions(goengine.ModelNone)
	_, err := goengine.ListChips(t.Context(), goengine.Input{Paths: paths}, options)
	requireError(t, err, "HG_U95A (1521a", "HG_U95Av2 (GSM242895.CEL)")
	e := loadChips(t, newRealTableInput(t, u95Table), paths)
	requireError(t, e.getError(t, options, goengine.TaskFit), "several types")

	e.scans[1].Type = ""
	e.run(t, options, goengine.TaskFit)
	options.AllowMixedTypes = true
	must(goengine.ListChips(t.Context(), goengine.Input{Paths: paths}, options))(t)
	_, err = goengine.ListChips(t.Context(), goengine.Input{Paths: append(paths, shareddata.Path(t, "data/hg-focus/sample01.CEL"))}, options)
	requireError(t, err, "sizes", "HG-Focus")
}

func TestAnnotationOfAnotherChipIsRejected(t *testing.T) {
	original := loadRealChips(t, "binary-u95av2", u95Table)
	rotated, transposed := original.selectChips(0), original.selectChips(0)
	slices.Reverse(rotated.scans[0].Values)
	for cell, value := range original.scans[0].Values {
		transposed.scans[0].Values[cell%640*640+cell/640] = value
	}
	for name, e := range map[string]*experiment{
		"rotated": rotated, "transposed": transposed,
		"a larger chip":  loadRealChip(t, "latin-square-u133a", u95Table),
		"a smaller chip": loadRealChip(t, "hg-focus", u95Table),
	} {
		for _, model := range goengine.Models {
			if err := e.getError(t, newOptions(model), goengine.TaskExpression); !errors.Is(err, chip.ErrChipTypeMismatch) {
				t.Errorf("%s, %s: %v", name, model, err)
			}
		}
	}
	options := newOptions(goengine.ModelNM)
	options.TrustAnnotation = true
	rotated.run(t, options, goengine.TaskFit)
}

func shiftProbes(e *experiment, dx, dy int32) *experiment {
	return e.transformProbes(func(p *chip.Probe) bool {
		p.PM.X, p.PM.Y = p.PM.X+dx, p.PM.Y+dy
		return p.PM.X >= 0 && p.PM.Y >= 0 && int(p.PM.X) < e.scans[0].Columns && int(p.PM.Y) < e.scans[0].Rows
	})
}

func loadTestChips(t *testing.T) map[string]*experiment {
	return map[string]*experiment{
		"HG-U95Av2": loadRealChip(t, "brain-u95av2", u95Table), "HG-U133A": loadRealChip(t, "latin-square-u133a", u133Table),
		"Clariom S": loadRealChip(t, "clariom-s", clariomTable), "simulated": simulateChips(t).selectChips(0),
		"simulated PM-only": simulateChips(t, func(o *simulate.Options) { o.PMOnly = true }).selectChips(0),
	}
}

func TestShiftedCoordinatesAreNamed(t *testing.T) {
	t.Parallel()
	for name, e := range loadTestChips(t) {
		t.Run(name, func(t *testing.T) {
			for _, shift := range [][2]int32{{1, 1}, {1, 0}, {0, 1}, {-1, -1}, {0, -1}} {
				err := shiftProbes(e, shift[0], shift[1]).getError(t, newOptions(goengine.ModelNone), goengine.TaskFit)
				requireError(t, err, fmt.Sprintf("offset of x%+d, y%+d", -shift[0], -shift[1]))
				requireKind(t, err, goengine.KindChipTypeMismatch)
			}
		})
	}
}

func TestShiftedCoordinatesAreRejectedByEveryModel(t *testing.T) {
	shifted := shiftProbes(simulateChips(t).selectChips(0), 0, 1)
	for _, model := range goengine.Models {
		requireError(t, shifted.getError(t, newOptions(model), goengine.TaskExpression), "count from 1", "subtract 1 from y")
	}
}

func TestShiftedCoordinatesAreDetectedWithOnlySetsOrOnlySequences(t *testing.T) {
	t.Parallel()
	for name, e := range map[string]*experiment{
		"CDF": loadChips(t, newFileInput(annotation.RoleCDF, shareddata.Path(t, "data/hg-focus/HG-Focus.zip")), listRealChips(t, "hg-focus")[:1]),
		"singleton sets": loadRealChip(t, "binary-u95av2", u95Table).transformProbes(func(p *chip.Probe) bool {
			p.Set = fmt.Sprint(p.PM)
			return true
		}),
	} {
		t.Run(name, func(t *testing.T) {
			options := newOptions(goengine.ModelNone)
			e.run(t, options, goengine.TaskFit)
			requireError(t, shiftProbes(e, 1, 0).getError(t, options, goengine.TaskFit), "x-1, y+0")
			requireError(t, shiftProbes(e, 0, 1).getError(t, options, goengine.TaskFit), "x+0, y-1")
		})
	}
}

func TestInspectDetectsShiftedCoordinates(t *testing.T) {
	e, directory := simulateChips(t).selectChips(0), t.TempDir()
	paths := []string{must(simulate.Write(t.Context(), directory, simulate.DefaultOptions()))(t)[0], filepath.Join(directory, "shifted.tsv")}
	for shift, expected := range []string{"yes", "no"} {
		content := []byte("probeset\tx\ty\tsequence\n")
		for _, p := range shiftProbes(e, 0, int32(shift)).annotation.Probes {
			content = fmt.Appendf(content, "%s\t%d\t%d\t%s\n", p.Set, p.PM.X, p.PM.Y, p.Sequence)
		}
		must(0, os.WriteFile(paths[1], content, 0o600))(t)
		inspection := must(goengine.Inspect(t.Context(), paths, "", 1))(t)
		if len(inspection.Notes) > 0 {
			t.Errorf("shift %d: notes %q", shift, inspection.Notes)
		}
		files := inspection.Files
		if problem := files.Column("problem").Text[0]; files.Column("fits_annotation").Text[0] != expected || strings.Contains(problem, "y-1") != (shift == 1) {
			t.Errorf("shift %d: %+v", shift, files)
		}
	}
}

func TestPMOnlyTableOnEvenRowsHasNoMismatches(t *testing.T) {
	t.Parallel()
	e := loadRealChip(t, "clariom-s", clariomTable).transformProbes(func(p *chip.Probe) bool { return p.PM.Y%2 == 0 })
	options := newOptions(goengine.ModelNM)
	actual := e.run(t, options, goengine.TaskBackground)
	options.Mismatches = chip.MismatchesNone
	requireClose(t, actual, e.run(t, options, goengine.TaskBackground), 0)
	if !containsMessage(actual.summary.Notes, "PM-only") {
		t.Errorf("notes %q", actual.summary.Notes)
	}
}

func TestDirectionFollowsTheIntensities(t *testing.T) {
	t.Parallel()
	experiments := loadTestChips(t)
	experiments["CG-rich probes"] = experiments["HG-U95Av2"].transformProbes(func(p *chip.Probe) bool {
		return strings.Count(p.Sequence, "CG") > strings.Count(p.Sequence, "GC")
	})
	experiments["yeast tiling"] = loadExcerpt(t, "bpmap_starr/wt*.cel", map[annotation.Role]string{annotation.RoleBPMAP: "bpmap_starr/*.bpmap"})
	for name, e := range experiments {
		options := newOptions(goengine.ModelNone)
		e.annotation.IsDirectionKnown = false
		reversed := e.transformProbes(func(p *chip.Probe) bool {
			p.Sequence = string(chip.AppendReverse(nil, p.Sequence))
			return true
		})
		if name == "Clariom S" { // its table was made from a PGF file
			e, reversed = reversed, e
		}
		forwardDesign, revisedDesign := e.openEngine(t, options).GetDesign(), reversed.openEngine(t, options).GetDesign()
		if containsMessage(forwardDesign.Notes, "fit the intensities as") || !containsMessage(revisedDesign.Notes, "fit the intensities as") ||
			!slices.Equal(forwardDesign.Sequence, revisedDesign.Sequence) {
			t.Errorf("%s: notes %q for the forward table and %q for the reversed one", name, forwardDesign.Notes, revisedDesign.Notes)
		}
		reversed.annotation.IsDirectionKnown = true
		unrevisedDesign := reversed.openEngine(t, options).GetDesign()
		if slices.Equal(unrevisedDesign.Sequence, forwardDesign.Sequence) || !unrevisedDesign.MatchesProbeDigest(revisedDesign.ComputeProbeDigest()) {
			t.Errorf("%s: a known direction was changed, or its digest does not match", name)
		}
	}
}

func TestRotatedTableIsNotReportedAsAnOffset(t *testing.T) {
	e := simulateChips(t).selectChips(0)
	for dy := range int32(2) {
		rotated := e.transformProbes(func(p *chip.Probe) bool {
			p.PM = chip.Position{X: int32(e.scans[0].Columns) - 1 - p.PM.X, Y: int32(e.scans[0].Rows) - 1 - p.PM.Y - dy}
			return true
		})
		requireError(t, rotated.getError(t, newOptions(goengine.ModelRMA), goengine.TaskFit), "rotated")
	}
}

func TestPreparedChipsCarryTheRevision(t *testing.T) {
	options := goengine.DefaultOptions()
	reversed := simulateChips(t).selectChips(0, 1, 2).transformProbes(func(p *chip.Probe) bool {
		p.Sequence = string(chip.AppendReverse(nil, p.Sequence))
		return true
	})
	input := reversed.newInput()
	input.Batch = reversed.newColumnBatch(t, reversed.openEngine(t, options), goengine.TaskPrepare)
	input.Batch.Columns, input.Batch.Rows = reversed.scans[0].Columns, reversed.scans[0].Rows
	actual := must(runInput(t.Context(), input, options, goengine.TaskExpression))(t)
	requireClose(t, actual, reversed.run(t, options, goengine.TaskExpression), 0)
	if !containsMessage(actual.summary.Notes, "were reversed") {
		t.Errorf("notes %q", actual.summary.Notes)
	}
}
