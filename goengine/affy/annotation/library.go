package annotation

import (
	"fmt"
	"slices"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/internal/delimited"
	"psaa/goengine/internal/fileio"
)

// PGF, CLF, BGP and MPS are the vendor's "library files": tables under a preamble of #%key=value lines.

// preamble has the values of each key.
type preamble map[string][]string

func readPreamble(text delimited.Text) preamble {
	const maxLineCount = 1000
	settings := preamble{}
	rows := delimited.New(text.Head, '\t')
	rows.KeepComments = true
	for rows.Next() && rows.Line <= maxLineCount && strings.HasPrefix(rows.Fields[0], "#") {
		if setting, ok := strings.CutPrefix(strings.Join(rows.Fields, "\t"), "#%"); ok {
			key, value, _ := strings.Cut(setting, "=")
			settings[key] = append(settings[key], value)
		}
	}
	return settings
}

func (p preamble) getFirst(key string) string {
	if len(p[key]) == 0 {
		return ""
	}
	return p[key][0]
}

func (p preamble) getChipTypes() (types []string) {
	for _, name := range p["chip_type"] {
		types = appendChipType(types, strings.TrimRight(name, ",; ")) // a spreadsheet pads short rows
	}
	return types
}

func appendChipType(types []string, name string) []string {
	const maxCount = 100
	if name = strings.ToValidUTF8(name, "?"); name == "" || len(types) == maxCount || slices.Contains(types, name) {
		return types
	}
	return append(types, strings.Clone(name))
}

// checkChipTypes returns an error if two library files have no chip type in common.
func checkChipTypes(chipTypes, otherChipTypes []string, otherSource string) error {
	if len(chipTypes) == 0 || len(otherChipTypes) == 0 || slices.ContainsFunc(chipTypes, func(name string) bool { return slices.Contains(otherChipTypes, name) }) {
		return nil
	}
	return fmt.Errorf("%w: it is for %s, and %s is for %s; use the library files of one chip type",
		chip.ErrChipTypeMismatch, fileio.FormatList(chipTypes), otherSource, fileio.FormatList(otherChipTypes))
}

// findColumn finds a library file's column. The header row may be part of the preamble.
func findColumn(names []string, name string) int {
	return slices.IndexFunc(names, func(candidate string) bool {
		return strings.TrimPrefix(delimited.NormalizeName(candidate), "header0") == delimited.NormalizeName(name)
	})
}

// findColumns returns a scanner positioned at the header with the required columns, and their indices.
func findColumns(text delimited.Text, required ...string) (*delimited.Scanner, []int, error) {
	findIndexes := func(names []string) (columns []int) {
		for _, name := range required {
			columns = append(columns, findColumn(names, name))
		}
		return columns
	}
	rows := text.Find(func(names []string) bool { return !slices.Contains(findIndexes(names), noIndex) })
	if rows == nil {
		return nil, nil, fmt.Errorf("no header row names the columns %s", strings.Join(required, ", "))
	}
	return rows, findIndexes(rows.Fields), nil
}

func parseProbeID(text string) (int, error) {
	id, ok := parseFormattedUint(text)
	if !ok {
		return 0, fmt.Errorf("the probe_id is %s; it must be an integer, in plain digits", fileio.Quote(text))
	}
	return id, nil
}
