package fileio

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// LineReader streams the INI-like text of CEL and CDF files.
type LineReader struct {
	Stream     *Stream
	Line       []byte // the current line, trimmed; valid until the next read
	LineNumber int
	Err        error
}

// ReadLine advances to the next line that is not blank, and reports whether there is one.
func (r *LineReader) ReadLine() bool {
	for r.Err == nil {
		line, err := r.Stream.ReadSlice('\n')
		if len(line) > 0 {
			r.LineNumber++
		}
		switch r.Line = bytes.TrimSpace(line); {
		case errors.Is(err, bufio.ErrBufferFull):
			_ = r.SetError("the line is longer than the limit of %d bytes", BufferSize)
		case err != nil && !errors.Is(err, io.EOF):
			r.Err = fmt.Errorf("line %d: %w", r.LineNumber, err)
		case len(r.Line) > 0:
			return true
		case err != nil:
			return false
		}
	}
	return false
}

// SetError records an error at the current line, unless there is one already, and returns Err.
func (r *LineReader) SetError(format string, arguments ...any) error {
	if r.Err == nil {
		r.Err = fmt.Errorf("line %d: %s; %s", r.LineNumber, fmt.Sprintf(format, arguments...), corruptFileHint)
	}
	return r.Err
}

// SplitKeyValue splits the current line at its first equals sign.
func (r *LineReader) SplitKeyValue() (key, value []byte) {
	key, value, _ = bytes.Cut(r.Line, []byte("="))
	return key, bytes.TrimSpace(value)
}

// ParseUint parses a value of the current line, and sets Err if it is not a non-negative integer.
func (r *LineReader) ParseUint(value []byte) int {
	n, ok := ParseUint(value)
	if !ok {
		_ = r.SetError("%s is not a non-negative integer, in %s", Quote(value), Quote(r.Line))
	}
	return n
}
