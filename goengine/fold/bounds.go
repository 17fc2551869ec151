package fold

import (
	"math"
	"slices"
	"unsafe"
)

const infinite = math.MaxInt16

// saturate clamps energy to int16. Clamping from above preserves a lower bound; for below, see boundTerms.floor.
func saturate(energy int32) int16 { return int16(min(max(energy, math.MinInt16), infinite)) }

func broadcast[V vector](value int32) (v V) {
	for lane := range len(v) {
		v[lane] = saturate(value)
	}
	return v
}

// closingRecord holds the term of a pair (i,j) in each kind of loop that it closes.
// The first five words are the exact energy of the loop, except for a hairpin's size term.
// The kernel depends on the field order of both record types.
type closingRecord struct {
	hairpin, stack, bulge5, bulge3, int11 int16
	half, terminal, internal              int16
}

// closingRecords are indexed by the closing key, base i+2 and base j-2.
type closingRecords [256 * 16]closingRecord

// enclosedRecord holds the term of a pair in each kind of enclosing loop.
type enclosedRecord struct {
	end                    [dangleModeCount]int16
	half, internal, branch int16
	_                      int16
}

// span holds the values that depend only on j - i.
type span[V vector] struct {
	hairpin      V
	stackingMask V // the complement bits that can make a pair allowed
	records      *closingRecords
	maxUnpaired  int    // around an inner pair
	splitBytes   int    // the number of splits of i..j into two branches, times the size of a cell
	_            [5]int // keeps the vectors of the next span aligned
}

// boundTerms is a Model in the kernel's layout. Stacks, hairpins, short bulges, the common
// internal loops and the exterior loop have their true energies. Every other loop has
// a lower bound, and if that bound is the minimum, the traceback fails.
type boundTerms[V vector] struct {
	// The constant term of each class of loop, in addition to the words of its two pairs.
	loop1x2, loop2x2                    V
	loop1x3, loop2x3, loop3x3, longLoop V
	bulge2, bulge3, longBulge           V
	multiloop, multiUnpaired            V

	one, infinite, ownComplementBits V
	strandOffsets                    V // of each lane's strand from the first
	spans                            [MaxLength]span[V]
	enclosedPages                    [8][3][32]int16     // enclosed again, by word, for the permutes of AVX-512
	baseSets                         [16]uint8           // by base: itself as a set and, a nibble higher, its partners
	enclosed                         [256]enclosedRecord // by the bases Y, W, X and Z of a key
	closing                          [3]closingRecords   // for 3, 4 and more bases between i and j

	// No sum can have saturated downwards in a lane whose entries all stay above floor.
	floor int32
}

// The bits that are set if (i,j), (i-1,j+1) and (i+1,j-1) are complementary.
const ownComplementBits, outerComplementBits, innerComplementBits = 0x00f, 0x0f0, 0xf00

// boundBuilder tracks the most negative term that it has converted.
type boundBuilder[V vector] struct {
	*Model
	mostNegative int32
}

func (b *boundBuilder[V]) convertToWord(energy int32) int16 {
	b.mostNegative = min(b.mostNegative, energy)
	return saturate(energy)
}

func (b *boundBuilder[V]) convertToVector(energy int32) V {
	return broadcast[V](int32(b.convertToWord(energy)))
}

func newBoundTerms[V vector](m *Model) *boundTerms[V] {
	t, b := new(boundTerms[V]), &boundBuilder[V]{Model: m}
	t.one, t.infinite, t.ownComplementBits = broadcast[V](1), broadcast[V](infinite), broadcast[V](ownComplementBits)
	t.setLetters()
	b.setClasses(t)
	for k := range iteratePairKeys {
		t.setEnclosed(k, b.newEnclosedRecord(k))
	}
	for kind := range t.closing {
		for index := range t.closing[kind] {
			t.closing[kind][index] = b.newClosingRecord(minSpan+kind, index)
		}
	}
	for distance := minSpan; distance < MaxLength; distance++ {
		stackingMask, splitBytes := int32(outerComplementBits), distance+2-2*minBranch
		if distance-2 >= minSpan {
			stackingMask |= innerComplementBits
		}
		t.spans[distance] = span[V]{
			hairpin: b.convertToVector(m.hairpinSize[distance-1]), stackingMask: broadcast[V](stackingMask),
			records:     &t.closing[min(distance-minSpan, len(t.closing)-1)],
			maxUnpaired: distance - 2 - minSpan,
			splitBytes:  splitBytes * int(unsafe.Sizeof(cell[V]{})),
		}
	}
	// At most two terms are added to an entry before the addition that makes another entry.
	t.floor = math.MinInt16 - 2*b.mostNegative
	return t
}

func (t *boundTerms[V]) setLetters() {
	for lane := range len(t.strandOffsets) {
		t.strandOffsets[lane] = int16(lane * int(unsafe.Sizeof(strand{})))
	}
	for k := range iteratePairKeys {
		base, _, partner, _ := k.getBases()
		t.baseSets[base] |= 1<<base | 0x10<<partner
	}
}

// setEnclosed puts A-T and C-G on the first page, G-C and T-A on the second, and
// G-T and T-G on the third. The low five bits of the index are the offset in a page.
func (t *boundTerms[V]) setEnclosed(k key, record enclosedRecord) {
	w, x, y, z := k.getBases()
	index, page := newKey(y, w, x, z), w>>1<<1+y>>1-1
	t.enclosed[index] = record
	for word, energy := range asSlice[int16](&record) {
		t.enclosedPages[word][page][index%32] = energy
	}
}

// computeHalfWord returns one side of a 1x2 loop, rounded so that two never exceed their rounded sum.
func (m *Model) computeHalfWord(k key) int32 {
	return int32(math.Floor(unitsPerKcal*(m.half[k]+m.salt1x2/2) + 0.25))
}

func (b *boundBuilder[V]) newEnclosedRecord(k key) enclosedRecord {
	r := enclosedRecord{half: b.convertToWord(b.computeHalfWord(k)), internal: b.convertToWord(b.internal[k])}
	for dangleMode, energy := range b.end[k] {
		r.end[dangleMode] = b.convertToWord(energy)
	}
	// In a multiloop a helix gets its dangles whether or not those bases are free.
	r.branch = b.convertToWord(b.multiBranch + b.bestEnd[k])
	return r
}

func (b *boundBuilder[V]) newClosingRecord(j, index int) closingRecord {
	outer := key(index >> 4)
	w, x, y, z := outer.getBases()
	if !canPair(w, y) {
		return closingRecord{infinite, infinite, infinite, infinite, infinite, infinite, infinite, infinite}
	}
	var s strand
	s.bases[0], s.bases[1], s.bases[2] = w, x, uint8(index>>2&3)
	s.bases[j], s.bases[j-1], s.bases[j-2] = y, z, uint8(index&3)
	getShortLoop := func(a, c int) int16 {
		return b.convertToWord(b.computeLoopEnergy(outer, s.getEnclosedKey(1+a, j-1-c), a, c))
	}
	return closingRecord{
		hairpin: b.convertToWord(b.computeHairpinEnergy(&s, 0, j) - b.hairpinSize[j-1]),
		stack:   getShortLoop(0, 0), bulge5: getShortLoop(1, 0), bulge3: getShortLoop(0, 1), int11: getShortLoop(1, 1),
		half: b.convertToWord(b.computeHalfWord(outer)), terminal: b.convertToWord(b.end[outer][dangleNone]), internal: b.convertToWord(b.internal[outer]),
	}
}

func (b *boundBuilder[V]) setClasses(t *boundTerms[V]) {
	// The minimum excess of a true loop energy over the words of its two pairs.
	getMinExcess := func(a, c int, word func(key) int32) V {
		return b.convertToVector(minimizeOverPairs(func(outer, inner key) int32 {
			return b.computeLoopEnergy(outer, inner, a, c) - word(outer) - word(inner)
		}))
	}
	t.loop1x2, t.loop2x2 = getMinExcess(1, 2, b.computeHalfWord), getMinExcess(2, 2, b.computeHalfWord)
	t.loop2x3 = getMinExcess(2, 3, func(k key) int32 { return b.internal[k] })
	t.loop1x3, t.loop3x3 = b.convertToVector(b.shape[1][3]), b.convertToVector(b.shape[3][3])
	t.bulge2, t.bulge3 = b.convertToVector(b.shape[0][2]), b.convertToVector(b.shape[0][3])

	const long = 4 // unpaired bases on one side
	longLoop := forbidden
	for a := 1; a+long <= maxLoop; a++ {
		longLoop = min(longLoop, slices.Min(b.shape[a][long:maxLoop-a+1]))
	}
	t.longLoop, t.longBulge = b.convertToVector(longLoop), b.convertToVector(slices.Min(b.shape[0][long:]))

	dangles := forbidden
	for k := range iteratePairKeys {
		dangles = min(dangles, b.bestEnd[k]-b.end[k][dangleNone])
	}
	t.multiloop, t.multiUnpaired = b.convertToVector(b.multiClose+b.multiBranch+dangles), b.convertToVector(b.multiUnpaired)
}
