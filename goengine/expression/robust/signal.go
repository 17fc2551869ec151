package robust

import (
	"math"

	"psaa/goengine/expression"
	"psaa/goengine/internal/vec"
)

// signalCurve converts normalized log PMs to log2 signals: it undoes saturation, and applies
// expression.DefaultCorrection with the batch's mean background. It is immutable.
type signalCurve struct {
	thresholds, noises []float32
	offset             float32
	inverseSaturation  float32
}

func newSignalCurve(mean *meanChip) *signalCurve {
	memberCount := len(mean.logPM)
	// convert reads up to one vector past the last member.
	c := &signalCurve{thresholds: make([]float32, memberCount, memberCount+vec.Width), noises: make([]float32, memberCount, memberCount+vec.Width)}
	const saturationQuantile, minSaturation = 0.999, 30 // in units of the mean background
	c.inverseSaturation = 1 / max(float32(math.Exp(float64(estimateQuantile(mean.logPM, saturationQuantile)))), minSaturation)
	var logSDSum float64
	for _, logSD := range mean.logSD {
		logSDSum += float64(logSD)
	}
	noiseFactor := float32(expression.GetNoiseFactor(logSDSum / float64(len(mean.logSD))))
	vec.Exp(c.thresholds, mean.logLevel)
	for member, level := range c.thresholds {
		c.noises[member] = level * mean.logSD[member] * noiseFactor
		c.thresholds[member] = c.desaturate(level) + float32(expression.DefaultCorrection.Threshold)*c.noises[member]
	}
	c.offset = float32(expression.DefaultCorrection.Offset) * estimateQuantile(c.noises, 0.5)
	return c
}

// desaturate is Langmuir's I / (1 - I/M) to second order, which has no pole.
func (c *signalCurve) desaturate(intensity float32) float32 {
	occupancy := intensity * c.inverseSaturation
	return intensity * (1 + occupancy*(1+occupancy))
}

// convert replaces the log PMs of the members from firstMember on by their log2 signals. NaN stays NaN.
// It is the vector form of desaturate and expression.Rectify. Padding makes the rounding independent of firstMember.
func (c *signalCurve) convert(values []float32, firstMember int) {
	const blockSize = 1024
	var buffers [2][blockSize]float32
	for from := 0; from < len(values); from += blockSize {
		block, member := values[from:min(from+blockSize, len(values))], firstMember+from
		length := vec.PadLength(len(block))
		x, y, noises := buffers[0][:length], buffers[1][:length], c.noises[member:][:length]
		clear(x[copy(x, block):])
		vec.Exp(x, x)
		vec.Affine(y, x, c.inverseSaturation*c.inverseSaturation, c.inverseSaturation)
		vec.Mul(y, y, x)
		vec.AddProduct(x, x, y)
		vec.Sub(x, x, c.thresholds[member:][:length])
		vec.Mul(y, x, x)
		vec.AddProduct(y, noises, noises)
		vec.Sqrt(y, y)
		vec.Add(x, x, y)
		vec.Affine(x, x, 0.5, c.offset)
		vec.Log(x, x)
		vec.Affine(x, x, math.Log2E, 0)
		vec.Affine(block, block, 0, 0) // 0, or NaN
		vec.Add(block, block, x[:len(block)])
	}
}

// computeVariances returns the relative variance of each member's log2 signal. It rises with the
// curve's slope at the mean PM, since the slope multiplies the measurement noise.
func (c *signalCurve) computeVariances(mean *meanChip) []float32 {
	const varianceFloor = 0.4
	variances := make([]float32, len(mean.logPM))
	vec.Exp(variances, mean.logPM)
	for member, intensity := range variances {
		excess := c.desaturate(intensity) - c.thresholds[member]
		rectified := expression.Rectify(excess, c.noises[member])
		slope := c.desaturate(intensity) * rectified / ((2*rectified - excess) * (c.offset + rectified))
		variances[member] = (slope + varianceFloor) / (1 + varianceFloor)
	}
	return variances
}
