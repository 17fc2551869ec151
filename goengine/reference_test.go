package goengine_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/chip"
	"psaa/goengine/simulate"
)

func (e *experiment) runFrozen(t *testing.T, options goengine.Options, reference *goengine.Reference) (results, error) {
	return collectResults(t.Context(), e.openEngine(t, options), goengine.Request{Task: goengine.TaskExpression, Batch: e.newBatch(), Reference: reference})
}

// createReference returns the reference of e after a round trip through its file format, and the values of e.
func (e *experiment) createReference(t *testing.T, options goengine.Options) (*goengine.Reference, results) {
	values := e.run(t, options, goengine.TaskReference)
	content := must(values.summary.Reference.MarshalBinary())(t)
	return must(goengine.ReadReference("file", bytes.NewReader(content)))(t), values
}

// newColumnBatch returns the columns that task emits for e as a batch.
func (e *experiment) newColumnBatch(t *testing.T, engine *goengine.Engine, task goengine.Task) goengine.Batch {
	columns := e.runEngine(t, engine, task)
	return goengine.Batch{
		Names: e.names, Corrected: task == goengine.TaskCorrect, Prepared: task == goengine.TaskPrepare,
		Open: func(_ context.Context, index int) (goengine.Loader, error) {
			return func(scan *chip.Intensities) error { scan.Values = columns.getValues(e.names[index]); return nil }, nil
		},
	}
}

func TestFrozenChipGetsItsValuesFromTheBatch(t *testing.T) {
	e := simulateChips(t)
	for _, model := range goengine.Models {
		for _, normalize := range []bool{true, false} {
			options := newOptions(model)
			options.Normalize = normalize
			reference, expected := e.createReference(t, options)
			requireClose(t, must(e.selectChips(5).runFrozen(t, options, reference))(t), expected, 1e-12)
		}
	}
}

func TestNewChipsKeepTheirChangesAgainstAReference(t *testing.T) {
	e, options := simulateChips(t), goengine.DefaultOptions()
	batchValues := e.run(t, options, goengine.TaskExpression)
	// The references hold chips of group a only, so their spikes show no variation.
	for _, chips := range [][]int{{0}, {0, 2, 4}} {
		reference, _ := e.selectChips(chips...).createReference(t, options)
		frozen := must(e.selectChips(6, 7).runFrozen(t, options, reference))(t)
		var actual, expected float64
		for row, set := range frozen.Columns[0].Text {
			if set >= "spike06" && set < "spike14" {
				actual += frozen.getValues(e.names[7])[row] - frozen.getValues(e.names[6])[row]
				expected += batchValues.getValues(e.names[7])[row] - batchValues.getValues(e.names[6])[row]
			}
		}
		if ratio := actual / expected; !(ratio > 0.85 && ratio < 1.15) {
			t.Errorf("against %d chips, the spikes change by %.2f times as much as in the batch", len(chips), ratio)
		}
	}
}

func TestPreparedChipsGiveTheSameValues(t *testing.T) {
	e := simulateChips(t)
	for _, model := range goengine.Models {
		engine := e.openEngine(t, newOptions(model))
		batch, expected := e.newColumnBatch(t, engine, goengine.TaskPrepare), e.runEngine(t, engine, goengine.TaskExpression)
		actual := must(collectResults(t.Context(), engine, goengine.Request{Task: goengine.TaskReference, Batch: batch}))(t)
		requireClose(t, actual, expected, 0)
		request := goengine.Request{Task: goengine.TaskExpression, Batch: batch, Reference: actual.summary.Reference}
		requireClose(t, must(collectResults(t.Context(), engine, request))(t), expected, 1e-12)
	}
}

func TestInvalidPreparedChipsAreRejected(t *testing.T) {
	e := simulateChips(t)
	for _, model := range []string{goengine.ModelCombined, goengine.ModelRMA} {
		engine := e.openEngine(t, newOptions(model))
		length := engine.GetRowCount(goengine.TaskPrepare)
		for _, values := range [][]float64{{1, 2}, slices.Repeat([]float64{math.NaN()}, length), slices.Repeat([]float64{-1}, length)} {
			batch := goengine.Batch{Names: []string{"first"}, Prepared: true, Open: func(context.Context, int) (goengine.Loader, error) {
				return func(scan *chip.Intensities) error { scan.Values = values; return nil }, nil
			}}
			_, err := engine.Run(t.Context(), goengine.Request{Task: goengine.TaskExpression, Batch: batch})
			requireError(t, err, "first", "prepare")
		}
	}
}

func TestCorrectedChipsAreSummarizedByMedianPolish(t *testing.T) {
	e := simulateChips(t)
	for _, model := range goengine.Models {
		engine := e.openEngine(t, newOptions(model))
		batch := e.newColumnBatch(t, engine, goengine.TaskCorrect)
		actual := must(collectResults(t.Context(), engine, goengine.Request{Task: goengine.TaskReference, Batch: batch}))(t)
		requireClose(t, must(e.runFrozen(t, newOptions(model), actual.summary.Reference))(t), actual, 1e-12)

		reference, expected := e.createReference(t, newOptions(model))
		if model == goengine.ModelRMA || model == goengine.ModelNone {
			requireClose(t, actual, expected, 0)
			continue
		}
		_, err := engine.Run(t.Context(), goengine.Request{Task: goengine.TaskExpression, Batch: batch, Reference: reference})
		requireError(t, err, "not corrected ones")
	}
}

func TestReferenceRequiresItsDesignAndOptions(t *testing.T) {
	e := simulateChips(t).selectChips(0, 1)
	options := newOptions(goengine.ModelPSAA)
	reference := e.run(t, options, goengine.TaskReference).summary.Reference
	getError := func(e *experiment, options goengine.Options) error {
		_, err := e.runFrozen(t, options, reference)
		return err
	}
	requireError(t, getError(e, newOptions(goengine.ModelNM)), "model psaa", "nm")
	changed := options
	changed.Temperature = 50
	requireError(t, getError(e, changed), "temperature 45")
	changed = options
	changed.Normalize = false
	requireError(t, getError(e, changed), "normalize true")
	requireError(t, getError(simulateChips(t, func(o *simulate.Options) { o.Sets += 10 }), options), "other probe sets")

	retyped := e.selectChips(0)
	retyped.scans[0].Type = "Another"
	if err := getError(retyped, options); !errors.Is(err, chip.ErrChipTypeMismatch) {
		t.Errorf("a chip of another type: %v", err)
	}
	slices.Reverse(e.annotation.Probes)
	must(e.runFrozen(t, options, reference))(t)
	e.annotation.Probes[0].Sequence = e.annotation.Probes[100].Sequence
	requireError(t, getError(e, options), "other sequences")
}

func TestCorruptReferencesAreRejected(t *testing.T) {
	reference := simulateChips(t).selectChips(0).run(t, newOptions(goengine.ModelNone), goengine.TaskReference).summary.Reference
	content := must(reference.MarshalBinary())(t)
	for offset := 0; offset < len(content); offset += 1 + offset/3 {
		flipped := slices.Clone(content)
		flipped[offset] ^= 4
		for _, corrupt := range [][]byte{flipped, content[:offset]} {
			if _, err := goengine.ParseReference("file", corrupt); !errors.Is(err, goengine.ErrReference) {
				t.Fatalf("corruption at byte %d: %v", offset, err)
			}
		}
	}
	_, err := goengine.ReadReference("endless.bin", rand.NewChaCha8([32]byte{}))
	requireError(t, err, "endless.bin", "not a psaa reference")
}

func TestReferencesOfUnknownVersionsAreRejected(t *testing.T) {
	reference, _ := simulateChips(t).selectChips(0).createReference(t, goengine.DefaultOptions())
	content := must(reference.MarshalBinary())(t)
	for original, replacement := range map[string]string{"reference 2": "reference 3", `"method_version":1`: `"method_version":9`, `"robust"`: `"future"`} {
		edited := bytes.Replace(content[:len(content)-sha256.Size], []byte(original), []byte(replacement), 1)
		checksum := sha256.Sum256(edited)
		_, err := goengine.ParseReference("later.ref", append(edited, checksum[:]...))
		requireError(t, err, "later.ref", "newer psaa")
	}
}

// Users keep their references, so the stored files, which are from three simulated chips, must never be regenerated.
func TestReferencesOfEachFormatVersion(t *testing.T) {
	const chipDirectory = "testdata/reference-1/"
	later := loadChips(t, newFileInput(annotation.RoleProbes, chipDirectory+"probes.tsv"), []string{chipDirectory + "simulated_later.CEL"})
	// The background of combined may improve between versions, but its scale may not move.
	tolerances := map[string]struct{ median, maximum float64 }{goengine.ModelRMA: {1e-9, 1e-9}, goengine.ModelCombined: {0.03, 0.5}}
	for _, path := range must(filepath.Glob("testdata/reference-*/*.ref"))(t) {
		stored := must(goengine.ParseReference(path, must(os.ReadFile(path))(t)))(t)
		model := stored.Settings["model"]
		if stored.ChipCount != 3 || stored.ChipType != simulate.ChipType || model+".ref" != filepath.Base(path) {
			t.Errorf("%s: %+v", path, stored.ReferenceInfo)
		}
		expected := strings.Fields(string(must(os.ReadFile(strings.TrimSuffix(path, "ref") + "expected"))(t)))
		for _, reference := range []*goengine.Reference{stored, must(goengine.ParseReference(path, must(stored.MarshalBinary())(t)))(t)} {
			var differences []float64
			for row, value := range must(later.runFrozen(t, newOptions(model), reference))(t).getValues(later.names[0]) {
				differences = append(differences, math.Abs(value-must(strconv.ParseFloat(expected[row], 64))(t)))
			}
			slices.Sort(differences)
			median, maximum := differences[len(expected)/2], differences[len(expected)-1]
			if tolerance := tolerances[model]; !(median <= tolerance.median && maximum <= tolerance.maximum) {
				t.Errorf("%s: a later chip's values differ by a median of %g and a maximum of %g", path, median, maximum)
			}
		}
	}
}
