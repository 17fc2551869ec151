package robust

import (
	"math"
	"slices"

	"psaa/goengine/internal/stats"
)

// positionCount is the resolution of a spline's domain.
const positionCount = 256

// spline is a basis of linear B-splines in one covariate, with knots at quantiles of it.
type spline struct {
	knotCount int
	positions []uint8 // by item: the covariate, on a scale on which the knots are equally spaced
}

// newSpline puts a knot at each of the ascending probabilities. The spline is constant beyond the outer knots.
func newSpline(covariate []float32, probabilities []float64) spline {
	sorted := sampleValues(covariate)
	slices.Sort(sorted)
	knots := make([]float32, len(probabilities))
	for i, probability := range probabilities {
		knots[i] = float32(sorted[int(probability*float64(len(sorted)-1))])
	}
	// The position is a sum of ramps, one for each interval between knots.
	slopes, positionsPerInterval := make([]float32, len(knots)-1), (positionCount-1)/float32(len(knots)-1)
	for i := range slopes {
		slopes[i] = 1 / max(knots[i+1]-knots[i], 1e-6)
	}
	s := spline{knotCount: len(knots), positions: make([]uint8, len(covariate))}
	for item, x := range covariate {
		interval := 0
		for _, knot := range knots[1:len(slopes)] {
			interval += int(math.Float32bits(knot-x) >> 31) // 1 if x > knot, without a branch
		}
		fraction := clamp((x-knots[interval])*slopes[interval], 0, 1)
		s.positions[item] = uint8((float32(interval)+fraction)*positionsPerInterval + 0.5)
	}
	return s
}

// locate returns the knot at or below position, and the weight of the next knot.
func (s spline) locate(position uint8) (knot int, fraction float32) {
	x := float32(position) * float32(s.knotCount-1) / (positionCount - 1)
	knot = min(int(x), s.knotCount-2)
	return knot, x - float32(knot)
}

// appendBasis appends the values of the basis functions for item.
func (s spline) appendBasis(dst []float32, item int) []float32 {
	knot, fraction := s.locate(s.positions[item])
	dst = append(dst, make([]float32, s.knotCount)...)
	basis := dst[len(dst)-s.knotCount:]
	basis[knot], basis[knot+1] = 1-fraction, fraction
	return dst
}

// tabulate evaluates the spline at every position.
func (s spline) tabulate(coefficients []float32) (values [positionCount]float32) {
	for position := range values {
		knot, fraction := s.locate(uint8(position))
		values[position] = (1-fraction)*coefficients[knot] + fraction*coefficients[knot+1]
	}
	return values
}

// sampleValues returns an evenly spaced sample of values, large enough for their quantiles.
func sampleValues(values []float32) []float64 {
	const maxSampleSize = 8192
	sample := make([]float64, 0, min(len(values), maxSampleSize))
	for i := 0; i < len(values); i += 1 + len(values)/maxSampleSize {
		sample = append(sample, float64(values[i]))
	}
	return sample
}

// estimateQuantile returns a quantile of a sample of values, which must not be empty.
func estimateQuantile(values []float32, probability float64) float32 {
	sample := sampleValues(values)
	return float32(stats.Select(sample, int(probability*float64(len(sample)-1))))
}

// clamp is faster than min and max, which must order NaN and signed zeros.
func clamp(x, low, high float32) float32 {
	if x < low {
		x = low
	}
	if x > high {
		x = high
	}
	return x
}
