package foldgen

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func load(from op.Op) reg.VecVirtual {
	if v, loaded := from.(reg.VecVirtual); loaded {
		return v
	}
	v := set.newVector()
	set.move(from, v)
	return v
}

// broadcastBlock fills a vector with copies of one 16-byte block.
func broadcastBlock(block op.Mem) reg.VecVirtual {
	v := set.newVector()
	set.broadcastBlock(block, v)
	return v
}

// reduce combines operands, in registers or in memory, from left to right.
func reduce(instruction func(...op.Op), operands []op.Op) reg.VecVirtual {
	result := load(operands[0])
	for _, next := range operands[1:] {
		combined := set.newVector()
		instruction(next, result, combined)
		result = combined
	}
	return result
}

// add saturates, so that infinity cannot wrap around.
func add(operands ...op.Op) reg.VecVirtual        { return reduce(asm.VPADDSW, operands) }
func computeMin(operands ...op.Op) reg.VecVirtual { return reduce(asm.VPMINSW, operands) }
func and(operands ...op.Op) reg.VecVirtual        { return reduce(set.and, operands) }
func or(operands ...op.Op) reg.VecVirtual         { return reduce(set.or, operands) }

func shiftLeft(v reg.VecVirtual, bits int) reg.VecVirtual {
	shifted := set.newVector()
	asm.VPSLLW(op.U8(bits), v, shifted)
	return shifted
}

func shiftRight(v reg.VecVirtual, bits int) reg.VecVirtual {
	shifted := set.newVector()
	asm.VPSRLW(op.U8(bits), v, shifted)
	return shifted
}

func extractHighByte(v reg.VecVirtual) reg.VecVirtual { return shiftRight(v, 8) }
func extractLowByte(v reg.VecVirtual) reg.VecVirtual  { return extractHighByte(shiftLeft(v, 8)) }
