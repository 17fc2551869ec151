package robust

import (
	"psaa/goengine/internal/stats"
	"psaa/goengine/internal/vec"
)

// panelTrainer fits the parameters of a panel's sets to a batch. It reuses its buffers.
type panelTrainer struct {
	panelFitter
	fits []chipFit // by lane, then chip

	// Matrices of sums over chips: of the robust weights, and of their products with the residuals,
	// with deviation × change, and with change².
	weightSums, residualSums, productSums, squareSums []float32
	otherChanges                                      []float32
}

// train fits the sets of p, whose members have their Weight and Variance already, and leaves the chips' final fits.
// priorVariance is the ResidualVariance of a typical set.
func (t *panelTrainer) train(p *panel, chips []observation, priorVariance float32) {
	const iterationCount = 2
	t.fits = stats.Resize(t.fits, len(p.sets)*len(chips))
	t.initializeProbes(p, chips)
	t.fitChips(p, chips, func(o *observation) {
		t.fitLeastSquares(o)
		vec.Mul(t.temporary, t.residuals, t.residuals)
		sumProducts(t.sumSquares, t.temporary, t.prior.precisions)
	})
	for range iterationCount {
		for lane, set := range p.sets {
			set.ResidualVariance = estimateResidualVariance(t.getFits(lane), priorVariance)
		}
		p.resizeMatrices(&t.weightSums, &t.residualSums, &t.productSums, &t.squareSums, &t.otherChanges)
		t.fitChips(p, chips, t.accumulateChip)
		for lane := range p.sets {
			t.updateProbes(lane)
		}
	}
	t.fitChips(p, chips, t.fitRobust)
	for lane, set := range p.sets {
		set.ChangeVariance, _ = computeChangeVariances(t.getFits(lane), set.ResidualVariance)
		set.Level = set.computeLevel()
	}
}

// getFits returns one set's fits, by chip.
func (t *panelTrainer) getFits(lane int) []chipFit {
	chipCount := len(t.fits) / len(t.sets)
	return t.fits[lane*chipCount:][:chipCount]
}

func (t *panelTrainer) fitChips(p *panel, chips []observation, fit func(*observation)) {
	t.setPanel(p)
	for chipIndex := range chips {
		fit(&chips[chipIndex])
		for lane := range p.sets {
			t.fits[lane*len(chips)+chipIndex] = t.getFit(lane)
		}
	}
}

// initializeProbes centers each member on its mean.
func (t *panelTrainer) initializeProbes(p *panel, chips []observation) {
	p.resizeMatrices(&t.weightSums, &t.residualSums)
	var completeCount float32
	for _, o := range chips {
		vec.Add(t.residualSums, t.residualSums, o.signals)
		if o.hasMissing {
			vec.Add(t.weightSums, t.weightSums, o.isPresent)
		} else {
			completeCount++
		}
	}
	for lane, set := range p.sets {
		for row := range set.probes {
			probe, i := &set.probes[row], row*p.laneCount+lane
			if count := completeCount + t.weightSums[i]; count > 0 {
				probe.Center, probe.Loading = t.residualSums[i]/count, 1
			} else {
				probe.Weight = 0
			}
		}
	}
}

// accumulateChip fits one chip, and adds it to the regression of each member on the change that the other members estimate.
func (t *panelTrainer) accumulateChip(o *observation) {
	const ridge = 1e-3 // relative; a member that is alone gets a regressor of 0
	t.fitRobust(o)
	changes, informations, product := t.otherChanges, t.temporary, t.weights
	vec.Affine(t.temporaryRow, t.informations, 1+ridge, 0)
	repeatRow(informations, t.temporaryRow)
	repeatRow(changes, t.weightedSums)
	vec.Affine(t.weights, t.weights, -1, 0)
	vec.AddProduct(informations, t.weights, t.loadings)
	vec.AddProduct(changes, t.weights, t.deviations)
	vec.Div(changes, changes, informations)

	robustWeights := t.temporary
	vec.Div(robustWeights, t.prior.isUsed, t.dampings)
	vec.Add(t.weightSums, t.weightSums, robustWeights)
	vec.AddProduct(t.residualSums, robustWeights, t.residuals)
	vec.Mul(product, robustWeights, changes)
	vec.AddProduct(t.productSums, product, t.deviations)
	vec.AddProduct(t.squareSums, product, changes)
}

// updateProbes sets the centers, and the posterior means of the loadings under a normal prior about 1.
// The loadings are scaled so that a change is that of the responsive members.
func (t *panelTrainer) updateProbes(lane int) {
	const loadingPriorSD, minLoading = 0.35, 0.05
	set := t.sets[lane]
	changeVariance, noiseVariance := computeChangeVariances(t.getFits(lane), set.ResidualVariance)
	reliability := clamp(1-noiseVariance/(changeVariance+minDenominator), 0, 1) // corrects the attenuation of the slopes
	var sum, sumSquares float32
	for row := range set.probes {
		if probe, i := &set.probes[row], row*t.laneCount+lane; probe.Weight > 0 {
			priorWeight := set.ResidualVariance * probe.Variance * (1 / (loadingPriorSD * loadingPriorSD))
			probe.Center += t.residualSums[i] / t.weightSums[i]
			probe.Loading = max((priorWeight+t.productSums[i])/(priorWeight+reliability*t.squareSums[i]), minLoading)
			sum, sumSquares = sum+probe.Weight*probe.Loading, sumSquares+probe.Weight*probe.Loading*probe.Loading
		}
	}
	scale := sum / (sumSquares + minDenominator)
	for row := range set.probes {
		set.probes[row].Loading *= scale
	}
}

// estimateResidualVariance pools the chips' residuals with a prior that has the weight of two members.
func estimateResidualVariance(fits []chipFit, priorVariance float32) float32 {
	const priorMemberCount = 2
	var sumSquares, degrees float32
	for _, fit := range fits {
		if fit.count > 0 {
			sumSquares, degrees = sumSquares+fit.sumSquares, degrees+fit.count-1
		}
	}
	chipCount := float32(len(fits))
	priorDegrees := priorMemberCount * max(chipCount-1, 1)
	return (sumSquares + priorDegrees*priorVariance) / (degrees*(chipCount-1)/chipCount + priorDegrees)
}

// computeChangeVariances returns the variance of the chips' changes, and the part of it that is expected from noise.
func computeChangeVariances(fits []chipFit, residualVariance float32) (total, noise float32) {
	var count float32
	for _, fit := range fits {
		if fit.count > 0 {
			total, noise, count = total+fit.change*fit.change, noise+fit.varianceFactor, count+1
		}
	}
	return total / max(count-1, 1), residualVariance * noise / max(count, 1)
}
