package neon

import (
	"fmt"

	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// integerTemplates maps x86 instructions to formats whose arguments are the operands, in x86 order.
// Only SUBQ, DECQ, TESTQ and CMPQ set the flags.
var integerTemplates = map[string]string{
	"MOVQ": "MOVD %s, %s", "MOVBQZX": "MOVBU %s, %s", "MOVWLZX": "MOVHU %s, %s",
	"ADDQ": "ADD %s, %s", "SUBQ": "SUBS %s, %s", "INCQ": "ADD $1, %s", "DECQ": "SUBS $1, %s", "XORQ": "EOR %s, %s",
	"IMULQ": "MUL %s, %s", "IMUL3Q": "MOVD %s, " + integerScratch + "\n\tMUL " + integerScratch + ", %s, %s",
	"SHLQ": "LSL %s, %s", "SHRQ": "LSR %s, %s", "RORQ": "ROR %s, %s",
	"TESTQ": "TST %s, %s", "CMPQ": "CMP %[2]s, %[1]s",
	"JG": "BGT %s", "JGT": "BGT %s", "JL": "BLT %s", "JLT": "BLT %s", "JLE": "BLE %s", "JZ": "BEQ %s", "JNZ": "BNE %s",
	"RET": "RET",
}

// translateInteger reports whether opcode is a supported integer or branch instruction.
func (t *translator) translateInteger(opcode string, operands []op.Op) bool {
	defer func() { t.address = "" }()
	switch opcode {
	case "LEAQ":
		base, offset := t.splitAddress(operands[0].(op.Mem))
		t.emit("ADD $(%s), %s, %s", offset, base, t.formatInteger(operands[1]))
		return true
	case "ROLQ":
		return t.translateInteger("RORQ", []op.Op{64 - operands[0].(op.U8), operands[1]})
	}
	template, isSupported := integerTemplates[opcode]
	if !isSupported {
		return false
	}
	args := make([]any, len(operands))
	for i, operand := range operands {
		args[i] = t.formatInteger(operand)
		if op.IsMem(operand) && opcode == "CMPQ" {
			t.emit("MOVD %s, %s", args[i], integerScratch)
			args[i] = integerScratch
		}
	}
	t.emit(template, args...)
	return true
}

func (t *translator) formatInteger(operand op.Op) string {
	switch operand := operand.(type) {
	case reg.Register:
		return fmt.Sprint("R", t.getNumber(operand))
	case op.Mem:
		return t.formatAddress(operand)
	}
	return operand.Asm()
}
