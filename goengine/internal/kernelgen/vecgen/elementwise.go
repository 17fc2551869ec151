package vecgen

import (
	"math"

	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func emitElementwise() {
	emitUnary("log", "", func() transform { return computeLog })
	emitUnary("exp", "", func() transform { return computeExp })
	emitUnary("sqrt", "", func() transform {
		return func(x reg.VecVirtual) reg.VecVirtual {
			asm.VSQRTPS(x, x)
			return x
		}
	})
	emitUnary("affine", ", scale, offset float32", func() transform {
		scale, offset := broadcastParam("scale"), broadcastParam("offset")
		return func(x reg.VecVirtual) reg.VecVirtual {
			asm.VFMADD213PS(offset, scale, x)
			return x
		}
	})
	emitUnary("clamp", ", low, high float32", func() transform {
		low, high := broadcastParam("low"), broadcastParam("high")
		return func(x reg.VecVirtual) reg.VecVirtual {
			asm.VMAXPS(low, x, x)
			asm.VMINPS(high, x, x)
			return x
		}
	})
	emitBinary("add", asm.VADDPS)
	emitBinary("sub", asm.VSUBPS)
	emitBinary("mul", asm.VMULPS)
	emitBinary("div", asm.VDIVPS)

	beginFunction("addScaled", "func(dst, src []float32, scale float32)")
	scale := broadcastParam("scale")
	emitMap([]string{"dst", "src"}, func(operands []op.Mem) reg.VecVirtual {
		sum := load(operands[0])
		asm.VFMADD231PS(operands[1], scale, sum)
		return sum
	})

	beginFunction("addProduct", "func(dst, a, b []float32)")
	emitMap([]string{"dst", "a", "b"}, func(operands []op.Mem) reg.VecVirtual {
		sum := load(operands[0])
		asm.VFMADD231PS(operands[1], load(operands[2]), sum)
		return sum
	})
}

// transform emits a function of x. It may overwrite x.
type transform func(x reg.VecVirtual) reg.VecVirtual

func emitUnary(name, extraParameters string, prepare func() transform) {
	beginFunction(name, "func(dst, src []float32"+extraParameters+")")
	apply := prepare()
	emitMap([]string{"dst", "src"}, func(operands []op.Mem) reg.VecVirtual { return apply(load(operands[1])) })
}

func emitBinary(name string, instruction func(...op.Op)) {
	beginFunction(name, "func(dst, a, b []float32)")
	emitMap([]string{"dst", "a", "b"}, func(operands []op.Mem) reg.VecVirtual {
		x := load(operands[1])
		instruction(operands[2], x, x)
		return x
	})
}

// emitMap completes a function that stores the result of compute in each vector of the first of slices.
func emitMap(slices []string, compute func(operands []op.Mem) reg.VecVirtual) {
	var pointers []op.Mem
	for _, name := range slices {
		pointers = append(pointers, loadBase(name))
	}
	emitLoop("next", slices[0], width, lanesBytes, pointers, func() {
		for _, offset := range set.passOffsets {
			var operands []op.Mem
			for _, pointer := range pointers {
				operands = append(operands, pointer.Offset(offset))
			}
			asm.VMOVUPS(compute(operands), operands[0])
		}
	})
	emitReturn()
}

func emitDot() {
	const blockLength = 4 * width // vec.dotBlockLength
	beginFunction("dot", "func(a, b []float32) float32")
	a, b, vectorBytes := loadBase("a"), loadBase("b"), set.bits/8
	sums := make([]reg.VecVirtual, blockLength*floatBytes/vectorBytes)
	for i := range sums {
		sums[i] = newZero()
	}
	emitLoop("next", "a", blockLength, blockLength*floatBytes, []op.Mem{a, b}, func() {
		for i, sum := range sums {
			asm.VFMADD231PS(a.Offset(i*vectorBytes), load(b.Offset(i*vectorBytes)), sum)
		}
	})
	for _, sum := range sums[1:] {
		asm.VADDPS(sum, sums[0], sums[0])
	}
	total := sumLanes(sums[0])
	asm.VZEROUPPER()
	asm.Store(total, asm.ReturnIndex(0))
	asm.RET()
}

// evaluatePolynomial uses Horner's method. coefficients are in descending order of degree.
func evaluatePolynomial(x reg.VecVirtual, coefficients ...float32) reg.VecVirtual {
	sum := load(getConstant(coefficients[0]))
	for _, coefficient := range coefficients[1:] {
		asm.VFMADD213PS(getConstant(coefficient), x, sum)
	}
	return sum
}

const mantissaBits = 23

// computeLog splits x into 2^e m with m in [√½, √2), and sums the series of ln m = 2 atanh((m-1)/(m+1)).
func computeLog(x reg.VecVirtual) reg.VecVirtual {
	e, m, s := set.newVector(), set.newVector(), set.newVector()
	asm.VPSUBD(getConstant(math.Sqrt2/2), x, e)
	asm.VPSRAD(op.U8(mantissaBits), e, e)
	asm.VPSLLD(op.U8(mantissaBits), e, m)
	asm.VPSUBD(m, x, m)
	asm.VCVTDQ2PS(e, e)
	asm.VSUBPS(getConstant(1), m, s)
	asm.VADDPS(getConstant(1), m, m)
	asm.VDIVPS(m, s, s)
	asm.VMULPS(s, s, m)
	result := evaluatePolynomial(m, 2.0/7, 2.0/5, 2.0/3, 2)
	asm.VMULPS(s, result, result)
	asm.VFMADD231PS(getConstant(math.Ln2), e, result)
	return result
}

// computeExp splits x into n ln 2 + r, and sums the series of e^r.
func computeExp(x reg.VecVirtual) reg.VecVirtual {
	const limit = 30 // vec.ExpLimit
	n, rounded := set.newVector(), set.newVector()
	asm.VMINPS(getConstant(limit), x, x)
	asm.VMAXPS(getConstant(-limit), x, x)
	asm.VMULPS(getConstant(math.Log2E), x, n)
	asm.VCVTPS2DQ(n, n)
	asm.VCVTDQ2PS(n, rounded)
	asm.VFNMADD231PS(getConstant(math.Ln2), rounded, x)
	result := evaluatePolynomial(x, 1.0/720, 1.0/120, 1.0/24, 1.0/6, 1.0/2, 1, 1)
	asm.VPSLLD(op.U8(mantissaBits), n, n)
	asm.VPADDD(n, result, result)
	return result
}
