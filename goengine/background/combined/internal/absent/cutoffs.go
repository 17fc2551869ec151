package absent

import (
	"math"

	"psaa/goengine/internal/stats"
)

// cutoffs are the signal scores between which a probe's weight falls linearly from 1 to 0.
// With a hard threshold, a rounding error could change the training set.
type cutoffs struct{ lower, upper float64 }

// getLine returns the weight in the form (end - score) * slope.
func (c cutoffs) getLine() (end, slope float32) {
	const minWidth = 1e-3
	width := max(c.upper-c.lower, minWidth)
	return float32(c.lower + width), float32(1 / width)
}

// computeAbsentCutoffs selects the lowest 40% of scores, or fewer if the lowest mode is smaller.
// The upper part of that mode contains weak signal, and 40% suffices for training.
func computeAbsentCutoffs(scores []float64) cutoffs {
	mode, width := findLowestMode(scores)
	return cutoffs{min(mode+1.2*width, selectQuantile(scores, 0.3)), min(mode+2.8*width, selectQuantile(scores, 0.5))}
}

// computeResidualCutoffs selects the whole lowest mode, including the long upper tail of background.
func computeResidualCutoffs(scores []float64) cutoffs {
	mode, width := findLowestMode(scores)
	return cutoffs{mode + 2*width, mode + 5*width}
}

func selectQuantile(values []float64, p float64) float64 {
	return stats.Select(values, int(p*float64(len(values))))
}

// findLowestMode locates the mode of the absent probes, whatever their fraction, by mean shift from a low quantile.
// The width is measured on the mode's lower tail, which contains no signal.
func findLowestMode(scores []float64) (mode, width float64) {
	const meanShiftIterationCount = 12
	mode = selectQuantile(scores, 0.15)
	radius := 2.5 * (mode - selectQuantile(scores, 0.03))
	for range meanShiftIterationCount {
		var weightSum, offsetSum float64
		for _, score := range scores {
			offset := score - mode
			weight := radius*radius - offset*offset
			weight += math.Abs(weight) // 2 * max(weight, 0), without a branch
			weightSum, offsetSum = weightSum+weight, offsetSum+weight*offset
		}
		if weightSum > 0 {
			mode += offsetSum / weightSum
		}
	}
	var lowerTail stats.Moments
	for _, score := range scores {
		lowerTail.Add(mode-score, min(max(mode-score, 0), radius/4))
	}
	if lowerTail.Weight == 0 {
		return mode, 0
	}
	return mode, lowerTail.GetMean()
}
