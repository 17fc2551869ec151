package quality

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"psaa/goengine/chip"
	"psaa/goengine/internal/stats"
)

const (
	minDegradationProbeCount, maxDegradationProbeCount = 5, 32
	minDegradationSetCount                             = 50
)

// degradationDesign holds the PM cells of the sets of the most frequent size, each set from 5' to 3'.
// It is empty if the probe order is unknown.
type degradationDesign struct {
	probeCount int // per set
	cells      []int32
}

func newDegradationDesign(design *chip.Design) degradationDesign {
	if design.RowPosition == nil {
		return degradationDesign{}
	}
	var setCountBySize [maxDegradationProbeCount + 1]int
	for set := range design.Sets {
		if size := len(design.GetProbes(set)); size >= minDegradationProbeCount && size <= maxDegradationProbeCount {
			setCountBySize[size]++
		}
	}
	d := degradationDesign{probeCount: slices.Index(setCountBySize[:], slices.Max(setCountBySize[:]))}
	d.cells = make([]int32, 0, d.probeCount*setCountBySize[d.probeCount])
	rows, next := make([]int32, len(design.RowSet)), slices.Clone(design.SetStart)
	for row, set := range design.RowSet {
		rows[next[set]] = int32(row)
		next[set]++
	}
	comparePositions := func(a, b int32) int { return cmp.Compare(design.RowPosition[a], design.RowPosition[b]) }
	for set := range design.Sets {
		setRows := rows[design.SetStart[set]:design.SetStart[set+1]]
		slices.SortFunc(setRows, comparePositions)
		setRows = slices.CompactFunc(setRows, func(a, b int32) bool { return comparePositions(a, b) == 0 })
		if len(design.GetProbes(set)) == d.probeCount && len(setRows) == d.probeCount && design.RowPosition[setRows[0]] != chip.NoPosition {
			for _, row := range setRows {
				d.cells = append(d.cells, design.PM[design.RowProbe[row]])
			}
		}
	}
	if len(d.cells) < minDegradationSetCount*d.probeCount {
		return degradationDesign{}
	}
	return d
}

// measure sets the degradation curve and its slope, as affy::AffyRNAdeg defines them.
func (d degradationDesign) measure(profile *Profile, cells []uint32) {
	if len(d.cells) == 0 {
		return
	}
	moments := make([]stats.Moments, d.probeCount)
	for setCells := range slices.Chunk(d.cells, d.probeCount) {
		for i, cell := range setCells {
			if value := float64(packedCell(cells[cell]).getLogRatio()); !math.IsNaN(value) {
				moments[i].Add(value, 1)
			}
		}
	}
	indices, curve := make([]float64, d.probeCount), profile.Degradation[:d.probeCount]
	for i := range moments {
		mean, variance := moments[i].GetMeanVariance()
		indices[i], curve[i] = float64(i), (mean-moments[0].GetMean())/math.Sqrt(variance/(moments[i].Weight-1))
	}
	_, profile.Metrics[DegradationSlope] = stat.LinearRegression(indices, curve, nil, false)
}
