package annotation

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio"
)

// textCDF reads the sections [Chip], [UnitN] and [UnitN_BlockM], and skips the others.
type textCDF struct {
	fileio.LineReader
	cdfBuilder
	section                         cdfSection
	unitCount, declaredUnitCount    int
	remainingBlockCount             int // of the current unit
	unitName, unsupportedType, name string
	declaredCellCount               int
	columns                         []int // of cdfColumns in a cell's line
	fields                          [][]byte
}

type cdfSection int

const (
	otherSection cdfSection = iota
	chipSection
	unitSection
	blockSection
)

var cdfColumns = []string{"ATOM", "X", "Y", "PBASE", "TBASE"}

func parseTextCDF(s *fileio.Stream) (*chip.Annotation, error) {
	c := &textCDF{Stream: s}
	for c.ReadLine() {
		if c.Line[0] != '[' {
			c.readSetting()
		} else if err := c.startSection(); err != nil {
			return nil, err
		}
	}
	if err := c.endSection(); err != nil {
		return nil, err
	}
	if c.unitCount < c.declaredUnitCount || c.remainingBlockCount > 0 {
		return nil, c.SetError("the data is truncated in unit %d of %d", c.unitCount, c.declaredUnitCount)
	}
	return c.buildAnnotation()
}

func (c *textCDF) startSection() error {
	if err := c.endSection(); err != nil {
		return err
	}
	switch {
	case string(c.Line) == "[Chip]" && c.Columns == 0:
		c.section = chipSection
	case !bytes.HasPrefix(c.Line, []byte("[Unit")):
		c.section = otherSection
	case bytes.Contains(c.Line, []byte("_Block")):
		c.section, c.name, c.declaredCellCount = blockSection, "", noIndex
		c.remainingBlockCount--
	case c.remainingBlockCount > 0:
		return c.SetError("the previous unit lacks %d of its blocks", c.remainingBlockCount)
	default:
		c.section, c.unitName, c.unsupportedType, c.remainingBlockCount = unitSection, "", "", 1
		c.unitCount++
	}
	return nil
}

func (c *textCDF) endSection() error {
	switch {
	case c.Err != nil:
		return c.Err
	case c.section == chipSection:
		return chip.CheckShape(c.Columns, c.Rows)
	case c.section != blockSection:
		return nil
	case c.declaredCellCount == noIndex:
		return c.SetError("the block of %s has no NumCells", fileio.Quote(c.name))
	case len(c.cells) != c.declaredCellCount:
		return c.SetError("the probe set %s has %d cells where %d are declared", fileio.Quote(c.name), len(c.cells), c.declaredCellCount)
	}
	return c.endBlock(cmp.Or(c.name, c.unitName), c.unsupportedType)
}

func (c *textCDF) readSetting() {
	key, value := c.SplitKeyValue()
	switch c.section {
	case chipSection:
		switch string(key) {
		case "Name", "ChipType":
			c.ChipTypes = appendChipType(c.ChipTypes, string(value))
		case "Cols":
			c.Columns = c.ParseUint(value)
		case "Rows":
			c.Rows = c.ParseUint(value)
		case "NumberOfUnits":
			c.declaredUnitCount = c.ParseUint(value)
		}
	case unitSection:
		switch string(key) {
		case "Name":
			c.unitName = string(value)
		case "UnitType":
			c.unsupportedType = textUnitTypes[c.ParseUint(value)]
		case "NumberBlocks":
			c.remainingBlockCount = c.ParseUint(value)
		}
	case blockSection:
		switch {
		case string(key) == "Name":
			c.name = string(value)
		case string(key) == "NumCells":
			c.declaredCellCount = c.ParseUint(value)
		case string(key) == "CellHeader":
			c.readCellHeader(value)
		case bytes.HasPrefix(key, []byte("Cell")):
			c.readCell(value)
		}
	}
}

func (c *textCDF) readCellHeader(value []byte) {
	names := strings.Fields(string(value))
	c.columns = c.columns[:0]
	for _, name := range cdfColumns {
		c.columns = append(c.columns, slices.Index(names, name))
	}
}

func (c *textCDF) readCell(value []byte) {
	c.fields = slices.AppendSeq(c.fields[:0], bytes.SplitSeq(value, []byte("\t")))
	if len(c.columns) == 0 || slices.Min(c.columns) < 0 || slices.Max(c.columns) >= len(c.fields) {
		_ = c.SetError("%s lacks one of the columns %s", fileio.Quote(c.Line), strings.Join(cdfColumns, ", "))
		return
	}
	getInteger := func(i int) int { return c.ParseUint(bytes.TrimSpace(c.fields[c.columns[i]])) }
	getBase := func(i int) byte {
		if field := c.fields[c.columns[i]]; len(field) > 0 {
			return field[0]
		}
		return 'N'
	}
	if err := c.addCell(getInteger(0), getInteger(1), getInteger(2), getBase(3), getBase(4)); err != nil {
		_ = c.SetError("%v", err)
	}
}
