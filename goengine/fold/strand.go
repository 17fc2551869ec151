package fold

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
)

// MaxLength is the length of the longest sequence that can be folded.
const MaxLength = 64

const (
	alphabet   = "ACGT"
	minHairpin = 3              // unpaired bases
	minSpan    = minHairpin + 1 // j - i of a pair
)

const (
	baseA uint8 = iota
	baseC
	baseG
	baseT
)

func isWatsonCrick(x, y uint8) bool { return x+y == baseA+baseT }
func isWobble(x, y uint8) bool      { return x+y == baseG+baseT }
func canPair(x, y uint8) bool       { return isWatsonCrick(x, y) || isWobble(x, y) }

// CheckSequence returns an error if sequence cannot be folded.
func CheckSequence(sequence string) error {
	if sequence == "" {
		return errors.New("the sequence is empty")
	}
	for i, letter := range sequence {
		if !strings.ContainsRune("ACGTUacgtu", letter) {
			return fmt.Errorf("the sequence has %q at position %d; only A, C, G, T and U can be folded", letter, i+1)
		}
	}
	if len(sequence) > MaxLength {
		return fmt.Errorf("the sequence has %d bases; at most %d can be folded", len(sequence), MaxLength)
	}
	return nil
}

// strand is an encoded sequence. Sets of positions are bit masks.
type strand struct {
	bases    [MaxLength]uint8
	partners [4]uint64 // by base: the positions of the bases that can pair with it
	length   int       // 0 if the sequence cannot be folded
}

// getMaskBelow returns the set of positions less than n.
func getMaskBelow(n int) uint64 { return 1<<uint(n) - 1 }

// Multiplying by byteOnes broadcasts a value to every byte of a uint64.
const byteOnes = 0x0101010101010101

// encode processes 8 letters at a time, one in each byte of a uint64.
func (s *strand) encode(sequence string) {
	s.length = 0
	if len(sequence) > MaxLength {
		return
	}
	const gather = 0x0102040810204080
	var low, high uint64 // the two bits of each base
	var invalidBits uint64
	copy(s.bases[:], sequence)
	for i := 0; i < len(sequence); i += 8 {
		upper := binary.LittleEndian.Uint64(s.bases[i:]) &^ (byteOnes * ('a' - 'A'))
		bases := (upper>>1 ^ upper>>2) & (byteOnes * 3) // a property of ASCII
		binary.LittleEndian.PutUint64(s.bases[i:], bases)
		bit0, bit1 := bases&byteOnes, bases>>1&byteOnes
		low |= bit0 * gather >> 56 << i
		high |= bit1 * gather >> 56 << i
		// Decode the bases again, with T as U, to detect invalid letters.
		isT := bit0 & bit1
		decoded := byteOnes*'A' + bit0*('C'-'A') + bit1*('G'-'A') + isT*('U'-'G'-('C'-'A'))
		invalidBits |= (decoded ^ (upper | isT)) & getMaskBelow(8*(len(sequence)-i))
	}
	if invalidBits != 0 {
		return
	}
	s.length = len(sequence)
	low, high = low&getMaskBelow(s.length), high&getMaskBelow(s.length)
	a, c, g, t := getMaskBelow(s.length)&^(low|high), low&^high, high&^low, high&low
	s.partners = [4]uint64{baseA: t, baseC: g, baseG: c | t, baseT: a | g}
}

// getBase wraps around, so that a key can be built at either end of the strand.
// A value beyond an end is arbitrary and must not affect an energy.
func (s *strand) getBase(i int) uint8 { return s.bases[i&(MaxLength-1)] }

// getPossibleMask returns the set of i for which (i,j) is complementary and can enclose a hairpin.
func (s *strand) getPossibleMask(j int) uint64 {
	if j < minSpan || j >= s.length {
		return 0
	}
	return s.partners[s.getBase(j)&3] & getMaskBelow(j-minHairpin)
}

// getAllowedMask returns the set of i that may pair with j: (i,j) must be possible,
// and so must one of the two pairs that could stack on it.
func (s *strand) getAllowedMask(j int) uint64 {
	return s.getPossibleMask(j) & (s.getPossibleMask(j-1)>>1 | s.getPossibleMask(j+1)<<1)
}

// key encodes 5'-WX-3' opposite 3'-YZ-5', where W-Y is a pair and X and Z are the next bases in a loop.
type key uint8

func newKey(w, x, y, z uint8) key { return key(w<<6 | x<<4 | y<<2 | z) }

func (k key) getBases() (w, x, y, z uint8) {
	return uint8(k >> 6), uint8(k >> 4 & 3), uint8(k >> 2 & 3), uint8(k & 3)
}

// getClosingKey returns the key of (i,j) in the loop that it closes.
func (s *strand) getClosingKey(i, j int) key {
	return newKey(s.getBase(i), s.getBase(i+1), s.getBase(j), s.getBase(j-1))
}

// getEnclosedKey returns the key of (i,j) in the enclosing loop.
func (s *strand) getEnclosedKey(i, j int) key { return s.getClosingKey(j, i) }
