// Package textio writes tables as TSV or CSV.
package textio

import (
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"psaa/goengine/table"
)

// Writer writes a header and then blocks of rows. Numbers round-trip exactly.
type Writer struct {
	out        io.Writer
	isGzipped  bool
	compressor *gzip.Writer
	separator  byte
	hasHeader  bool
	pending    []byte
}

// NewWriter returns a writer, which must be closed. Closing leaves w open.
func NewWriter(w io.Writer, separator byte, isGzipped bool) *Writer {
	return &Writer{out: w, separator: separator, isGzipped: isGzipped}
}

func (w *Writer) writeHeader(columns []table.Column) {
	w.hasHeader = true
	if w.isGzipped {
		level := gzip.DefaultCompression
		if len(columns) > 6 { // nearly all digits, on which LZ77 matching takes ten times as long and saves nothing
			level = gzip.HuffmanOnly
		}
		w.compressor, _ = gzip.NewWriterLevel(w.out, level) // both levels are valid
		w.out = w.compressor
	}
	for _, column := range columns {
		w.pending = append(appendText(w.pending, column.Name, w.separator), w.separator)
	}
	w.pending[len(w.pending)-1] = '\n'
}

// Write adds the rows of a block, which has the same columns as the first.
func (w *Writer) Write(block *table.Table) error {
	const flushSize = 1 << 16
	if !w.hasHeader {
		w.writeHeader(block.Columns)
	}
	for row := range block.Len() {
		for i := range block.Columns {
			w.pending = append(w.appendCell(w.pending, &block.Columns[i], row), w.separator)
		}
		w.pending[len(w.pending)-1] = '\n'
		if len(w.pending) >= flushSize {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return w.flush()
}

// Close finishes the table.
func (w *Writer) Close() error {
	if w.compressor == nil {
		return nil
	}
	return w.compressor.Close()
}

func (w *Writer) flush() error {
	_, err := w.out.Write(w.pending)
	w.pending = w.pending[:0]
	return err
}

func (w *Writer) appendCell(line []byte, column *table.Column, row int) []byte {
	switch {
	case column.Text != nil:
		return appendText(line, column.Text[row], w.separator)
	case column.Ints != nil:
		return strconv.AppendInt(line, int64(column.Ints[row]), 10)
	case math.IsNaN(column.Floats[row]):
		return append(line, "NA"...)
	case math.IsInf(column.Floats[row], 1):
		return append(line, "inf"...)
	}
	// Fixed notation from 1e-6 to 1e21, as in JSON, so that counts have no exponent.
	value, format := column.Floats[row], byte('f')
	if magnitude := math.Abs(value); magnitude != 0 && (magnitude < 1e-6 || magnitude >= 1e21) {
		format = 'e'
	}
	return strconv.AppendFloat(line, value, format, -1, 64)
}

// appendText appends text as one field. An apostrophe is prefixed where a spreadsheet would evaluate a formula.
// Quoting follows RFC 4180, and also covers the apostrophe and #, which are syntax to R's read.table.
func appendText(line []byte, text string, separator byte) []byte {
	if text != "" && strings.IndexByte("=+-@\t\r", text[0]) >= 0 {
		text = "'" + text
	}
	for i := range len(text) {
		switch text[i] {
		case separator, '"', '\'', '#', '\r', '\n':
			return append(append(append(line, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
		}
	}
	return append(line, text...)
}
