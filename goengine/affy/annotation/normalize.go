package annotation

import (
	"fmt"
	"strings"

	"psaa/goengine/internal/fileio"
)

// maxSequenceLength is far above any probe's length. It rejects a file of transcripts.
const maxSequenceLength = 1000

// invalidBaseTable is 0 for an upper-case base or IUPAC code.
var invalidBaseTable = func() (table [256]byte) {
	for letter := range table {
		if !strings.ContainsRune("ACGTNRYSWKMBDHV", rune(letter)) {
			table[letter] = 1
		}
	}
	return table
}()

func isCanonicalSequence(sequence string) bool {
	var invalidMask byte
	for i := range len(sequence) {
		invalidMask |= invalidBaseTable[sequence[i]]
	}
	return invalidMask == 0
}

var baseReplacer = strings.NewReplacer("U", "T", " ", "")

// normalizeSequence returns text in upper case, with T for U and without spaces, or an error if it is not DNA.
func normalizeSequence(text string) (string, error) {
	if len(text) > maxSequenceLength {
		return "", fmt.Errorf("the sequence has %d bases, and the limit for a probe is %d", len(text), maxSequenceLength)
	}
	if isCanonicalSequence(text) {
		return text, nil
	}
	if sequence := baseReplacer.Replace(strings.ToUpper(text)); isCanonicalSequence(sequence) {
		return sequence, nil
	}
	return "", fmt.Errorf("%s is not a DNA sequence; use A, C, G and T, and N for an unknown base", fileio.Quote(text))
}
