// Package agreement tests an annotation against the intensities of a scan:
// its chip type, its coordinates, its MM layout and the direction of its sequences.
package agreement

import (
	"math"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/internal/stats"
)

// sample is a subset of a design's probes, grouped by target.
type sample struct {
	probes   []int32
	setStart []int // set i has probes[setStart[i]:setStart[i+1]]
}

// newSample selects about probeCount probes that satisfy predicate, in evenly spaced sets.
func newSample(design *chip.Design, probeCount int, predicate func(probe int32) bool) sample {
	const minProbesPerSet = 8
	targets, s := &design.Targets, sample{setStart: []int{0}}
	if len(targets.Sets) == 0 {
		return s
	}
	maxProbesPerSet := max(minProbesPerSet, probeCount/len(targets.Sets))
	availableCount := min(len(targets.Members), maxProbesPerSet*len(targets.Sets))
	for set := 0; set < len(targets.Sets); set += max(1, availableCount/probeCount) {
		probes := targets.GetProbes(set)
		count := min(len(probes), maxProbesPerSet)
		for i := range count {
			if probe := probes[i*len(probes)/count]; predicate(probe) {
				s.probes = append(s.probes, probe)
			}
		}
		s.setStart = append(s.setStart, len(s.probes))
	}
	return s
}

// varianceAnalysis is a one-way analysis of variance by probe set.
type varianceAnalysis struct {
	total                      stats.Moments
	setCount, withinSumSquares float64
}

func (v *varianceAnalysis) addSet(moments stats.Moments) {
	if moments.Weight > 1 {
		v.setCount++
		v.total.Merge(moments)
		v.withinSumSquares += moments.GetCenteredSumSquares()
	}
}

// getR2 returns the adjusted fraction of the variance that lies between sets, or NaN if there are fewer than minSetCount.
func (v *varianceAnalysis) getR2(minSetCount float64) float64 {
	if v.setCount < minSetCount {
		return math.NaN()
	}
	return 1 - (v.withinSumSquares/(v.total.Weight-v.setCount))/(v.total.GetCenteredSumSquares()/(v.total.Weight-1))
}

// scoreComposition returns a predictor of log intensity that holds for RNA and DNA targets: C and G raise it, and A lowers it.
func scoreComposition(sequence string) float64 {
	return float64(3*strings.Count(sequence, "C") + 2*strings.Count(sequence, "G") - strings.Count(sequence, "A"))
}
