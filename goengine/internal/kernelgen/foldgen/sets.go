package foldgen

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// instructionSet holds what differs between the kernels.
type instructionSet struct {
	name      string
	bits      int
	newVector func() reg.VecVirtual

	move, and, or, xor          func(...op.Op)
	broadcastBlock, insertBlock func(...op.Op) // of 16 bytes

	// zeroUnless clears v in the lanes where condition, which is never negative, is zero.
	zeroUnless func(condition, v reg.VecVirtual)
	// loadEnclosedWords loads each lane's enclosedRecord, as a vector for each word.
	loadEnclosedWords func(k kernel, offsets op.Mem) []reg.VecVirtual
}

func listInstructionSets() []instructionSet {
	avx2 := instructionSet{
		name: "AVX2", bits: 256, newVector: asm.YMM,
		move:              func(o ...op.Op) { asm.VMOVDQU(o[0], o[1]) },
		and:               func(o ...op.Op) { asm.VPAND(o[0], o[1], o[2]) },
		or:                func(o ...op.Op) { asm.VPOR(o[0], o[1], o[2]) },
		xor:               func(o ...op.Op) { asm.VPXOR(o[0], o[1], o[2]) },
		broadcastBlock:    func(o ...op.Op) { asm.VBROADCASTI128(o[0], o[1]) },
		insertBlock:       func(o ...op.Op) { asm.VINSERTI128(o[0], o[1], o[2], o[3]) },
		zeroUnless:        func(condition, v reg.VecVirtual) { asm.VPSIGNW(condition, v, v) },
		loadEnclosedWords: kernel.loadEnclosed,
	}
	set128 := avx2
	set128.name, set128.bits, set128.newVector, set128.broadcastBlock = "128", 128, asm.XMM, avx2.move
	return []instructionSet{set128, avx2, {
		name: "AVX512", bits: 512, newVector: asm.ZMM,
		move: asm.VMOVDQU64, and: asm.VPANDQ, or: asm.VPORQ, xor: asm.VPXORQ,
		broadcastBlock: asm.VBROADCASTI32X4, insertBlock: asm.VINSERTI32X4,
		zeroUnless: func(condition, v reg.VecVirtual) {
			mask := asm.K()
			asm.VPTESTMW(condition, condition, mask)
			asm.VMOVDQU16_Z(v, mask, v)
		},
		loadEnclosedWords: kernel.permuteEnclosed,
	}}
}
