package combined

import "psaa/goengine/background/combined/internal/motif"

const (
	validationInterval    = 12 // one group in this many is held out
	maxCrossFitProbeCount = 1 << 16

	// The expected sizes of the random samples of probes.
	statisticsSampleSize  = 1 << 12 // suffices for a quantile or a correlation
	calibrationSampleSize = 1 << 16
	validationSampleSize  = 1 << 14
)

// split holds random subsets of a design's probes, each in ascending order. It is the same for all chips of a type.
type split struct {
	cvFold     []uint8 // by probe; constant within a group
	foldProbes [motif.CVFoldCount][]int32

	// candidates holds the probes that train each network if they are absent. A large design has one network.
	// On a small design each example has much influence on its own prediction, so each fold has a network that the others train.
	candidates [][]int32
	// heldOut holds probes whose prediction comes from a network that their group did not train.
	heldOut []int32

	statisticsSample, calibrationSample []int32
}

// hashProbe returns a pseudorandom number. Different values of stream yield independent numbers.
func hashProbe(probe int32, stream uint64) uint32 {
	x := (uint64(probe) + stream<<32 + 1) * 0x9E3779B97F4A7C15
	x = (x ^ x>>32) * 0xBF58476D1CE4E5B9
	return uint32(x >> 32)
}

// The streams of hashProbe.
const (
	trainingStream = iota
	minibatchStream
	sampleStream
)

// newSplit limits the candidates of a network to about maxCandidateCount, plus the controls.
func newSplit(groups []int32, maxCandidateCount int, isControl func(probe int32) bool) *split {
	probeCount := len(groups)
	s := &split{cvFold: make([]uint8, probeCount), candidates: make([][]int32, 1)}
	isCrossFitted, heldOutCount := probeCount <= maxCrossFitProbeCount, probeCount/validationInterval
	if isCrossFitted {
		s.candidates, heldOutCount = make([][]int32, motif.CVFoldCount), probeCount
	}
	for cvFold := range s.foldProbes {
		s.foldProbes[cvFold] = make([]int32, 0, probeCount/motif.CVFoldCount*21/20)
	}
	allocateSample := func(count int) []int32 { return make([]int32, 0, min(count*21/20, probeCount)) }
	s.heldOut, s.calibrationSample, s.statisticsSample = allocateSample(validationSampleSize), allocateSample(calibrationSampleSize), allocateSample(statisticsSampleSize)
	for i := range s.candidates {
		s.candidates[i] = allocateSample(maxCandidateCount)
	}
	// isSampled selects about count of total probes.
	isSampled := func(hash uint32, count, total int) bool { return uint64(hash)*uint64(total)>>32 < uint64(count) }
	for probe := range int32(probeCount) {
		group, sampleHash := uint32(groups[probe]), hashProbe(probe, sampleStream)
		cvFold := uint8(group * 0x85EBCA6B >> 16 % motif.CVFoldCount)
		s.cvFold[probe], s.foldProbes[cvFold] = cvFold, append(s.foldProbes[cvFold], probe)
		isHeldOut := isCrossFitted || (group+1)*0x9E3779B9 < 1<<32/validationInterval
		if isHeldOut && isSampled(sampleHash, validationSampleSize, heldOutCount) {
			s.heldOut = append(s.heldOut, probe)
		}
		if isSampled(hashProbe(probe, trainingStream), maxCandidateCount, probeCount) || isControl(probe) {
			for i := range s.candidates {
				if !isHeldOut || isCrossFitted && i != int(cvFold) {
					s.candidates[i] = append(s.candidates[i], probe)
				}
			}
		}
		if isSampled(sampleHash, calibrationSampleSize, probeCount) {
			s.calibrationSample = append(s.calibrationSample, probe)
		}
		if isSampled(sampleHash, statisticsSampleSize, probeCount) {
			s.statisticsSample = append(s.statisticsSample, probe)
		}
	}
	return s
}
