package samplesheet

import (
	"regexp"
	"strings"

	"psaa/goengine/affy/cel"
	"psaa/goengine/internal/delimited"
)

// A sample sheet has no fixed column names, so its header is found from the rows of its samples.

type sheetRow struct {
	line   int
	fields []string
}

func (r sheetRow) getField(i int) string {
	if i < len(r.fields) {
		return r.fields[i]
	}
	return ""
}

func (r sheetRow) isComment() bool { return delimited.IsComment(r.fields[0]) }

// nameHeaderPattern matches the usual headings of a column of names.
var nameHeaderPattern = regexp.MustCompile(`(?i)^$|file|name|^(sample|chip|array|cel|id)s?\W?(id)?$`)

func isScanName(field string) bool {
	return cel.HasScanName(field) || geoAccession.MatchString(strings.ToLower(field))
}

// hasSameSchema reports whether r is a data row like sample.
func (r sheetRow) hasSameSchema(sample sheetRow, nameColumn int) bool {
	if name := r.getField(nameColumn); isScanName(name) || nameHeaderPattern.MatchString(name) {
		return isScanName(name)
	}
	isNumber := func(field string) bool {
		_, ok := delimited.ParseNumber(strings.ReplaceAll(field, ",", "."), '.')
		return ok
	}
	for i, field := range r.fields {
		if i != nameColumn && field != "" && (field == sample.getField(i) || isNumber(field) && isNumber(sample.getField(i))) {
			return true
		}
	}
	return false
}

// isUnitsRow reports whether r has no sample name and is directly below a full-width row.
func (r sheetRow) isUnitsRow(above sheetRow, nameColumn, width int) bool {
	return delimited.IsMissing(r.getField(nameColumn)) && above.getField(nameColumn) != "" &&
		above.line == r.line-1 && len(above.fields) >= width && !above.isComment()
}

// findHeader searches upward from the first row that names a chip, skipping data rows, and stops below any title.
func findHeader(rows []sheetRow, first, nameColumn int) int {
	if first == noIndex {
		return noIndex
	}
	width := len(rows[first].fields)
	header := noIndex
	for i := first - 1; i >= 0; i-- {
		row := rows[i]
		if row.hasSameSchema(rows[first], nameColumn) || row.isComment() && (len(row.fields) < width || width == 1) {
			continue
		}
		if i > 0 && row.isUnitsRow(rows[i-1], nameColumn, width) {
			continue
		}
		isNameHeader := nameHeaderPattern.MatchString(row.getField(nameColumn))
		if header != noIndex && (len(row.fields) < len(rows[header].fields) || rows[header].line > row.line+1 && !isNameHeader) {
			break // a title is narrower than the header, or separated from it by a blank line
		}
		if header = i; isNameHeader && len(row.fields) >= width {
			break
		}
	}
	return header
}
