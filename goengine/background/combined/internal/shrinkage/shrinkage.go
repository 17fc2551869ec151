// Package shrinkage regularizes sample moments.
package shrinkage

import "psaa/goengine/internal/stats"

// ComputeMoments returns the mean and the variance of sample pooled with
// priorWeight pseudo-observations of priorMean and priorVariance.
func ComputeMoments(sample stats.Moments, priorWeight, priorMean, priorVariance float64) (mean, variance float64) {
	sample.Weight += priorWeight
	sample.Sum += priorWeight * priorMean
	sample.SumSquares += priorWeight * (priorVariance + priorMean*priorMean)
	return sample.GetMeanVariance()
}
