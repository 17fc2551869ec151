// Package fileio opens input files, decompresses them within size limits, and
// detects their format from their content. Each reader package registers the
// matcher for its own formats. Every error starts with the file's path.
package fileio

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"psaa/goengine/internal/delimited"
)

// File is an input on disk, in an archive, in memory or in a stream.
// If Data or Reader is set, nothing is opened and Path is only the name in messages.
type File struct {
	Path   string
	Data   []byte
	Reader io.Reader // can be read only once
}

// Expected describes the input of a reader.
type Expected struct {
	Name    string // with its article, for error messages
	Formats []*Format
}

// Read passes the decompressed content of f to parse.
// From a zip archive of several files it selects the one in a preferred format.
func Read(f File, preferred []*Format, parse func(*Stream) error) error {
	s := &Stream{}
	defer s.close()
	if err := s.open(f, preferred); err != nil {
		return WrapError(f.Path, err)
	}
	return WrapError(f.Path, parse(s))
}

// ReadAs is Read, but returns an error if f is in none of the expected formats.
func ReadAs(f File, expected Expected, parse func(*Stream) error) error {
	return Read(f, expected.Formats, func(s *Stream) error {
		if !slices.Contains(expected.Formats, s.Format) {
			return s.Format.NewMismatchError(expected.Name)
		}
		return parse(s)
	})
}

// ReadText is ReadAs for text, which is read as by Stream.OpenText.
func ReadText(f File, expected Expected, parse func(delimited.Text) error) error {
	return ReadAs(f, expected, func(s *Stream) error {
		text, err := s.OpenText()
		if err != nil {
			return err
		}
		return parse(text)
	})
}

// Inspect passes the start of f to visit. Unlike Read it accepts a truncated
// compressed file, and it does nothing if f is unreadable or not a regular file.
func Inspect(f File, preferred []*Format, visit func(*Stream)) {
	if !IsSeekable(f) {
		return
	}
	s := &Stream{}
	defer s.close()
	if _ = s.open(f, preferred); s.Format != nil {
		visit(s)
	}
}

// IsSeekable reports whether f can be read more than once without blocking.
func IsSeekable(f File) bool {
	if f.Data != nil || f.Reader != nil {
		return f.Data != nil
	}
	diskPath, _ := SplitMemberPath(f.Path)
	info, err := os.Stat(diskPath)
	return err == nil && info.Mode().IsRegular()
}

// WrapError prefixes err with path. It returns nil if err is nil.
func WrapError(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathError, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped PathError is about another file
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

func isEndOfData(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
