// Package spatial fits smooth factors on the optical background and on binding,
// by Gaussian-weighted local regression on the residuals of absent probes.
package spatial

import (
	"psaa/goengine/internal/vec"
)

// The ridge penalties shrink both factors to 1 where absent probes are sparse.
const floorRidge, gainRidge = 100, 15

// maxLogFactor bounds the logarithms of the factors.
const maxLogFactor = 2.5

// Observations describes absent probes, in ascending order. The slices are parallel.
type Observations struct {
	Probes []int32
	// BindingFraction is the derivative of ln background with respect to ln gain. That for the floor is 1 minus it.
	BindingFraction, Residuals, Weights []float32
}

// The structs of the normal equations are nested, because the compiler keeps a struct in registers only if it has at most 4 fields.
type (
	matrix struct{ floorFloor, floorGain, gainGain float32 } // symmetric
	vector struct{ floor, gain float32 }
)

func (m matrix) multiply(v vector) vector {
	return vector{m.floorFloor*v.floor + m.floorGain*v.gain, m.floorGain*v.floor + m.gainGain*v.gain}
}

// moments are the normal equations for the log factors on the floor and on the gain.
type moments struct {
	matrix
	residuals vector
}

func (m *moments) add(gain, residual, weight float32) {
	weightedFloor, weightedGain := weight*(1-gain), weight*gain
	m.floorFloor += weightedFloor * (1 - gain)
	m.floorGain += weightedFloor * gain
	m.gainGain += weightedGain * gain
	m.residuals.floor += weightedFloor * residual
	m.residuals.gain += weightedGain * residual
}

func (m moments) subtractScaled(other *moments, scale float32) moments {
	return moments{
		matrix{m.floorFloor - scale*other.floorFloor, m.floorGain - scale*other.floorGain, m.gainGain - scale*other.gainGain},
		vector{m.residuals.floor - scale*other.residuals.floor, m.residuals.gain - scale*other.residuals.gain},
	}
}

// solution holds the inverse of the matrix of some moments, and the log factors.
type solution struct {
	inverse    matrix
	logFactors vector
}

func (m moments) solve() solution {
	floorFloor, gainGain := m.floorFloor+floorRidge, m.gainGain+gainRidge
	scale := 1 / (floorFloor*gainGain - m.floorGain*m.floorGain)
	inverse := matrix{gainGain * scale, -m.floorGain * scale, floorFloor * scale}
	return solution{inverse, inverse.multiply(m.residuals)}
}

// Factors multiply the optical background and binding.
type Factors struct{ Floor, Gain float32 }

// Fields are the fitted factors of one chip. The slices are indexed by bin.
type Fields struct {
	grid      *Grid
	moments   []moments
	solutions []solution
	factors   []Factors
}

// Smoother fits Fields. It keeps its buffers between chips, and is not safe for concurrent use.
type Smoother struct {
	fields  Fields
	scratch []moments
}

// NewSmoother allocates a Smoother.
func NewSmoother(grid *Grid) *Smoother {
	binCount := grid.columnCount * grid.rowCount
	return &Smoother{Fields{grid, make([]moments, binCount), make([]solution, binCount), make([]Factors, binCount)}, make([]moments, binCount)}
}

// Fit returns the fields, which are valid until the next Fit.
func (s *Smoother) Fit(o Observations) *Fields {
	f := &s.fields
	clear(f.moments)
	for i, probe := range o.Probes {
		f.moments[f.grid.bin[probe]].add(o.BindingFraction[i], o.Residuals[i], o.Weights[i])
	}
	convolve(s.scratch, f.moments, 1)
	convolve(f.moments, s.scratch, f.grid.columnCount)
	for bin := range f.moments {
		solution := f.moments[bin].solve()
		f.solutions[bin], f.factors[bin] = solution, Factors{solution.logFactors.floor, solution.logFactors.gain}
	}
	factors := vec.Flatten(f.factors)
	vec.Clamp(factors, factors, -maxLogFactor, maxLogFactor)
	vec.Exp(factors, factors)
	return f
}

// convolve applies the kernel along the axis whose adjacent bins are stride apart, in blocks that fit the L1 cache.
func convolve(dst, src []moments, stride int) {
	const blockSize = 256
	margin := kernelRadius * stride
	clear(dst)
	for start := margin; start < len(src)-margin; start += blockSize {
		block := dst[start:min(start+blockSize, len(src)-margin)]
		for shift := -kernelRadius; shift <= kernelRadius; shift++ {
			vec.AddScaled(vec.Flatten(block), vec.Flatten(src[start+shift*stride:][:len(block)]), kernel[max(shift, -shift)])
		}
	}
}

// GetFactors returns the factors at probe, estimated from all observations.
func (f *Fields) GetFactors(probe int32) Factors { return f.factors[f.grid.bin[probe]] }

// Apply multiplies optical and binding, which are by probe, by the leave-one-out factors.
// For a contiguous set it leaves out the whole set. o must be the argument of Fit.
func (f *Fields) Apply(optical, binding []float32, o Observations) {
	bins, factors := f.grid.bin, f.factors
	optical, binding = optical[:len(bins)], binding[:len(bins)]
	for probe, bin := range bins {
		optical[probe] *= factors[bin].Floor
		binding[probe] *= factors[bin].Gain
	}
	for i, probe := range o.Probes {
		if f.grid.isInContiguousSet[probe] {
			continue
		}
		change := f.solutions[bins[probe]].leaveOut(o.BindingFraction[i], o.Residuals[i], o.Weights[i])
		optical[probe] *= change.Floor
		binding[probe] *= change.Gain
	}
	var scratch [MaxSetSize]binMoments
	start := 0
	for _, set := range f.grid.contiguousSets {
		start = f.leaveOutSet(optical, binding, o, set, scratch[:], start)
	}
}

// leaveOut returns the relative change in the factors when one observation is removed, by the Sherman-Morrison formula.
func (s *solution) leaveOut(gain, residual, weight float32) Factors {
	floor := 1 - gain
	influence := s.inverse.multiply(vector{floor, gain})
	leverage := weight * (influence.floor*floor + influence.gain*gain)
	scale := weight * (s.logFactors.floor*floor + s.logFactors.gain*gain - residual) / (1 - leverage)
	return Factors{approximateExp(scale * influence.floor), approximateExp(scale * influence.gain)}
}

// leaveOutSet changes the factors of set's probes to those without any of its members.
// start is the index in o from which to search for them. It returns that of the first.
func (f *Fields) leaveOutSet(optical, binding []float32, o Observations, set contiguousSet, scratch []binMoments, start int) int {
	g, probes := f.grid, set.probes
	start = searchFrom(o.Probes, start, set.firstProbe)
	observed, i := scratch[:0], start
	for _, probe := range probes {
		if i < len(o.Probes) && o.Probes[i] < probe {
			i = searchFrom(o.Probes, i, probe)
		}
		if i == len(o.Probes) || o.Probes[i] != probe {
			continue
		}
		if bin := g.bin[probe]; len(observed) == 0 || observed[len(observed)-1].bin != bin {
			observed = append(observed, binMoments{bin: bin})
		}
		observed[len(observed)-1].sum.add(o.BindingFraction[i], o.Residuals[i], o.Weights[i])
		i++
	}
	if len(observed) == 0 {
		return start
	}
	previousBin, change := int32(-1), Factors{}
	for _, probe := range probes {
		if g.set[probe] != set.index {
			continue
		}
		if bin := g.bin[probe]; bin != previousBin {
			others := f.moments[bin]
			for j := range observed {
				others = others.subtractScaled(&observed[j].sum, g.getKernelWeight(bin, observed[j].bin))
			}
			without, with := others.solve().logFactors, f.solutions[bin].logFactors
			previousBin, change = bin, Factors{approximateExp(without.floor - with.floor), approximateExp(without.gain - with.gain)}
		}
		optical[probe] *= change.Floor
		binding[probe] *= change.Gain
	}
	return start
}

// binMoments holds the contribution of one set to one bin.
type binMoments struct {
	sum moments
	bin int32
}

// searchFrom returns the first index from start on at which sorted is at least value. It is fastest for an index near start.
func searchFrom(sorted []int32, start int, value int32) int {
	step := 1
	for ; start+step <= len(sorted) && sorted[start+step-1] < value; step *= 2 {
		start += step
	}
	for step /= 2; step > 0; step /= 2 {
		if start+step <= len(sorted) && sorted[start+step-1] < value {
			start += step
		}
	}
	return start
}

// approximateExp returns (1 + x/8)^8, which is within 0.1% of e^x for the usual |x| < 0.12.
func approximateExp(x float32) float32 {
	y := 1 + x/8
	y *= y
	y *= y
	return y * y
}
