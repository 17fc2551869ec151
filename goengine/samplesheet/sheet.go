// Package samplesheet reads tables of sample metadata and matches their rows to chips by name.
package samplesheet

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"psaa/goengine/internal/delimited"
	"psaa/goengine/internal/fileio"
	"psaa/goengine/table"
)

// maxSheetCells limits a sample sheet's rows times its columns.
const maxSheetCells = 1 << 22

var errTooManyCells = fmt.Errorf("the sheet has more cells than the limit of %d", maxSheetCells)

const sheetName = "samples"

// File is an input on disk, in memory or in a stream.
type File = fileio.File

// noIndex is the index of a row or column that does not exist.
const noIndex = -1

// Read returns a row for each chip, in the order of chips and
// matched as by Match. The first column, chip, replaces the sheet's
// name column. Numeric columns are Floats. The file is a delimited table, an
// SDRF, a GEO series matrix or an .xlsx workbook.
func Read(f File, chips []string) (samples *table.Table, err error) {
	err = fileio.Read(f, []*fileio.Format{fileio.Text}, func(s *fileio.Stream) error {
		sheet, err := readSheet(s, chips)
		if err == nil {
			samples, err = sheet.selectRows(chips)
		}
		return err
	})
	return samples, err
}

// sheet is a sample sheet as text.
type sheet struct {
	table.Table
	lines            []int // of each row, unless isSeriesMatrix
	delimiter        byte
	decimalSeparator byte // 0 if the values determine it
	isSeriesMatrix   bool
}

func readSheet(s *fileio.Stream, chips []string) (*sheet, error) {
	if s.Format == fileio.Workbook {
		return parseWorkbook(s, chips)
	}
	if s.Format != fileio.Text && !s.Format.IsAmbiguous {
		return nil, s.Format.NewMismatchError("a sample sheet")
	}
	text, err := s.OpenText()
	if err != nil {
		return nil, err
	}
	if seriesMatrixLine.MatchString(text.Head) {
		return parseSeriesMatrix(text)
	}
	return parseDelimited(text, chips)
}

func newChipNamePredicate(chips []string) func(field string) bool {
	stems := map[string]bool{}
	for _, chip := range chips {
		for _, stem := range parseSampleName(chip).listStems() {
			stems[stem] = true
		}
	}
	return func(field string) bool { return field != "" && stems[parseSampleName(field).stem] }
}

func parseDelimited(text delimited.Text, chips []string) (*sheet, error) {
	isChipName := newChipNamePredicate(chips)
	scanner, nameColumn := text.FindField(isChipName)
	if scanner == nil { // the chips' rows may be past the search limit, so accept any sample's row
		scanner, nameColumn = text.FindField(isScanName)
	}
	if scanner == nil {
		return nil, newNoNameColumnError(chips)
	}
	first := scanner.Line

	var rows []sheetRow
	width := 0
	scanner.Rewind()
	scanner.KeepComments = true
	err := scanner.ForEach(func() error {
		row := sheetRow{scanner.Line, slices.Clone(scanner.Fields)}
		if row.isComment() && row.line > first && !isChipName(row.fields[0]) {
			return nil
		}
		rows, width = append(rows, row), max(width, len(row.fields))
		if len(rows)*width > maxSheetCells {
			return errTooManyCells
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return splitHeader(rows, first, nameColumn, isChipName, scanner.GetDelimiter())
}

// splitHeader finds the header above the line first, which names a sample in nameColumn.
func splitHeader(rows []sheetRow, first, nameColumn int, isChipName func(string) bool, delimiter byte) (*sheet, error) {
	header := findHeader(rows, slices.IndexFunc(rows, func(r sheetRow) bool { return r.line == first }), nameColumn)
	if header == noIndex {
		return nil, delimited.WrapLineError(first, errors.New("there is no header above the first sample; add a row that names the columns"))
	}
	body := slices.DeleteFunc(rows[header+1:], func(r sheetRow) bool { return r.isComment() && !isChipName(r.fields[0]) })
	return newSheet(rows[header], body, delimiter)
}

func newSheet(header sheetRow, body []sheetRow, delimiter byte) (*sheet, error) {
	names := header.fields
	if len(names[0]) > 1 {
		names[0] = strings.TrimLeft(names[0], "# ")
	}
	hasExtraFields := func(r sheetRow) bool { return len(r.fields) > len(names) }
	if len(body) > 0 && !slices.ContainsFunc(body, func(r sheetRow) bool { return !hasExtraFields(r) }) && !fileHeaderPattern.MatchString(names[0]) {
		names = slices.Insert(names, 0, "") // R writes no name above its row names
	}
	s := &sheet{Name: sheetName, delimiter: delimiter}
	for _, row := range body {
		if hasExtraFields(row) {
			return nil, delimited.WrapLineError(row.line, delimited.NewExtraFieldsError(len(row.fields), len(names), delimiter))
		}
		s.lines = append(s.lines, row.line)
	}
	for i, name := range names {
		values := make([]string, len(body))
		for row := range body {
			values[row] = body[row].getField(i)
		}
		s.Columns = append(s.Columns, table.Text(name, values))
	}
	return s, nil
}

// selectRows returns the rows of the chips, and parses the numeric columns.
func (s *sheet) selectRows(chips []string) (*table.Table, error) {
	match, err := matchSheet(&s.Table, chips)
	if err == nil {
		err = checkRepeatedRows(&s.Table, chips, match.rows, true)
	}
	if err != nil {
		return nil, err
	}
	var allFields []string
	for _, column := range s.Columns {
		allFields = append(allFields, column.Text...)
	}
	sheetSeparator := delimited.DetectDecimalSeparator(allFields)
	samples := table.New(s.Name, table.Text("chip", slices.Clone(chips)))
	for i, column := range s.Columns {
		values := make([]string, len(chips))
		for chip, rows := range match.rows {
			// A no-break space looks like any other, and would split one group in two.
			values[chip] = strings.ReplaceAll(joinValues(&column, rows), "\u00a0", " ")
		}
		// A first column without a name holds the row labels of R or pandas.
		if i == match.column && !s.isSeriesMatrix || column.Name == "" && (i == 0 || strings.Join(values, "") == "") {
			continue
		}
		name := column.Name
		if name == "" {
			name = fmt.Sprintf("column %d", i+1)
		}
		typedColumn := table.Text(name, values)
		numbers, ambiguousIndex := delimited.ParseColumn(values, s.delimiter, s.decimalSeparator, delimited.DetectDecimalSeparator(column.Text), sheetSeparator)
		if ambiguousIndex != noIndex && !s.isSeriesMatrix { // users do not edit a series matrix, so there the column stays text
			return nil, delimited.WrapLineError(s.lines[match.rows[ambiguousIndex][0]], fmt.Errorf(
				"%s in the column %s may have a decimal or a thousands separator; write it without a thousands separator, or with more or fewer than three decimals",
				fileio.Quote(values[ambiguousIndex]), fileio.Quote(name)))
		}
		if numbers != nil && ambiguousIndex == noIndex {
			typedColumn = table.Floats(name, numbers)
		}
		samples.Columns = append(samples.Columns, typedColumn)
	}
	makeNamesUnique(samples)
	return samples, nil
}

func makeNamesUnique(samples *table.Table) {
	names := make([]string, len(samples.Columns))
	for i, column := range samples.Columns {
		names[i] = column.Name
	}
	for i, name := range fileio.MakeUnique(names) {
		samples.Columns[i].Name = name
	}
}
