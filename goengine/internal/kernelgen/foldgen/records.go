package foldgen

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// loadRecords loads each lane's record of 8 words and returns a vector for each word.
// Plain loads and a transposition avoid gathers, which are slow on some processors.
func loadRecords(records reg.Register, offsets op.Mem) (words [8]reg.VecVirtual) {
	record := func(lane int) op.Mem {
		offset := asm.GP64()
		asm.MOVWLZX(offsets.Offset(2*lane), offset.As32())
		return op.Mem{Base: records, Index: offset, Scale: 1}
	}
	for lane := range words {
		words[lane] = broadcastBlock(record(lane))
		for block := 1; block < int(words[lane].Size())/16; block++ {
			set.insertBlock(op.U8(block), record(lane+8*block), words[lane], words[lane])
		}
	}
	interleavings := [][2]func(...op.Op){
		{asm.VPUNPCKLWD, asm.VPUNPCKHWD}, {asm.VPUNPCKLDQ, asm.VPUNPCKHDQ}, {asm.VPUNPCKLQDQ, asm.VPUNPCKHQDQ},
	}
	for round, interleave := range interleavings {
		// Interleave the rows that are distance apart within each group.
		rows, distance := words, 1<<round
		for group := 0; group < len(rows); group += 2 * distance {
			for n := range distance {
				for half, instruction := range interleave {
					out := set.newVector()
					instruction(rows[group+n+distance], rows[group+n], out)
					words[group+2*n+half] = out
				}
			}
		}
	}
	return words
}

func (k kernel) loadEnclosed(offsets op.Mem) []reg.VecVirtual {
	records := asm.GP64()
	asm.LEAQ(k.locateTerm("enclosed"), records)
	words := loadRecords(records, offsets)
	return words[:]
}

// permuteEnclosed needs 3 loads for each word, where loadRecords needs one for each lane.
// The closing records are too many for that. A lane whose bases cannot pair
// receives arbitrary words, which it adds to an infinite energy.
func (k kernel) permuteEnclosed(offsets op.Mem) []reg.VecVirtual {
	index := shiftRight(load(offsets), 4)
	getBitMask := func(bit int) reg.OpmaskVirtual {
		mask := asm.K()
		asm.VPMOVW2M(shiftLeft(index, 15-bit), mask)
		return mask
	}
	const highW, highY = 5, 7 // set for G and T
	pastFirstPage, wobble := getBitMask(highW), getBitMask(highY)
	asm.KANDD(pastFirstPage, wobble, wobble)

	words := make([]reg.VecVirtual, 7)
	for n := range words {
		page := func(p int) op.Mem { return k.locateTerm("enclosedPages").Offset((3*n + p) * int(index.Size())) }
		words[n] = set.newVector()
		asm.VPERMW(page(0), index, words[n])
		asm.VPERMW(page(1), index, pastFirstPage, words[n])
		asm.VPERMW(page(2), index, wobble, words[n])
	}
	return words
}
