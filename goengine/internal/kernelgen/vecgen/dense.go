package vecgen

import (
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func emitMultiplyMatrix() {
	const rowBlockSize = 4
	beginFunction("multiplyMatrix", "func(dst [][16]float32, a []float32, rowStride, depthStride int, b [][16]float32)")
	rowStride, depthStride, tripleStride := asm.Load(asm.Param("rowStride"), asm.GP64()), asm.Load(asm.Param("depthStride"), asm.GP64()), asm.GP64()
	asm.LEAQ(op.Mem{Base: rowStride, Index: rowStride, Scale: 2}, tripleStride)
	forEachPass("rows", func(label string, passOffset int) {
		dst, rowStart := loadBase("dst").Offset(passOffset), loadBase("a")
		emitLoop(label, "dst", rowBlockSize, rowBlockSize*unitsBytes, []op.Mem{dst}, func() {
			var sums [rowBlockSize][]reg.VecVirtual
			for row := range sums {
				sums[row] = newZeroUnits()
			}
			a, b := op.Mem{Base: asm.GP64()}, loadBase("b").Offset(passOffset)
			asm.MOVQ(rowStart.Base, a.Base)
			emitLoop(label+"_depth", "b", 1, unitsBytes, []op.Mem{b}, func() {
				weights := loadUnits(b)
				for row, element := range []op.Mem{a, a.Idx(rowStride, floatBytes), a.Idx(rowStride, 2*floatBytes), a.Idx(tripleStride, floatBytes)} {
					x := broadcast(element)
					for p, weight := range weights {
						asm.VFMADD231PS(weight, x, sums[row][p])
					}
				}
				asm.LEAQ(a.Idx(depthStride, floatBytes), a.Base)
			})
			for row := range sums {
				storeUnits(sums[row], dst.Offset(row*unitsBytes))
			}
			for range rowBlockSize / 2 {
				asm.LEAQ(rowStart.Idx(rowStride, 2*floatBytes), rowStart.Base)
			}
		})
	})
	emitReturn()
}

// computePseudoHuber returns sqrt(h²+1), and that minus 1.
func computePseudoHuber(h reg.VecVirtual) (root, activation reg.VecVirtual) {
	root, activation = load(getConstant(1)), set.newVector()
	asm.VFMADD231PS(h, h, root)
	asm.VSQRTPS(root, root)
	asm.VSUBPS(getConstant(1), root, activation)
	return root, activation
}

func emitReadoutForward() {
	beginFunction("readoutForward", "func(dst []float32, hidden [][16]float32, weights *float32)")
	dst, hidden, weights := loadBase("dst"), loadBase("hidden"), loadPointer("weights")
	emitLoop("sample", "hidden", 1, unitsBytes, []op.Mem{hidden}, func() {
		sum := newZero()
		for offset := 0; offset < unitsBytes; offset += set.bits / 8 {
			h := load(hidden.Offset(offset))
			_, activation := computePseudoHuber(h)
			asm.VFMADD231PS(weights.Offset(offset), h, sum)
			asm.VFMADD231PS(weights.Offset(unitsBytes+offset), activation, sum)
		}
		asm.VMOVSS(sumLanes(sum), dst)
		advance(dst, floatBytes)
	})
	emitReturn()
}

func emitReadoutBackward() {
	beginFunction("readoutBackward", "func(hidden [][16]float32, upstream []float32, weights, gradient *float32)")
	forEachPass("sample", func(label string, passOffset int) {
		hidden, upstream := loadBase("hidden").Offset(passOffset), loadBase("upstream")
		weights, gradient := loadPointer("weights").Offset(passOffset), loadPointer("gradient").Offset(passOffset)
		linearGradient, nonlinearGradient := loadUnits(gradient), loadUnits(gradient.Offset(unitsBytes))
		emitLoop(label, "hidden", 1, unitsBytes, []op.Mem{hidden}, func() {
			g := broadcast(upstream)
			for p, offset := range set.registerOffsets {
				h := load(hidden.Offset(offset))
				root, activation := computePseudoHuber(h)
				asm.VFMADD231PS(g, h, linearGradient[p])
				asm.VFMADD231PS(g, activation, nonlinearGradient[p])
				asm.VDIVPS(root, h, h)
				slope := load(weights.Offset(offset))
				asm.VFMADD231PS(weights.Offset(unitsBytes+offset), h, slope)
				asm.VMULPS(g, slope, slope)
				asm.VMOVUPS(slope, hidden.Offset(offset))
			}
			advance(upstream, floatBytes)
		})
		storeUnits(linearGradient, gradient)
		storeUnits(nonlinearGradient, gradient.Offset(unitsBytes))
	})
	emitReturn()
}
