package neon

import (
	"slices"
	"strings"

	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// lanewise maps x86 instructions to arm64 instructions with the same operand order, and their arrangements.
var lanewise = map[string]struct{ opcode, arrangement string }{
	"VADDPS": {"VFADD", "S4"}, "VSUBPS": {"VFSUB", "S4"}, "VMULPS": {"VFMUL", "S4"}, "VDIVPS": {"VFDIV", "S4"},
	"VMINPS": {"VFMIN", "S4"}, "VMAXPS": {"VFMAX", "S4"}, "VSQRTPS": {"VFSQRT", "S4"}, "VHADDPS": {"VFADDP", "S4"},
	"VFMADD231PS": {"VFMLA", "S4"}, "VFNMADD231PS": {"VFMLS", "S4"}, "VCVTDQ2PS": {"VSCVTF", "S4"},
	"VPADDD": {"VADD", "S4"}, "VPSUBD": {"VSUB", "S4"}, "VPSLLD": {"VSHL", "S4"}, "VPSRAD": {"VSSHR", "S4"},
	"VPADDSW": {"VSQADD", "H8"}, "VPSUBUSW": {"VUQSUB", "H8"}, "VPMINSW": {"VSMIN", "H8"}, "VPSLLW": {"VSHL", "H8"}, "VPSRLW": {"VUSHR", "H8"},
	"VPAND": {"VAND", "B16"}, "VPOR": {"VORR", "B16"}, "VPXOR": {"VEOR", "B16"}, "VXORPS": {"VEOR", "B16"},
	"VPUNPCKLWD": {"VZIP1", "H8"}, "VPUNPCKLDQ": {"VZIP1", "S4"}, "VPUNPCKLQDQ": {"VZIP1", "D2"},
	"VPUNPCKHWD": {"VZIP2", "H8"}, "VPUNPCKHDQ": {"VZIP2", "S4"}, "VPUNPCKHQDQ": {"VZIP2", "D2"},
}

// vectorTemplates maps x86 instructions to sequences whose arguments are the operands' register numbers, in x86 order.
var vectorTemplates = map[string][]string{
	"VFMADD213PS": {"VMOV V%[1]d.B16, V31.B16", "VFMLA V%[2]d.S4, V%[3]d.S4, V31.S4", "VMOV V31.B16, V%[3]d.B16"},
	"VFMSUB213PS": {"VFNEG V%[1]d.S4, V31.S4", "VFMLA V%[2]d.S4, V%[3]d.S4, V31.S4", "VMOV V31.B16, V%[3]d.B16"},
	"VCVTPS2DQ":   {"VFRINTN V%[1]d.S4, V%[2]d.S4", "VFCVTZS V%[2]d.S4, V%[2]d.S4"},
	// Equivalent for indices below 16.
	"VPSHUFB": {"VTBL V%[1]d.B16, [V%[2]d.B16], V%[3]d.B16"},
	// Equivalent for a nonnegative first operand.
	"VPSIGNW": {"VCMTST V%[1]d.H8, V%[1]d.H8, V31.H8", "VAND V31.B16, V%[2]d.B16, V%[3]d.B16"},
}

// translateVector reports whether opcode is a supported vector instruction.
func (t *translator) translateVector(opcode string, operands []op.Op) bool {
	if instruction, isSupported := lanewise[opcode]; isSupported {
		args, formats := make([]any, len(operands)), make([]string, len(operands))
		for i, operand := range operands {
			if op.IsIMM8(operand) {
				args[i], formats[i] = operand.Asm(), "%s"
			} else {
				args[i], formats[i] = t.loadVector(operand), "V%d."+instruction.arrangement
			}
		}
		t.emit(instruction.opcode+" "+strings.Join(formats, ", "), args...)
		return true
	}
	if template, isSupported := vectorTemplates[opcode]; isSupported {
		args := make([]any, len(operands))
		for i, operand := range operands {
			args[i] = t.loadVector(operand)
		}
		t.emit(strings.Join(template, "\n\t"), args...)
		return true
	}
	switch opcode {
	case "VMOVUPS", "VMOVAPS", "VMOVDQU":
		t.translateMove("FMOVQ", operands[0], operands[1])
	case "VMOVSS", "MOVSS":
		t.translateMove("FMOVS", operands[0], operands[1])
	case "VBROADCASTSS":
		t.translateMove("FMOVS", operands[0], operands[1])
		t.emit("VDUP V%[1]d.S[0], V%[1]d.S4", t.getNumber(operands[1]))
	case "VZEROUPPER":
	default:
		return false
	}
	return true
}

func (t *translator) translateMove(opcode string, src, dst op.Op) {
	if m, isStore := dst.(op.Mem); isStore {
		t.emit("%s F%d, %s", opcode, t.getNumber(src), t.formatAddress(m))
	} else if m, isLoad := src.(op.Mem); isLoad && m.Base != reg.StaticBase {
		t.emit("%s %s, F%d", opcode, t.formatAddress(m), t.getNumber(dst))
	} else {
		t.emit("VMOV V%d.B16, V%d.B16", t.loadVector(src), t.getNumber(dst))
	}
}

// loadVector returns the number of a register that holds operand.
func (t *translator) loadVector(operand op.Op) int {
	m, isMemory := operand.(op.Mem)
	switch {
	case !isMemory:
		return t.getNumber(operand)
	case m.Base == reg.StaticBase:
		return firstConstantRegister + slices.Index(t.constants, m)
	}
	t.emit("FMOVQ %s, F%d", t.formatAddress(m), loadRegister)
	return loadRegister
}
