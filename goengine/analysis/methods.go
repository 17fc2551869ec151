package analysis

import (
	"context"
	"fmt"
	"math"
	"slices"

	"psaa/goengine/background"
	"psaa/goengine/chip"
)

// method is a named background model.
type method struct {
	name  string
	model background.Model
}

func (c Config) newMethods(ctx context.Context) (methods []method, err error) {
	for _, name := range c.ModelNames {
		model, err := c.NewModel(ctx, name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		methods = append(methods, method{name, model})
	}
	return methods, nil
}

// gatherIntensities returns the intensity of cells[probe] for each annotation row. NaN is missing.
func gatherIntensities(d *chip.Design, cells []int32, scan *chip.ValidatedScan) []float64 {
	values := make([]float64, len(d.RowProbe))
	for row, probe := range d.RowProbe {
		values[row] = math.NaN()
		if cell := cells[probe]; cell != chip.NoCell {
			values[row] = scan.GetValue(cell)
		}
	}
	return values
}

// visitBackgrounds calls visit with the background of each method and then with RMA's, by annotation row.
func (w *Workspace) visitBackgrounds(d *chip.Design, methods []method, scan *chip.ValidatedScan, visit func(name string, levels []float64)) error {
	for _, method := range methods {
		estimate, err := w.fitModel(d, method.model, scan)
		if err != nil {
			return fmt.Errorf("%s: %w", method.name, err)
		}
		visit(method.name, d.GatherRows(nil, estimate.Level))
	}

	pm := gatherIntensities(d, d.PM, scan)
	sorted := slices.DeleteFunc(slices.Clone(pm), math.IsNaN)
	slices.Sort(sorted)
	if err := w.rma.Fit(background.Input{GetSortedPM: func() []float64 { return sorted }}); err != nil {
		return err
	}
	levels := slices.Clone(pm)
	w.rma.Correct(levels)
	for row, corrected := range levels {
		// RMA's background can be negative. The paper sets its logarithm to 1 in that case.
		levels[row] = max(pm[row]-corrected, math.E)
	}
	visit("rma", levels)
	return nil
}
