package samplesheet

import (
	"cmp"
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

// A GEO series matrix has a line for each sample attribute, with a field for each sample.

// seriesMatrixLine captures the delimiter, and the quotation mark with which GEO starts each value.
var seriesMatrixLine = regexp.MustCompile(`(?m)^"?!(?:Series|Sample)_\w+"?([\t,;])("?)`)

const accessionColumn = "geo_accession"

// fixedAttributes are always columns. Other attributes, such as protocols, are columns only if they vary.
var fixedAttributes = []string{accessionColumn, "title", "source_name", "organism", "platform_id"}

// ReadSeriesMatrix returns the sample metadata of a GEO series matrix as text, with a row for each sample.
// The columns are geo_accession, title, one for each characteristic, and the other attributes.
func ReadSeriesMatrix(f File) (samples *table.Table, err error) {
	expected := fileio.Expected{Name: "a GEO series matrix", Formats: []*fileio.Format{fileio.Text}}
	err = fileio.ReadText(f, expected, func(text delimited.Text) error {
		s, err := parseSeriesMatrix(text)
		if err == nil {
			samples = &s.Table
			makeNamesUnique(samples)
		}
		return err
	})
	return samples, err
}

// attributeColumns collects columns in order of first occurrence.
type attributeColumns struct {
	columns     []table.Column
	indexByName map[string]int
}

// addValue joins the values of a repeated name.
func (a *attributeColumns) addValue(name string, sample, sampleCount int, value string) {
	if value == "" {
		return
	}
	index, isKnown := a.indexByName[strings.ToLower(name)]
	if !isKnown {
		index, a.columns = len(a.columns), append(a.columns, table.Text(name, make([]string, sampleCount)))
		a.indexByName[strings.ToLower(name)] = index
	}
	if values := a.columns[index].Text; values[sample] == "" {
		values[sample] = value
	} else {
		values[sample] += valueSeparator + value
	}
}

type seriesParser struct {
	attributes, characteristics attributeColumns
	sampleCount, fieldCount     int
}

func parseSeriesMatrix(text delimited.Text) (*sheet, error) {
	match := seriesMatrixLine.FindStringSubmatch(text.Head)
	if match == nil {
		return nil, errors.New("this is not a GEO series matrix, since it has no !Series_ or !Sample_ lines")
	}
	rows := text.Scan(match[1][0])
	// GEO does not escape quotation marks in values. A spreadsheet that saves the file again does.
	rows.IgnoreQuotes = match[1] == "\t" && match[2] != ""
	p := &seriesParser{attributes: attributeColumns{indexByName: map[string]int{}}, characteristics: attributeColumns{indexByName: map[string]int{}}}
	for rows.Next() && !strings.Contains(rows.Fields[0], "!series_matrix_table_begin") {
		if rows.IgnoreQuotes && rows.IsUnterminated() && !strings.HasSuffix(rows.Fields[len(rows.Fields)-1], `"`) {
			return nil, delimited.WrapLineError(rows.Line, delimited.ErrTruncated)
		}
		if err := p.addLine(rows); err != nil {
			return nil, delimited.WrapLineError(rows.Line, err)
		}
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	if _, hasAccessions := p.attributes.indexByName[accessionColumn]; !hasAccessions {
		return nil, errors.New("the GEO series matrix has no !Sample_geo_accession line; download it again")
	}
	return p.buildSheet(), nil
}

func (p *seriesParser) addLine(rows *delimited.Scanner) error {
	name, isSampleLine := strings.CutPrefix(strings.Trim(rows.Fields[0], `"`), "!Sample_")
	if !isSampleLine {
		return nil
	}
	name, values := strings.TrimSuffix(name, "_ch1"), rows.Fields[1:]
	p.sampleCount, p.fieldCount = cmp.Or(p.sampleCount, len(values)), p.fieldCount+len(values)
	if len(values) > p.sampleCount || len(values) < p.sampleCount && rows.IgnoreQuotes {
		return fmt.Errorf("the line has %d values, and the GEO series matrix has %d samples; download it again", len(values), p.sampleCount)
	}
	for sample, value := range values {
		if rows.IgnoreQuotes {
			value = strings.TrimSuffix(strings.TrimPrefix(value, `"`), `"`)
		}
		value = strings.Join(strings.Fields(value), " ")
		switch key, characteristic, hasKey := strings.Cut(value, ":"); {
		case name == "characteristics" && hasKey && key != "": // keys differ between the samples of one line
			p.characteristics.addValue(strings.TrimSpace(key), sample, p.sampleCount, strings.TrimSpace(characteristic))
		case name == "characteristics":
			p.characteristics.addValue(name, sample, p.sampleCount, value)
		case name != "supplementary_file" || cel.HasScanName(value):
			p.attributes.addValue(name, sample, p.sampleCount, value)
		}
		if columnCount := len(p.attributes.columns) + len(p.characteristics.columns); max(p.fieldCount, columnCount*p.sampleCount) > maxSheetCells {
			return errTooManyCells
		}
	}
	return nil
}

func (p *seriesParser) buildSheet() *sheet {
	var leading, trailing []table.Column
	for _, column := range p.attributes.columns {
		switch {
		case column.Name == accessionColumn:
			leading = slices.Insert(leading, 0, column)
		case column.Name == "title":
			leading = append(leading, column)
		case slices.Contains(fixedAttributes, column.Name) || slices.Min(column.Text) != slices.Max(column.Text):
			trailing = append(trailing, column)
		}
	}
	return &sheet{Name: sheetName, Columns: slices.Concat(leading, p.characteristics.columns, trailing), isSeriesMatrix: true}
}
