package vecgen

import (
	"fmt"

	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// instructionSet describes how a vec.Units maps to registers.
type instructionSet struct {
	name      string
	bits      int
	newVector func() reg.VecVirtual
	// A kernel makes one pass for each element of passOffsets. In a pass, register p
	// holds the part of a Units at the byte offset passOffset + registerOffsets[p].
	passOffsets, registerOffsets []int
	// trainingGroupSize is the number of samples that a scan with states interleaves, as limited by the registers.
	trainingGroupSize int
}

func listInstructionSets() []instructionSet {
	return []instructionSet{
		{"128", 128, asm.XMM, []int{0, lanesBytes / 2}, []int{0, lanesBytes}, 2},
		{"AVX2", 256, asm.YMM, []int{0}, []int{0, lanesBytes}, 2},
		{"AVX512", 512, asm.ZMM, []int{0}, []int{0}, 4},
	}
}

// forEachPass calls emitPass with a unique label and the byte offset of each pass.
func forEachPass(label string, emitPass func(label string, offset int)) {
	for i, offset := range set.passOffsets {
		emitPass(fmt.Sprint(label, i), offset)
	}
}

func loadUnits(src op.Mem) (registers []reg.VecVirtual) {
	for _, offset := range set.registerOffsets {
		registers = append(registers, load(src.Offset(offset)))
	}
	return registers
}

func newZeroUnits() (registers []reg.VecVirtual) {
	for range set.registerOffsets {
		registers = append(registers, newZero())
	}
	return registers
}

func storeUnits(registers []reg.VecVirtual, dst op.Mem) {
	for p, offset := range set.registerOffsets {
		asm.VMOVUPS(registers[p], dst.Offset(offset))
	}
}

// maskedEmitter emits an instruction on the first register of a Units that changes only the product channels.
type maskedEmitter func(instruction func(...op.Op), operands ...op.Op)

func newProductEmitter() maskedEmitter {
	if len(set.registerOffsets) > 1 {
		return func(instruction func(...op.Op), operands ...op.Op) { instruction(operands...) }
	}
	pattern, mask := asm.GP32(), asm.K()
	asm.MOVL(op.U32(1<<width-1), pattern)
	asm.KMOVW(pattern, mask)
	return func(instruction func(...op.Op), operands ...op.Op) {
		last := len(operands) - 1
		instruction(append(operands[:last:last], mask, operands[last])...)
	}
}

// getProductLanes returns the part of v that holds product channels.
func getProductLanes(v reg.VecVirtual) reg.Register {
	if v.Size() > lanesBytes {
		return v.AsY()
	}
	return v
}

func loadProductLanes(src op.Mem) reg.VecVirtual {
	v := set.newVector()
	asm.VMOVUPS(src, getProductLanes(v))
	return v
}

// sumProductLanes returns the sum of getProductLanes(v) in the first lane.
func sumProductLanes(v reg.VecVirtual) reg.VecVirtual {
	sum, rest := asm.XMM(), asm.XMM()
	if v.Size() < lanesBytes {
		asm.VHADDPS(v, v, sum)
		asm.VHADDPS(sum, sum, sum)
		return sum
	}
	asm.VEXTRACTF128(op.U8(1), v.AsY(), sum)
	asm.VADDPS(v.AsX(), sum, sum)
	asm.VMOVHLPS(sum, sum, rest)
	asm.VADDPS(rest, sum, sum)
	asm.VMOVSHDUP(sum, rest)
	asm.VADDSS(rest, sum, sum)
	return sum
}

// sumLanes returns the sum of all lanes of v in the first lane. It may overwrite v.
func sumLanes(v reg.VecVirtual) reg.VecVirtual {
	if v.Size() > lanesBytes {
		high := asm.YMM()
		asm.VEXTRACTF32X8(op.U8(1), v, high)
		asm.VADDPS(high, v.AsY(), v.AsY())
	}
	return sumProductLanes(v)
}
