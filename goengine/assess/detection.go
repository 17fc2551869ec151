package assess

import (
	"errors"
	"slices"

	"psaa/goengine/internal/stats"
	"psaa/goengine/table"
)

// scoreDetection counts calls among the spikes near the detection limit, 0.5 to 2 pM, and among absent sets.
func (e *experiment) scoreDetection(alpha float64) ([]table.Field, error) {
	if err := e.checkRange(0, 1, ", which is not a p-value"); err != nil {
		return nil, err
	}
	var lowCount, lowDetected, absentCount, absentDetected int
	countCall := func(p float64, total, detected *int) {
		*total++
		if p < alpha {
			*detected++
		}
	}
	for chip, rows := range e.listAbsentRows() {
		for _, row := range rows {
			countCall(e.values[chip][row], &absentCount, &absentDetected)
		}
	}
	for row, set := range e.sets {
		for chip, concentration := range e.spikes[set] {
			if concentration >= 0.5 && concentration <= 2 {
				countCall(e.values[chip][row], &lowCount, &lowDetected)
			}
		}
	}
	return []table.Field{
		table.NewField("low_detected", lowDetected), table.NewField("low_spikes", lowCount),
		table.NewField("absent_detected", absentDetected), table.NewField("absent_sets", absentCount),
	}, nil
}

// scoreControls returns the AUC of positive against negative controls, averaged over chips.
func (e *experiment) scoreControls(positive, negative []string) ([]table.Field, error) {
	isPositive, isNegative := newMembershipTest(positive), newMembershipTest(negative)
	var auc runningMean
	for _, values := range e.values {
		var positives, negatives []float64
		for row, set := range e.sets {
			if isPositive(set) {
				positives = appendUnlessNaN(positives, values[row])
			} else if isNegative(set) {
				negatives = appendUnlessNaN(negatives, values[row])
			}
		}
		slices.Sort(negatives)
		auc.add(stats.ComputeAUC(positives, negatives, 0.5))
	}
	if auc.Weight == 0 {
		return nil, errors.New("the values have no positive controls, or no negative ones")
	}
	return []table.Field{table.NewField("auc", auc.GetMean())}, nil
}
