package robust

import (
	"math"

	"psaa/goengine/expression"
)

// degreesOfFreedom is that of the Student's t distribution of the residuals.
const degreesOfFreedom = 4

// probeParameters describe one member: its log2 signal is Center + Loading × the set's change, plus a residual.
type probeParameters struct {
	Center, Loading float32
	Weight          float32 // prior; 0 for a member without any value in the batch
	Variance        float32 // of the residual, relative to the set's
}

// setParameters describe one set, in log2.
type setParameters struct {
	Level            float32 // the expression at a change of 0
	ResidualVariance float32
	ChangeVariance   float32 // over the chips of the batch
}

// setModel is one set's part of a Model.
type setModel struct {
	*setParameters
	probes      []probeParameters
	set         int // the index in the design
	firstMember int
}

// chipFit is the M-estimate of one set on one chip, before shrinkage.
type chipFit struct {
	change     float32
	sumSquares float32 // of the standardized, robustly weighted residuals
	count      float32 // of members with a value
	// varianceFactor is the variance of change over the residual variance.
	varianceFactor float32
}

// computeValue shrinks a change by the set's evidence of real variation, so that sets with only noise stay flat.
// The shrinkage fades with the size of the batch and of the change. noise is the chip's, in ln PM.
func (m *Model) computeValue(set *setParameters, fit chipFit, noise float32) expression.Value {
	// minGain keeps the variance of a flat set away from 0.
	const shrinkageStrength, minGain, pooledDegreesOfFreedom, sharedErrorFactor = 5, 0.1, 8, 1.25
	if fit.count == 0 {
		return expression.Value{Estimate: math.NaN(), StandardError: math.NaN()}
	}
	change, noiseVariance := float64(fit.change), float64(set.ResidualVariance*fit.varianceFactor)
	changeVariance := max(float64(set.ChangeVariance), change*change/4)
	gain := minGain + (1-minGain)*changeVariance/(changeVariance+shrinkageStrength*math.Sqrt(2/float64(max(m.chipCount-1, 1)))*noiseVariance)

	residualVariance := (fit.sumSquares + pooledDegreesOfFreedom*set.ResidualVariance) / (fit.count - 1 + pooledDegreesOfFreedom)
	errorGain := gain
	if m.chipCount == 1 { // there is no evidence of a flat set
		errorGain = 1
	}
	// Sample preparation adds an error that all probes of an expressed set share, and that no residual shows.
	sharedError := float64(sharedErrorFactor*noise) * errorGain
	return expression.Value{
		Estimate:      m.mean.logScale[0]*math.Log2E + float64(set.Level) + gain*change,
		StandardError: math.Sqrt(errorGain * (float64(residualVariance*fit.varianceFactor) + sharedError*sharedError)),
	}
}

// computeLevel returns an M-estimate of the location of the members' centers.
func (m setModel) computeLevel() (level float32) {
	const iterationCount, centerSD = 3, 1
	for iteration := range iterationCount {
		var sum, weightSum float32
		for _, p := range m.probes {
			weight := p.Weight
			if residual := (p.Center - level) / centerSD; iteration > 0 {
				weight /= degreesOfFreedom + residual*residual
			}
			sum, weightSum = sum+weight*p.Center, weightSum+weight
		}
		level = sum / (weightSum + minDenominator)
	}
	return level
}
