// Package vecgen emits the kernels of package vec. Each follows the reference implementation of the same name.
package vecgen

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	width      = 8 // vec.Width
	floatBytes = 4
	lanesBytes = width * floatBytes
	unitsBytes = 2 * lanesBytes
)

// The state of the current Generate call.
var (
	asm       *build.Context
	set       instructionSet
	constants map[float32]op.Mem
)

// Generate emits the kernels for vectors of up to maxBits.
func Generate(context *build.Context, maxBits int) (includes []string) {
	asm, constants = context, map[float32]op.Mem{}
	for _, set = range listInstructionSets() {
		if set.bits > maxBits {
			break
		}
		if set.bits <= 8*lanesBytes {
			emitElementwise()
			emitDot()
		}
		emitExpProductChannels()
		emitAdam()
		emitMultiplyMatrix()
		emitReadoutForward()
		emitReadoutBackward()
		emitScanForward()
		emitScanBackward()
	}
	return nil
}

func beginFunction(name, signature string) {
	asm.Function(name + set.name)
	asm.Attributes(attr.NOSPLIT)
	asm.SignatureExpr(signature)
}

func emitReturn() {
	asm.VZEROUPPER()
	asm.RET()
}

// getConstant returns a vector in memory with x in every lane.
func getConstant(x float32) op.Mem {
	if _, isDefined := constants[x]; !isDefined {
		bits := uint64(math.Float32bits(x))
		constants[x] = asm.StaticGlobal(fmt.Sprintf("all%08x", bits))
		asm.DataAttributes(attr.RODATA | attr.NOPTR)
		for offset := 0; offset < unitsBytes; offset += 2 * floatBytes {
			asm.AddDatum(offset, op.U64(bits<<32|bits))
		}
	}
	return constants[x]
}

func load(src op.Op) reg.VecVirtual {
	v := set.newVector()
	asm.VMOVUPS(src, v)
	return v
}

func newZero() reg.VecVirtual {
	v := set.newVector()
	asm.VXORPS(v, v, v)
	return v
}

func broadcast(src op.Mem) reg.VecVirtual {
	v := set.newVector()
	asm.VBROADCASTSS(src, v)
	return v
}

func broadcastParam(name string) reg.VecVirtual {
	parameter, err := asm.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return broadcast(parameter.Addr)
}

func loadBase(slice string) op.Mem {
	return op.Mem{Base: asm.Load(asm.Param(slice).Base(), asm.GP64())}
}

func loadLength(slice string) reg.Register { return asm.Load(asm.Param(slice).Len(), asm.GP64()) }

func loadPointer(name string) op.Mem { return op.Mem{Base: asm.Load(asm.Param(name), asm.GP64())} }

func advance(m op.Mem, byteCount int) { asm.ADDQ(op.I32(byteCount), m.Base) }

// emitCountdown repeats body while count, which decreases by step, is positive.
func emitCountdown(label string, count reg.Register, step int, body func()) {
	asm.TESTQ(count, count)
	asm.JLE(op.LabelRef(label + "_done"))
	asm.Label(label)
	body()
	asm.SUBQ(op.I32(step), count)
	asm.JG(op.LabelRef(label))
	asm.Label(label + "_done")
}

// emitLoop repeats body over the slice named counted, and advances pointers by byteCount for each elementCount elements.
func emitLoop(label, counted string, elementCount, byteCount int, pointers []op.Mem, body func()) {
	emitCountdown(label, loadLength(counted), elementCount, func() {
		body()
		for _, pointer := range pointers {
			advance(pointer, byteCount)
		}
	})
}
