package expression

import (
	"math"

	"psaa/goengine/internal/stats"
)

const (
	maxSweepCount   = 10
	polishTolerance = 0.01
)

// polisher fits value = probe effect + chip effect to one set by Tukey's median polish.
// It stores the matrix and its transpose, so that both sweeps compute column medians.
type polisher struct {
	byChip, byProbe grid
	medians         medianFinder
	chipEffects     []float64
	probeEffects    []float64
	residuals       []stats.Moments // by chip
	standardErrors  []float64
}

func (p *polisher) reset(probeCount, chipCount int) {
	p.byChip.reset(chipCount, probeCount)
	p.byProbe.reset(probeCount, chipCount)
	p.probeEffects = stats.Resize(p.probeEffects, p.byChip.stride)[:probeCount]
	p.chipEffects = stats.Resize(p.chipEffects, p.byProbe.stride)[:chipCount]
}

func (p *polisher) setChip(chipIndex int, logValues []float64) {
	row := p.byChip.getRow(chipIndex)
	for probe, value := range logValues {
		if math.IsNaN(value) {
			p.byChip.hasMissing, p.byProbe.hasMissing = true, true
		}
		row[probe] = value
		p.byProbe.values[probe*p.byProbe.stride+chipIndex] = value
	}
}

// fitEffects centers the probe effects on a median of 0, so the chip effects are the expression values.
func (p *polisher) fitEffects() {
	clear(p.chipEffects)
	var previous float64
	for range maxSweepCount {
		p.medians.findColumnMedians(&p.byChip, p.chipEffects, p.probeEffects)
		p.medians.findColumnMedians(&p.byProbe, p.probeEffects, p.chipEffects)
		total := p.sumAbsoluteResiduals()
		if total == 0 || math.Abs(1-previous/total) < polishTolerance {
			break
		}
		previous = total
	}
	overall := p.medians.findMedian(p.probeEffects, 1, nil)
	for probe := range p.probeEffects {
		p.probeEffects[probe] -= overall
	}
	for chipIndex := range p.chipEffects {
		p.chipEffects[chipIndex] += overall
	}
}

func (p *polisher) sumAbsoluteResiduals() float64 {
	var total float64
	for chipIndex, chipEffect := range p.chipEffects {
		var sum float64
		row := p.byChip.getRow(chipIndex)[:len(p.probeEffects)]
		for probe, probeEffect := range p.probeEffects {
			if residual := row[probe] - probeEffect - chipEffect; !math.IsNaN(residual) {
				sum += math.Abs(residual)
			}
		}
		total += sum
	}
	return total
}

// computeStandardErrors returns those of the chip effects, from the mean of each chip's residual variance and the set's.
// A single chip has no residuals, so the probe effects take their role.
func (p *polisher) computeStandardErrors() []float64 {
	chipCount := len(p.chipEffects)
	p.residuals, p.standardErrors = stats.Resize(p.residuals, chipCount), stats.Resize(p.standardErrors, chipCount)
	if chipCount == 1 {
		effects := sumResiduals(p.probeEffects, make([]float64, len(p.probeEffects)), 0)
		p.standardErrors[0] = computeMedianError(effects.SumSquares/(effects.Weight-1), effects.Weight)
		return p.standardErrors
	}
	var pooled stats.Moments
	for chipIndex, chipEffect := range p.chipEffects {
		p.residuals[chipIndex] = sumResiduals(p.byChip.getRow(chipIndex), p.probeEffects, chipEffect)
		pooled.Merge(p.residuals[chipIndex])
	}
	for chipIndex, own := range p.residuals {
		sumSquares := (own.SumSquares + own.Weight*pooled.SumSquares/pooled.Weight) / 2 * float64(chipCount) / float64(chipCount-1)
		p.standardErrors[chipIndex] = computeMedianError(sumSquares/(own.Weight-1), own.Weight)
	}
	return p.standardErrors
}

// computeMedianError returns the standard error of the median of count normal values, or NaN if count is below 2.
func computeMedianError(variance, count float64) float64 {
	if count < 2 {
		return math.NaN()
	}
	return math.Sqrt(math.Pi / 2 * variance / count)
}
