package samplesheet

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"psaa/goengine/internal/delimited"
	"psaa/goengine/table"
)

// An SDRF, the sample sheet of ArrayExpress, has a row for each path from a source to a data
// file. So a scan has several rows if it has several derived files, or if it pools several sources.

// valueSeparator joins the values that several rows or lines have for one sample.
const valueSeparator = "; "

var sdrfSampleAttribute = regexp.MustCompile(`^(characteristics|factorvalue)`)

func isSDRF(sheet *table.Table) bool {
	return slices.ContainsFunc(sheet.Columns, func(column table.Column) bool { return delimited.NormalizeName(column.Name) == "arraydatafile" })
}

// listDistinctValues returns the values of rows that are not missing.
func listDistinctValues(column *table.Column, rows []int) (values []string) {
	isListed := map[string]bool{}
	for _, row := range rows {
		if value := delimited.FormatField(column, row); !isListed[value] && !delimited.IsMissing(value) {
			values, isListed[value] = append(values, value), true
		}
	}
	return values
}

func joinValues(column *table.Column, rows []int) string {
	if len(rows) == 1 {
		return column.Text[rows[0]]
	}
	return strings.Join(listDistinctValues(column, rows), valueSeparator)
}

// checkRepeatedRows returns an error if the rows of a chip disagree. Those of an SDRF may
// disagree about files and protocols and, if canJoin is set, about the sample too.
func checkRepeatedRows(sheet *table.Table, chips []string, rowsByChip [][]int, canJoin bool) error {
	hasSDRFRules := isSDRF(sheet)
	for i := range sheet.Columns {
		column := &sheet.Columns[i]
		if hasSDRFRules && (canJoin || !sdrfSampleAttribute.MatchString(delimited.NormalizeName(column.Name))) {
			continue
		}
		for chip, rows := range rowsByChip {
			first := delimited.FormatField(column, rows[0])
			if slices.ContainsFunc(rows[1:], func(row int) bool { return delimited.FormatField(column, row) != first }) {
				return fmt.Errorf("several rows of the sample sheet name the chip %s, and they differ in the column %q; keep one", chips[chip], column.Name)
			}
		}
	}
	return nil
}
