package quality

import (
	"math"
	"slices"

	"psaa/goengine/chip"
)

// packedCell holds a cell's rank among the chip's probe cells in the upper 16 bits, and
// its quantized log2 ratio to the chip's median in the lower 16. Zero marks either as missing.
type packedCell uint32

const (
	rankCount       = 1 << 16
	levelCount      = 1 << 16
	levelsPerOctave = 1 << 10
	medianLevel     = 1 << 15
)

func (c packedCell) getRank() int { return int(c >> 16) }

func (c packedCell) getLogRatio() float32 {
	if uint16(c) == 0 {
		return float32(math.NaN())
	}
	return float32(int(uint16(c))-medianLevel) / levelsPerOctave
}

func quantizeRatio(ratio float64) uint32 {
	if ratio == 0 { // missing for a background model, but a scratch down to zero must be detected
		ratio = 1.0 / 32
	}
	if !chip.IsValid(ratio) {
		return 0
	}
	const mantissaBitCount, exponentBias = 52, 1023
	bits := math.Float64bits(ratio)
	octave, index := int(bits>>mantissaBitCount)-exponentBias, bits>>(mantissaBitCount-tableBitCount)%uint64(len(levelByMantissa))
	return uint32(min(max(medianLevel+levelsPerOctave*octave+int(levelByMantissa[index]), 1), levelCount-1))
}

const tableBitCount = 12

// levelByMantissa replaces a logarithm for each cell. Its index is the leading bits of the mantissa.
var levelByMantissa = func() (levels [1 << tableBitCount]uint16) {
	for i := range levels {
		levels[i] = uint16(math.Round(levelsPerOctave * math.Log2(1+(float64(i)+0.5)/float64(len(levels)))))
	}
	return levels
}()

// assignRanks adds their ranks to the cells that isRanked marks, or to all if it is nil. It is a counting sort of the levels.
func assignRanks(cells []uint32, isRanked []bool) {
	var rankByLevel [levelCount]uint32 // holds the counts at first
	var presentCount, cumulativeCount uint64
	for i, level := range cells {
		if level != 0 && (isRanked == nil || isRanked[i]) {
			rankByLevel[uint16(level)]++
			presentCount++
		}
	}
	for level := 1; level < levelCount; level++ {
		if count := uint64(rankByLevel[level]); count > 0 {
			rankByLevel[level] = uint32(1 + (cumulativeCount+count/2)*(rankCount-1)/presentCount)
			cumulativeCount += count
		}
	}
	for i, level := range cells {
		if isRanked == nil || isRanked[i] {
			cells[i] |= rankByLevel[uint16(level)] << 16
		}
	}
}

// tabulateQuantiles returns the log ratio at each rank.
func tabulateQuantiles(cells []uint32) []float32 {
	quantiles := slices.Repeat([]float32{float32(math.Inf(-1))}, rankCount)
	var lowerBound float32
	for _, cell := range cells {
		if packed := packedCell(cell); packed.getRank() > 0 {
			quantiles[packed.getRank()], lowerBound = packed.getLogRatio(), min(lowerBound, packed.getLogRatio())
		}
	}
	for rank := range quantiles { // fills the gaps that ties leave
		lowerBound = max(lowerBound, quantiles[rank])
		quantiles[rank] = lowerBound
	}
	return quantiles
}
