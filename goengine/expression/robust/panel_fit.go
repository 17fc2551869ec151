package robust

import "psaa/goengine/internal/vec"

// panelFitter estimates the changes of a panel's sets on one chip at a time.
type panelFitter struct {
	*panel
	// Matrices of the parameters.
	centers, loadings, variances []float32
	residualVariances            []float32 // variances times the set's ResidualVariance

	complete, incomplete priorWeights
	prior                *priorWeights // one of the two, for the last chip

	// The last chip's matrices. A robust weight is 1 / dampings, and weights = prior.weights / dampings.
	deviations, residuals, dampings, weights, temporary []float32
	// The last chip's rows. changes = weightedSums / informations.
	changes, weightedSums, informations, sumSquares, temporaryRow []float32
}

// priorWeights depend on the parameters and on which values are missing.
type priorWeights struct {
	isUsed, weights, precisions          []float32 // matrices: 1, Weight × Loading and 1 / Variance, or 0 if unused
	counts, informations, varianceFactor []float32 // rows
}

// setPanel copies the current parameters of p's sets.
func (f *panelFitter) setPanel(p *panel) {
	f.panel = p
	w := &f.complete
	p.resizeMatrices(&f.centers, &f.loadings, &f.variances, &f.residualVariances, &w.isUsed, &w.weights, &w.precisions,
		&f.deviations, &f.residuals, &f.dampings, &f.weights, &f.temporary)
	p.resizeRows(&f.changes, &f.weightedSums, &f.informations, &f.sumSquares, &f.temporaryRow)
	vec.Affine(f.residualVariances, f.residualVariances, 0, 1) // the padding is a divisor
	for lane, set := range p.sets {
		for row, probe := range set.probes {
			if i := row*p.laneCount + lane; probe.Weight > 0 {
				f.centers[i], f.loadings[i], f.variances[i] = probe.Center, probe.Loading, probe.Variance
				f.residualVariances[i] = set.ResidualVariance * probe.Variance
				w.isUsed[i], w.weights[i], w.precisions[i] = 1, probe.Weight*probe.Loading, 1/probe.Variance
			}
		}
	}
	f.sumWeights(w)
}

func (f *panelFitter) sumWeights(w *priorWeights) {
	f.resizeRows(&w.counts, &w.informations, &w.varianceFactor)
	sumProducts(w.counts, w.isUsed, w.isUsed)
	sumProducts(w.informations, w.weights, f.loadings)
	vec.Affine(w.informations, w.informations, 1, minDenominator)
	vec.Mul(f.temporary, w.weights, f.variances)
	sumProducts(w.varianceFactor, w.weights, f.temporary)
	vec.Div(w.varianceFactor, w.varianceFactor, w.informations)
	vec.Div(w.varianceFactor, w.varianceFactor, w.informations)
}

func (f *panelFitter) selectWeights(o *observation) {
	if f.prior = &f.complete; !o.hasMissing {
		return
	}
	w := &f.incomplete
	f.resizeMatrices(&w.isUsed, &w.weights, &w.precisions)
	vec.Mul(w.isUsed, f.complete.isUsed, o.isPresent)
	vec.Mul(w.weights, f.complete.weights, o.isPresent)
	vec.Mul(w.precisions, f.complete.precisions, o.isPresent)
	f.sumWeights(w)
	f.prior = w
}

// fitLeastSquares sets the changes by the prior weights alone, and their residuals.
// It leaves the change of each element's set in f.dampings.
func (f *panelFitter) fitLeastSquares(o *observation) {
	f.selectWeights(o)
	vec.Sub(f.deviations, o.signals, f.centers)
	sumProducts(f.weightedSums, f.prior.weights, f.deviations)
	vec.Div(f.changes, f.weightedSums, f.prior.informations)
	repeatRow(f.dampings, f.changes)
	vec.Mul(f.residuals, f.loadings, f.dampings)
	vec.Sub(f.residuals, f.deviations, f.residuals)
}

// fitRobust is a one-step M-estimate with Student's t weights. The residuals remain those of least squares.
func (f *panelFitter) fitRobust(o *observation) {
	// The loadings are uncertain, so a larger change admits larger residuals.
	const loadingError = 0.2
	f.fitLeastSquares(o)
	variances, squares := f.dampings, f.temporary
	vec.Mul(variances, variances, variances)
	vec.Affine(variances, variances, loadingError*loadingError, 0)
	vec.Add(variances, variances, f.residualVariances)
	vec.Mul(squares, f.residuals, f.residuals)
	vec.Div(f.dampings, squares, variances)
	vec.Affine(f.dampings, f.dampings, 1.0/(degreesOfFreedom+1), degreesOfFreedom/(degreesOfFreedom+1.0))

	vec.Div(f.weights, f.prior.weights, f.dampings)
	sumProducts(f.weightedSums, f.weights, f.deviations)
	sumProducts(f.informations, f.weights, f.loadings)
	vec.Affine(f.informations, f.informations, 1, minDenominator)
	vec.Div(f.changes, f.weightedSums, f.informations)
	vec.Div(squares, squares, f.dampings)
	sumProducts(f.sumSquares, squares, f.prior.precisions)
}

// getFit returns one set's part of the last fit.
func (f *panelFitter) getFit(lane int) chipFit {
	return chipFit{change: f.changes[lane], sumSquares: f.sumSquares[lane], count: f.prior.counts[lane], varianceFactor: f.prior.varianceFactor[lane]}
}
