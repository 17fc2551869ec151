package fileio

import (
	"fmt"
	"strings"
)

// Quote quotes user text for a message, truncated to 60 bytes.
func Quote[T string | []byte](text T) string {
	const maxLength = 60
	if len(text) > maxLength {
		return fmt.Sprintf("%q...", text[:maxLength])
	}
	return fmt.Sprintf("%q", text)
}

// FormatList joins the first five names and counts the others.
func FormatList(names []string) string {
	const maxCount = 5
	if len(names) > maxCount {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxCount], ", "), len(names)-maxCount)
	}
	return strings.Join(names, ", ")
}

// MakeUnique numbers duplicate names in place: a, a becomes a, a (2).
func MakeUnique(names []string) []string {
	isUsed, counts := map[string]bool{}, map[string]int{}
	for _, name := range names {
		isUsed[name] = true
	}
	for i, name := range names {
		if counts[name]++; counts[name] == 1 {
			continue
		}
		for ; isUsed[names[i]]; counts[name]++ {
			names[i] = fmt.Sprintf("%s (%d)", name, counts[name])
		}
		counts[name]--
		isUsed[names[i]] = true
	}
	return names
}

// ParseUint parses one to nine decimal digits.
func ParseUint[T string | []byte](digits T) (n int, ok bool) {
	if len(digits) == 0 || len(digits) > 9 {
		return 0, false
	}
	for i := range len(digits) {
		digit := digits[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = 10*n + int(digit)
	}
	return n, true
}

// TrimAtNUL returns the text before the first NUL byte.
func TrimAtNUL(text string) string {
	text, _, _ = strings.Cut(text, "\x00")
	return text
}

// IsHidden reports whether name is a dot file, such as the metadata files of macOS.
func IsHidden(name string) bool { return strings.HasPrefix(name, ".") }
