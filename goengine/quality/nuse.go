package quality

import (
	"context"
	"math"
	"slices"

	"psaa/goengine/background"
	"psaa/goengine/background/rma"
	"psaa/goengine/chip"
	"psaa/goengine/internal/parallel"
	"psaa/goengine/internal/stats"
)

// probeSample holds the PM cells of evenly spaced sets, on which the probe-level model is fitted.
// Set s has cells[setStarts[s]:setStarts[s+1]].
type probeSample struct {
	setStarts []int
	cells     []int32
}

func newProbeSample(design *chip.Design) probeSample {
	const minSetSize, maxSetSize, maxProbeCount = 4, 100, 1 << 16
	var sets []int32
	probeCount := 0
	for set := range design.Sets {
		if size := len(design.GetProbes(set)); size >= minSetSize && size <= maxSetSize {
			sets, probeCount = append(sets, int32(set)), probeCount+size
		}
	}
	s := probeSample{setStarts: []int{0}}
	for _, i := range SampleEvenly(len(sets), maxProbeCount*len(sets)/max(probeCount, 1)) {
		s.cells = appendCells(s.cells, design.PM, design.GetProbes(int(sets[i])))
		s.setStarts = append(s.setStarts, len(s.cells))
	}
	return s
}

func (s probeSample) getSetCount() int { return len(s.setStarts) - 1 }

// probeModel is the probe-level model of Bolstad (2004): normalized log2 PM = probe effect + chip effect, fitted with Huber
// weights. It departs from affyPLM::fitPLM in applying RMA's background once, to the normalization target.
type probeModel struct {
	target       []float32 // the normalized log2 PM at each rank
	probeEffects []float32 // by sampled cell
	scales       []float32 // by sampled set: the robust standard deviation of the residuals
	medianErrors []float32 // by sampled set: the median over chips of the unscaled standard error
}

const (
	huberConstant  = 1.345
	iterationCount = 4
	minScale       = 0.01 // duplicate chips have residuals of zero
)

func newProbeModel(sample probeSample) *probeModel {
	return &probeModel{
		target: make([]float32, rankCount), probeEffects: make([]float32, len(sample.cells)),
		scales: make([]float32, sample.getSetCount()), medianErrors: make([]float32, sample.getSetCount()),
	}
}

func (c *Collector) fitProbeModel(ctx context.Context) (*probeModel, error) {
	m, starts, chipCount := newProbeModel(c.sample), c.sample.setStarts, len(c.chips)
	m.setTarget(c.quantileSums, chipCount)
	blockSetCount := min(1+blockValueCount*c.sample.getSetCount()/(chipCount*len(c.sample.cells)+1), 256)
	return m, parallel.RunBlocks(ctx, c.config.ThreadCount, c.sample.getSetCount(), blockSetCount, func(_, from, to int) error {
		rowCount := starts[to] - starts[from]
		block := make([]uint32, rowCount*chipCount)
		if err := c.sampleCells.ReadRows(starts[from], starts[to], block); err != nil {
			return err
		}
		var fitter setFitter
		for set := from; set < to; set++ {
			fitter.values = fitter.values[:0]
			for column := range slices.Chunk(block, rowCount) {
				fitter.values = m.appendNormalized(fitter.values, column[starts[set]-starts[from]:starts[set+1]-starts[from]])
			}
			m.scales[set], m.medianErrors[set] = fitter.fit(m.probeEffects[starts[set]:starts[set+1]])
		}
		return nil
	})
}

func (m *probeModel) setTarget(quantileSums []float64, chipCount int) {
	sorted := make([]float64, len(quantileSums))
	for rank, sum := range quantileSums {
		sorted[rank] = math.Exp2(sum / float64(chipCount))
	}
	var corrector rma.Corrector
	// Fit fails only on a nearly constant target, which is left uncorrected.
	if sorted[0] < sorted[len(sorted)-1] && corrector.Fit(background.Input{GetSortedPM: func() []float64 { return sorted }}) == nil {
		corrector.Correct(sorted)
	}
	for rank, value := range sorted {
		m.target[rank] = float32(math.Log2(value))
	}
	m.target[0] = float32(math.NaN())
}

func (m *probeModel) appendNormalized(dst []float32, cells []uint32) []float32 {
	for _, cell := range cells {
		dst = append(dst, m.target[packedCell(cell).getRank()])
	}
	return dst
}

// adjustForNewChips widens the scales for chips outside the fit. Relative to the error
// variance, their residual variance is 1 + 1/chipCount, and that inside the fit is 1 - 1/chipCount.
func (m *probeModel) adjustForNewChips(chipCount int) {
	for set := range m.scales {
		m.scales[set] *= float32(math.Sqrt(float64(chipCount+1) / float64(chipCount-1)))
	}
}

// measureNUSE sets the normalized unscaled standard errors of a chip with the given sampled cells.
func (m *probeModel) measureNUSE(profile *Profile, sample probeSample, cells []uint32) {
	values, nuse := m.appendNormalized(make([]float32, 0, len(cells)), cells), make([]float64, sample.getSetCount())
	for set := range nuse {
		from, to := sample.setStarts[set], sample.setStarts[set+1]
		nuse[set] = computeUnscaledError(values[from:to], m.probeEffects[from:to], m.scales[set]) / float64(m.medianErrors[set])
	}
	var selector stats.Selector
	profile.NUSE = newBox(func(p float64) float64 { return selector.Quantile(nuse, p) })
	profile.Metrics[NUSEMedian], profile.Metrics[NUSEIQR] = profile.NUSE.Median, profile.NUSE.Q3-profile.NUSE.Q1
}

// computeUnscaledError returns the standard error of one chip's effect in a set, in units of scale. It is NaN without values.
func computeUnscaledError(values, probeEffects []float32, scale float32) float64 {
	effect, weightSum := updateLocation(0, values, probeEffects, math.MaxFloat32)
	for range iterationCount {
		effect, weightSum = updateLocation(effect, values, probeEffects, huberConstant*scale)
	}
	if weightSum == 0 {
		return math.NaN()
	}
	return 1 / math.Sqrt(float64(weightSum))
}

// updateLocation takes one reweighted step toward Huber's location of values minus offsets. It ignores NaN.
func updateLocation(location float32, values, offsets []float32, limit float32) (updated, weightSum float32) {
	// The bits of positive floats are in the order of their values, with NaN last. Comparing them avoids conversions and branches.
	const signBit, infinityBits = 1 << 31, 0x7f800000
	var sum float32
	for i, value := range values {
		residual := value - offsets[i] - location
		if magnitudeBits := math.Float32bits(residual) &^ signBit; magnitudeBits < infinityBits {
			weight := limit / math.Float32frombits(max(magnitudeBits, math.Float32bits(limit)))
			sum, weightSum = sum+weight*residual, weightSum+weight
		}
	}
	if weightSum == 0 {
		return location, 0
	}
	return location + sum/weightSum, weightSum
}

// setFitter fits one set at a time by iteratively reweighted least squares.
type setFitter struct {
	values      []float32 // chip after chip
	transposed  []float32
	chipEffects []float32
	scratch     []float64
}

// fit fills probeEffects, which must be zero, and returns the set's scale and median unscaled error.
func (f *setFitter) fit(probeEffects []float32) (scale, medianError float32) {
	probeCount, chipCount := len(probeEffects), len(f.values)/len(probeEffects)
	f.transposed, f.chipEffects = stats.Resize(f.transposed, len(f.values)), stats.Resize(f.chipEffects, chipCount)
	transpose(f.transposed, f.values, probeCount, chipCount)
	clear(f.chipEffects)
	limit := float32(math.MaxFloat32) // the first iteration is least squares
	for range iterationCount {
		for i, effect := range f.chipEffects {
			f.chipEffects[i], _ = updateLocation(effect, f.values[i*probeCount:][:probeCount], probeEffects, limit)
		}
		for i, effect := range probeEffects {
			probeEffects[i], _ = updateLocation(effect, f.transposed[i*chipCount:][:chipCount], f.chipEffects, limit)
		}
		f.scratch = f.scratch[:0]
		for i, chipEffect := range f.chipEffects {
			for probe, value := range f.values[i*probeCount:][:probeCount] {
				f.scratch = append(f.scratch, math.Abs(float64(value-chipEffect-probeEffects[probe])))
			}
		}
		scale = float32(max(madToSD*computePresentMedian(f.scratch), minScale))
		limit = huberConstant * scale
	}
	f.scratch = f.scratch[:0]
	for values := range slices.Chunk(f.values, probeCount) {
		f.scratch = append(f.scratch, computeUnscaledError(values, probeEffects, scale))
	}
	return scale, float32(computePresentMedian(f.scratch))
}

// computePresentMedian overwrites values and returns the median of those that are not NaN, or NaN if there is none.
func computePresentMedian(values []float64) float64 {
	if values = slices.DeleteFunc(values, math.IsNaN); len(values) == 0 {
		return math.NaN()
	}
	return stats.Median(values)
}
