package analysis

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/stat"

	"psaa/goengine/background/neighbor"
	"psaa/goengine/chip"
	"psaa/goengine/table"
)

// newStacking compares the neighbor model's dinucleotide strengths, averaged over chips, with RNA/DNA stacking energies.
func newStacking(ctx context.Context, _ Request, config Config) (Analysis, error) {
	model, err := config.NewModel(ctx, "neighbor")
	measure := func(scan *chip.ValidatedScan, w *Workspace) error {
		estimate, err := w.fitModel(config.Design, model, scan)
		if err != nil {
			return err
		}
		coefficients := estimate.GetCoefficients().(*neighbor.Coefficients)
		for i, strength := range coefficients.Strengths {
			w.addRow("strengths", table.NewField("dinucleotide", neighbor.GetDinucleotide(i)), table.NewField("strength", strength))
		}
		addWeight := func(name string, weight float64) {
			w.addRow("weights", table.NewField("parameter", name), table.NewField("weight", weight))
		}
		for i, weight := range coefficients.NeighborWeights {
			addWeight(fmt.Sprint("p", i+1), weight)
		}
		addWeight("p_l", coefficients.Linear)
		addWeight("p_p", coefficients.Quadratic)
		return nil
	}
	return Analysis{Measure: measure, Finalize: summarizeStrengths}, err
}

func summarizeStrengths(results *Results) error {
	dinucleotides, strengths := results.groupColumn("strengths", "dinucleotide", "strength")
	stacking := results.getTable("stacking")
	for i, name := range dinucleotides {
		mean, sd := stat.MeanStdDev(strengths[name], nil)
		stacking.Append(table.NewField("dinucleotide", name), table.NewField("dG", neighbor.Stacking[i]), table.NewField("strength", mean), table.NewField("sd", sd))
	}
	means := stacking.Column("strength").Floats
	fit := fitLine(neighbor.Stacking[:], means)
	results.getTable("stacking_fit").Append(table.NewField("chips", len(strengths[dinucleotides[0]])), table.NewField("r", neighbor.ComputeStackingR(means)),
		table.NewField("intercept", fit.intercept), table.NewField("slope", fit.slope))
	return nil
}
