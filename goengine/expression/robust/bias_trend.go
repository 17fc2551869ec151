package robust

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"psaa/goengine/internal/stats"
	"psaa/goengine/internal/vec"
)

var trendKnots = []float64{0.001, 0.03, 0.465, 0.9, 0.97, 0.995, 0.9995}

// levelTrend is the part of a chip's bias that whole sets share, as a function of their mean expression.
// Its fit seeks the mode of the sets' changes, so it follows the unchanged sets even if many others move one way.
type levelTrend struct {
	spline       spline    // by segment
	informations []float32 // by segment
}

func newLevelTrend(mean *meanChip, backgroundFractions []float32, segments *segmentModel) *levelTrend {
	const offsetFraction = 0.2 // of the mean background, which is 1
	logSignals := make([]float32, len(backgroundFractions))
	vec.Exp(logSignals, mean.logPM)
	for member, fraction := range backgroundFractions {
		logSignals[member] = logSignals[member]*(1-fraction) + offsetFraction
	}
	vec.Log(logSignals, logSignals)
	levels := segments.sumWeighted(nil, logSignals)
	vec.Div(levels, levels, segments.sumWeighted(nil, slices.Repeat([]float32{1}, len(logSignals))))
	return &levelTrend{spline: newSpline(levels, trendKnots), informations: segments.informations}
}

// replaceByTrend replaces each segment's change by the trend at its level.
func (t *levelTrend) replaceByTrend(changes []float32, noise float32) {
	trend := t.fit(changes, noise)
	for i, position := range t.spline.positions {
		changes[i] = trend[position]
	}
}

// fit returns the trend in changes, by spline position. It is a redescending M-estimate that starts from
// the least-squares curve, moved to the densest cluster of its residuals.
func (t *levelTrend) fit(changes []float32, noise float32) (trend [positionCount]float32) {
	const iterationCount, tuningConstant = 6, 2
	trend = t.fitWeighted(changes, &trend, noise, t.estimateExcessVariance(changes, &trend, noise), math.Inf(1))
	shift := findMode(t.sampleUpperSegments(func(i int, position uint8) float32 { return changes[i] - trend[position] }))
	vec.Affine(trend[:], trend[:], 1, shift)
	for range iterationCount {
		trend = t.fitWeighted(changes, &trend, noise, t.estimateExcessVariance(changes, &trend, noise), tuningConstant)
	}
	return trend
}

// fitWeighted is one step of reweighted least squares from previous. An infinite tuningConstant gives no robust weights.
func (t *levelTrend) fitWeighted(changes []float32, previous *[positionCount]float32, noise, excessVariance float32, tuningConstant float64) [positionCount]float32 {
	const sampleSize = 8192
	var sums [positionCount]struct{ weight, change float32 }
	inverseTuning := float32(1 / tuningConstant)
	for i := 0; i < len(changes); i += 1 + len(changes)/sampleSize {
		position := t.spline.positions[i]
		variance, residual := noise*noise/t.informations[i]+excessVariance, changes[i]-previous[position]
		inflated := variance + inverseTuning*residual*residual
		weight := variance / (inflated * inflated)
		sums[position].weight += weight
		sums[position].change += weight * changes[i]
	}

	gram, products := mat.NewSymDense(t.spline.knotCount, nil), make([]float64, t.spline.knotCount)
	addRow := func(knot int, left, right, weight, weightedChange float32) {
		gram.SetSym(knot, knot, gram.At(knot, knot)+float64(weight*left*left))
		gram.SetSym(knot, knot+1, gram.At(knot, knot+1)+float64(weight*left*right))
		gram.SetSym(knot+1, knot+1, gram.At(knot+1, knot+1)+float64(weight*right*right))
		products[knot] += float64(left * weightedChange)
		products[knot+1] += float64(right * weightedChange)
	}
	for position, sum := range sums {
		knot, fraction := t.spline.locate(uint8(position))
		addRow(knot, 1-fraction, fraction, sum.weight, sum.change)
	}
	// The penalty on differences keeps a knot with few sets from following one of them.
	const penaltySetCount, typicalInformation = 5, 10
	for knot := range t.spline.knotCount - 1 {
		addRow(knot, -1, 1, penaltySetCount/(noise*noise/typicalInformation+excessVariance), 0)
	}
	return t.spline.tabulate(newCholeskySolver(gram)(products))
}

// estimateExcessVariance returns the variance of the changes about trend that noise does not explain.
func (t *levelTrend) estimateExcessVariance(changes []float32, trend *[positionCount]float32, noise float32) float32 {
	// A low quantile measures the width of the mode, even if many sets lie outside it.
	const probability, chiSquareQuantile = 0.3, 0.1485
	excesses := t.sampleUpperSegments(func(i int, position uint8) float32 {
		residual := changes[i] - trend[position]
		return residual*residual/chiSquareQuantile - noise*noise/t.informations[i]
	})
	return float32(max(stats.Select(excesses, int(probability*float64(len(excesses)))), 0))
}

// sampleUpperSegments returns 0 and the values of a sample of the segments above the 70th percentile of expression.
func (t *levelTrend) sampleUpperSegments(getValue func(index int, position uint8) float32) []float64 {
	const sampleSize, firstKnot = 2048, 2.5
	firstPosition := uint8(firstKnot * positionCount / float64(t.spline.knotCount-1))
	values := make([]float64, 1, sampleSize/2)
	for i := 0; i < len(t.informations); i += 1 + len(t.informations)/sampleSize {
		if position := t.spline.positions[i]; position >= firstPosition {
			values = append(values, float64(getValue(i, position)))
		}
	}
	return values
}

// findMode returns the mean of the shortest interval that holds 40% of values. It sorts them.
func findMode(values []float64) float32 {
	slices.Sort(values)
	span, start := len(values)*2/5, 0
	for i := range len(values) - span {
		if values[i+span]-values[i] < values[start+span]-values[start] {
			start = i
		}
	}
	return float32(stat.Mean(values[start:start+span+1], nil))
}
