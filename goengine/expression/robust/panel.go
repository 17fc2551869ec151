package robust

import (
	"cmp"
	"math"
	"slices"

	"psaa/goengine/internal/stats"
	"psaa/goengine/internal/vec"
)

// minDenominator keeps the quotients of empty sums at 0.
const minDenominator = 1e-20

// panel lays out several sets for vector arithmetic. A matrix has one lane (column) for each set and one row for each
// of its members, padded with weights of 0. No result depends on the other lanes or on the padding.
type panel struct {
	sets                []setModel
	laneCount, rowCount int
}

// splitPanels groups sets of similar size into panels whose matrices fit the first-level cache together.
func splitPanels(sets []setModel) (panels []panel) {
	const matrixSize = 768
	slices.SortStableFunc(sets, func(a, b setModel) int { return cmp.Compare(len(b.probes), len(a.probes)) })
	for len(sets) > 0 {
		rowCount := len(sets[0].probes)
		count := min(len(sets), vec.PadLength(matrixSize/rowCount+1))
		panels, sets = append(panels, panel{sets[:count], vec.PadLength(count), rowCount}), sets[count:]
	}
	return panels
}

func (p *panel) resizeMatrices(matrices ...*[]float32) {
	for _, matrix := range matrices {
		*matrix = stats.Resize(*matrix, p.rowCount*p.laneCount)
		clear(*matrix)
	}
}

func (p *panel) resizeRows(rows ...*[]float32) {
	for _, row := range rows {
		*row = stats.Resize(*row, p.laneCount)
		clear(*row)
	}
}

// sumProducts sets the row dst to the column sums of a*b.
func sumProducts(dst, a, b []float32) {
	clear(dst)
	for from := 0; from < len(a); from += len(dst) {
		vec.AddProduct(dst, a[from:from+len(dst)], b[from:from+len(dst)])
	}
}

// repeatRow copies row into every row of dst.
func repeatRow(dst, row []float32) {
	for size := copy(dst, row); size < len(dst); size *= 2 {
		copy(dst[size:], dst[:size])
	}
}

// observation is one chip's signals in the layout of a panel.
type observation struct {
	signals    []float32 // 0 where a value is missing
	hasMissing bool
	isPresent  []float32 // 0 where a value is missing, and else 1; set only if hasMissing
}

// gather sets o from signals, which start at firstMember.
func (o *observation) gather(p *panel, signals []float32, firstMember int) {
	p.resizeMatrices(&o.signals)
	for lane, set := range p.sets {
		matrix, index := o.signals, lane
		for _, signal := range signals[set.firstMember-firstMember:][:len(set.probes)] {
			matrix[index] = signal
			index += p.laneCount
		}
	}
	if o.hasMissing = math.IsNaN(float64(vec.Dot(o.signals, o.signals))); !o.hasMissing {
		return
	}
	p.resizeMatrices(&o.isPresent)
	for i, signal := range o.signals {
		if math.IsNaN(float64(signal)) {
			o.signals[i] = 0
		} else {
			o.isPresent[i] = 1
		}
	}
}
