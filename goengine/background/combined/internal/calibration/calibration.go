// Package calibration maps a predicted background to the mean and the standard deviation of ln PM.
// Both are piecewise linear in the relative level: the fraction of the prediction above the chip's lowest intensities.
package calibration

import (
	"math"

	"psaa/goengine/background/combined/internal/shrinkage"
	"psaa/goengine/internal/stats"
	"psaa/goengine/internal/vec"
)

const (
	knotCount = 12
	blockSize = 512
	// maxResidual clips the residuals of cells with signal or artifacts.
	maxResidual = 2
)

// Observations describes absent probes. The slices are parallel.
type Observations struct{ Predicted, Residuals, Weights []float32 }

// Input holds the data for Fit.
type Input struct {
	Sample   Observations // of all absent probes
	HeldOut  Observations // outside the network's training set
	Controls Observations // negative controls that define the level; may be empty

	LowIntensity float32 // a low quantile of the chip
	MaxLevel     float32 // the upper limit of the calibrated levels
}

// curve holds the values at the knots. The last element repeats the last knot.
type curve [knotCount + 1]float32

func (c *curve) interpolate(knot int, fraction float32) float32 {
	return c[knot] + fraction*(c[knot+1]-c[knot])
}

// line is a segment of a curve, as a function of the position.
type line struct{ intercept, slope float32 }

func (l line) evaluate(position float32) float32 { return l.intercept + l.slope*position }

func (c *curve) getLine(knot int) line {
	slope := c[knot+1] - c[knot]
	return line{c[knot] - slope*float32(knot), slope}
}

// Curves is the calibration of one chip.
type Curves struct {
	bias, expBias, logSD curve
	floor, maxLevel      float32
}

// computePositions sets dst to the relative levels of predicted, scaled so that knot i is at position i.
func (c *Curves) computePositions(dst, predicted []float32) {
	vec.Affine(dst, predicted, 0, (knotCount-1)*c.floor)
	vec.Div(dst, dst, predicted)
	vec.Affine(dst, dst, -1, knotCount-1)
	vec.Clamp(dst, dst, 0, knotCount-1)
}

// findKnot is computePositions for one value. It returns the interval, and the position within it.
func (c *Curves) findKnot(predicted float32) (knot int, fraction float32) {
	position := (knotCount - 1) - (knotCount-1)*c.floor/predicted
	if !(position > 0) {
		return 0, 0
	}
	knot = int(position)
	return knot, position - float32(knot)
}

// Apply sets level to scale times the calibrated sum of optical and binding, and logSD
// to the standard deviation of ln PM about it.
func (c *Curves) Apply(level, logSD []float64, optical, binding []float32, scale float64) {
	var totals, positions [blockSize]float32
	var lines [16]struct{ expBias, logSD line } // a power of 2, so that a mask replaces the bounds check
	for knot := range knotCount {
		lines[knot].expBias, lines[knot].logSD = c.expBias.getLine(knot), c.logSD.getLine(knot)
	}
	maxLevel := c.maxLevel
	for start := 0; start < len(optical); start += blockSize {
		n := min(blockSize, len(optical)-start)
		vec.Add(totals[:], optical[start:][:n], binding[start:])
		c.computePositions(positions[:n], totals[:n])
		blockLevel, blockLogSD := level[start:][:n], logSD[start:][:n]
		for i, position := range positions[:n] {
			l := &lines[int(position)&(len(lines)-1)]
			value := totals[i] * l.expBias.evaluate(position)
			if value > maxLevel {
				value = maxLevel
			}
			blockLevel[i], blockLogSD[i] = scale*float64(value), float64(l.logSD.evaluate(position))
		}
	}
}

// Standardize returns the z-score of the log residual of a prediction.
func (c *Curves) Standardize(predicted, residual float32) float32 {
	knot, fraction := c.findKnot(predicted)
	return (residual - c.bias.interpolate(knot, fraction)) / c.logSD.interpolate(knot, fraction)
}

// Fit estimates the curves.
func Fit(input Input) Curves {
	const priorVariance = 0.06
	c := Curves{floor: 0.7 * input.LowIntensity, maxLevel: input.MaxLevel}
	for knot := range c.logSD {
		c.logSD[knot] = 1
	}
	sample := c.computeProfile(input.Sample)
	for knot := range c.bias {
		c.bias[knot], c.logSD[knot] = sample.getMeanSD(knot, priorVariance)
	}

	// Training residuals understate the error, and absent PMs contain slightly more signal than controls.
	heldOut, controls := c.computeProfile(input.HeldOut), c.computeProfile(input.Controls)
	for knot := range c.bias {
		_, heldOutInflation := heldOut.getMeanSD(knot, 1)
		shift, scale := controls.getMeanSD(knot, 1)
		c.bias[knot] += shift * c.logSD[knot]
		c.expBias[knot] = float32(math.Exp(float64(c.bias[knot])))
		c.logSD[knot] *= max(heldOutInflation, 1) * scale
	}
	return c
}

// profile holds moments overall and, with linear weights, at each knot.
type profile struct {
	overall stats.Moments
	knots   [knotCount + 1]stats.Moments
}

// computeProfile accumulates the z-scores of o under the current curves.
func (c *Curves) computeProfile(o Observations) (p profile) {
	for i, predicted := range o.Predicted {
		residual, weight := o.Residuals[i], o.Weights[i]
		if residual*residual > maxResidual*maxResidual {
			residual = float32(math.Copysign(maxResidual, float64(residual)))
		}
		knot, fraction := c.findKnot(predicted)
		z := float64((residual - c.bias.interpolate(knot, fraction)) / c.logSD.interpolate(knot, fraction))
		p.knots[knot].Add(z, float64(weight*(1-fraction)))
		p.knots[knot+1].Add(z, float64(weight*fraction))
	}
	for _, knot := range p.knots {
		p.overall = stats.Moments{Weight: p.overall.Weight + knot.Weight, Sum: p.overall.Sum + knot.Sum, SumSquares: p.overall.SumSquares + knot.SumSquares}
	}
	return p
}

// getMeanSD shrinks the moments at knot toward the overall moments, and those toward mean 0 and priorVariance.
func (p *profile) getMeanSD(knot int, priorVariance float64) (mean, sd float32) {
	const priorWeight, overallWeight, minVariance = 20, 50, 1e-4
	overallMean, variance := shrinkage.ComputeMoments(p.overall, priorWeight, 0, priorVariance)
	knotMean, variance := shrinkage.ComputeMoments(p.knots[min(knot, knotCount-1)], overallWeight, overallMean, variance)
	return float32(knotMean), float32(math.Sqrt(max(variance, minVariance)))
}
