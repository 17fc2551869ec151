package annotation

import "psaa/goengine/chip"

// alignDirections reverses the sequences of other, or those of a if only other's direction
// is known, when the first cell with a sequence in both has opposite directions.
func alignDirections(a, other *chip.Annotation, otherIndex *cellIndex) {
	for p := range iterateProbes(a) {
		match := otherIndex.getProbe(p.PM)
		if match == nil || p.Sequence == "" || match.Sequence == "" || isReverse(p.Sequence, p.Sequence) {
			continue
		}
		if isReverse(p.Sequence, match.Sequence) {
			if other.IsDirectionKnown {
				reverseSequences(a)
			} else {
				reverseSequences(other)
			}
		}
		a.IsDirectionKnown = a.IsDirectionKnown || other.IsDirectionKnown
		return
	}
	a.IsDirectionKnown = (a.IsDirectionKnown || !hasSequences(a)) && (other.IsDirectionKnown || !hasSequences(other))
}

func reverseSequences(a *chip.Annotation) {
	var arena stringArena
	for p := range iterateProbes(a) {
		p.Sequence = arena.copyReversed(p.Sequence)
	}
}

func isReverse(a, b string) bool {
	isEqual := len(a) == len(b)
	for i := 0; isEqual && i < len(a); i++ {
		isEqual = a[i] == b[len(b)-1-i]
	}
	return isEqual
}
