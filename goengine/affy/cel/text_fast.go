package cel

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
)

// The scanners' software prints each cell of a text CEL as "%3d\t%3d\t%.1f\t%.1f\t%3d"
// in cell order. This file parses these canonical lines eight bytes at a time. All other
// lines, valid or not, and those with unusually few or many digits, go to textCEL.readGeneralLine.

// canonicalLineSize covers the longest canonical line and the eight bytes loaded at its last field.
const canonicalLineSize = 48

// coordinateText is a coordinate as printed, with its tab.
type coordinateText struct {
	text, mask uint64
	size       int
}

func formatCoordinates(count int) []coordinateText {
	coordinates := make([]coordinateText, count)
	var text [8]byte
	for n := range coordinates {
		size := len(fmt.Appendf(text[:0], "%3d\t", n))
		mask := uint64(1)<<(8*size) - 1
		coordinates[n] = coordinateText{binary.LittleEndian.Uint64(text[:]) & mask, mask, size}
	}
	return coordinates
}

const (
	byteOnes   = 0x0101010101010101
	byteSigns  = 0x80 * byteOnes
	asciiZeros = '0' * byteOnes
)

// wordPattern describes up to eight bytes, each a fixed character or any digit.
type wordPattern struct {
	text  uint64 // with '0' for a digit
	bias  uint64 // sets a byte's top bit if the byte, XORed with text, is out of range
	signs uint64 // the top bits of the pattern's bytes
	size  int
}

func compilePattern(text string) wordPattern {
	pattern := wordPattern{size: len(text)}
	for i := range len(text) {
		bias := uint64(0x7f)
		if text[i] == '0' {
			bias -= 9
		}
		pattern.text, pattern.bias, pattern.signs = pattern.text|uint64(text[i])<<(8*i), pattern.bias|bias<<(8*i), pattern.signs|0x80<<(8*i)
	}
	return pattern
}

func (p *wordPattern) isMatch(word uint64) bool {
	word ^= p.text
	return (word+p.bias|word)&p.signs == 0
}

// tailPatterns are the forms of a line from the deviation's decimal point on.
var tailPatterns = [...]wordPattern{
	compilePattern(".0\t 00\r\n"), compilePattern(".0\t 00\n"),
	compilePattern(".0\t  0\r\n"), compilePattern(".0\t  0\n"),
	compilePattern(".0\t000\r\n"), compilePattern(".0\t000\n"),
}

// The text and bias of the pattern "00000.0\t", as constants.
const (
	meanText = 0x09_30_2e_3030303030
	meanBias = 0x7f_76_7f_7676767676
)

// meanMasks selects the bytes of a right-aligned mean, by its number of integer digits. It is 0 for an unsupported number.
var meanMasks = [16]uint64{1: 0xffffffff << 32, 2: 0xffffffffff << 24, 3: 0xffffffffffff << 16, 4: 0xffffffffffffff << 8, 5: 0xffffffffffffffff}

// parseHundredths returns 100 times a mean that is XORed with meanText and masked.
func parseHundredths(digits uint64) uint64 {
	const pairMask = 0x000000ff000000ff
	pairs := digits*10 + digits>>8
	return (pairs&pairMask*(10+100_000<<32) + pairs>>16&pairMask*(1+1000<<32)) >> 32
}

// deviationSigns selects the top bits of a deviation's integer digits, by their number. It is 0 for an unsupported number.
var deviationSigns = [32]uint64{1: 0x80, 2: 0x8080, 3: 0x808080, 4: 0x80808080, 5: 0x8080808080}

// findNewline returns the index of the first newline in word, or 7 if there is none.
func findNewline(word uint64) int {
	word ^= '\n' * byteOnes
	return bits.TrailingZeros64((word-byteOnes)&^word&byteSigns|1<<63) >> 3 & 7
}

// parseCanonicalLines parses the next cells of one row from text, up to the first line that is not canonical.
func parseCanonicalLines(text []byte, values []float64, xs []coordinateText, y coordinateText) (cellCount, size int) {
	loadWord := func(line *[canonicalLineSize]byte, offset int) uint64 {
		return binary.LittleEndian.Uint64(line[offset&31:])
	}
	xs = xs[:len(values)]
	tail, rest := &tailPatterns[0], text
	for ; cellCount < len(values) && len(rest) > canonicalLineSize; cellCount++ {
		line, x := (*[canonicalLineSize]byte)(rest), &xs[cellCount]
		if loadWord(line, 0)&x.mask != x.text || loadWord(line, x.size)&y.mask != y.text || math.Float64bits(values[cellCount]) != unreadBits {
			break
		}
		offset := x.size + y.size
		// The line's end is found apart from its fields, so that the processor can start on the next line.
		end := offset + len("00.0\t0.0\t 00\n")
		if end += findNewline(loadWord(line, end-1)); end > 32 {
			break
		}
		digitCount := bits.TrailingZeros64(^loadWord(line, offset)&(0x10*byteOnes)|1<<63) >> 3 & 7 // digits have this bit, and a point does not
		offset += digitCount + len(".0\t")
		mask := meanMasks[digitCount]
		mean := (loadWord(line, offset-8) ^ meanText) & mask
		if mask == 0 || (mean+meanBias|mean)&byteSigns != 0 {
			break
		}
		for i := 0; !tail.isMatch(loadWord(line, end-tail.size)); i++ {
			if i == len(tailPatterns) {
				return cellCount, len(text) - len(rest)
			}
			tail = &tailPatterns[i]
		}
		deviation, signs := loadWord(line, offset)^asciiZeros, deviationSigns[(end-tail.size-offset)&31]
		if signs == 0 || (deviation+0x76*byteOnes|deviation)&signs != 0 {
			break
		}
		// One division of exact numbers rounds as strconv.ParseFloat does.
		values[cellCount] = float64(int64(parseHundredths(mean))) / 100
		rest = rest[end:]
	}
	return cellCount, len(text) - len(rest)
}
