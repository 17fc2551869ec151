package foldgen

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// computeClosed returns a lower bound on the energy of i..j if they pair, over every loop that they can close.
func (k kernel) computeClosed() reg.VecVirtual {
	asm.Comment("The loop that (i,j) closes")
	records := asm.GP64()
	asm.MOVQ(locate(k.span, "span_records"), records)
	w := loadRecords(records, locatePosition(k.first, 0, "closing"))
	hairpin, stack, bulge5, bulge3, int11, half, terminal, internal := w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]

	// locateInner addresses a field of the inner pair of an a x b loop.
	locateInner := func(a, b int, field string) op.Mem { return k.locateCell(a+1, b+1, field) }
	// computeLoopClass returns the minimum over a loop and its mirror image, plus their constant term.
	computeLoopClass := func(term string, a, b int, field string) reg.VecVirtual {
		if a == b {
			return add(locateInner(a, b, field), k.locateTerm(term))
		}
		return add(computeMin(locateInner(a, b, field), locateInner(b, a, field)), k.locateTerm(term))
	}
	// updateRunningMin extends a running minimum. Position i still holds that of (i,j-1), and i+1 that of (i+1,j).
	updateRunningMin := func(field string, operands ...op.Op) reg.VecVirtual {
		running := computeMin(operands...)
		set.move(running, locatePosition(k.first, 0, field))
		return running
	}

	closed := add(hairpin, locate(k.span, "span_hairpin"))
	minimize := func(loop reg.VecVirtual) { asm.VPMINSW(loop, closed, closed) }
	minimize(add(stack, locateInner(0, 0, "closed")))
	minimize(add(bulge5, locateInner(1, 0, "closed")))
	minimize(add(bulge3, locateInner(0, 1, "closed")))
	asm.Comment("The other loops need room for two unpaired bases or more")
	asm.CMPQ(locate(k.span, "span_maxUnpaired"), op.U8(2))
	asm.JLT(op.LabelRef("closed"))
	minimize(add(int11, locateInner(1, 1, "closed")))
	minimize(add(half, computeMin(computeLoopClass("loop1x2", 1, 2, "half"), computeLoopClass("loop2x2", 2, 2, "half"))))
	minimize(add(internal, computeMin(
		computeLoopClass("loop1x3", 1, 3, "internal"),
		computeLoopClass("loop2x3", 2, 3, "internal"),
		computeLoopClass("loop3x3", 3, 3, "internal"),
		add(updateRunningMin("longLoop", locateInner(1, 4, "internal"), locateInner(4, 1, "internal"),
			locatePosition(k.first, 0, "longLoop"), locatePosition(k.first, 1, "longLoop")), k.locateTerm("longLoop")),
	)))
	minimize(add(terminal, computeMin(
		computeLoopClass("bulge2", 0, 2, "terminal"),
		computeLoopClass("bulge3", 0, 3, "terminal"),
		add(computeMin(
			updateRunningMin("longBulge5", locateInner(4, 0, "terminal"), locatePosition(k.first, 1, "longBulge5")),
			updateRunningMin("longBulge3", locateInner(0, 4, "terminal"), locatePosition(k.first, 0, "longBulge3")),
		), k.locateTerm("longBulge")),
		add(locateInner(0, 0, "minTwoBranches"), k.locateTerm("multiloop")),
	)))
	asm.Label("closed")
	return closed
}

// storeEnclosed stores the terms of (i,j) in the loops that enclose it.
func (k kernel) storeEnclosed(closed reg.VecVirtual) {
	asm.Comment("The loop around (i,j)")
	w := set.loadEnclosedWords(k, locatePosition(k.first, 0, "enclosed"))
	none, five, three, both, half, internal, branch := w[0], w[1], w[2], w[3], w[4], w[5], w[6]

	store := func(field string, v reg.VecVirtual) reg.VecVirtual {
		set.move(v, k.locateCell(0, 0, field))
		return v
	}
	store("closed", closed)
	store("half", add(closed, half))
	store("internal", add(closed, internal))
	none = store("terminal", add(closed, none))

	asm.Comment("In the exterior loop")
	before, beforeDangle := locatePosition(k.first, 0, "before"), locatePosition(k.first, -1, "before")
	asm.VPMINSW(add(none, before), k.ends[0], k.ends[0])
	asm.VPMINSW(add(closed, five, beforeDangle), k.ends[1], k.ends[1])
	asm.VPMINSW(add(closed, three, before), k.ends[2], k.ends[2])
	asm.VPMINSW(add(closed, both, beforeDangle), k.ends[3], k.ends[3])

	asm.Comment("In a multiloop")
	branch = add(closed, branch)
	minTwoBranches := store("minTwoBranches", k.computeSplit())
	extended := add(computeMin(k.locateCell(0, 1, "minOneBranch"), k.locateCell(1, 0, "minOneBranch")), k.locateTerm("multiUnpaired"))
	minOneBranch := store("minOneBranch", computeMin(branch, minTwoBranches, extended))
	asm.VPMINSW(computeMin(closed, minOneBranch), k.minEntry, k.minEntry)
}

// computeSplit returns the best split of i..j into two parts that each contain a helix.
func (k kernel) computeSplit() reg.VecVirtual {
	minTwoBranches := load(k.locateTerm("infinite"))
	left, shift := asm.GP64(), asm.GP64()
	asm.LEAQ(k.locateCell(0, minSpan+1, "minOneBranch"), left)
	asm.MOVQ(locate(k.span, "span_splitBytes"), shift)
	asm.TESTQ(shift, shift)
	asm.JLE(op.LabelRef("divided"))
	asm.Label("divide")
	// Unrolled twice. An extra iteration is harmless, because its left part is too short and so infinite.
	for n := range 2 {
		parts := add(locate(left, "-%d*const_columnCells*cell__size", n), k.locateCell(minSpan-n, 0, "minOneBranch").Idx(shift, 1))
		asm.VPMINSW(parts, minTwoBranches, minTwoBranches)
	}
	advance(left, "-2*const_columnCells*cell__size")
	advance(shift, "-2*cell__size")
	asm.TESTQ(shift, shift)
	asm.JGT(op.LabelRef("divide"))
	asm.Label("divided")
	return minTwoBranches
}
