package delimited

import (
	"encoding/binary"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
)

// DecodeText converts UTF-8, UTF-16 with a byte-order mark, or Windows-1252 to UTF-8.
func DecodeText(content []byte) string {
	const sampleSize = 1024
	rest := content[countLeadingASCII(content):]
	if len(rest) == 0 {
		return string(content)
	}
	// The library examines sampleSize bytes and ignores the last character.
	encoding, name, _ := charset.DetermineEncoding(slices.Concat(rest[:min(len(rest), sampleSize)], []byte("\n")), "")
	if name != "utf-8" { // the scanner reports invalid UTF-8 with its line, which a decoder would replace
		content, _ = encoding.NewDecoder().Bytes(content)
	}
	return strings.TrimPrefix(string(content), "\ufeff")
}

func countLeadingASCII(content []byte) (n int) {
	for n+8 <= len(content) && binary.LittleEndian.Uint64(content[n:])&0x8080808080808080 == 0 {
		n += 8
	}
	for n < len(content) && content[n] < 0x80 {
		n++
	}
	return n
}
