// Package neon translates register-allocated x86 code on 128-bit vectors to arm64 assembly.
// It supports only the instructions and the uses of flags that the kernels contain.
//
// x86 registers keep their numbers, as R0 to R15 and V0 to V15. V16 to V29 hold constants, and V31 is scratch.
package neon

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/ir"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

const (
	firstConstantRegister = 16
	loadRegister          = 30 // receives a memory operand
	addressRegister       = "R16"
	integerScratch        = "R17"
)

// Printer is an avo printer for arm64.
type Printer struct{ Config printer.Config }

// Print implements printer.Printer.
func (p Printer) Print(file *ir.File) ([]byte, error) {
	t := new(translator)
	fmt.Fprintf(&t.output, "// %s\n\n", p.Config.GeneratedWarning())
	for _, header := range file.Includes {
		fmt.Fprintf(&t.output, "#include %q\n", header)
	}
	for _, section := range file.Sections {
		switch section := section.(type) {
		case *ir.Function:
			t.translateFunction(section)
		case *ir.Global:
			t.output.WriteString("\n")
			for _, datum := range section.Data {
				fmt.Fprintf(&t.output, "DATA %s/%d, %s\n", op.NewDataAddr(section.Symbol, datum.Offset).Asm(), datum.Value.Bytes(), datum.Value.Asm())
			}
			fmt.Fprintf(&t.output, "GLOBL %s(SB), %s, $%d\n", section.Symbol, section.Attributes.Asm(), section.Size)
		}
	}
	return t.output.Bytes(), t.err
}

type translator struct {
	output    bytes.Buffer
	constants []op.Mem // of the current function, by register
	// address is the instruction that last set addressRegister, while its operands are unchanged.
	address string
	err     error
}

func (t *translator) emit(format string, args ...any) {
	fmt.Fprintf(&t.output, "\t"+format+"\n", args...)
}

func (t *translator) translateFunction(function *ir.Function) {
	fmt.Fprintf(&t.output, "\n// %s\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", function.Stub(), function.Name, function.ArgumentBytes())
	t.loadConstants(function)
	for _, node := range function.Nodes {
		switch node := node.(type) {
		case ir.Label:
			t.address = ""
			fmt.Fprintf(&t.output, "\n%s:\n", node)
		case *ir.Comment:
			for _, line := range node.Lines {
				t.emit("// %s", line)
			}
		case *ir.Instruction:
			if !t.translateVector(node.Opcode, node.Operands) && !t.translateInteger(node.Opcode, node.Operands) {
				t.err = fmt.Errorf("%s: no arm64 translation for %s", function.Name, node.Opcode)
			}
		}
	}
}

// loadConstants hoists the loads of global vectors to the function's entry.
func (t *translator) loadConstants(function *ir.Function) {
	t.constants = nil
	for _, instruction := range function.Instructions() {
		for _, operand := range instruction.Operands {
			if m, isMemory := operand.(op.Mem); isMemory && m.Base == reg.StaticBase && !slices.Contains(t.constants, m) {
				t.emit("FMOVQ %s, F%d", m.Asm(), firstConstantRegister+len(t.constants))
				t.constants = append(t.constants, m)
			}
		}
	}
	if firstConstantRegister+len(t.constants) > loadRegister {
		t.err = fmt.Errorf("%s: %d constants exceed the free registers", function.Name, len(t.constants))
	}
}

// getNumber returns the number of a physical register.
func (t *translator) getNumber(operand op.Op) int {
	number := int(reg.ToPhysical(operand.(reg.Register)).PhysicalIndex())
	if number >= firstConstantRegister {
		t.err = fmt.Errorf("register %s is unavailable without AVX-512", operand.Asm())
	}
	return number
}

// formatAddress returns m in arm64 syntax. It first adds an index register to the base.
func (t *translator) formatAddress(m op.Mem) string {
	if m.Base == reg.FramePointer {
		return m.Asm()
	}
	base, offset := t.splitAddress(m)
	return fmt.Sprintf("(%s)(%s)", offset, base)
}

// splitAddress reduces m to a base register and a constant expression.
func (t *translator) splitAddress(m op.Mem) (base, offset string) {
	base, offset = t.formatInteger(m.Base), fmt.Sprint(m.Disp)
	if m.Symbol.Name != "" {
		offset = fmt.Sprintf("%s%+d", m.Symbol.Name, m.Disp)
	}
	if m.Index != nil {
		address := fmt.Sprintf("ADD %s<<%d, %s, %s", t.formatInteger(m.Index), slices.Index([]uint8{1, 2, 4, 8}, m.Scale), base, addressRegister)
		if address != t.address {
			t.emit("%s", address)
			t.address = address
		}
		base = addressRegister
	}
	return base, offset
}
