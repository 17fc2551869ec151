package cel

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio"
)

// textCEL reads version 3.
type textCEL struct {
	fileio.LineReader
	declaredCellCount int
}

func (c *textCEL) readHeader() (Header, error) {
	var h Header
	c.declaredCellCount = -1
	for c.ReadLine() {
		switch key, value := c.SplitKeyValue(); string(key) {
		case "Cols":
			h.Columns = c.ParseUint(value)
		case "Rows":
			h.Rows = c.ParseUint(value)
		case "DatHeader":
			h.setFromDAT(string(value))
		case "NumberCells":
			c.declaredCellCount = c.ParseUint(value)
		case "CellHeader":
			if !bytes.HasPrefix(bytes.Join(bytes.Fields(value), nil), []byte("XYMEAN")) {
				return h, c.SetError("the columns are %s, and X, Y and MEAN should come first", fileio.Quote(value))
			}
			return h, nil
		}
	}
	return h, c.SetError("the data is truncated before the intensities")
}

// unreadBits is the NaN payload of cells that no line has set. No parsed number has these bits.
const unreadBits = 0x7ff8_dead_0000_0000

func (c *textCEL) readCells(scan *chip.Intensities) error {
	const minLineSize = int64(len("0 0 0 0 0\n"))
	cellCount := scan.Columns * scan.Rows
	if c.declaredCellCount != cellCount {
		return c.SetError("%d cells are declared for %d columns by %d rows", c.declaredCellCount, scan.Columns, scan.Rows)
	}
	if int64(cellCount)*minLineSize > c.Stream.MaxSize {
		return c.SetError("%d cells are declared, and the data is truncated before their end", cellCount)
	}
	values := allocateValues(scan)
	for cell := range values {
		values[cell] = math.Float64frombits(unreadBits)
	}
	coordinates := formatCoordinates(max(scan.Columns, scan.Rows))
	for readCount, next := 0, 0; readCount < cellCount; {
		x, y := next%scan.Columns, next/scan.Columns%scan.Rows
		buffered, _ := c.Stream.Peek(c.Stream.Buffered())
		cells, size := parseCanonicalLines(buffered, values[y*scan.Columns:][x:scan.Columns], coordinates[x:], coordinates[y])
		if cells > 0 {
			_, _ = c.Stream.Discard(size)
			c.LineNumber, readCount, next = c.LineNumber+cells, readCount+cells, next+cells
			continue
		}
		if !c.ReadLine() {
			return c.SetError("the data is truncated after %d of %d cells", readCount, cellCount)
		}
		if c.Line[0] == '[' {
			missing := slices.IndexFunc(values, func(value float64) bool { return math.Float64bits(value) == unreadBits })
			return c.SetError("the intensities end after %d of %d cells, and x=%d, y=%d is the first that is missing",
				readCount, cellCount, missing%scan.Columns, missing/scan.Columns)
		}
		cell, err := c.readGeneralLine(scan, x, y)
		if err != nil {
			return err
		}
		readCount, next = readCount+1, cell+1
	}
	return c.readCellLists(scan)
}

// parseGeneralLine accepts numbers in any notation, separated by any white space.
func parseGeneralLine(line []byte) (x, y int, mean float64, ok bool) {
	var numbers [5]float64
	count := 0
	for field := range bytes.FieldsSeq(line) {
		number, err := strconv.ParseFloat(string(field), 64)
		if string(field) == "NA" {
			number, err = math.NaN(), nil
		}
		if err != nil || count == len(numbers) {
			return 0, 0, 0, false
		}
		numbers[count] = number
		count++
	}
	x, y = int(numbers[0]), int(numbers[1])
	return x, y, numbers[2], count == len(numbers) && float64(x) == numbers[0] && float64(y) == numbers[1]
}

// setInvalidLineError also lists the next invalid lines, to show the extent of the corruption.
func (c *textCEL) setInvalidLineError(cells int) error {
	const maxListedCount = 5
	var message strings.Builder
	message.WriteString(fileio.Quote(c.Line) + " is not a cell's x, y, mean, deviation and pixels")
	lookahead := c.LineReader
	for found := 0; found < maxListedCount && lookahead.LineNumber < c.LineNumber+cells && lookahead.ReadLine() && lookahead.Line[0] != '['; {
		if _, _, _, ok := parseGeneralLine(lookahead.Line); !ok {
			message.WriteString(", nor is line " + strconv.Itoa(lookahead.LineNumber))
			found++
		}
	}
	return c.SetError("%s", message.String())
}

// repairLine parses a line whose coordinates are corrupt, but have the length of the expected x and y.
func repairLine(line []byte, x, y int) (mean float64, ok bool) {
	expectedPrefix := bytes.TrimLeft(fmt.Appendf(nil, "%3d\t%3d", x, y), " ")
	if len(line) <= len(expectedPrefix) || line[len(expectedPrefix)] != '\t' {
		return 0, false
	}
	_, _, mean, ok = parseGeneralLine(append(expectedPrefix, line[len(expectedPrefix):]...))
	return mean, ok
}

// readGeneralLine accepts cells in any order, and returns an error for an invalid line.
func (c *textCEL) readGeneralLine(scan *chip.Intensities, expectedX, expectedY int) (cell int, err error) {
	x, y, mean, ok := parseGeneralLine(c.Line)
	// Published files have such lines. One is safe to repair, since every other cell must
	// still occur once. Its cell is masked, so that it is counted and not used for training.
	if !ok && len(scan.Masked) == 0 {
		x, y = expectedX, expectedY
		mean, ok = repairLine(c.Line, x, y)
		scan.Masked = append(scan.Masked, int32(y*scan.Columns+x))
		scan.Notes = append(scan.Notes, fmt.Sprintf("Line %d has corrupt coordinates (%s). It was read as the cell x=%d, y=%d, which is masked.",
			c.LineNumber, fileio.Quote(c.Line), x, y))
	}
	if !ok {
		return 0, c.setInvalidLineError(len(scan.Values))
	}
	cell, err = getCellIndex(scan, x, y)
	if err != nil {
		return 0, c.SetError("%v", err)
	}
	if math.Float64bits(scan.Values[cell]) != unreadBits {
		return 0, c.SetError("the cell x=%d, y=%d is repeated", x, y)
	}
	scan.Values[cell] = mean
	return cell, nil
}

// readCellLists reads the sections that follow the intensities.
func (c *textCEL) readCellLists(scan *chip.Intensities) error {
	if c.ReadLine() && c.Line[0] != '[' {
		return c.SetError("%s follows the last cell of the chip", fileio.Quote(c.Line))
	}
	for len(c.Line) > 0 && c.Err == nil {
		switch string(c.Line) {
		case "[MASKS]":
			if err := c.readCellList("mask", scan, &scan.Masked); err != nil {
				return c.SetError("%v", err)
			}
		case "[OUTLIERS]":
			if err := c.readCellList("outlier", scan, &scan.Outliers); err != nil { // few runs use them
				scan.Notes = append(scan.Notes, fmt.Sprintf("The list of outliers is incomplete at line %d: %v.", c.LineNumber, err))
			}
		default:
			c.ReadLine()
		}
	}
	if fileio.IsTrailingData(c.Err) {
		return nil
	}
	return c.Err
}

// readCellList appends the cells of the current section to cells, and stops at the next section.
func (c *textCEL) readCellList(itemName string, scan *chip.Intensities, cells *[]int32) error {
	declaredCount, count := 0, 0
	for c.ReadLine() && c.Line[0] != '[' {
		switch key, value := c.SplitKeyValue(); string(key) {
		case "NumberCells":
			declaredCount, _ = fileio.ParseUint(value)
		case "CellHeader":
		default:
			separator := max(0, bytes.IndexAny(c.Line, "\t "))
			x, hasX := fileio.ParseUint(c.Line[:separator])
			y, hasY := fileio.ParseUint(bytes.TrimSpace(c.Line[separator:]))
			cell, err := getCellIndex(scan, x, y)
			if count++; err != nil || !hasX || !hasY || count > len(scan.Values) {
				return fmt.Errorf("the %s %s is not a cell of the chip", itemName, fileio.Quote(c.Line))
			}
			*cells = append(*cells, int32(cell))
		}
	}
	if count != declaredCount {
		return fmt.Errorf("there are %d %ss where %d are declared", count, itemName, declaredCount)
	}
	return nil
}
