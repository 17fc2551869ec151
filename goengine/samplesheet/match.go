package samplesheet

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"psaa/goengine/affy/cel"
	"psaa/goengine/internal/delimited"
	"psaa/goengine/internal/fileio"
	"psaa/goengine/table"
)

// Match returns the row index in sheet for each chip. It finds the name column
// by its content, and ignores directories, extensions and case where that is
// unambiguous. It never matches by position. Unused rows are ignored,
// and of several rows that agree about a sample it returns the first.
func Match(sheet *table.Table, chips []string) ([]int, error) {
	best, err := matchSheet(sheet, chips)
	if err == nil {
		err = checkRepeatedRows(sheet, chips, best.rows, false)
	}
	if err != nil {
		return nil, err
	}
	rows := make([]int, len(chips))
	for chip := range rows {
		rows[chip] = best.rows[chip][0]
	}
	return rows, nil
}

// sampleName is a chip's name, parsed for matching.
type sampleName struct {
	text        string
	directories []string
	stem        string // in lower case
}

var compressionExtension = regexp.MustCompile(`(\.gz|\.zip)+$`)

func parseSampleName(text string) sampleName {
	parts := strings.Split(strings.ToLower(strings.ReplaceAll(text, `\`, "/")), "/")
	last := len(parts) - 1
	directories := slices.DeleteFunc(parts[:last:last], func(directory string) bool { return directory == "." || directory == "" })
	return sampleName{text, directories, compressionExtension.ReplaceAllString(cel.TrimExtension(parts[last]), "")}
}

var geoAccession = regexp.MustCompile(`^gsm\d+`)

// listStems returns the stems under which a sheet may list a chip, by priority. GEO appends a title to the accession.
func (n sampleName) listStems() []string {
	if accession := geoAccession.FindString(n.stem); accession != "" && accession != n.stem {
		return []string{n.stem, accession}
	}
	return []string{n.stem}
}

// computeMatchScore ranks the rows that have a chip's stem. It returns 0 if their directories differ.
func (n sampleName) computeMatchScore(row sampleName) int {
	if n.text == row.text {
		return 1 << 20
	}
	commonDepth := min(len(n.directories), len(row.directories))
	if !slices.Equal(n.directories[len(n.directories)-commonDepth:], row.directories[len(row.directories)-commonDepth:]) {
		return 0
	}
	score := 1 + 2*commonDepth
	if cel.HasScanName(row.text) {
		score++
	}
	return score
}

// columnMatch is the result of matching the chips to one column.
type columnMatch struct {
	column  int
	rows    [][]int // of each chip
	missing []string
	score   int
	err     error // an ambiguity
}

func matchColumn(column *table.Column, chips []sampleName) (m columnMatch) {
	names := make([]sampleName, column.Len())
	rowsByStem := map[string][]int{}
	for row := range names {
		names[row] = parseSampleName(delimited.FormatField(column, row))
		rowsByStem[names[row].stem] = append(rowsByStem[names[row].stem], row)
	}
	chipByRow := map[int]string{}
	for _, chip := range chips {
		var best []int
		bestScore := 0
		for _, stem := range chip.listStems() {
			for _, row := range rowsByStem[stem] {
				if score := chip.computeMatchScore(names[row]); score > bestScore {
					best, bestScore = []int{row}, score
				} else if score == bestScore && score > 0 {
					best = append(best, row)
				}
			}
			if best != nil {
				break
			}
		}
		m.rows, m.score = append(m.rows, best), m.score+bestScore
		if best == nil {
			m.missing = append(m.missing, chip.text)
			continue
		}
		name := names[best[0]].text
		if slices.ContainsFunc(best, func(row int) bool { return names[row].text != name }) {
			m.err = fmt.Errorf("several rows of the sample sheet name the chip %s; keep one", chip.text)
		} else if otherChip, isAssigned := chipByRow[best[0]]; isAssigned {
			m.err = fmt.Errorf("the row %s of the sample sheet matches both %s and %s; add a row for each under that name",
				fileio.Quote(name), otherChip, chip.text)
		}
		chipByRow[best[0]] = chip.text
	}
	return m
}

var fileHeaderPattern = regexp.MustCompile(`(?i)file|^(chip|cel)s?$`)

func matchSheet(sheet *table.Table, chips []string) (columnMatch, error) {
	names := make([]sampleName, len(chips))
	for i, chip := range chips {
		names[i] = parseSampleName(chip)
	}
	var matches []columnMatch
	for i := range sheet.Columns {
		m := matchColumn(&sheet.Columns[i], names)
		if m.column, m.score = i, 2*m.score; fileHeaderPattern.MatchString(sheet.Columns[i].Name) {
			m.score++
		}
		matches = append(matches, m)
	}
	if len(matches) == 0 {
		return columnMatch{}, errors.New("the sample sheet has no columns")
	}
	compareMatches := func(m, n columnMatch) int {
		return slices.Compare([]int{len(m.missing), -m.score}, []int{len(n.missing), -n.score})
	}
	best := slices.MinFunc(matches, compareMatches)
	switch {
	case len(chips) > 0 && len(best.missing) == len(chips):
		return columnMatch{}, newNoNameColumnError(chips)
	case len(best.missing) > 0:
		return columnMatch{}, fmt.Errorf("the column %s of the sample sheet has no row for %s; add a row for each chip",
			fileio.Quote(sheet.Columns[best.column].Name), fileio.FormatList(best.missing))
	case best.err != nil:
		return columnMatch{}, best.err
	}
	for _, m := range matches {
		if compareMatches(m, best) == 0 && m.err == nil && !slices.EqualFunc(m.rows, best.rows, slices.Equal) {
			return columnMatch{}, fmt.Errorf("the columns %s and %s of the sample sheet both name the chips, in different orders; rename the correct one to file",
				fileio.Quote(sheet.Columns[best.column].Name), fileio.Quote(sheet.Columns[m.column].Name))
		}
	}
	return best, nil
}

func newNoNameColumnError(chips []string) error {
	return fmt.Errorf("no column of the sample sheet names the chips (%s); add a column of their file names, since rows are never matched by position", fileio.FormatList(chips))
}
