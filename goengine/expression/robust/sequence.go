package robust

import (
	"sync"

	"psaa/goengine/chip"
	"psaa/goengine/internal/vec"
)

// The sequence features of a probe are, for A, C and G, the count and its linear and quadratic trend
// with position; the counts of their nine dinucleotides; and an indicator of GGGG.
// All but the last are sums over overlapping 4-mers, so a linear function of them takes 8 table lookups.
const (
	sequenceLength       = 25
	chunkCount           = (sequenceLength - 1) / 3
	chunkFeatureCount    = 18
	sequenceFeatureCount = chunkFeatureCount + 1
	gRunBit              = 63
)

// neutralSequence replaces missing bases.
const neutralSequence = "ACGTTGCAGATCCTAGACGTTGCAT"

// packedSequence holds 25 bases as chip.PackKmer encodes them, and the GGGG indicator in gRunBit.
type packedSequence uint64

// packSequences returns the sequence of each member. byProbe holds the probes' bases, as chip.PackKmer encodes them.
func packSequences(design *chip.Design, byProbe []uint64) []packedSequence {
	const lowBits = 0x1_5555_5555_5555 // of each base
	neutralBases := chip.PackKmer(neutralSequence)
	sequences := make([]packedSequence, len(design.Members))
	for member, probe := range design.Members {
		knownBits := uint64(1)<<(2*min(len(design.Sequence[probe]), sequenceLength)) - 1
		bases := byProbe[probe]&knownBits | neutralBases&^knownBits
		if isG := bases >> 1 &^ bases & lowBits; isG&(isG>>2)&(isG>>4)&(isG>>6) != 0 {
			bases |= 1 << gRunBit
		}
		sequences[member] = packedSequence(bases)
	}
	return sequences
}

// getChunkFeatures returns each feature's term for chunk<<8 | 4-mer. Each feature has mean 0 over random sequences.
var getChunkFeatures = sync.OnceValue(func() *[chunkFeatureCount][chunkCount << 8]float32 {
	features := new([chunkFeatureCount][chunkCount << 8]float32)
	for index := range chunkCount << 8 {
		chunk := index >> 8
		getBase := func(offset int) int { return index >> (2 * offset) & 3 }
		for offset := range 4 {
			if offset == 3 && chunk < chunkCount-1 { // the next chunk starts here
				break
			}
			x := 2*float32(3*chunk+offset)/(sequenceLength-1) - 1
			for base := range 3 {
				indicator := computeCenteredIndicator(getBase(offset) == base, 1.0/4)
				for degree, polynomial := range []float32{1, x, x*x - 1.0/3} {
					features[3*degree+base][index] += indicator * polynomial
				}
			}
		}
		for offset := range 3 {
			for pair := range 9 {
				features[9+pair][index] += computeCenteredIndicator(getBase(offset) == pair/3 && getBase(offset+1) == pair%3, 1.0/16)
			}
		}
	}
	return features
})

func computeCenteredIndicator(condition bool, probability float32) float32 {
	if condition {
		return 1 - probability
	}
	return -probability
}

// appendFeatures appends the sequenceFeatureCount features of s.
func (s packedSequence) appendFeatures(dst []float32) []float32 {
	features := getChunkFeatures()
	for feature := range features {
		var sum float32
		for chunk := range chunkCount {
			sum += features[feature][chunk<<8|int(uint8(s>>(6*chunk)))]
		}
		dst = append(dst, sum)
	}
	return append(dst, float32(s>>gRunBit))
}

// sequenceEffect is a linear function of the sequence features.
type sequenceEffect struct {
	chunks [chunkCount << 8]float32
	gRun   [2]float32
}

func (e *sequenceEffect) setCoefficients(coefficients []float32) {
	*e = sequenceEffect{gRun: [2]float32{0, coefficients[chunkFeatureCount]}}
	features := getChunkFeatures()
	for feature := range features {
		vec.AddScaled(e.chunks[:], features[feature][:], coefficients[feature])
	}
}

// predict sets dst to the function's value for each of sequences.
func (e *sequenceEffect) predict(dst []float32, sequences []packedSequence) {
	c := &e.chunks
	for i, s := range sequences {
		dst[i] = (c[s&255] + c[1<<8+s>>6&255]) + (c[2<<8+s>>12&255] + c[3<<8+s>>18&255]) +
			((c[4<<8+s>>24&255] + c[5<<8+s>>30&255]) + (c[6<<8+s>>36&255] + c[7<<8+s>>42&255]) + e.gRun[s>>gRunBit])
	}
}
