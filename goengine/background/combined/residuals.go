package combined

import (
	"slices"

	"psaa/goengine/background/combined/internal/absent"
	"psaa/goengine/background/combined/internal/calibration"
	"psaa/goengine/background/combined/internal/spatial"
	"psaa/goengine/internal/vec"
)

// resize is stats.Resize with amortized growth, because the number of absent probes varies between chips.
func resize[T any](buffer []T, length int) []T { return slices.Grow(buffer[:0], length)[:length] }

// residualBuilder linearizes a prediction at the selected PMs. It keeps its buffers between chips.
type residualBuilder struct {
	total, variance [blockSize]float32
	observations    spatial.Observations
}

// build returns the observations for the spatial and motif stages, which are valid until the next call.
// cells holds each probe's PM cell.
func (b *residualBuilder) build(scan *normalizedScan, cells []int32, selection absent.Selection, p prediction) spatial.Observations {
	o, count := &b.observations, len(selection.Probes)
	*o = spatial.Observations{
		Probes: selection.Probes, BindingFraction: resize(o.BindingFraction, count), Residuals: resize(o.Residuals, count), Weights: resize(o.Weights, count),
	}
	optical, binding, probeWeights, intensity := p.optical[:len(cells)], p.binding[:len(cells)], selection.Weights[:len(cells)], scan.intensity
	for start := 0; start < count; start += blockSize {
		probes := o.Probes[start:min(start+blockSize, count)]
		n := len(probes)
		fractions, residuals, weights, total, variance := o.BindingFraction[start:][:n], o.Residuals[start:][:n], o.Weights[start:][:n], b.total[:n], b.variance[:n]
		for i, probe := range probes {
			fractions[i], total[i], residuals[i], weights[i] = binding[probe], optical[probe], intensity[cells[probe]], probeWeights[probe]
		}
		vec.Add(total, total, fractions)
		vec.Div(fractions, fractions, total)
		vec.Div(residuals, residuals, total)
		vec.Log(residuals, residuals)
		// Cells near the floor have the lowest variance. The residual term reduces the weight of outliers.
		vec.Mul(variance, fractions, fractions)
		vec.AddProduct(variance, residuals, residuals)
		vec.Affine(variance, variance, 0.2, 0.02)
		vec.Div(weights, weights, variance)
	}
	return *o
}

// sampleBuilder compares a prediction with the PMs of a sample. It keeps its buffers between chips.
type sampleBuilder struct {
	probes       []int32
	observations calibration.Observations
}

// build returns the observations of the selected candidates, which are valid until the next call.
func (b *sampleBuilder) build(scan *normalizedScan, cells []int32, selection absent.Selection, p prediction, candidates []int32) calibration.Observations {
	b.probes = selection.AppendSelected(b.probes[:0], candidates)
	o, count := &b.observations, len(b.probes)
	*o = calibration.Observations{Predicted: resize(o.Predicted, count), Residuals: resize(o.Residuals, count), Weights: resize(o.Weights, count)}
	for i, probe := range b.probes {
		o.Predicted[i], o.Residuals[i], o.Weights[i] = p.getTotal(probe), scan.intensity[cells[probe]], selection.Weights[probe]
	}
	vec.Div(o.Residuals, o.Residuals, o.Predicted)
	vec.Log(o.Residuals, o.Residuals)
	return *o
}

// findMaxLevel returns the highest prediction that an absent probe's intensity confirms. It caps
// the estimates, because the network extrapolates badly to unusual sequences such as long runs of G.
func findMaxLevel(scan *normalizedScan, cells []int32, selection absent.Selection, p prediction) float32 {
	maxLevel, optical, binding := scan.lowIntensity, p.optical, p.binding[:len(p.optical)]
	for _, probe := range selection.Probes {
		if predicted := optical[probe] + binding[probe]; predicted > maxLevel {
			maxLevel = max(maxLevel, min(predicted, selection.Weights[probe]*scan.intensity[cells[probe]]))
		}
	}
	return maxLevel
}
