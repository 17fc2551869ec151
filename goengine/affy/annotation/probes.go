package annotation

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/internal/delimited"
	"psaa/goengine/internal/fileio"
	"psaa/goengine/table"
)

const requiredColumnsHint = "a probe table needs the columns probeset, x, y and sequence " +
	"(or the vendor's Probe Set Name, Probe X, Probe Y and Probe Sequence)"

// minRowSize bounds the capacity that is reserved for a file of blank lines.
const minRowSize = 16

// probeRow holds the fields of one probe as text.
type probeRow [fieldCount]string

// parseProbeTable parses the vendor's probe_tab or any table with equivalent columns.
func parseProbeTable(text delimited.Text) (*chip.Annotation, error) {
	rows := text.Find(isProbeHeader)
	if rows == nil {
		return nil, errors.New("no header row was found; " + requiredColumnsHint)
	}
	b := &probeBuilder{Probes: allocateProbes(text, strings.Count(text.Head, "\n")+1)}
	return &b.Annotation, forEachProbeRow(rows, func(columns *columnMap, row *probeRow) error {
		b.MismatchesListed = columns[fieldMMX] != noIndex && columns[fieldMMY] != noIndex
		return b.addRow(row)
	})
}

// forEachProbeRow calls visit with the mapped fields of each row. rows must be positioned at the header.
func forEachProbeRow(rows *delimited.Scanner, visit func(*columnMap, *probeRow) error) error {
	names := rows.GetHeader()
	columns, err := mapColumns(names)
	if err != nil {
		return delimited.WrapLineError(rows.Line, err)
	}
	var row probeRow
	return rows.ForEach(func() error {
		if len(rows.Fields) > len(names) {
			return delimited.NewExtraFieldsError(len(rows.Fields), len(names), rows.GetDelimiter())
		}
		if slices.Equal(rows.Fields, names) { // concatenated tables repeat their header
			return nil
		}
		for f, column := range columns {
			row[f] = rows.GetField(column)
		}
		if blankIfMissing(row[fieldSequence]) == "" && rows.IsTotalRow() {
			return nil
		}
		if err := rows.CheckComplete(); err != nil {
			return err
		}
		return visit(&columns, &row)
	})
}

// parseProbeFrame is parseProbeTable for a data frame.
func parseProbeFrame(frame *table.Table) (*chip.Annotation, error) {
	names := make([]string, len(frame.Columns))
	for i, column := range frame.Columns {
		names[i] = column.Name
		if column.Len() != frame.Len() {
			return nil, fmt.Errorf("the column %s has %d values, and the first has %d", fileio.Quote(column.Name), column.Len(), frame.Len())
		}
	}
	if !isProbeHeader(names) {
		return nil, fmt.Errorf("the columns are %s; %s", fileio.FormatList(names), requiredColumnsHint)
	}
	columns, err := mapColumns(names)
	if err != nil {
		return nil, err
	}
	b := &probeBuilder{Probes: make([]chip.Probe, 0, frame.Len()), MismatchesListed: columns.hasFields(fieldMMX, fieldMMY)}
	for i := range frame.Len() {
		var row probeRow
		for f, column := range columns {
			if column != noIndex {
				row[f] = delimited.FormatField(&frame.Columns[column], i)
			}
		}
		if err := b.addRow(&row); err != nil {
			return nil, fmt.Errorf("row %d: %w", i+1, err)
		}
	}
	return &b.Annotation, nil
}

// probeBuilder builds an annotation from rows of text, of which it retains nothing.
type probeBuilder struct {
	chip.Annotation
	arena         stringArena
	set, category string // of the previous row
	isControl     bool
}

func (b *probeBuilder) addRow(r *probeRow) (err error) {
	b.set = b.arena.copyUnlessEqual(blankIfMissing(r[fieldSet]), b.set)
	if category := blankIfMissing(r[fieldCategory]); category != b.category {
		b.category, b.isControl = b.arena.copyString(category), isControlCategory(category)
	}
	p := chip.Probe{Set: b.set, Category: b.category, Control: b.isControl}
	if delimited.IsError(p.Set) {
		return fmt.Errorf("the probe set name is the spreadsheet error %s; restore it", fileio.Quote(p.Set))
	}
	if p.PM, err = parsePosition(r[fieldX], r[fieldY]); err != nil {
		return err
	}
	if p.HasMM = b.MismatchesListed && blankIfMissing(r[fieldMMX])+blankIfMissing(r[fieldMMY]) != ""; p.HasMM {
		if p.MM, err = parsePosition(r[fieldMMX], r[fieldMMY]); err != nil {
			return fmt.Errorf("the MM's %w", err)
		}
	}
	if p.Sequence, err = normalizeSequence(blankIfMissing(r[fieldSequence])); err != nil {
		return fmt.Errorf("the probe of %s at x=%d, y=%d: %w", fileio.Quote(p.Set), p.PM.X, p.PM.Y, err)
	}
	p.Sequence = b.arena.copyString(p.Sequence)
	if text := blankIfMissing(r[fieldPosition]); text != "" { // only quality measures use it, so an invalid one is missing
		position, isValid := parseFormattedUint(text)
		p.InterrogationPosition, p.HasPosition = int32(position), isValid
	}
	return addProbe(&b.Annotation, p)
}

// blankIfMissing returns "" for NA and the other missing-value strings.
func blankIfMissing(value string) string {
	if delimited.IsMissing(value) {
		return ""
	}
	return value
}

// isControlCategory reports whether category is the vendor's for probes that match no genome.
func isControlCategory(category string) bool {
	return category != "" && category != "main" && strings.Contains(strings.ToLower(category), "antigenomic")
}

func parsePosition(x, y string) (chip.Position, error) {
	column, xErr := parseCoordinate("x", x)
	row, yErr := parseCoordinate("y", y)
	return chip.Position{X: column, Y: row}, cmp.Or(xErr, yErr)
}

func parseCoordinate(axis, text string) (int32, error) {
	n, ok := parseFormattedUint(text)
	if !ok || n >= chip.MaxSide {
		return 0, fmt.Errorf("%s is %s; it must be an integer from 0 to %d, in plain digits", axis, fileio.Quote(text), chip.MaxSide-1)
	}
	return int32(n), nil
}

// parseFormattedUint also accepts 12.0, 12,00, 1e+03 and 1,024. It rejects 1.000, which may be 1 or 1000.
func parseFormattedUint(text string) (n int, ok bool) {
	if n, ok = fileio.ParseUint(text); ok {
		return n, true
	}
	for _, separator := range []byte(".,") {
		if value, valid := delimited.ParseNumber(text, separator); valid && value >= 0 && value <= math.MaxInt32 && value == math.Trunc(value) {
			if ok && n != int(value) {
				return 0, false
			}
			n, ok = int(value), true
		}
	}
	return n, ok
}
