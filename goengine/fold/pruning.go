package fold

import "slices"

// pair is an allowed (i,j), with the minimum energy of i..j if they pair.
type pair struct {
	energy int32
	index  int16
	inner  key
	i      uint8
}

// The difference between the indices of two pairs identifies the loop between them.
const (
	indexStride = 2 * MaxLength
	shapeCount  = MaxLength * indexStride
)

func getPairIndex(i, j int) int16 { return int16(j*indexStride - i) }

// getShapeIndex returns the difference in index of two pairs with an a x b loop between them.
func getShapeIndex(a, b int) int { return (b+1)*indexStride + a + 1 }

// setMinLoopEnergies computes a lower bound for each loop shape,
// which excludes most loops without evaluating their energy.
func (m *Model) setMinLoopEnergies() {
	for i := range m.minLoopEnergy {
		m.minLoopEnergy[i] = forbidden
	}
	getMinEnergy := func(a, b int) int32 {
		return minimizeOverPairs(func(outer, inner key) int32 { return m.computeLoopEnergy(outer, inner, a, b) })
	}
	m.minMultiloopEnergy = m.multiClose + m.multiBranch + min(0, m.multiUnpaired)*MaxLength
	// Past the small loops, sequence and shape contribute separately.
	bulgeEnds, internalEnds := getMinEnergy(0, 2)-m.shape[0][2], getMinEnergy(3, 3)-m.shape[3][3]
	for a := 0; a <= maxLoop; a++ {
		for b := a; a+b <= maxLoop; b++ {
			var energy int32
			switch {
			case b <= 2 || a == 2 && b == 3:
				energy = getMinEnergy(a, b)
			case a == 0:
				energy = m.shape[a][b] + bulgeEnds
			default:
				energy = m.shape[a][b] + internalEnds
			}
			m.minLoopEnergy[getShapeIndex(a, b)], m.minLoopEnergy[getShapeIndex(b, a)] = energy, energy
		}
	}
}

func minimizeOverPairs(energy func(outer, inner key) int32) int32 {
	minEnergy := forbidden
	for outer := range iteratePairKeys {
		for inner := range iteratePairKeys {
			minEnergy = min(minEnergy, energy(outer, inner))
		}
	}
	return minEnergy
}

// pruneCandidates removes from the end of pairs those that cannot improve on best.
// Pairs that are not inside the pair at index map to forbidden shapes.
func (m *Model) pruneCandidates(pairs []pair, index int16, best int32) []pair {
	for n, pair := range slices.Backward(pairs) {
		if pair.energy+m.minLoopEnergy[uint16(index-pair.index)%shapeCount] < best {
			return pairs[:n+1]
		}
	}
	return nil
}
