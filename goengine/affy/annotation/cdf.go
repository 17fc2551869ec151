package annotation

import (
	"fmt"
	"strings"

	"psaa/goengine/chip"
)

// The array types of units that do not measure expression, by the type codes of text and of binary CDF files.
var (
	textUnitTypes   = map[int]string{1: "resequencing", 2: snpArray, 8: "copy number", 9: snpArray, 11: snpArray, 12: snpArray}
	binaryUnitTypes = map[int]string{3: "resequencing", 2: snpArray, 5: "copy number", 6: snpArray, 8: snpArray, 9: snpArray}
)

// cdfBuilder builds an annotation from the blocks of either CDF format. As in affy, each block is a probe set.
type cdfBuilder struct {
	chip.Annotation
	cells []atomCell // of the current block

	expressionCellCount, otherCellCount int
	otherUnitType                       string
}

func (b *cdfBuilder) addCell(atom, x, y int, probeBase, targetBase byte) error {
	if len(b.cells) == chip.MaxCells {
		return errTooManyProbes
	}
	if x >= b.Columns || y >= b.Rows {
		return fmt.Errorf("the cell x=%d, y=%d is outside the CDF's %d columns by %d rows", x, y, b.Columns, b.Rows)
	}
	// A PM's middle base pairs with the target's, and an MM's does not.
	const lower = 'a' - 'A'
	probeBase, targetBase = probeBase|lower, targetBase|lower
	base := strings.IndexByte("acgt", probeBase)
	pm := probeBase != targetBase && (base < 0 || "tgca"[base] == targetBase)
	b.cells = append(b.cells, atomCell{atom: atom, position: chip.Position{X: int32(x), Y: int32(y)}, pm: pm})
	return nil
}

// endBlock adds the pending cells as one probe set. unsupportedType is empty for expression units.
func (b *cdfBuilder) endBlock(name, unsupportedType string) error {
	cells := b.cells
	b.cells = b.cells[:0]
	if unsupportedType == "" {
		b.expressionCellCount += len(cells)
		return addAtoms(&b.Annotation, strings.ToValidUTF8(name, "?"), "", cells)
	}
	b.otherCellCount, b.otherUnitType = b.otherCellCount+len(cells), unsupportedType
	// Genotyping designs are the largest files, so they are not read to the end.
	const minSampleSize = 100_000
	if b.otherCellCount > max(minSampleSize, b.expressionCellCount) {
		return newUnsupportedDesignError(unsupportedType)
	}
	return nil
}

func (b *cdfBuilder) buildAnnotation() (*chip.Annotation, error) {
	if b.otherCellCount > b.expressionCellCount {
		return nil, newUnsupportedDesignError(b.otherUnitType)
	}
	if b.otherCellCount > 0 {
		addNote(&b.Annotation, "%d cells of the CDF are in %s units and were omitted.", b.otherCellCount, b.otherUnitType)
	}
	b.MismatchesListed = true
	setPositionsByOrder(b.Probes)
	return &b.Annotation, nil
}
