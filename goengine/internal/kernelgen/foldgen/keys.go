package foldgen

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// readLetters transposes the strands, 16 bases at a time, into a letter for each position up to length.
func (k kernel) readLetters(length reg.Register) {
	bases, done := asm.GP64(), asm.GP64()
	asm.LEAQ(locate(k.tables, "laneTables_strands+strand_bases"), bases)
	asm.LEAQ(locate(k.tables, "laneTables_positions+const_margin*position__size"), k.first)
	asm.XORQ(done, done)
	remaining, sets := load(locate(k.tables, "laneTables_lengths")), broadcastBlock(k.locateTerm("baseSets"))
	asm.Label("letters")
	for n, twoBases := range loadRecords(bases, k.locateTerm("strandOffsets")) {
		twoSets := set.newVector()
		asm.VPSHUFB(twoBases, sets, twoSets)
		for odd, extractByte := range []func(reg.VecVirtual) reg.VecVirtual{extractLowByte, extractHighByte} {
			letter := or(extractByte(twoSets), shiftLeft(extractByte(twoBases), 8))
			set.zeroUnless(remaining, letter)
			set.move(letter, locatePosition(k.first, 2*n+odd, "letter"))
			asm.VPSUBUSW(k.locateTerm("one"), remaining, remaining)
		}
	}
	advance(k.first, "16*position__size")
	asm.ADDQ(op.U8(16), bases)
	asm.ADDQ(op.U8(16), done)
	asm.CMPQ(done, length)
	asm.JLE(op.LabelRef("letters"))
}

// computeKeyParts stores each position's contribution to a cell's keys, as its i and as its j.
func (k kernel) computeKeyParts(length reg.Register) {
	remaining := asm.GP64()
	asm.MOVQ(length, remaining)
	asm.LEAQ(locate(k.tables, "laneTables_positions+const_margin*position__size"), k.first)
	asm.Label("positions")
	// part is a bit field of a nearby letter, and its destination bit.
	type part struct{ offset, to int }
	storeKeyPart := func(field string, from, width int, parts ...part) {
		var pieces []op.Op
		for _, p := range parts {
			piece := shiftLeft(load(locatePosition(k.first, p.offset, "letter")), 16-from-width)
			pieces = append(pieces, shiftLeft(shiftRight(piece, 16-width), p.to))
		}
		set.move(or(pieces...), locatePosition(k.first, 0, field))
	}
	const itself, partners, base = 0, 4, 8 // the parts of a letter
	storeKeyPart("closingI", base, 2, part{0, 14}, part{1, 12}, part{2, 6})
	storeKeyPart("closingJ", base, 2, part{0, 10}, part{-1, 8}, part{-2, 4})
	storeKeyPart("enclosedI", base, 2, part{0, 10}, part{-1, 4})
	storeKeyPart("enclosedJ", base, 2, part{0, 8}, part{1, 6})
	storeKeyPart("complementMaskI", itself, 4, part{0, 0}, part{-1, 4}, part{1, 8})
	storeKeyPart("complementMaskJ", partners, 4, part{0, 0}, part{1, 4}, part{-1, 8})
	infinite := load(k.locateTerm("infinite"))
	for _, running := range []string{"longLoop", "longBulge5", "longBulge3"} {
		set.move(infinite, locatePosition(k.first, 0, running))
	}
	advance(k.first, "position__size")
	asm.DECQ(remaining)
	asm.JNZ(op.LabelRef("positions"))
}

// findKeys stores the offsets of the two records of (i,j). It runs over a whole
// column before the cells do, so that their loads do not stall on it.
func (k kernel) findKeys() {
	join := func(combine func(...op.Op) reg.VecVirtual, name string) reg.VecVirtual {
		return combine(locatePosition(k.first, 0, name+"I"), locatePosition(k.last, 0, name+"J"))
	}
	complementMask := join(and, "complementMask")
	allowed := computeMin(and(complementMask, k.locateTerm("ownComplementBits")), and(complementMask, locate(k.span, "span_stackingMask")))
	closing := join(or, "closing")
	asm.Comment("Offset 0, which is all infinite, where the pair is not allowed")
	set.zeroUnless(allowed, closing)
	set.move(closing, locatePosition(k.first, 0, "closing"))
	set.move(join(or, "enclosed"), locatePosition(k.first, 0, "enclosed"))
}
