package expression

import (
	"math"
	"math/bits"
	"slices"

	"psaa/goengine/internal/stats"
)

// laneCount is the number of columns that the vector kernel processes at once.
const laneCount = 4

// grid is a row-major matrix whose rows are padded to a multiple of laneCount.
type grid struct {
	values              []float64
	columnCount, stride int
	hasMissing          bool
}

func (g *grid) reset(rowCount, columnCount int) {
	stride := (columnCount + laneCount - 1) / laneCount * laneCount
	*g = grid{values: stats.Resize(g.values, rowCount*stride), columnCount: columnCount, stride: stride}
}

func (g *grid) getRow(i int) []float64 { return g.values[i*g.stride:][:g.columnCount] }

// medianFinder keeps scratch space and networks between calls.
type medianFinder struct {
	scratch  []float64
	networks [][]comparator // by number of inputs
}

// findColumnMedians sets each median to that of its column minus the rows' offsets. Medians has the capacity of a padded row.
func (m *medianFinder) findColumnMedians(g *grid, offsets, medians []float64) {
	// A network's size grows as n log² n, and above this size selection is as fast.
	const maxNetworkInputs = 1024
	if rowCount := len(offsets); hasVectorKernel && !g.hasMissing && rowCount > 1 && rowCount <= maxNetworkInputs {
		m.scratch = stats.Resize(m.scratch, rowCount*laneCount)
		computeNetworkMedians(medians[:g.stride], g.values, offsets, m.getNetwork(rowCount), m.scratch)
		return
	}
	for column := range medians {
		medians[column] = m.findMedian(g.values[column:], g.stride, offsets)
	}
}

// findMedian is the median of values[i*step] - offsets[i]; nil offsets are zeros.
// It skips missing values, and is NaN if all are missing.
func (m *medianFinder) findMedian(values []float64, step int, offsets []float64) float64 {
	m.scratch = m.scratch[:0]
	for i := 0; i*step < len(values); i++ {
		value := values[i*step]
		if offsets != nil {
			value -= offsets[i]
		}
		if !math.IsNaN(value) {
			m.scratch = append(m.scratch, value)
		}
	}
	if len(m.scratch) == 0 {
		return math.NaN()
	}
	return stats.Median(m.scratch)
}

// comparator puts the smaller of two vectors first. Both are byte offsets into the scratch space.
type comparator struct{ low, high uint16 }

func (m *medianFinder) getNetwork(n int) []comparator {
	if n >= len(m.networks) {
		m.networks = append(m.networks, make([][]comparator, n+1-len(m.networks))...)
	}
	if m.networks[n] == nil {
		m.networks[n] = newMedianNetwork(n)
	}
	return m.networks[n]
}

// newMedianNetwork is Batcher's merge-exchange sort (Knuth, Algorithm 5.2.2M)
// without the comparators that do not affect the middle outputs.
func newMedianNetwork(n int) []comparator {
	var sorter [][2]int
	top := 1 << (bits.Len(uint(n-1)) - 1)
	for p := top; p > 0; p /= 2 {
		for q, r, d := top, 0, p; d > 0; q, r, d = q/2, p, q-p {
			for i := range max(n-d, 0) {
				if i&p == r {
					sorter = append(sorter, [2]int{i, i + d})
				}
			}
		}
	}
	const vectorBytes = 8 * laneCount
	var network []comparator
	isRequired := make([]bool, n)
	isRequired[(n-1)/2], isRequired[n/2] = true, true
	for _, pair := range slices.Backward(sorter) {
		if isRequired[pair[0]] || isRequired[pair[1]] {
			isRequired[pair[0]], isRequired[pair[1]] = true, true
			network = append(network, comparator{uint16(pair[0] * vectorBytes), uint16(pair[1] * vectorBytes)})
		}
	}
	slices.Reverse(network)
	return network
}
