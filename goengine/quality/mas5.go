package quality

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"psaa/goengine/chip"
)

// computeMAS5Signal returns the log2 signal of a set as in Affymetrix's Statistical Algorithms Description Document (2002),
// or NaN without valid pairs. It omits the background, which cancels in PM - MM.
func computeMAS5Signal(design *chip.Design, set int, intensities []float64) float64 {
	const contrastTau, scaleTau = 0.03, 10
	var logPMs, logRatios []float64
	for _, probe := range design.GetProbes(set) {
		if design.MM[probe] == chip.NoCell {
			continue
		}
		if pm, mm := intensities[design.PM[probe]], intensities[design.MM[probe]]; chip.IsValid(pm) && chip.IsValid(mm) {
			logPMs, logRatios = append(logPMs, math.Log2(pm)), append(logRatios, math.Log2(pm/mm))
		}
	}
	// Where MM is not below PM, the ideal mismatch has the set's typical ratio.
	typicalRatio := computeBiweight(logRatios)
	if typicalRatio <= contrastTau {
		typicalRatio = contrastTau / (1 + (contrastTau-typicalRatio)/scaleTau)
	}
	signals := make([]float64, len(logPMs))
	for i, logRatio := range logRatios {
		if logRatio <= 0 {
			logRatio = typicalRatio
		}
		signals[i] = logPMs[i] + math.Log2(1-math.Exp2(-logRatio))
	}
	return computeBiweight(signals)
}

// computeBiweight returns Tukey's one-step biweight of values, or NaN if there are none.
func computeBiweight(values []float64) float64 {
	const tuningConstant, epsilon = 5, 1e-4
	weights := make([]float64, len(values))
	copy(weights, values)
	median := computePresentMedian(weights)
	for i, value := range values {
		weights[i] = math.Abs(value - median)
	}
	limit := tuningConstant*computePresentMedian(weights) + epsilon
	for i, value := range values {
		u := (value - median) / limit
		weights[i] = math.Pow(max(1-u*u, 0), 2)
	}
	return stat.Mean(values, weights)
}
