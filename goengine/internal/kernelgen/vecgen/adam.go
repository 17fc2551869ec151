package vecgen

import op "github.com/mmcloughlin/avo/operand"

func emitAdam() {
	beginFunction("adam", "func(value, gradient, mean, square [][16]float32, step *float32)")
	step := loadPointer("step")
	scalars := step.Offset(2 * unitsBytes)
	meanUpdate, squareUpdate, epsilon, zero := broadcast(scalars), broadcast(scalars.Offset(floatBytes)), broadcast(scalars.Offset(2*floatBytes)), newZero()
	forEachPass("next", func(label string, passOffset int) {
		value, gradient, mean, square := loadBase("value"), loadBase("gradient"), loadBase("mean"), loadBase("square")
		learningRate, l2Penalty := loadUnits(step.Offset(passOffset)), loadUnits(step.Offset(unitsBytes+passOffset))
		emitLoop(label, "value", 1, unitsBytes, []op.Mem{value, gradient, mean, square}, func() {
			for p, offset := range set.registerOffsets {
				offset += passOffset
				value, gradient, mean, square := value.Offset(offset), gradient.Offset(offset), mean.Offset(offset), square.Offset(offset)
				v, g, m, s, change := load(value), load(gradient), load(mean), load(square), set.newVector()
				asm.VFMADD231PS(l2Penalty[p], v, g)
				asm.VSUBPS(m, g, change)
				asm.VFMADD231PS(meanUpdate, change, m)
				asm.VFMSUB213PS(s, g, g)
				asm.VFMADD231PS(squareUpdate, g, s)
				asm.VMOVUPS(m, mean)
				asm.VMOVUPS(s, square)
				asm.VSQRTPS(s, s)
				asm.VADDPS(epsilon, s, s)
				asm.VDIVPS(s, m, m)
				asm.VFNMADD231PS(learningRate[p], m, v)
				asm.VMOVUPS(v, value)
				asm.VMOVUPS(zero, gradient)
			}
		})
	})
	emitReturn()
}
