package fold

// computeHairpinEnergy returns the energy of the hairpin loop that (i,j) closes.
func (m *Model) computeHairpinEnergy(s *strand, i, j int) int32 {
	unpaired, outer := j-i-1, s.getClosingKey(i, j)
	energy := m.hairpinSize[unpaired]
	switch unpaired {
	case 3:
		return energy + m.end[outer][dangleNone] + *m.findBonus(s, i, j)
	case 4:
		energy += *m.findBonus(s, i, j)
	}
	return energy + m.mismatch[outer]
}

// findBonus returns the extra term of a hairpin with 3 or 4 unpaired bases.
func (m *Model) findBonus(s *strand, i, j int) *int32 {
	index := int(newKey(s.getBase(i), s.getBase(i+1), s.getBase(i+2), s.getBase(i+3)))<<2 | int(s.getBase(i+4))
	if j-i == minSpan {
		return &m.triloop[index]
	}
	return &m.tetraloop[index<<2|int(s.getBase(j))]
}

// computeLoopEnergy returns the energy of the stack, bulge or internal loop between an outer
// and an inner pair, with a unpaired bases on its 5' side and b on its 3' side.
func (m *Model) computeLoopEnergy(outer, inner key, a, b int) int32 {
	const pairOnly = 0b11_00_11_00
	// The inner pair in the fields X and Z, in the orientation of the outer pair.
	stacked := inner<<2&0b00_11_00_00 | inner>>6
	switch getShortLoop, long := min(a, b), max(a, b); {
	case long == 0:
		return m.stack[outer]
	case getShortLoop == 0 && long == 1:
		return m.shape[a][b] + m.stack[outer&pairOnly|stacked]
	case getShortLoop == 0:
		return m.shape[a][b] + m.end[outer][dangleNone] + m.end[inner][dangleNone]
	case long == 1:
		return m.int11[outer][inner&0b11_00|inner>>6]
	case long == 2 && getShortLoop == 1:
		return roundEnergy(m.half[outer] + m.half[inner] + m.salt1x2)
	case long == 2:
		if m.couldStack(outer) || m.couldStack(inner) {
			return forbidden
		}
		return roundEnergy(m.half[outer] + m.half[inner] + m.salt2x2)
	case long == 3 && getShortLoop == 2:
		return m.side2x3[outer] + m.side2x3[inner]
	}
	return m.shape[a][b] + m.internal[outer] + m.internal[inner]
}

// couldStack reports whether the two bases next to a pair could pair as well.
func (m *Model) couldStack(k key) bool { return m.stack[k] != forbidden }

// countDangles returns the number of dangling bases, 0 or 1, on the 5' and the 3' side of a helix end.
func countDangles(dangleMode int) (five, three int) { return dangleMode & 1, dangleMode >> 1 }

// computeBranchEnergy returns the energy of a helix end in a multiloop, including its dangling bases.
func (m *Model) computeBranchEnergy(k key, dangleMode int) int32 {
	five, three := countDangles(dangleMode)
	return m.multiBranch + m.end[k][dangleMode] + int32(five+three)*m.multiUnpaired
}
