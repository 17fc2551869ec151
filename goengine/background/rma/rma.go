// Package rma is the background correction of RMA (Irizarry et al. 2003), as affy::rma computes it.
package rma

import (
	"errors"
	"math"
	"slices"

	"psaa/goengine/background"
)

var errTooFewValues = errors.New("too few distinct PM values for RMA's background")

// Corrector models intensity as N(Mu, Sigma²) noise plus an exponential signal of rate Alpha.
// It is a background.OrderPreserver. The zero value is ready for Fit.
type Corrector struct {
	Mu, Sigma, Alpha float64

	density kernelDensity
}

// Fit estimates Mu, Sigma and Alpha from the sorted PM intensities.
func (c *Corrector) Fit(input background.Input) error {
	sorted := input.GetSortedPM()
	belowModeCount, _ := slices.BinarySearch(sorted, c.density.findMode(sorted))
	if belowModeCount < 2 {
		return errTooFewValues
	}
	c.Mu = c.density.findMode(sorted[:belowModeCount])
	lowerEnd, _ := slices.BinarySearch(sorted, c.Mu)
	upperStart, _ := slices.BinarySearch(sorted, math.Nextafter(c.Mu, math.Inf(1)))
	if lowerEnd < 2 || len(sorted)-upperStart < 2 {
		return errTooFewValues
	}
	var sumSquares float64
	for _, value := range sorted[:lowerEnd] {
		sumSquares += (value - c.Mu) * (value - c.Mu)
	}
	c.Sigma = math.Sqrt(2 * sumSquares / float64(lowerEnd-1))
	c.Alpha = 1 / (c.density.findMode(sorted[upperStart:]) - c.Mu)
	return nil
}

// Correct replaces each intensity by the conditional expectation of its signal.
func (c *Corrector) Correct(values []float64) {
	// Above this z-score the truncation changes the mean by less than a rounding error.
	const maxTruncatedZScore = 9
	previous, corrected := math.NaN(), math.NaN()
	for i, value := range values {
		if value != previous {
			previous, corrected = value, value-c.Mu-c.Alpha*c.Sigma*c.Sigma
			if z := corrected / c.Sigma; z < maxTruncatedZScore {
				corrected = c.Sigma * computeTruncatedMean(z)
			}
		}
		values[i] = corrected
	}
}

// GetStatistics implements background.Corrector.
func (c *Corrector) GetStatistics() []background.Parameter {
	return []background.Parameter{{Name: "mu", Value: c.Mu}, {Name: "sigma", Value: c.Sigma}, {Name: "alpha", Value: c.Alpha}}
}

// PreservesOrder implements background.OrderPreserver.
func (*Corrector) PreservesOrder() {}

// computeTruncatedMean returns the mean of N(z, 1) truncated to positive values: z + φ(z)/Φ(z).
func computeTruncatedMean(z float64) float64 {
	const underflowZScore = -35
	if z < underflowZScore {
		return -1/z + 2/(z*z*z)
	}
	return z + math.Sqrt(2/math.Pi)*math.Exp(-z*z/2)/math.Erfc(-z/math.Sqrt2)
}
