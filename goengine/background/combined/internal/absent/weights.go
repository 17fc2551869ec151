package absent

import (
	"math"
	"slices"

	"psaa/goengine/internal/vec"
)

// computeWeights converts scores to weights, in place.
func (s *Selector) computeWeights(intensity []float32, computeSingletonCutoffs func([]float64) cutoffs) Selection {
	s.summarizeSets()
	hasSingletons := s.fitRules(computeSingletonCutoffs)
	weights, rules := s.scores, s.rules
	for start := 0; start < len(weights); start += blockSize {
		scores, clipped := s.clipBlock(start)
		for i, set := range s.design.Set[start:][:len(scores)] {
			rule := &rules[set+1]
			scores[i] = rule.intercept + rule.clippedSlope*clipped[i] + rule.slope*scores[i]
		}
		vec.Clamp(scores, scores, 0, 1)
	}
	for _, probe := range s.invalidProbes {
		weights[probe] = 0
	}
	for _, probe := range s.design.Controls {
		if d := s.design.Chip; d.Regular[probe] && intensity[d.PM[probe]] > 0 {
			weights[probe] = 1
		}
	}
	s.probes = s.probes[:0]
	for start := 0; start < len(weights); start += blockSize {
		s.probes = appendPositive(s.probes, weights[start:min(start+blockSize, len(weights))], int32(start))
	}
	return Selection{s.probes, weights, hasSingletons}
}

// countPositive returns 1 for a positive weight and 0 for +0, without a branch, which would be unpredictable.
func countPositive(weight float32) int { return int(-math.Float32bits(weight) >> 31) }

// appendPositive appends the indices of the positive weights, plus offset.
func appendPositive(indices []int32, weights []float32, offset int32) []int32 {
	count := len(indices)
	indices = slices.Grow(indices, len(weights))[:count+len(weights)]
	for i, weight := range weights {
		indices[count] = offset + int32(i)
		count += countPositive(weight)
	}
	return indices[:count]
}

// AppendSelected appends to dst those of candidates whose weight is positive.
func (s Selection) AppendSelected(dst, candidates []int32) []int32 {
	count := len(dst)
	dst = slices.Grow(dst, len(candidates))[:count+len(candidates)]
	for _, probe := range candidates {
		dst[count] = probe
		count += countPositive(s.Weights[probe])
	}
	return dst[:count]
}

// clipBlock returns the block of scores at start, and a copy limited to ±maxSignalScore.
func (s *Selector) clipBlock(start int) (scores, clipped []float32) {
	scores = s.scores[start:min(start+blockSize, len(s.scores))]
	clipped = s.block[:len(scores)]
	vec.Clamp(clipped, scores, -maxSignalScore, maxSignalScore)
	return scores, clipped
}

func (s *Selector) summarizeSets() {
	sets := s.sets
	for set, size := range s.design.SetSizes {
		sets[set+1] = setSummary{count: float32(size)}
	}
	for _, probe := range s.invalidProbes {
		s.scores[probe] = 0
		sets[s.design.Set[probe]+1].count--
	}
	for start := 0; start < len(s.scores); start += blockSize {
		_, clipped := s.clipBlock(start)
		for i, set := range s.design.Set[start:][:len(clipped)] {
			sets[set+1].sum += clipped[i]
		}
	}
	sets[0] = setSummary{} // the probes in no set
}

// fitRules estimates the cutoffs from the sample, and sets rules. A few singletons do not justify a second fit, and get weight 0.
func (s *Selector) fitRules(computeSingletonCutoffs func([]float64) cutoffs) (hasSingletons bool) {
	inSets, singletons := s.sampleScores[0][:0], s.sampleScores[1][:0]
	for _, probe := range s.design.Sample {
		if _, isInvalid := slices.BinarySearch(s.invalidProbes, probe); isInvalid {
			continue
		}
		if own, set := s.scores[probe], s.sets[s.design.Set[probe]+1]; set.count > minOtherProbeCount {
			inSets = append(inSets, float64((set.sum-min(max(own, -maxSignalScore), maxSignalScore))/(set.count-1)))
		} else {
			singletons = append(singletons, float64(own))
		}
	}
	s.sampleScores = [2][]float64{inSets, singletons}
	var end, slope float32
	if len(inSets) > 0 {
		end, slope = computeAbsentCutoffs(inSets).getLine()
	}
	var singletonRule weightRule
	if hasSingletons = 9*len(singletons) > len(inSets); hasSingletons {
		end, slope := computeSingletonCutoffs(singletons).getLine()
		singletonRule = weightRule{intercept: end * slope, slope: -slope}
	}
	for i, set := range s.sets {
		s.rules[i] = singletonRule
		if set.count > minOtherProbeCount {
			// The score of a probe is (set.sum - its clipped score) / (set.count - 1).
			scale := slope / (set.count - 1)
			s.rules[i] = weightRule{intercept: end*slope - set.sum*scale, clippedSlope: scale}
		}
	}
	return hasSingletons
}
