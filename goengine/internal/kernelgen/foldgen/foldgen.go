// Package foldgen emits the folding kernel. Its data structures are documented in
// fold/lanes.go and fold/bounds.go, and the assembly refers to them through go_asm.h.
package foldgen

import (
	"fmt"
	"regexp"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The state of the current Generate call.
var (
	asm *build.Context
	set instructionSet
)

// kernel holds the registers that are live across steps.
type kernel struct {
	tables, terms reg.Register
	first, last   reg.Register      // positions i and j
	cell, span    reg.Register      // of (i,j)
	ends          [4]reg.VecVirtual // the best prefixes whose last helix ends at j, by its dangles
	minEntry      reg.VecVirtual
}

// Generate emits the kernel for vectors of up to maxBits.
func Generate(context *build.Context, maxBits int) (includes []string) {
	asm = context
	for _, set = range listInstructionSets() {
		if set.bits <= maxBits {
			emitKernel()
		}
	}
	return []string{"go_asm.h"}
}

func emitKernel() {
	asm.Function("fill" + set.name)
	asm.Attributes(attr.NOSPLIT)
	asm.SignatureExpr("func(tables, terms *byte, length int)")
	k := kernel{
		tables: asm.Load(asm.Param("tables"), asm.GP64()),
		terms:  asm.Load(asm.Param("terms"), asm.GP64()),
		first:  asm.GP64(), last: asm.GP64(), cell: asm.GP64(), span: asm.GP64(),
		ends: [4]reg.VecVirtual{set.newVector(), set.newVector(), set.newVector(), set.newVector()}, minEntry: set.newVector(),
	}
	length := asm.Load(asm.Param("length"), asm.GP64())
	k.readLetters(length)
	k.computeKeyParts(length)
	k.fillColumns(length)
	asm.VZEROUPPER()
	asm.RET()
}

// fillColumns iterates over each j that can close a hairpin, and within it over i in descending order.
func (k kernel) fillColumns(length reg.Register) {
	set.move(k.locateTerm("infinite"), k.minEntry)
	top, j := asm.GP64(), asm.GP64()
	asm.LEAQ(locate(k.tables, "laneTables_cells+const_margin*const_columnCells*cell__size+const_minSpan*const_columnCells*cell__size"), top)
	asm.LEAQ(locate(k.tables, "laneTables_positions+(const_margin+const_minSpan)*position__size"), k.last)
	asm.MOVQ(op.U32(minSpan), j)

	asm.Label("column")
	k.emitRowLoop("keys", j, func() { k.findKeys() })
	asm.MOVQ(top, k.cell)
	for _, end := range k.ends {
		set.move(k.locateTerm("infinite"), end)
	}
	k.emitRowLoop("cells", j, func() {
		k.storeEnclosed(k.computeClosed())
		advance(k.cell, "-cell__size")
	})
	k.extendPrefix()
	advance(top, "const_columnCells*cell__size+cell__size")
	advance(k.last, "position__size")
	asm.INCQ(j)
	asm.CMPQ(j, length)
	asm.JLT(op.LabelRef("column"))
	set.move(k.minEntry, locate(k.tables, "laneTables_minEntry"))
}

// extendPrefix finds the best structure of the first j+1 bases.
func (k kernel) extendPrefix() {
	asm.Comment("The exterior loop up to j")
	locateEnding := func(offset, dangleMode int) op.Mem {
		return locatePosition(k.last, offset, "ending").Offset(dangleMode * int(k.minEntry.Size()))
	}
	for dangleMode, end := range k.ends {
		set.move(end, locateEnding(1+dangleMode/2, dangleMode)) // a 3' dangle covers one more base
	}
	best, zero := computeMin(k.ends[0], k.ends[1], locateEnding(1, 2), locateEnding(1, 3), locatePosition(k.last, 0, "prefix")), set.newVector()
	set.xor(zero, zero, zero)
	set.move(best, locatePosition(k.last, 1, "prefix"))
	set.move(computeMin(zero, best), locatePosition(k.last, 1, "before"))
	asm.VPMINSW(best, k.minEntry, k.minEntry)
}

const minSpan = 4

// emitRowLoop repeats body for i from j-minSpan down to 0.
func (k kernel) emitRowLoop(label string, j reg.Register, body func()) {
	remaining := asm.GP64()
	asm.LEAQ(op.Mem{Base: j, Disp: 1 - minSpan}, remaining)
	asm.LEAQ(locate(k.last, "-const_minSpan*position__size"), k.first)
	asm.LEAQ(locate(k.terms, "boundTerms_spans+const_minSpan*span__size"), k.span)
	asm.Label(label)
	body()
	advance(k.first, "-position__size")
	advance(k.span, "span__size")
	asm.DECQ(remaining)
	asm.JNZ(op.LabelRef(label))
}

// genericTypePattern matches the Go types that have a name for each instruction set.
var genericTypePattern = regexp.MustCompile(`\b(cell|position|span|laneTables|boundTerms)_`)

// locate addresses memory by a constant expression over the names in go_asm.h.
func locate(base reg.Register, offset string, args ...any) op.Mem {
	name := genericTypePattern.ReplaceAllString(fmt.Sprintf(offset, args...), "${1}"+set.name+"_")
	return op.Mem{Base: base, Symbol: op.Symbol{Name: name}}
}

func advance(pointer reg.Register, bytes string) { asm.LEAQ(locate(pointer, "%s", bytes), pointer) }

func (k kernel) locateTerm(name string) op.Mem { return locate(k.terms, "boundTerms_%s", name) }

func locatePosition(base reg.Register, offset int, field string) op.Mem {
	return locate(base, "position_%s%+d*position__size", field, offset)
}

// locateCell addresses a field of the cell (i+a, j-b).
func (k kernel) locateCell(a, b int, field string) op.Mem {
	return locate(k.cell, "cell_%s+%d*cell__size-%d*const_columnCells*cell__size", field, a, b)
}
