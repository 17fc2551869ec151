package fileio

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"psaa/goengine/internal/delimited"
	"psaa/goengine/internal/parallel"
)

const (
	textBlockSize = 1 << 20
	maxRowSize    = 64 << 20
)

// OpenText returns the remaining content as decoded text that is read in blocks of rows,
// so that a large table is never in memory and a wrong file fails at its first rows.
func (s *Stream) OpenText() (delimited.Text, error) {
	text := delimited.Text{Size: s.sizeHint}
	var err error
	if prefix, _ := s.Peek(2); string(prefix) == "\xff\xfe" || string(prefix) == "\xfe\xff" {
		text.Head, err = s.ReadText() // UTF-16 cannot be split at a newline byte
		return text, err
	}
	blocks := &blockReader{source: s.Reader}
	text.ReadBlock = blocks.readBlock
	if text.Head, err = blocks.readBlock(); err == nil && s.Compression != "" {
		text.ReadBlock = s.prefetchBlocks(blocks.readBlock)
	}
	return text, err
}

// prefetchBlocks decompresses each block while the previous one is parsed.
func (s *Stream) prefetchBlocks(readBlock func() (string, error)) func() (string, error) {
	var block string
	readNext := func() (err error) {
		block, err = readBlock()
		return err
	}
	result := parallel.Go(readNext)
	s.closers = append(s.closers, func() { <-result }) //nolint:errcheck // the parser has stopped before this block
	return func() (string, error) {
		err := <-result
		current := block
		result = parallel.Go(readNext)
		return current, err
	}
}

// ReadText decodes all of the remaining content.
func (s *Stream) ReadText() (string, error) {
	content, err := s.ReadAll()
	return delimited.DecodeText(content), err
}

type blockReader struct {
	source  io.Reader
	pending []byte // the start of the next block
	size    int64
	isDone  bool
}

// readBlock returns "" at the end of the content.
func (r *blockReader) readBlock() (string, error) {
	for !r.isDone {
		start := len(r.pending)
		r.pending = slices.Grow(r.pending, max(start, textBlockSize))[:start+max(start, textBlockSize)]
		n, err := io.ReadFull(r.source, r.pending[start:])
		r.pending, r.size, r.isDone = r.pending[:start+n], r.size+int64(n), isEndOfData(err)
		switch {
		case err != nil && !r.isDone:
			return "", err
		case r.size > MaxContentSize:
			return "", errTooLarge
		case r.isDone:
			return delimited.DecodeText(r.pending), nil
		}
		end := bytes.LastIndexByte(r.pending, '\n') + 1
		if end == 0 {
			end = bytes.LastIndexByte(r.pending, '\r') + 1
		}
		// After an odd number of quotation marks, the line terminator may be inside a field.
		isFull := len(r.pending) >= maxRowSize
		if end > 0 && (isFull || bytes.Count(r.pending[:end], []byte(`"`))%2 == 0) {
			block := delimited.DecodeText(r.pending[:end])
			r.pending = r.pending[:copy(r.pending, r.pending[end:])]
			return block, nil
		}
		if isFull {
			return "", fmt.Errorf("a line is longer than the limit of %d bytes; check that it is the right file", maxRowSize)
		}
	}
	return "", nil
}
