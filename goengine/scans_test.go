package goengine_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/chip"
	"psaa/internal/shareddata"
)

func TestValuesThatAreNotRawAreRejected(t *testing.T) {
	source := simulateChips(t)
	corrected := source.selectChips(1).run(t, newOptions(goengine.ModelRMA), goengine.TaskCorrect).getValues(source.names[1])
	median := must(source.selectChips(1).openEngine(t, newOptions(goengine.ModelNone)).Run(t.Context(),
		goengine.Request{Task: goengine.TaskFit, Batch: source.selectChips(1).newBatch()}))(t).Fits.Column("median").Floats[0]
	mapValues := func(change func(float64) float64) func(*chip.Intensities) {
		return func(scan *chip.Intensities) {
			transformValues(scan, func(_ int, value float64) float64 { return change(value) })
		}
	}
	for name, test := range map[string]struct {
		change func(*chip.Intensities)
		cause  string
	}{
		"log2":       {mapValues(math.Log2), "log scale"},
		"log10":      {mapValues(math.Log10), "log scale"},
		"constant":   {mapValues(func(float64) float64 { return 100 }), "constant"},
		"empty":      {mapValues(func(float64) float64 { return math.NaN() }), "no cell"},
		"subtracted": {mapValues(func(value float64) float64 { return value - median }), "background correction"},
		"floored":    {mapValues(func(value float64) float64 { return max(value-median, 0.5) }), "background correction"},
		"PMs corrected by RMA": {func(scan *chip.Intensities) {
			for row, probe := range source.annotation.Probes {
				scan.Values[int(probe.PM.Y)*scan.Columns+int(probe.PM.X)] = corrected[row]
			}
		}, "background correction"},
	} {
		t.Run(name, func(t *testing.T) {
			e := source.selectChips(0, 1)
			test.change(&e.scans[1])
			err := e.getError(t, goengine.DefaultOptions(), goengine.TaskExpression)
			requireError(t, err, e.names[1], test.cause)
			if !errors.Is(err, chip.ErrNotRaw) {
				t.Errorf("%v is not ErrNotRaw", err)
			}
		})
	}
}

// computeMeanShift compares the first chips of two runs, in natural logarithms.
func computeMeanShift(actual, expected results) float64 {
	var shifts []float64
	name := actual.summary.Chips[0]
	for row, value := range actual.getValues(name) {
		shifts = append(shifts, math.Abs(math.Log(value/expected.getValues(name)[row])))
	}
	return stat.Mean(shifts, nil)
}

func TestInvalidCellsAreCountedAndDoNotAffectOthers(t *testing.T) {
	clean := simulateChips(t).selectChips(0, 1, 2, 3)
	corrupted := clean.selectChips(0, 1, 2, 3)
	scan := &corrupted.scans[0]
	getCell := func(row int) int {
		pm := clean.annotation.Probes[row*97].PM
		return int(pm.Y)*scan.Columns + int(pm.X)
	}
	saturationLevel := 2 * slices.Max(scan.Values)
	for i, value := range []float64{math.NaN(), 0, -5, math.Inf(1), saturationLevel, saturationLevel, saturationLevel, saturationLevel, saturationLevel, saturationLevel, saturationLevel / 3} {
		scan.Values[getCell(i)] = value
	}
	scan.Masked = []int32{int32(getCell(10))}

	for _, model := range goengine.Models[:4] {
		engine := clean.openEngine(t, newOptions(model))
		actual, expected := corrupted.runEngine(t, engine, goengine.TaskBackground), clean.runEngine(t, engine, goengine.TaskBackground)
		for column, count := range map[string]int32{"invalid": 4, "saturated": 6, "masked": 1} {
			if counts := actual.summary.Fits.Column(column).Ints; counts[0] != count {
				t.Errorf("%s: %d cells are %s, expected %d", model, counts[0], column, count)
			}
		}
		if shift := computeMeanShift(actual, expected); !(shift < 0.02) {
			t.Errorf("%s: the backgrounds moved by %v on average", model, shift)
		}
		for _, task := range []goengine.Task{goengine.TaskExpression, goengine.TaskCalls} {
			for _, column := range corrupted.runEngine(t, engine, task).Columns {
				if slices.ContainsFunc(column.Floats, math.IsNaN) {
					t.Errorf("%s: %s of %s has missing values", model, task, column.Name)
				}
			}
		}
	}
}

func TestSkipBadKeepsTheValidChips(t *testing.T) {
	e := simulateChips(t).selectChips(0, 1, 2)
	options := goengine.DefaultOptions()
	expected := e.selectChips(0, 2).run(t, options, goengine.TaskExpression)
	e.scans[1].Values = e.scans[1].Values[1:]
	requireError(t, e.getError(t, options, goengine.TaskExpression), e.names[1], "cells")

	options.SkipBad = true
	actual := e.run(t, options, goengine.TaskExpression)
	requireClose(t, actual, expected, 0)
	if skipped := actual.summary.Skipped.Column("chip").Text; !slices.Equal(skipped, e.names[1:2]) || len(actual.summary.Chips) != 2 {
		t.Errorf("skipped %v and kept %v", skipped, actual.summary.Chips)
	}
	requireError(t, e.selectChips(1).getError(t, options, goengine.TaskExpression), "no chip could be processed", e.names[1])
}

func TestFailedScansAreNamedAndSkipped(t *testing.T) {
	t.Parallel()
	valid := loadRealChip(t, "binary-u95av2", u95Table)
	random := rand.New(rand.NewPCG(1, 1))
	for name, test := range map[string]struct {
		transform func(cell int, value float64) float64
		cause     string
	}{
		"saturated":            {func(_ int, value float64) float64 { return min(200*value, 46000) }, "saturated at 46000"},
		"blank":                {func(int, float64) float64 { return 50 + 5*random.NormFloat64() }, "blank"},
		"blank with noise":     {func(int, float64) float64 { return 50 * math.Exp(0.35*random.NormFloat64()) }, "blank"},
		"mostly zero":          {func(cell int, value float64) float64 { return value * float64(cell%10/9) }, "90% of its cells are zero"},
		"saturated with noise": {func(_ int, value float64) float64 { return min(200*value, 45000+300*random.NormFloat64()) }, "saturated at about"},
		"saturated below one cell": {func(cell int, value float64) float64 {
			if cell == 777 {
				return 65000
			}
			return min(200*value, 46000)
		}, "saturated at about 46000"},
		"half blank": {func(cell int, value float64) float64 {
			return []float64{50 + 5*random.NormFloat64(), value}[2*cell/len(valid.scans[0].Values)]
		}, "50% of its area is blank"},
		"mostly missing": {func(cell int, value float64) float64 {
			return []float64{value, math.NaN(), math.NaN()}[cell%3]
		}, "PMs are missing"},
	} {
		e := valid.selectChips(0, 0)
		e.names[0] = "failed.CEL"
		transformValues(&e.scans[0], test.transform)
		for _, model := range []string{goengine.ModelNM, goengine.ModelRMA} {
			options := newOptions(model)
			err := e.getError(t, options, goengine.TaskFit)
			requireError(t, err, "failed.CEL", test.cause, "--skip-bad")
			requireKind(t, err, goengine.KindBadInput)
			options.SkipBad = true
			if summary := e.run(t, options, goengine.TaskFit).summary; !slices.Equal(summary.Chips, valid.names) {
				t.Errorf("%s, %s: the chips are %v", name, model, summary.Chips)
			}
		}
	}
}

func TestEveryRealChipIsAccepted(t *testing.T) {
	t.Parallel()
	for directory, input := range map[string]annotation.Input{
		"brain-u95av2": newRealTableInput(t, u95Table), "replicates-u95av2": newRealTableInput(t, u95Table),
		"latin-square-u95a": newRealTableInput(t, u95Table), "latin-square-u133a": newRealTableInput(t, u133Table),
		"clariom-s":      newRealTableInput(t, clariomTable),
		"hg-focus":       newFileInput(annotation.RoleCDF, shareddata.Path(t, "data/hg-focus/HG-Focus.zip")),
		"formats/cel_v3": newFileInput(annotation.RoleCDF, shareddata.Path(t, "data/formats/cdf_xda/Test3.CDF")),
	} {
		paths := slices.DeleteFunc(listRealChips(t, directory), func(path string) bool { return strings.HasSuffix(path, "test.v3.CEL") })
		options := newOptions(goengine.ModelNone)
		options.AllowMixedTypes = true
		result, err := runInput(t.Context(), goengine.Input{Paths: paths, Annotation: goengine.AnnotationInput{Input: input}}, options, goengine.TaskFit)
		if err != nil {
			t.Errorf("%s: %v", directory, err)
		} else if len(result.summary.Warnings) > 0 || containsMessage(result.summary.Notes, "PM-only") {
			t.Errorf("%s: warnings %q and notes %q", directory, result.summary.Warnings, result.summary.Notes)
		}
	}
}

func TestMaskedCellsAreMissingExceptInRMA(t *testing.T) {
	e := simulateChips(t).selectChips(0)
	scan := &e.scans[0]
	getCell := func(row int) []int32 {
		position := e.annotation.Probes[row].PM
		return []int32{position.Y*int32(scan.Columns) + position.X}
	}
	scan.Masked, scan.Outliers = getCell(0), getCell(1)
	for _, test := range []struct {
		model                        string
		removeMasked, removeOutliers bool
		isMissing                    [3]bool
	}{
		{model: goengine.ModelCombined, isMissing: [3]bool{true, false, false}},
		{model: goengine.ModelNone, removeOutliers: true, isMissing: [3]bool{true, true, false}},
		{model: goengine.ModelRMA},
		{model: goengine.ModelRMA, removeMasked: true, isMissing: [3]bool{true, false, false}},
		{model: goengine.ModelRMA, removeOutliers: true, isMissing: [3]bool{false, true, false}},
	} {
		options := newOptions(test.model)
		options.RemoveMasked, options.RemoveOutliers = test.removeMasked, test.removeOutliers
		values := e.run(t, options, goengine.TaskCorrect).getValues(e.names[0])
		for row, isMissing := range test.isMissing {
			if math.IsNaN(values[row]) != isMissing {
				t.Errorf("%+v: row %d is %v", test, row, values[row])
			}
		}
	}
}

func TestIdenticalScansCountTwiceWithAWarning(t *testing.T) {
	e := simulateChips(t).selectChips(0, 1, 0, 1)
	e.names = []string{"a", "b", "copy of a", "b with one change"}
	e.scans[3].Values[len(e.scans[3].Values)-1]++
	summary := e.run(t, newOptions(goengine.ModelRMA), goengine.TaskExpression).summary
	if len(summary.Chips) != 4 || len(summary.Warnings) != 1 || !containsMessage(summary.Warnings, "copy of a") {
		t.Errorf("chips %q, warnings %q", summary.Chips, summary.Warnings)
	}
}
