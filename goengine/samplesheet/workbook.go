package samplesheet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"psaa/goengine/internal/delimited"
	"psaa/goengine/internal/fileio"
)

// maxWorkbookSize limits a workbook before and after decompression.
const maxWorkbookSize = 64 << 20

// parseWorkbook reads the first visible worksheet of an .xlsx file that names one of the chips.
func parseWorkbook(content io.Reader, chips []string) (*sheet, error) {
	data, err := io.ReadAll(io.LimitReader(content, maxWorkbookSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxWorkbookSize {
		return nil, fmt.Errorf("the workbook is larger than the limit of %d bytes; save the sheet as CSV", maxWorkbookSize)
	}
	// With equal limits, the library writes no temporary files.
	workbook, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: maxWorkbookSize, UnzipXMLSizeLimit: maxWorkbookSize})
	if err == nil && workbook.SheetCount == 0 {
		err = errors.New("it has no worksheets")
	}
	if err != nil {
		return nil, fmt.Errorf("the workbook is not a readable .xlsx file (%w); save the sheet as .xlsx without a password, or as CSV", err)
	}
	defer workbook.Close()
	isChipName := newChipNamePredicate(chips)
	for _, name := range workbook.GetSheetList() {
		if isVisible, _ := workbook.GetSheetVisible(name); !isVisible {
			continue
		}
		s, err := parseWorksheet(workbook, name, isChipName)
		if err != nil {
			return nil, fmt.Errorf("worksheet %s: %w", fileio.Quote(name), err)
		}
		if s != nil {
			s.decimalSeparator = '.'
			return s, nil
		}
	}
	return nil, newNoNameColumnError(chips)
}

// parseWorksheet returns nil if the worksheet names no chip.
func parseWorksheet(workbook *excelize.File, name string, isChipName func(string) bool) (*sheet, error) {
	displayed, displayedErr := readCells(workbook, name, excelize.Options{})
	stored, storedErr := readCells(workbook, name, excelize.Options{RawCellValue: true})
	if err := cmp.Or(displayedErr, storedErr); err != nil {
		return nil, err
	}
	for y, fields := range displayed {
		for x := range fields {
			fields[x] = selectCellText(fields[x], sheetRow{fields: stored[y]}.getField(x))
		}
	}
	if err := fillMergedCells(workbook, name, displayed); err != nil {
		return nil, err
	}
	var rows []sheetRow
	firstLine, nameColumn := 0, noIndex
	for y, fields := range displayed {
		for len(fields) > 0 && fields[len(fields)-1] == "" {
			fields = fields[:len(fields)-1]
		}
		if len(fields) > 0 {
			rows = append(rows, sheetRow{y + 1, fields})
		}
		if nameColumn == noIndex {
			firstLine, nameColumn = y+1, slices.IndexFunc(fields, isChipName)
		}
	}
	if nameColumn == noIndex {
		return nil, nil
	}
	return splitHeader(rows, firstLine, nameColumn, isChipName, '\t')
}

func readCells(workbook *excelize.File, name string, options excelize.Options) (cells [][]string, err error) {
	rows, err := workbook.Rows(name)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for width := 1; rows.Next(); {
		fields, err := rows.Columns(options)
		if err != nil {
			return nil, err
		}
		cells, width = append(cells, fields), max(width, len(fields))
		if len(cells) > maxSheetCells || len(fields) > 0 && len(cells)*width > maxSheetCells {
			return nil, errTooManyCells
		}
	}
	return cells, rows.Error()
}

// selectCellText returns the stored value of a number, which its format may round, and otherwise
// the displayed text: a date, a percentage, TRUE or an identifier with leading zeros.
func selectCellText(displayed, stored string) string {
	displayed = strings.TrimSpace(displayed)
	_, isNumber := delimited.ParseNumber(displayed, '.')
	if value, err := strconv.ParseFloat(stored, 64); isNumber && err == nil && displayed != stored {
		const spreadsheetDigitCount = 15
		return strconv.FormatFloat(value, 'g', spreadsheetDigitCount, 64)
	}
	return displayed
}

// fillMergedCells repeats the value of a merged range in each of its rows.
func fillMergedCells(workbook *excelize.File, name string, cells [][]string) error {
	ranges, err := workbook.GetMergeCells(name, true)
	if err != nil {
		return err
	}
	filledCount := 0
	for _, merged := range ranges {
		column, firstRow, firstErr := excelize.CellNameToCoordinates(merged.GetStartAxis())
		_, lastRow, lastErr := excelize.CellNameToCoordinates(merged.GetEndAxis())
		if err := cmp.Or(firstErr, lastErr); err != nil {
			return err
		}
		for y := firstRow; y < min(lastRow, len(cells)) && column <= len(cells[firstRow-1]); y++ {
			if filledCount += column; filledCount > maxSheetCells {
				return errTooManyCells
			}
			cells[y] = append(cells[y], make([]string, max(0, column-len(cells[y])))...)
			cells[y][column-1] = cells[firstRow-1][column-1]
		}
	}
	return nil
}
