package combined

import (
	"math"
	"slices"

	"psaa/goengine/background"
	"psaa/goengine/background/combined/internal/absent"
	"psaa/goengine/background/combined/internal/spatial"
	"psaa/goengine/chip"
	"psaa/goengine/internal/stats"
	"psaa/goengine/internal/vec"
)

// writeStatistics sets the fields of out other than Level and LogSD, which must be set already.
func (c *chipFit) writeStatistics(out *background.Estimate, p *predictor, r *correlator) {
	m := c.model
	out.Training, out.TrainingCellCount, out.FallbackCount = m.training, m.countCells(c.selection), len(m.irregularProbes)
	r.probes = slices.DeleteFunc(append(r.probes[:0], m.split.statisticsSample...), func(probe int32) bool { return !m.design.Regular[probe] })
	for _, probe := range r.probes {
		if observed := c.getPM(probe); observed > 0 {
			r.add(c.prediction.getTotal(probe), observed)
		}
	}
	out.R2PM, out.R2MM, out.SequenceR2 = r.computeR2(), math.NaN(), c.sequenceR2
	if m.design.Paired {
		out.R2MM = r.correlatePrediction(p, c.sequenceModel, c.scan, c.fields, r.probes, mm)
	}
	var floorFactors, gainFactors, logSDs stats.Moments
	for _, probe := range m.split.statisticsSample {
		factors := c.fields.GetFactors(probe)
		floorFactors.Add(float64(factors.Floor), 1)
		gainFactors.Add(float64(factors.Gain), 1)
		logSDs.Add(out.LogSD[probe], 1)
	}
	floorMean, floorVariance := floorFactors.GetMeanVariance()
	_, gainVariance := gainFactors.GetMeanVariance()
	out.Diagnostics = []background.Parameter{
		{Name: "optical_floor", Value: c.scan.median * float64(c.sequenceModel.network.GetFloor()) * floorMean},
		{Name: "floor_unevenness", Value: math.Sqrt(max(floorVariance, 0))},
		{Name: "gain_unevenness", Value: math.Sqrt(max(gainVariance, 0))},
		{Name: "mean_spread", Value: logSDs.GetMean()},
		{Name: "r2_held_out", Value: c.computeHeldOutR2(r)},
	}
	out.GetCoefficients = c.computeCoefficients
}

func (c *chipFit) computeHeldOutR2(r *correlator) float64 {
	r.x, r.y = append(r.x, c.heldOut.Predicted...), append(r.y, c.heldOut.Residuals...)
	vec.Exp(r.y, r.y)
	vec.Mul(r.y, r.y, r.x)
	return r.computeR2()
}

// computeSequenceR2 correlates first differences along the chip. Designs place similar
// sequences together, so even the wrong sequences can explain differences between regions.
func (c *chipFit) computeSequenceR2(r *correlator) float64 {
	previousPredicted, previousObserved := float32(1), float32(1)
	for _, probe := range r.selectProbes(c.selection, c.model.split.heldOut) {
		predicted, observed := c.sequenceModel.network.GetFloor()+c.prediction.binding[probe], c.getPM(probe)
		r.add(predicted/previousPredicted, observed/previousObserved)
		previousPredicted, previousObserved = predicted, observed
	}
	return r.computeR2()
}

// correlator computes squared correlations on the log scale. It keeps its buffers between calls.
type correlator struct {
	x, y   []float32
	probes []int32
}

// selectProbes returns the selected candidates, which are valid until the next call.
func (r *correlator) selectProbes(selection absent.Selection, candidates []int32) []int32 {
	r.probes = selection.AppendSelected(r.probes[:0], candidates)
	return r.probes
}

func (r *correlator) add(x, y float32) { r.x, r.y = append(r.x, x), append(r.y, y) }

// computeR2 returns the squared correlation of the logarithms of the added pairs, and removes them.
func (r *correlator) computeR2() float64 {
	vec.Log(r.x, r.x)
	vec.Log(r.y, r.y)
	var covariance stats.Covariance
	for i, x := range r.x {
		covariance.Add(float64(x), float64(r.y[i]))
	}
	r.x, r.y = r.x[:0], r.y[:0]
	return covariance.GetR2()
}

// correlatePrediction compares b's prediction with the usable cells of probes. fields may be nil.
func (r *correlator) correlatePrediction(p *predictor, b sequenceModel, scan *normalizedScan, fields *spatial.Fields, probes []int32, kind cellType) float64 {
	factors := spatial.Factors{Floor: 1, Gain: 1}
	for block := range slices.Chunk(probes, blockSize) {
		predicted := p.predictBlock(b, scan, block, kind)
		for i, probe := range block {
			if fields != nil {
				factors = fields.GetFactors(probe)
			}
			if cell := p.layout.cells[kind][probe]; cell != chip.NoCell && scan.intensity[cell] > 0 {
				r.add(factors.Floor*predicted.optical[i]+factors.Gain*predicted.binding[i], scan.intensity[cell])
			}
		}
	}
	return r.computeR2()
}
