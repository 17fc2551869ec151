package robust

import (
	"math"

	"psaa/goengine/chip"
	"psaa/goengine/internal/kmer"
	"psaa/goengine/internal/vec"
)

// computeOverlapWeights returns lower weights for probes that overlap others of their set, since their errors are correlated.
func computeOverlapWeights(design *chip.Design, counter *kmer.Counter) []float32 {
	const overlapCorrelation = 0.4
	weights := make([]float32, 0, len(design.Members))
	for set := range design.Sets {
		for _, sharedCount := range counter.CountShared(design.GetProbes(set)) {
			weights = append(weights, 1/(1+overlapCorrelation*float32(sharedCount)/float32(counter.KmersPerProbe)))
		}
	}
	return weights
}

// computePriorWeights returns each member's expected response to its target over its variance. The response
// is evident from the PM's distance above the background and, near the background, from the predicted affinity.
func computePriorWeights(bias *biasModel, variances, overlapWeights []float32) []float32 {
	const baseWeight, maxZScore, affinityExponent = 0.55, 3, 0.7
	mean, weights := bias.mean, predictLogAffinities(bias)
	for member, fraction := range bias.backgroundFractions {
		weights[member] *= affinityExponent * fraction
	}
	vec.Exp(weights, weights)
	for member, logPM := range mean.logPM {
		zScore := (logPM - mean.logLevel[member]) / mean.logSD[member]
		weights[member] *= (baseWeight + clamp(zScore/maxZScore, 0, 1)) * overlapWeights[member] / variances[member]
	}
	return weights
}

// predictLogAffinities returns each member's log ratio of specific to background binding, relative to its segment's mean.
// The regression on sequence and background is trained on highly expressed segments below saturation.
func predictLogAffinities(bias *biasModel) []float32 {
	const sampleSize, minRatio, maxLogAffinity = 12_000, 0.1, 2
	mean, probes := bias.mean, bias.probes
	affinities := make([]float32, len(mean.logPM))
	members, segments := sampleSegments(selectExpressedSegments(bias), sampleSize)
	if len(members) == 0 {
		return affinities
	}
	logRatios := make([]float32, len(members))
	columns := collectColumns(len(members), func(dst []float32, row int) []float32 {
		member := int(members[row])
		logRatios[row] = float32(math.Log(float64(max(1/bias.backgroundFractions[member]-1, minRatio))))
		return probes.levelSpline.appendBasis(probes.sequences[member].appendFeatures(dst), member)
	})
	for _, column := range columns {
		centerSegments(column, segments)
	}
	coefficients := newRegression(columns).newSolver()(logRatios)

	effect, levelEffects := new(sequenceEffect), probes.levelSpline.tabulate(coefficients[sequenceFeatureCount:])
	effect.setCoefficients(coefficients)
	effect.predict(affinities, probes.sequences)
	for member, position := range probes.levelSpline.positions {
		affinities[member] += levelEffects[position]
	}
	centerSegments(affinities, bias.segments.segments)
	for member, affinity := range affinities {
		affinities[member] = clamp(affinity, -maxLogAffinity, maxLogAffinity)
	}
	return affinities
}

// selectExpressedSegments returns those between the 85th and 98th percentile of PM over background.
func selectExpressedSegments(bias *biasModel) (selected []segment) {
	levels := make([]float32, len(bias.segments.segments))
	for i, s := range bias.segments.segments {
		levels[i] = computeMean(bias.mean.logPM[s.from:s.to]) - computeMean(bias.mean.logLevel[s.from:s.to])
	}
	low, high := estimateQuantile(levels, 0.85), estimateQuantile(levels, 0.98)
	for i, level := range levels {
		if level > low && level <= high {
			selected = append(selected, bias.segments.segments[i])
		}
	}
	return selected
}

func centerSegments(values []float32, segments []segment) {
	for _, s := range segments {
		mean := computeMean(values[s.from:s.to])
		for i := s.from; i < s.to; i++ {
			values[i] -= mean
		}
	}
}

func computeMean(values []float32) (mean float32) {
	for _, value := range values {
		mean += value
	}
	return mean / float32(len(values))
}
