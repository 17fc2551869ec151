package analysis

import (
	"context"

	"psaa/goengine/chip"
	"psaa/goengine/table"
)

// newProfile lists the PMs, the MMs and each method's background for request.Sets, which must be in the design.
func newProfile(ctx context.Context, request Request, config Config) (Analysis, error) {
	d := config.Design
	methods, err := config.newMethods(ctx)
	if err != nil {
		return Analysis{}, err
	}
	rowsBySet := map[string][]int{}
	var distinct []string
	for _, set := range request.Sets {
		if _, seen := rowsBySet[set]; !seen {
			rowsBySet[set], distinct = nil, append(distinct, set)
		}
	}
	for row, set := range d.RowSet {
		if rows, isSelected := rowsBySet[d.Sets[set]]; isSelected {
			rowsBySet[d.Sets[set]] = append(rows, row)
		}
	}
	return Analysis{Measure: func(scan *chip.ValidatedScan, w *Workspace) error {
		addSeries := func(series string, values []float64) {
			for _, set := range distinct {
				for i, row := range rowsBySet[set] {
					position := d.GetPosition(d.PM[d.RowProbe[row]])
					w.addRow("profile", table.NewField("probeset", set), table.NewField("probe", i+1), table.NewField("x", int(position.X)), table.NewField("y", int(position.Y)),
						table.NewField("series", series), table.NewField("intensity", values[row]))
				}
			}
		}
		addSeries("PM", gatherIntensities(d, d.PM, scan))
		if d.Paired {
			addSeries("MM", gatherIntensities(d, d.MM, scan))
		}
		return w.visitBackgrounds(d, methods, scan, addSeries)
	}}, nil
}
