// Package detection tests each probe set for signal above its background.
package detection

import (
	"math"

	"psaa/goengine/background"
	"psaa/goengine/chip"
	"psaa/goengine/internal/kmer"
	"psaa/goengine/internal/vec"
)

// Correlations between the residuals of an absent set's probes. docs/expression.md gives their source.
const (
	setCorrelation     = 0.05 // of any two probes of a set
	overlapCorrelation = 0.55 // added for two probes that share all their k-mers
)

// maxResidual, in standard deviations, keeps one cross-hybridizing probe from making its set present.
const maxResidual = 3

// Detector computes detection p-values for one design. It is immutable.
type Detector struct {
	design      *chip.Design
	correlation []float64 // by set: the mean over its pairs of probes
}

// NewDetector returns a Detector for the sets of design.
func NewDetector(design *chip.Design) *Detector {
	d := &Detector{design: design, correlation: make([]float64, len(design.Sets))}
	counter := kmer.NewCounter(design)
	for set := range d.correlation {
		probes := design.GetProbes(set)
		sharedCount := 0
		for _, count := range counter.CountShared(probes) {
			sharedCount += count
		}
		pairCount := float64(len(probes)) * float64(len(probes)-1) / 2
		sharedPerPair := float64(sharedCount/2) / max(pairCount, 1)
		d.correlation[set] = setCorrelation + overlapCorrelation*min(sharedPerPair/float64(counter.KmersPerProbe), 1)
	}
	return d
}

// computeResiduals returns the clipped, standardized log residuals by probe.
func computeResiduals(pm []float64, estimate *background.Estimate) []float32 {
	const maxRatio = 1e30 // within the range of float32
	residuals := make([]float32, len(pm))
	for probe, value := range pm {
		residuals[probe] = 1
		if ratio := value / estimate.Level[probe]; ratio > 0 {
			residuals[probe] = float32(min(max(ratio, 1/maxRatio), maxRatio))
		}
	}
	vec.Log(residuals, residuals)
	for probe, residual := range residuals {
		z := (float64(residual) - estimate.Bias) / estimate.LogSD[probe]
		if math.IsNaN(pm[probe]) {
			z = math.NaN()
		}
		residuals[probe] = float32(min(max(z, -maxResidual), maxResidual))
	}
	return residuals
}

// ComputePValues fills pValues, by set, with a one-sided test on the sum of the set's standardized residuals.
func (d *Detector) ComputePValues(pm []float64, estimate *background.Estimate, pValues []float64) {
	residuals := computeResiduals(pm, estimate)
	var negativeSumSquares, negativeCount float64
	for set := range pValues {
		var sum, count float64
		for _, probe := range d.design.GetProbes(set) {
			if z := float64(residuals[probe]); !math.IsNaN(z) {
				sum += z
				count++
			}
		}
		statistic := sum / math.Sqrt(count*(1+(count-1)*d.correlation[set]))
		if statistic < 0 {
			negativeSumSquares += statistic * statistic
			negativeCount++
		}
		pValues[set] = statistic
	}
	// Signal is never negative, so the negative statistics estimate the null's standard deviation.
	nullSD := math.Sqrt(max(1, negativeSumSquares/max(negativeCount, 1)))
	for set, statistic := range pValues {
		pValues[set] = math.Erfc(statistic/(nullSD*math.Sqrt2)) / 2
	}
}
