package expression

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"psaa/goengine/background"
	"psaa/goengine/internal/stats"
)

// Correction holds the constants of the correction formula, in units of noise.
type Correction struct {
	// Threshold is added to the background, in units of the probe's own noise.
	Threshold float64
	// Offset is the signal of an absent probe, in units of the chip's median noise.
	Offset float64
}

// DefaultCorrection applies to all new results.
var DefaultCorrection = Correction{Threshold: 0.55, Offset: 0.95}

// maxMeanLogSD limits the noise. A larger LogSD is a model's systematic error, which cancels between chips.
const maxMeanLogSD = 0.2

// GetNoiseFactor returns the ratio of a probe's noise to its Level times its LogSD.
func GetNoiseFactor(meanLogSD float64) float64 { return min(1, maxMeanLogSD/meanLogSD) }

// Rectify returns (x + sqrt(x² + width²)) / 2, a smooth and positive form of max(x, 0).
func Rectify[T float32 | float64](x, width T) T {
	return (x + T(math.Sqrt(float64(x*x+width*width)))) / 2
}

// Corrector subtracts an estimated background. It reuses its buffers between chips.
type Corrector struct {
	noise    []float64
	selector stats.Selector
}

// Correct applies DefaultCorrection.
func (c *Corrector) Correct(pm []float64, estimate *background.Estimate) {
	c.Apply(DefaultCorrection, pm, estimate)
}

// Apply replaces each probe's PM by its signal, which is positive, increases strictly
// with the PM, and has slope 1 far above the background.
func (c *Corrector) Apply(correction Correction, pm []float64, estimate *background.Estimate) {
	c.noise = stats.Resize(c.noise, len(pm))
	noiseFactor := GetNoiseFactor(stat.Mean(estimate.LogSD, nil))
	for probe, level := range estimate.Level {
		c.noise[probe] = level * estimate.LogSD[probe] * noiseFactor
	}
	offset := correction.Offset * c.selector.Quantile(c.noise, 0.5)
	for probe, noise := range c.noise {
		pm[probe] = offset + Rectify(pm[probe]-estimate.Level[probe]-correction.Threshold*noise, noise)
	}
}
