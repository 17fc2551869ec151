// Package absent selects the probes of a chip whose target is absent.
//
// A probe is scored by the other probes of its set, because selecting it for its own low intensity
// would bias the background downward. Only a singleton, with fewer than 2 others, is scored by itself.
package absent

import (
	"psaa/goengine/chip"
	"psaa/goengine/internal/vec"
)

const (
	minOtherProbeCount = 2
	maxSignalScore     = 1.5 // bounds one probe's contribution to its set's score
	blockSize          = 512
)

// Design describes the probes of a chip type.
type Design struct {
	Chip     *chip.Design
	Set      []int32 // by probe: the index in Chip.Targets, or -1
	SetSizes []int32 // by set: the number of its occurrences in Set
	Stratum  []uint8 // by probe: absent probes of one stratum have similar signal scores
	Controls []int32 // negative controls, which always have weight 1, in ascending order
	Sample   []int32 // the probes from which the cutoffs are estimated, excluding Controls
}

// Selection is the result of a Selector. It is valid until the Selector's next call.
type Selection struct {
	Probes  []int32   // those with positive weight, in ascending order
	Weights []float32 // by probe, in [0, 1]
	// HasSingletons reports whether singletons are numerous enough to be selected. Reselect should then follow a first fit.
	HasSingletons bool
}

// setSummary holds the sum of a set's clipped scores, and the number of its valid probes.
type setSummary struct{ sum, count float32 }

// weightRule expresses a probe's unclamped weight as a linear function of its own score.
type weightRule struct{ intercept, clippedSlope, slope float32 }

// Selector keeps its buffers between chips. It is not safe for concurrent use.
type Selector struct {
	block [blockSize]float32

	design        Design
	scores        []float32    // by probe: the signal scores, which computeWeights replaces by the weights
	invalidProbes []int32      // those without a score, in ascending order
	sets          []setSummary // by set, offset by 1
	rules         []weightRule // by set, offset by 1
	sampleScores  [2][]float64 // of probes in sets, then of singletons
	probes        []int32
}

// NewSelector allocates a Selector.
func NewSelector(design Design) *Selector {
	setCount := len(design.SetSizes)
	return &Selector{
		design: design, scores: make([]float32, design.Chip.ProbeCount()),
		sets: make([]setSummary, setCount+1), rules: make([]weightRule, setCount+1),
		// About half of the probes get a positive weight.
		probes: make([]int32, 0, design.Chip.ProbeCount()*11/20+blockSize),
	}
}

// Select compares each PM with its MM or, on PM-only chips, with its stratum.
// intensity is by cell, with 0 for unusable cells, and lowIntensity is a low quantile of it.
func (s *Selector) Select(intensity []float32, lowIntensity float32) Selection {
	s.computeLogExcess(intensity, lowIntensity)
	s.centerStrata()
	return s.computeWeights(intensity, computeAbsentCutoffs)
}

// Reselect repeats the last Select with the standardized residuals of a fit. Select accepts only
// the lowest singletons, which excludes signal but is biased; Reselect accepts all that the fit explains.
func (s *Selector) Reselect(intensity []float32, getResidual func(probe int32) float32) Selection {
	for probe := range s.scores {
		s.scores[probe] = getResidual(int32(probe))
	}
	return s.computeWeights(intensity, computeResidualCutoffs)
}

// computeLogExcess sets scores to the log intensity above the floor, relative to the MM's on paired chips, and lists invalidProbes.
func (s *Selector) computeLogExcess(intensity []float32, lowIntensity float32) {
	const maxExcess = 1e4
	d := s.design.Chip
	subtractFloor := func(values []float32) {
		vec.Affine(values, values, 1, -0.7*lowIntensity)
		vec.Clamp(values, values, 0.05*lowIntensity, maxExcess)
	}
	s.invalidProbes = s.invalidProbes[:0]
	for start := 0; start < len(s.scores); start += blockSize {
		scores := s.scores[start:min(start+blockSize, len(s.scores))]
		pmCells, mmCells := d.PM[start:][:len(scores)], d.MM[start:][:len(scores)]
		isRegular, mm := d.Regular[start:][:len(scores)], s.block[:len(scores)]
		if !d.Paired {
			mmCells = pmCells
		}
		for i, cell := range pmCells {
			var mmIntensity float32
			if mmCell := mmCells[i]; mmCell != chip.NoCell {
				mmIntensity = intensity[mmCell]
			}
			pmIntensity := intensity[cell]
			scores[i], mm[i] = pmIntensity, mmIntensity
			if pmIntensity*mmIntensity <= 0 || !isRegular[i] {
				s.invalidProbes = append(s.invalidProbes, int32(start+i))
			}
		}
		subtractFloor(scores)
		if d.Paired {
			subtractFloor(mm)
			vec.Div(scores, scores, mm)
		}
		vec.Log(scores, scores)
	}
}

// centerStrata subtracts from each score its stratum's mean, which it estimates from evenly spaced probes.
func (s *Selector) centerStrata() {
	const sampleSize = 1 << 15
	var sums, counts [256]float64
	stride := 1 + len(s.scores)/sampleSize
	add := func(probe int, weight float64) {
		sums[s.design.Stratum[probe]] += weight * float64(s.scores[probe])
		counts[s.design.Stratum[probe]] += weight
	}
	for probe := 0; probe < len(s.scores); probe += stride {
		add(probe, 1)
	}
	for _, probe := range s.invalidProbes {
		if int(probe)%stride == 0 {
			add(int(probe), -1)
		}
	}
	var means [len(sums)]float32
	for stratum := range means {
		means[stratum] = float32(sums[stratum] / max(counts[stratum], 1))
	}
	scores := s.scores[:len(s.design.Stratum)]
	for probe, stratum := range s.design.Stratum {
		scores[probe] -= means[stratum]
	}
}
