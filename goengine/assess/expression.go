package assess

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"psaa/goengine/internal/stats"
	"psaa/goengine/table"
)

const (
	lowConcentration = 4   // pM
	topNullCount     = 100 // the nulls that spikes are ranked against
)

func (e *experiment) scoreExpression(pairNames [][2]string) ([]table.Field, error) {
	if err := e.checkLog2(); err != nil {
		return nil, err
	}
	pairs, err := e.findPairs(pairNames)
	if err != nil {
		return nil, err
	}
	var nulls, spikes []int
	for row, set := range e.sets {
		if _, isSpiked := e.spikes[set]; isSpiked {
			spikes = append(spikes, row)
		} else if !isControl(set) {
			nulls = append(nulls, row)
		}
	}

	var auc, lowAUC, null999 runningMean
	doubled := make([]bool, len(e.sets))
	for _, pair := range pairs {
		a, b := e.values[pair[0]], e.values[pair[1]]
		var nullChanges, all, low []float64
		for _, row := range nulls {
			nullChanges = appendUnlessNaN(nullChanges, math.Abs(b[row]-a[row]))
		}
		for _, row := range spikes {
			if spike := e.spikes[e.sets[row]]; isDoubled(spike, pair) {
				doubled[row] = true
				all = appendUnlessNaN(all, b[row]-a[row])
				if spike[pair[1]] <= lowConcentration {
					low = appendUnlessNaN(low, b[row]-a[row])
				}
			}
		}
		if len(nullChanges) == 0 {
			return nil, errors.New("every set is a spike or a control, so there are no null sets to score against")
		}
		slices.Sort(nullChanges)
		topNulls := nullChanges[max(len(nullChanges)-topNullCount, 0):]
		auc.add(stats.ComputeAUC(all, topNulls, 0))
		lowAUC.add(stats.ComputeAUC(low, topNulls, 0))
		null999.add(nullChanges[len(nullChanges)-(len(nullChanges)+999)/1000])
	}
	return []table.Field{
		table.NewField("auc", auc.GetMean()), table.NewField("low_auc", lowAUC.GetMean()), table.NewField("null_999", null999.GetMean()),
		table.NewField("slope", e.computeSlope(doubled, math.Inf(1))), table.NewField("low_slope", e.computeSlope(doubled, lowConcentration)),
		table.NewField("ties", e.computeTiedFraction(nulls)), table.NewField("pairs", len(pairs)),
	}, nil
}

func isDoubled(spike []float64, pair [2]int) bool {
	// Sheets round their concentrations, as 0.125 to 0.13.
	return math.Abs(spike[pair[1]]/spike[pair[0]]-2) < 0.1
}

func (e *experiment) findPairs(pairNames [][2]string) ([][2]int, error) {
	var pairs [][2]int
	for _, names := range pairNames {
		pair := [2]int{slices.Index(e.chips, names[0]), slices.Index(e.chips, names[1])}
		if min(pair[0], pair[1]) < 0 {
			return nil, fmt.Errorf("the pair %s and %s is not among the chips", names[0], names[1])
		}
		pairs = append(pairs, pair)
	}
	if len(pairNames) == 0 {
		pairs = e.pairByConcentration()
	}
	if len(pairs) == 0 || len(e.spikes) == 0 {
		return nil, errors.New("scoring expression needs concentrations in which some chip doubles most spikes of another")
	}
	return pairs, nil
}

// pairByConcentration visits the chips in the order of their names,
// so that the pairs do not depend on the order of the columns.
func (e *experiment) pairByConcentration() [][2]int {
	order := make([]int, len(e.chips))
	for chip := range order {
		order[chip] = chip
	}
	slices.SortFunc(order, func(a, b int) int { return strings.Compare(e.chips[a], e.chips[b]) })
	var pairs [][2]int
	isPaired := make([]bool, len(e.chips))
	for _, a := range order {
		for _, b := range order {
			count := 0
			for _, spike := range e.spikes {
				if isDoubled(spike, [2]int{a, b}) {
					count++
				}
			}
			if !isPaired[b] && 2*count > len(e.spikes) {
				pairs, isPaired[b] = append(pairs, [2]int{a, b}), true
				break
			}
		}
	}
	return pairs
}

// computeSlope regresses expression on log2 concentration, pooled over the rows in mask.
func (e *experiment) computeSlope(mask []bool, maxConcentration float64) float64 {
	var xs, ys []float64
	for row, set := range e.sets {
		if !mask[row] {
			continue
		}
		for chip, concentration := range e.spikes[set] {
			if value := e.values[chip][row]; concentration > 0 && concentration <= maxConcentration && !math.IsNaN(value) {
				xs, ys = append(xs, math.Log2(concentration)), append(ys, value)
			}
		}
	}
	_, slope := stat.LinearRegression(xs, ys, nil, false)
	return slope
}

func (e *experiment) computeTiedFraction(rows []int) float64 {
	const tolerance = 1e-9
	tiedCount := 0
	for _, row := range rows {
		differs := func(values []float64) bool { return !(math.Abs(values[row]-e.values[0][row]) < tolerance) }
		if !slices.ContainsFunc(e.values, differs) {
			tiedCount++
		}
	}
	return float64(tiedCount) / float64(len(rows))
}

func appendUnlessNaN(values []float64, value float64) []float64 {
	if math.IsNaN(value) {
		return values
	}
	return append(values, value)
}
