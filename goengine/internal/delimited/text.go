package delimited

import (
	"errors"
	"strings"
)

// Text is a table that arrives in blocks of whole rows. It can be scanned to its end only once.
type Text struct {
	Head      string                 // the first block, which has the header
	ReadBlock func() (string, error) // returns the next block, or "" at the end; may be nil
	Size      int64                  // the expected total size in bytes, or 0
}

// Scan is New for all blocks.
func (t Text) Scan(delimiter byte) *Scanner {
	s := New(t.Head, delimiter)
	s.readBlock = t.ReadBlock
	return s
}

// Find is the function Find for all blocks.
func (t Text) Find(predicate func(fields []string) bool) *Scanner {
	s := Find(t.Head, predicate)
	if s != nil {
		s.readBlock = t.ReadBlock
	}
	return s
}

// FindField is Find for the first row with a field that satisfies predicate. It also returns that field's index.
func (t Text) FindField(predicate func(field string) bool) (*Scanner, int) {
	s, index := FindField(t.Head, predicate)
	if s != nil {
		s.readBlock = t.ReadBlock
	}
	return s, index
}

// EstimateCount extrapolates a count in Head to all blocks, with a margin.
func (t Text) EstimateCount(headCount int) int {
	if t.Size <= int64(len(t.Head)) || t.Head == "" {
		return headCount
	}
	return int(1.05 * float64(headCount) * float64(t.Size) / float64(len(t.Head)))
}

// loadBlock reports whether there is another block.
func (s *Scanner) loadBlock() bool {
	if s.readBlock == nil {
		return false
	}
	block, err := s.readBlock()
	if s.err = err; block == "" {
		s.readBlock = nil
		return false
	}
	s.previousBody = s.body
	s.setBlock(block)
	s.rest, s.body = s.text, s.text
	return true
}

// IsUnterminated reports whether the current row ends the text without a line terminator.
func (s *Scanner) IsUnterminated() bool {
	return s.rest == "" && !strings.HasSuffix(s.text, "\n") && !strings.HasSuffix(s.text, "\r")
}

// ErrTruncated is the error for a table that ends inside a row.
var ErrTruncated = errors.New("the file is truncated inside this row; copy or download it again, or end the row with a newline if it is complete")

// CheckComplete returns ErrTruncated if the current row of ForEach is unterminated and is shorter than the rows
// above it allow: it has fewer fields than each of them, or only the start of one of their values in its last field.
func (s *Scanner) CheckComplete() error {
	if !s.IsUnterminated() {
		return nil
	}
	const minSampleSize = 20
	column := s.fieldCount - 1
	value := s.GetField(column)
	above := New(s.previousBody+s.body, s.delimiter)
	rowCount, length := 0, -1
	hasFewerFields, isPrefix, isLengthFixed := true, false, true
	for above.Next() && !above.IsUnterminated() {
		other := above.GetField(column)
		hasFewerFields = hasFewerFields && s.fieldCount < above.fieldCount
		if other == value && !hasFewerFields {
			return nil
		}
		isPrefix = isPrefix || strings.HasPrefix(other, value)
		isLengthFixed = isLengthFixed && (rowCount == 0 || len(other) == length)
		rowCount, length = rowCount+1, len(other)
	}
	_, isNumber := ParseNumber(value, '.')
	isPartial := !isNumber && (isPrefix || isLengthFixed && len(value) < length && !IsMissing(value))
	if rowCount > 0 && hasFewerFields || rowCount >= minSampleSize && isPartial {
		return ErrTruncated
	}
	return nil
}
