package annotation

import (
	"slices"
	"strings"
)

// stringArena copies strings into shared blocks of memory, so that the text of a file is not retained.
type stringArena struct {
	block   strings.Builder
	scratch []byte
}

func (a *stringArena) startBlock(minSize int) {
	const blockSize = 1 << 16
	a.block.Reset()
	a.block.Grow(max(blockSize, minSize))
}

func (a *stringArena) copyString(text string) string {
	if a.block.Cap()-a.block.Len() < len(text) {
		a.startBlock(len(text))
	}
	a.block.WriteString(text)
	return a.block.String()[a.block.Len()-len(text):]
}

// copyUnlessEqual returns previous if it equals text, and otherwise a copy of text.
func (a *stringArena) copyUnlessEqual(text, previous string) string {
	if text == previous {
		return previous
	}
	return a.copyString(text)
}

func (a *stringArena) copyReversed(text string) string {
	a.scratch = append(a.scratch[:0], text...)
	slices.Reverse(a.scratch)
	return a.copyString(string(a.scratch))
}
