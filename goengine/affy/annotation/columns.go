package annotation

import (
	"fmt"
	"slices"

	"psaa/goengine/internal/delimited"
	"psaa/goengine/internal/fileio"
)

// field is the meaning of a column of a probe table.
type field int

const (
	fieldSet field = iota
	fieldX
	fieldY
	fieldSequence
	fieldCategory
	fieldMMX
	fieldMMY
	fieldPosition
	fieldCount
)

// fieldNames are the accepted column names, by priority, in normalized form.
var fieldNames = [fieldCount][]string{
	fieldSet: {
		"probesetname", "probeset", "transcriptclusterid", "probesetid", "manfsetid", "setname", "setid", "set",
		"fsetid", "geneid", "gene",
	},
	fieldX:        {"x", "probex", "pmx", "xpos", "xposition", "xcoordinate"},
	fieldY:        {"y", "probey", "pmy", "ypos", "yposition", "ycoordinate"},
	fieldSequence: {"sequence", "probesequence", "pmsequence", "seq", "probeseq"},
	fieldCategory: {"category", "probesettype"},
	fieldMMX:      {"mmx"},
	fieldMMY:      {"mmy"},
	fieldPosition: {"probeinterrogationposition", "interrogationposition"},
}

// columnMap holds each field's column index, or noIndex.
type columnMap [fieldCount]int

const noIndex = -1

// mapColumns finds the fields among column names. It returns an error for a duplicate name.
func mapColumns(names []string) (l columnMap, err error) {
	normalized := make([]string, len(names))
	for i, name := range names {
		normalized[i] = delimited.NormalizeName(name)
	}
	for f, aliases := range fieldNames {
		l[f] = noIndex
		for _, name := range aliases {
			if l[f] = slices.Index(normalized, name); l[f] != noIndex {
				if slices.Contains(normalized[l[f]+1:], name) {
					err = fmt.Errorf("two columns are named %s; remove or rename one", fileio.Quote(names[l[f]]))
				}
				break
			}
		}
	}
	return l, err
}

func (l columnMap) hasFields(fields ...field) bool {
	return !slices.ContainsFunc(fields, func(f field) bool { return l[f] == noIndex })
}

// isProbeHeader reports whether names has coordinate columns, and a probe set or sequence column.
func isProbeHeader(names []string) bool {
	l, _ := mapColumns(names)
	return l.hasFields(fieldX, fieldY) && (l.hasFields(fieldSet) || l.hasFields(fieldSequence))
}
