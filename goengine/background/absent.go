package background

import (
	"math"

	"psaa/goengine/chip"
)

// MinLogSD keeps Estimate.LogSD positive when a fit is exact.
const MinLogSD = 1e-6

// ComputeAbsentError returns the mean and the root mean square of ln PM - ln background in the absent sets:
// those whose mean ln PM does not exceed their mean ln MM. The residuals of training MMs are unsuitable,
// because they may carry signal or have been selected for low intensity.
//
// The slices are by probe, with NaN for missing or unusable cells. With fewer than 30 absent pairs it returns 0 and defaultLogSD.
func ComputeAbsentError(d *chip.Design, logPM, logMM, logLevel []float64, defaultLogSD float64) (bias, logSD float64) {
	const minPairCount = 30
	var sum, sumSquares, pairCount float64
	for set := range d.Targets.Sets {
		var excess, setSum, setSumSquares, setPairCount float64
		for _, probe := range d.Targets.GetProbes(set) {
			if difference := logPM[probe] - logMM[probe]; !math.IsNaN(difference) {
				residual := logPM[probe] - logLevel[probe]
				excess += difference
				setSum += residual
				setSumSquares += residual * residual
				setPairCount++
			}
		}
		// The tolerance makes exact ties independent of rounding, and so of the scanner's units.
		if excess <= 1e-9 {
			// The selection biases PMs down as much as it biases MMs up, so their mean is unbiased.
			sum += setSum - excess/2
			sumSquares += setSumSquares
			pairCount += setPairCount
		}
	}
	if pairCount < minPairCount {
		return 0, max(defaultLogSD, MinLogSD)
	}
	return sum / pairCount, max(math.Sqrt(sumSquares/pairCount), MinLogSD)
}
