package fileio

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"psaa/goengine/internal/delimited"
)

// Format is a file format. Formats are compared by address.
type Format struct {
	Name       string   // a noun phrase that can precede "file"
	Hint       string   // what to do if a file of this format is passed to the wrong reader
	Signatures []string // magic numbers at offset 0
	// IsAmbiguous marks a format that is detected from column names which any table may have.
	IsAmbiguous bool
}

// Generic formats.
var (
	Text     = &Format{Name: "text"}
	Empty    = &Format{Name: "blank", Hint: "copy or download it again"}
	Binary   = &Format{Name: "binary data", Hint: "if it is a table, it has NUL bytes, so save it again as UTF-8 text"}
	Markup   = &Format{Name: "HTML or XML", Hint: "if it came from a download, fetch it again"}
	Workbook = &Format{
		Name: "spreadsheet workbook", Hint: "only sample sheets may be workbooks, so save this one as CSV",
		Signatures: []string{"\xd0\xcf\x11\xe0"},
	}
	Tar     = &Format{Name: "tar", Hint: "extract it first"}
	Zip     = &Format{Name: "zip", Hint: "pass it as a regular file, or extract it first", Signatures: []string{zipSignature}}
	Archive = &Format{
		Name: "zstd, 7z or RAR", Hint: "extract it first, since only gzip, bzip2, xz, zip and tar are read directly",
		Signatures: []string{"\x28\xb5\x2f\xfd", "7z\xbc\xaf", "Rar!\x1a"},
	}
	SQLite = &Format{Name: "SQLite", Hint: "pass the annotation package that contains it", Signatures: []string{"SQLite format 3\x00"}}
	RData  = &Format{
		Name: "R data", Hint: "if it is a cdf or probe package's data, pass it as the cdf or probes file",
		Signatures: []string{"RDX2\nX\n", "RDX3\nX\n", "X\n\x00\x00"},
	}
)

// NewMismatchError returns the error for a file of this format where expected is required.
func (f *Format) NewMismatchError(expected string) error {
	article := "a"
	if firstWord, _, _ := strings.Cut(f.Name, " "); slices.Contains([]string{"EXP", "MPS", "R", "HTML", "SQLite"}, firstWord) {
		article = "an"
	}
	hint := f.Hint
	if hint == "" {
		hint = "check that it is the right file"
	}
	return fmt.Errorf("this is %s %s file, not %s; %s", article, f.Name, expected, hint)
}

// PrefixSize is the number of decompressed bytes from which the format is detected.
const PrefixSize = 16 << 10

var (
	binaryMatchers []func(prefix []byte) *Format
	textMatchers   []func(prefix string) *Format
)

// RegisterBinaryMatcher adds a function that returns the format of a file's first bytes, or nil.
// It must be called during package initialization.
func RegisterBinaryMatcher(match func(prefix []byte) *Format) {
	binaryMatchers = append(binaryMatchers, match)
}

// RegisterTextMatcher is RegisterBinaryMatcher for decoded and trimmed text that no binary matcher accepts.
func RegisterTextMatcher(match func(prefix string) *Format) {
	textMatchers = append(textMatchers, match)
}

// MatchSignature returns the first of formats that has a signature at the start of prefix, or nil.
func MatchSignature(prefix []byte, formats ...*Format) *Format {
	for _, format := range formats {
		for _, signature := range format.Signatures {
			if bytes.HasPrefix(prefix, []byte(signature)) {
				return format
			}
		}
	}
	return nil
}

var markupPattern = regexp.MustCompile(`(?i)^<(!doctype|html|\?xml)`)

func detectFormat(prefix []byte) *Format {
	const tarMagicOffset = 257
	if len(prefix) > tarMagicOffset && bytes.HasPrefix(prefix[tarMagicOffset:], []byte("ustar")) {
		return Tar
	}
	if format := MatchSignature(prefix, Workbook, Zip, Archive, SQLite, RData); format != nil {
		return format
	}
	for _, match := range binaryMatchers {
		if format := match(prefix); format != nil {
			return format
		}
	}
	text := decodePrefix(prefix)
	switch {
	case text == "":
		return Empty
	case strings.ContainsRune(text, 0):
		return Binary
	case markupPattern.MatchString(text):
		return Markup
	}
	for _, match := range textMatchers {
		if format := match(text); format != nil {
			return format
		}
	}
	return Text
}

func decodePrefix(prefix []byte) string { return strings.TrimSpace(delimited.DecodeText(prefix)) }

// PeekText returns the next PrefixSize bytes as trimmed text, without consuming them.
func (s *Stream) PeekText() string {
	prefix, _ := s.Peek(PrefixSize)
	return decodePrefix(prefix)
}
