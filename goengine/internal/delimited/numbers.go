package delimited

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// IsMissing reports whether field is empty or a missing-value string.
func IsMissing(field string) bool {
	switch field {
	case "", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", "<NA>", "-", "---":
		return true
	}
	return false
}

// An integer part with a leading zero or more than 15 digits marks an identifier, which must stay text.
func compileNumberPattern(decimal, thousands string) *regexp.Regexp {
	fraction := `(` + decimal + `\d*)?`
	plain := `((0|[1-9]\d{0,14})` + fraction + `|` + decimal + `\d+)([eE][-+]?\d{1,3})?`
	grouped := `[1-9]\d{0,2}([` + thousands + `' \x{a0}\x{202f}\x{2019}]\d{3}){1,4}` + fraction
	return regexp.MustCompile(`^[-+\x{2212}]?(` + plain + `|` + grouped + `)$`)
}

var numberPatterns = map[byte]*regexp.Regexp{'.': compileNumberPattern(`\.`, `,`), ',': compileNumberPattern(`,`, `.`)}

// ParseNumber parses a field whose decimal separator is a point or a comma. It may have thousands separators.
func ParseNumber(field string, separator byte) (float64, bool) {
	if !numberPatterns[separator].MatchString(field) {
		return 0, false
	}
	value, err := strconv.ParseFloat(strings.Map(func(r rune) rune {
		switch {
		case r == rune(separator):
			return '.'
		case r == '\u2212':
			return '-'
		case strings.ContainsRune("0123456789eE+-", r):
			return r
		}
		return -1
	}, field), 64)
	return value, err == nil
}

// DetectDecimalSeparator returns the separator that some fields require and none contradicts, or 0.
func DetectDecimalSeparator(fields []string) byte {
	var needsPoint, needsComma bool
	for _, field := range fields {
		if strings.ContainsAny(field, ".,") {
			_, point := ParseNumber(field, '.')
			_, comma := ParseNumber(field, ',')
			needsPoint, needsComma = needsPoint || point && !comma, needsComma || comma && !point
		}
	}
	switch {
	case needsPoint == needsComma:
		return 0
	case needsPoint:
		return '.'
	}
	return ','
}

// ParseColumn parses a column, with NaN for missing values, or returns nil if it
// is not numeric. The first of separators that is not 0 is the decimal separator.
// If all are 0, ambiguousIndex is the index of a field such as 1,024 that has two interpretations; otherwise it is -1.
func ParseColumn(fields []string, delimiter byte, separators ...byte) (values []float64, ambiguousIndex int) {
	separator := cmp.Or(separators...)
	values, ambiguousIndex = make([]float64, len(fields)), -1
	hasValue := false
	for i, field := range fields {
		if IsMissing(field) {
			values[i] = math.NaN()
			continue
		}
		value, ok := ParseNumber(field, cmp.Or(separator, '.'))
		if !ok {
			return nil, -1
		}
		// Points separate thousands only in locales with a decimal comma, where spreadsheets delimit with semicolons.
		if other, ok := ParseNumber(field, ','); separator == 0 && ambiguousIndex < 0 && ok && other != value && (delimiter == ';' || strings.Contains(field, ",")) {
			ambiguousIndex = i
		}
		values[i], hasValue = value, true
	}
	if !hasValue {
		return nil, -1
	}
	return values, ambiguousIndex
}
