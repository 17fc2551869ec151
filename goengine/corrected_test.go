package goengine_test

import (
	"errors"
	"testing"

	"psaa/goengine"
	"psaa/goengine/chip"
)

func TestRealChipsAreNotCorrectedTwice(t *testing.T) {
	t.Parallel()
	for directory, tableName := range map[string]string{"brain-u95av2": u95Table, "latin-square-u133a": u133Table, "clariom-s": clariomTable} {
		raw := loadRealChip(t, directory, tableName)
		for _, model := range []string{goengine.ModelCombined, goengine.ModelNM, goengine.ModelRMA} {
			e := raw.selectChips(0)
			engine, scan := e.openEngine(t, newOptions(model)), e.scans[0]
			design := engine.GetDesign()
			for row, value := range e.runEngine(t, engine, goengine.TaskCorrect).getValues(e.names[0]) {
				scan.Values[design.PM[design.RowProbe[row]]] = value
			}
			if _, err := engine.Run(t.Context(), goengine.Request{Task: goengine.TaskFit, Batch: e.newBatch()}); !errors.Is(err, chip.ErrNotRaw) {
				t.Errorf("%s, corrected by %s: %v", directory, model, err)
			}
		}
	}
}

func TestMissingFloorIsRejectedButADarkArtefactIsNot(t *testing.T) {
	t.Parallel()
	raw := loadRealChip(t, "binary-u95av2", u95Table)
	fitTransformed := func(transform func(cell int, value float64) float64) error {
		e := raw.selectChips(0)
		transformValues(&e.scans[0], transform)
		return e.getError(t, newOptions(goengine.ModelRMA), goengine.TaskFit)
	}
	// On this chip MAS5 estimates a background of 26 and a noise of 0.6, and its lower limit is half the noise.
	if err := fitTransformed(func(_ int, value float64) float64 { return max(value-26, 0.3) }); !errors.Is(err, chip.ErrNotRaw) {
		t.Errorf("corrected as by MAS5: %v", err)
	}
	if err := fitTransformed(func(cell int, value float64) float64 {
		if cell < 20_000 {
			return value / 10
		}
		return value
	}); err != nil {
		t.Errorf("with a dark band: %v", err)
	}
}
