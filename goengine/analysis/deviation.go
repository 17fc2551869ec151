package analysis

import (
	"context"
	"errors"

	"psaa/goengine/assess"
	"psaa/goengine/chip"
	"psaa/goengine/table"
)

// newDeviation scores each method by d of Eq. 10, over the probes that request marks as absent.
func newDeviation(ctx context.Context, request Request, config Config) (Analysis, error) {
	d := config.Design
	methods, err := config.newMethods(ctx)
	if err != nil {
		return Analysis{}, err
	}
	sets := d.ListRowSets()
	measure := func(scan *chip.ValidatedScan, w *Workspace) error {
		var backgrounds []table.Column
		err := w.visitBackgrounds(d, methods, scan, func(method string, levels []float64) {
			backgrounds = append(backgrounds, table.Floats(method, levels))
		})
		if err != nil {
			return err
		}
		scoring := assess.Request{
			Kind: assess.KindBackground, Absent: request.Absent, AbsentSets: request.Sets, Concentrations: request.Concentrations,
			PM: table.New("pm", table.Floats(w.chipName, gatherIntensities(d, d.PM, scan))),
		}
		for _, method := range backgrounds {
			scoring.Values = table.New("background", table.Text("probeset", sets), table.Floats(w.chipName, method.Floats))
			scores, err := assess.Score(scoring)
			if err != nil {
				return err
			}
			w.addRow("deviation", table.NewField("method", method.Name),
				table.NewField("probes", int(scores.Column("probes").Ints[0])), table.NewField("d", scores.Column("d").Floats[0]))
		}
		return nil
	}
	return Analysis{Measure: measure, Finalize: poolDeviations}, nil
}

// poolDeviations weights each chip by its number of absent probes.
func poolDeviations(results *Results) error {
	methods, probes := results.groupColumn("deviation", "method", "probes")
	_, deviations := results.groupColumn("deviation", "method", "d")
	for _, method := range methods {
		var chipCount int
		var total, sumSquares float64
		for i, count := range probes[method] {
			if count > 0 {
				chipCount++
				total += count
				sumSquares += count * deviations[method][i]
			}
		}
		if chipCount == 0 {
			return errors.New("no probe is known to be absent; name sets that have no target, or pass concentrations with spikes at 0")
		}
		results.getTable("deviation_summary").Append(table.NewField("method", method), table.NewField("chips", chipCount), table.NewField("probes", int(total)), table.NewField("d", sumSquares/total))
	}
	return nil
}
