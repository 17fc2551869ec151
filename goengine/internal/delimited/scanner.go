// Package delimited scans tables as people and spreadsheets save them: with
// tabs, commas, semicolons, bars or spaces between fields, any line ending,
// quotes, stray spaces, and title, comment and blank rows.
//
// Fields are slices of the text, so scanning allocates nothing per row.
package delimited

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits of a table.
const (
	MaxColumns   = 1 << 14 // as in a spreadsheet
	MaxTitleRows = 200
)

// delimiters are in order of preference. A space stands for any run of spaces and tabs.
const delimiters = "\t;,| "

// Scanner iterates over the rows of a table.
type Scanner struct {
	// Fields are those of the current row, trimmed, without the empty ones at its end. Next reuses the slice.
	Fields []string
	// Line is where the current row starts, counting from 1.
	Line int
	// KeepComments makes Next stop on rows that start with # too.
	KeepComments bool
	// IgnoreQuotes makes the quotation mark an ordinary character.
	IgnoreQuotes bool

	text, rest         string // the current block, and its unread part
	body, previousBody string // the rows of ForEach in the current and the previous block
	readBlock          func() (string, error)
	hasCRTerminators   bool
	fieldCount         int // of the current row, with the empty fields at its end
	delimiter          byte
	nextLine           int
	isValidUTF8        bool
	err                error
}

// New scans text whose delimiter is known.
func New(text string, delimiter byte) *Scanner {
	// A table has one kind of line ending, so the first determines whether it is a lone CR.
	end := strings.IndexAny(text, "\r\n")
	s := &Scanner{delimiter: delimiter}
	s.hasCRTerminators = end >= 0 && text[end] == '\r' && !strings.HasPrefix(strings.TrimLeft(text[end:], "\r"), "\n")
	s.setBlock(text)
	s.Rewind()
	return s
}

func (s *Scanner) setBlock(text string) {
	if s.hasCRTerminators {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	s.text, s.isValidUTF8 = text, utf8.ValidString(text)
}

// Find returns a scanner positioned at the first row that satisfies predicate,
// with the delimiter that splits that row into the most fields. It returns nil if
// there is no such row among the first MaxTitleRows.
func Find(text string, predicate func(fields []string) bool) *Scanner {
	var best *Scanner
	start := New(text, 0)
	for _, delimiter := range []byte(delimiters) {
		s := *start
		s.delimiter, s.KeepComments, s.isValidUTF8 = delimiter, true, true
		for row := 0; row < MaxTitleRows && s.Next() && (best == nil || s.Line <= best.Line); row++ {
			if !predicate(s.Fields) {
				continue
			}
			if best == nil || s.isBetterSplit(best) {
				best = &s
			}
			break
		}
	}
	if best != nil {
		best.KeepComments, best.isValidUTF8 = false, start.isValidUTF8
	}
	return best
}

func (s *Scanner) isBetterSplit(other *Scanner) bool {
	if len(s.Fields) == 1 && len(other.Fields) == 1 {
		// A header of one column has no delimiter, but the next row may end in one.
		below, _, _ := strings.Cut(s.rest, "\n")
		return strings.HasSuffix(trimField(below), string(s.delimiter))
	}
	// Spaces also occur inside fields, so they have the lowest priority.
	return len(s.Fields) > len(other.Fields) && (s.delimiter != ' ' || len(other.Fields) == 1)
}

// FindField is Find for the first row with a field that satisfies predicate. It also returns that field's index.
func FindField(text string, predicate func(field string) bool) (*Scanner, int) {
	s := Find(text, func(fields []string) bool { return slices.ContainsFunc(fields, predicate) })
	if s == nil {
		return nil, -1
	}
	return s, slices.IndexFunc(s.Fields, predicate)
}

// Rewind positions the scanner before the first row. Only the first block may have been read.
func (s *Scanner) Rewind() { s.rest, s.nextLine, s.err = s.text, 1, nil }

// GetDelimiter returns the byte between fields.
func (s *Scanner) GetDelimiter() byte { return s.delimiter }

// Err returns the error that ended the scan, if any.
func (s *Scanner) Err() error { return s.err }

// GetField returns field i of the current row, or "" if there is none.
func (s *Scanner) GetField(i int) string {
	if uint(i) < uint(len(s.Fields)) {
		return s.Fields[i]
	}
	return ""
}

// GetHeader copies the current row as column names. R writes no name above its
// row names, and that column gets an empty one.
func (s *Scanner) GetHeader() []string {
	names := slices.Clone(s.Fields)
	lookahead := *s
	lookahead.Fields, lookahead.readBlock = nil, nil
	longerRowCount := 0
	for range 3 {
		if !lookahead.Next() {
			break
		}
		if len(lookahead.Fields) != len(names)+1 {
			return names
		}
		longerRowCount++
	}
	if longerRowCount > 0 {
		return slices.Insert(names, 0, "")
	}
	return names
}

// Next moves to the next row that has content.
func (s *Scanner) Next() bool {
	for s.err == nil && (s.rest != "" || s.loadBlock()) {
		s.Line = s.nextLine
		before := s.rest
		line, rest, _ := strings.Cut(s.rest, "\n")
		if start := trimField(line); start == "" || !s.KeepComments && IsComment(start) {
			s.rest, s.nextLine = rest, s.nextLine+1
			continue
		}
		s.Fields = s.Fields[:0]
		if s.delimiter != ' ' && (s.IgnoreQuotes || strings.IndexByte(line, '"') < 0) {
			s.rest, s.nextLine = rest, s.nextLine+1
			s.splitPlain(line)
		} else {
			s.splitQuoted()
		}
		s.fieldCount = len(s.Fields)
		for len(s.Fields) > 0 && s.Fields[len(s.Fields)-1] == "" {
			s.Fields = s.Fields[:len(s.Fields)-1]
		}
		if !s.isValidUTF8 && !utf8.ValidString(before[:len(before)-len(s.rest)]) {
			s.setError("the text mixes UTF-8 with another encoding; save the file as UTF-8 (in Excel, as \"CSV UTF-8\")")
		}
		if len(s.Fields) > 0 {
			return s.err == nil
		}
	}
	return false
}

// IsTotalRow reports whether the current row is labeled like a spreadsheet's footer.
func (s *Scanner) IsTotalRow() bool {
	return strings.EqualFold(strings.TrimSuffix(s.GetField(0), ":"), "total")
}

var spreadsheetError = regexp.MustCompile(`^#(N/A|NAME\?|(DIV/0|NULL|NUM|REF|VALUE)!)`)

// IsComment reports whether text starts with # and is not a spreadsheet's error value.
func IsComment(text string) bool { return strings.HasPrefix(text, "#") && !IsError(text) }

// IsError reports whether text starts with a spreadsheet's error value, such as #REF!.
func IsError(text string) bool {
	return strings.HasPrefix(text, "#") && spreadsheetError.MatchString(text)
}

func (s *Scanner) setError(cause string) { s.err = fmt.Errorf("line %d: %s", s.Line, cause) }

func (s *Scanner) appendField(field string) {
	if len(s.Fields) == MaxColumns {
		s.setError(fmt.Sprintf("the row has more fields than the limit of %d", MaxColumns))
		return
	}
	s.Fields = append(s.Fields, trimField(field))
}

// splitPlain searches eight bytes at a time, since fields are too short to repay a call of strings.IndexByte.
func (s *Scanner) splitPlain(line string) {
	const lowBits = 0x7f7f7f7f7f7f7f7f
	pattern := uint64(s.delimiter) * 0x0101010101010101
	fields, start, offset := s.Fields, 0, 0
	for ; offset+8 <= len(line) && len(fields)+8 < MaxColumns; offset += 8 {
		word := binary.LittleEndian.Uint64([]byte(line[offset:offset+8])) ^ pattern
		for matches := ^(word&lowBits + lowBits | word | lowBits); matches != 0; matches &= matches - 1 {
			end := offset + bits.TrailingZeros64(matches)/8
			field := line[start:end]
			if !isTrimmed(field) {
				field = strings.TrimSpace(field)
			}
			fields, start = append(fields, field), end+1
		}
	}
	for s.Fields = fields; offset < len(line) && s.err == nil; offset++ {
		if line[offset] == s.delimiter {
			s.appendField(line[start:offset])
			start = offset + 1
		}
	}
	s.appendField(line[start:])
}

// splitQuoted consumes one row. A quoted field may contain delimiters and line terminators.
func (s *Scanner) splitQuoted() {
	padding, terminators := " ", string([]byte{s.delimiter, '\n'})
	if s.delimiter == ' ' {
		padding, terminators = " \t", " \t\n"
	}
	for s.err == nil {
		s.rest = strings.TrimLeft(s.rest, padding)
		quoted := ""
		if strings.HasPrefix(s.rest, `"`) {
			quoted = s.readQuotedField()
		}
		end := strings.IndexAny(s.rest, terminators)
		if end < 0 {
			end = len(s.rest)
		}
		if strings.Contains(quoted, "\n") && trimField(s.rest[:end]) != "" { // two unmatched quotes enclose several rows
			s.setError(unclosedQuoteMessage)
		}
		s.appendField(quoted + strings.TrimSuffix(s.rest[:end], "\r"))
		last := end == len(s.rest) || s.rest[end] == '\n'
		s.rest = s.rest[min(end+1, len(s.rest)):]
		if last {
			s.nextLine++
			return
		}
	}
}

const unclosedQuoteMessage = "a quotation mark is never closed; close it or remove it"

func (s *Scanner) readQuotedField() string {
	end := 1
	for {
		next := strings.IndexByte(s.rest[end:], '"')
		if next < 0 {
			s.setError(unclosedQuoteMessage)
			return ""
		}
		end += next + 1
		if !strings.HasPrefix(s.rest[end:], `"`) {
			break
		}
		end++
	}
	field := s.rest[1 : end-1]
	s.rest = s.rest[end:]
	s.nextLine += strings.Count(field, "\n")
	return strings.ReplaceAll(field, `""`, `"`)
}

// isTrimmed reports whether field starts and ends with a visible ASCII character.
func isTrimmed(field string) bool {
	return field != "" && field[0]-'!' <= '~'-'!' && field[len(field)-1]-'!' <= '~'-'!'
}

func trimField(field string) string {
	if isTrimmed(field) {
		return field
	}
	return strings.TrimSpace(field)
}

// ForEach calls visit on each remaining row, and prefixes an error with the row's line number.
func (s *Scanner) ForEach(visit func() error) error {
	s.body = s.rest
	for s.Next() {
		if err := visit(); err != nil {
			return WrapLineError(s.Line, err)
		}
	}
	return s.Err()
}

// WrapLineError prefixes err with a line number.
func WrapLineError(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }

// NewExtraFieldsError returns the error for a row that has more fields than the header.
func NewExtraFieldsError(fieldCount, columnCount int, delimiter byte) error {
	return fmt.Errorf("the row has %d fields and the header %d; name every column, and quote fields that contain %q",
		fieldCount, columnCount, delimiter)
}

// NormalizeName maps "Probe Set Name", "Probe.Set.Name" and "probe_set_name" to one string.
func NormalizeName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
