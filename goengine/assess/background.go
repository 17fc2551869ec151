package assess

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"psaa/goengine/table"
)

// scoreBackground returns d, the mean of (ln PM - ln background)² over absent probes, and their R², averaged over chips.
// An estimate that copies the PM has d = 0, so it also returns leak.
func (e *experiment) scoreBackground(request Request) ([]table.Field, error) {
	if request.PM == nil {
		return nil, errors.New("scoring a background needs the PM intensities")
	}
	var d, r2 runningMean
	for chip, rows := range e.listAbsentRows() {
		pm := request.PM.Column(e.chips[chip])
		if pm == nil || len(pm.Floats) != len(e.sets) {
			return nil, fmt.Errorf("the PM intensities have no column %s of %d numbers", e.chips[chip], len(e.sets))
		}
		var observed, estimated []float64
		for _, row := range rows {
			y, fit := math.Log(pm.Floats[row]), math.Log(e.values[chip][row])
			if square := (y - fit) * (y - fit); square < math.Inf(1) {
				d.add(square)
				observed, estimated = append(observed, y), append(estimated, fit)
			}
		}
		if len(observed) > 1 {
			r2.add(stat.RSquaredFrom(estimated, observed, nil))
		}
	}
	leak, err := e.computeSignalLeakage(request.LeakageSet)
	return []table.Field{
		table.NewField("d", d.GetMean()), table.NewField("leak", leak), table.NewField("r2", r2.GetMean()), table.NewField("probes", int(d.Weight)),
	}, err
}

// computeSignalLeakage returns a spike's geometric mean background at its highest concentration over that at 0 pM.
func (e *experiment) computeSignalLeakage(set string) (float64, error) {
	if set == "" {
		var maxConcentration float64
		for _, name := range slices.Sorted(maps.Keys(e.spikes)) {
			if spike := e.spikes[name]; slices.Contains(spike, 0) && slices.Max(spike) > maxConcentration {
				set, maxConcentration = name, slices.Max(spike)
			}
		}
		if set == "" {
			return math.NaN(), nil
		}
	}
	spike, isSpiked := e.spikes[set]
	if !isSpiked {
		return 0, fmt.Errorf("leak_set is %s, which has no concentrations", set)
	}
	var atMaximum, atZero runningMean
	for row, name := range e.sets {
		if name != set {
			continue
		}
		for chip, concentration := range spike {
			switch concentration {
			case 0:
				atZero.add(math.Log(e.values[chip][row]))
			case slices.Max(spike):
				atMaximum.add(math.Log(e.values[chip][row]))
			}
		}
	}
	return math.Exp(atMaximum.GetMean() - atZero.GetMean()), nil
}
