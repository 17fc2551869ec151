package fold

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Result is the best structure of one probe. The zero value means not folded.
type Result struct {
	opening, closing uint64 // the 5' and the 3' base of each pair
	energy           int32
	length           uint8
}

// IsFolded is false for a sequence that CheckSequence rejects.
func (r Result) IsFolded() bool { return r.length > 0 }

// GetDG returns the lowest free energy, in kcal/mol, among structures with at least one
// pair, so it may be positive. It is +Inf if no pair can form, and NaN if not folded.
func (r Result) GetDG() float64 {
	switch {
	case !r.IsFolded():
		return math.NaN()
	case r.opening == 0:
		return math.Inf(1)
	}
	return float64(r.energy) / unitsPerKcal
}

// GetPairedMask returns a mask with bit i set if base i, counted from the 5' end, is paired.
func (r Result) GetPairedMask() uint64 { return r.opening | r.closing }

// String returns the structure in dot-bracket notation, or "" if not folded.
func (r Result) String() string { return string(r.AppendStructure(nil)) }

// AppendStructure appends the dot-bracket notation to text.
func (r Result) AppendStructure(text []byte) []byte {
	var symbols [MaxLength]byte
	for i := uint8(0); i < r.length; i += 8 {
		eight := byteOnes*'.' - unpackBits(r.opening>>i)*('.'-'(') - unpackBits(r.closing>>i)*('.'-')')
		binary.LittleEndian.PutUint64(symbols[i:], eight)
	}
	return append(text, symbols[:r.length]...)
}

// unpackBits moves each of the low 8 bits to its own byte.
func unpackBits(set uint64) uint64 {
	const diagonal = 0x8040201008040201
	return (set&0xff*byteOnes&diagonal + byteOnes*0x7f) >> 7 & byteOnes
}

// GetLongestUnpairedRun returns the length of the longest run of unpaired bases.
func (r Result) GetLongestUnpairedRun() int {
	longest := 0
	for free := getMaskBelow(int(r.length)) &^ r.GetPairedMask(); free != 0; {
		free >>= bits.TrailingZeros64(free)
		run := bits.TrailingZeros64(^free)
		longest = max(longest, run)
		free >>= run
	}
	return longest
}
