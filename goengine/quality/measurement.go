package quality

import (
	"math"

	"psaa/goengine/background"
	"psaa/goengine/chip"
	"psaa/goengine/internal/stats"
)

// DetectionLevel is the p-value below which a set counts as detected, as in MAS5.
const DetectionLevel = 0.04

// Measurement holds the statistics that depend on one chip only. Its buffers are reused for the next chip.
type Measurement struct {
	profile            Profile
	cells, sampleCells []uint32  // packedCell values
	quantiles          []float32 // of sampleCells
	selector           stats.Selector
}

// MeasureScan resets dst and fills it from scan. It is safe to call concurrently with itself and with AddChip.
func (c *Collector) MeasureScan(dst *Measurement, scan *chip.ValidatedScan) {
	dst.profile = newProfile()
	dst.cells, dst.sampleCells = stats.Resize(dst.cells, len(scan.Values)), stats.Resize(dst.sampleCells, len(c.sample.cells))
	missingCount := scan.MaskedCount
	for cell, value := range scan.Values {
		dst.cells[cell] = quantizeRatio(value / scan.Median)
		if !chip.IsValid(value) && c.layout.isProbeCell[cell] { // a matrix may omit the cells that hold no probe
			missingCount++
		}
	}
	for i, cell := range c.sample.cells {
		dst.sampleCells[i] = dst.cells[cell]
	}
	assignRanks(dst.cells, c.layout.isProbeCell)
	assignRanks(dst.sampleCells, nil)
	dst.quantiles = tabulateQuantiles(dst.sampleCells)

	metrics, cellCount := &dst.profile.Metrics, float64(len(scan.Values))
	metrics[MedianIntensity] = scan.Median
	metrics[SaturatedFraction], metrics[MissingFraction] = float64(scan.SaturatedCount)/cellCount, float64(missingCount)/cellCount
	dst.profile.Density = estimateDensity(dst.cells, c.config.Design.PM, scan.Median)
	c.degradation.measure(&dst.profile, dst.cells)
	if c.controls.isPaired {
		c.controls.measureEndRatios(&dst.profile, func(set int) float64 { return computeMAS5Signal(c.config.Design, set, scan.Values) })
	}
}

func newProfile() Profile {
	nan := math.NaN()
	p := Profile{RLE: Box{nan, nan, nan, nan, nan}, NUSE: Box{nan, nan, nan, nan, nan}}
	for _, values := range [][]float64{p.Metrics[:], p.Degradation[:]} {
		for i := range values {
			values[i] = nan
		}
	}
	return p
}

// SetEstimate adds the metrics of a background estimate and of the detection p-values, by set.
func (m *Measurement) SetEstimate(estimate *background.Estimate, pValues []float64) {
	m.SetBackground(m.selector.Quantile(estimate.Level, 0.5), m.selector.Quantile(estimate.LogSD, 0.5))
	if m.profile.Metrics[FitR2] = estimate.R2MM; math.IsNaN(estimate.R2MM) {
		m.profile.Metrics[FitR2] = estimate.SequenceR2
	}
	var detectedCount, testedCount float64
	for _, p := range pValues {
		if p < DetectionLevel {
			detectedCount++
		}
		if !math.IsNaN(p) {
			testedCount++
		}
	}
	m.profile.Metrics[DetectedFraction] = detectedCount / testedCount
}

// SetBackground sets the background level and its coefficient of variation, for a model without an estimate by probe.
func (m *Measurement) SetBackground(level, noise float64) {
	m.profile.Metrics[Background], m.profile.Metrics[Noise] = level, noise
}
