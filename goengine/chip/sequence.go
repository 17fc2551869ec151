package chip

import (
	"slices"
	"strings"
)

// MaxLength is the longest sequence that the models use.
const MaxLength = 64

func (d *Design) markRegular() {
	var countByLength [MaxLength + 1]int
	for _, sequence := range d.Sequence {
		if sequence != "" && len(sequence) <= MaxLength {
			countByLength[len(sequence)]++
		}
	}
	for length, count := range countByLength {
		if count > countByLength[d.Length] {
			d.Length = length
		}
	}
	d.Regular = make([]bool, d.ProbeCount())
	for probe, sequence := range d.Sequence {
		var codeUnion uint8
		for i := range len(sequence) {
			codeUnion |= BaseCode[sequence[i]]
		}
		d.Regular[probe] = sequence != "" && len(sequence) == d.Length && codeUnion < NotABase
	}
}

// Bases lists the letters in the order of their codes.
const Bases = "ACGT"

// NotABase is the code of any letter outside Bases.
const NotABase = 4

// BaseCode maps a letter to its code. Complementary bases sum to 3.
var BaseCode = func() (codes [256]uint8) {
	for letter := range codes {
		codes[letter] = NotABase
	}
	for code := range len(Bases) {
		codes[Bases[code]] = uint8(code)
	}
	return codes
}()

// PackKmer encodes up to 32 bases at 2 bits each, with the first base least significant. Any other letter is encoded as A.
func PackKmer(sequence string) (kmer uint64) {
	for i := range len(sequence) {
		kmer |= uint64(BaseCode[sequence[i]]&3) << (2 * i)
	}
	return kmer
}

// AppendMismatch appends to dst the MM of a PM sequence: the same with its middle base complemented.
func AppendMismatch(dst []byte, pm string) []byte {
	middle := len(dst) + len(pm)/2
	dst = append(dst, pm...)
	if pm != "" && BaseCode[dst[middle]] != NotABase {
		dst[middle] = Bases[3-BaseCode[dst[middle]]]
	}
	return dst
}

// AppendReverse appends sequence to dst in reverse order.
func AppendReverse(dst []byte, sequence string) []byte {
	dst = append(dst, sequence...)
	slices.Reverse(dst[len(dst)-len(sequence):])
	return dst
}

// ComputeMismatchSequences returns the sequence of each probe's MM.
func (d *Design) ComputeMismatchSequences() []string {
	return transformSequences(d.Sequence, AppendMismatch)
}

// transformSequences applies a transform that preserves length. The results share one allocation.
func transformSequences(sequences []string, appendTransformed func([]byte, string) []byte) []string {
	transformed := slices.Clone(sequences)
	packStrings(transformed, appendTransformed)
	return transformed
}

// packStrings replaces the strings by transformed copies that are contiguous.
// The models read sequences in order, and a reader's string would keep its whole buffer alive.
func packStrings(texts []string, appendTransformed func([]byte, string) []byte) {
	totalLength := 0
	for _, text := range texts {
		totalLength += len(text)
	}
	var packed strings.Builder
	packed.Grow(totalLength)
	var buffer []byte
	for i, text := range texts {
		buffer = appendTransformed(buffer[:0], text)
		packed.Write(buffer)
		texts[i] = packed.String()[packed.Len()-len(text):]
	}
}

func appendString(dst []byte, text string) []byte { return append(dst, text...) }
