package expression

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// target is the distribution of a quantile-normalized chip: the mean of the sorted chips, in log2, by half rank.
type target []float64

// newTarget tabulates quantiles, which has one value per member. It returns nil if there are none.
func newTarget(quantiles []float64) target {
	if len(quantiles) == 0 {
		return nil
	}
	t := make(target, 2*len(quantiles)-1)
	for halfRank := range t {
		t[halfRank] = math.Log2((quantiles[halfRank/2] + quantiles[(halfRank+1)/2]) / 2)
	}
	return t
}

// normalize sets dst to the log2 values at halfRanks.
func (t target) normalize(dst []float64, halfRanks []uint32) {
	for i, halfRank := range halfRanks {
		dst[i] = math.NaN()
		if halfRank != missingRank {
			dst[i] = t[halfRank]
		}
	}
}

// addQuantiles adds a chip's sorted values to sums, interpolating them if some are missing.
func addQuantiles(sums, sorted []float64) {
	if len(sorted) == len(sums) {
		floats.Add(sums, sorted)
		return
	}
	step := float64(len(sorted)-1) / float64(len(sums)-1)
	for i := range sums {
		sums[i] += interpolateRank(sorted, float64(i)*step)
	}
}

func interpolateRank(sorted []float64, rank float64) float64 {
	low := min(int(rank), len(sorted)-1)
	high := min(low+1, len(sorted)-1)
	return sorted[low] + (rank-float64(low))*(sorted[high]-sorted[low])
}
