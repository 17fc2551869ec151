// Package motif estimates the effects of 8-mers on binding, which are too long for the network to learn.
// If an abundant RNA contains a motif's complement, all probes with that motif exceed the network's prediction.
//
// The effects are cross-fitted: those applied to one cross-validation fold come from the other folds.
package motif

import (
	"psaa/goengine/background/combined/internal/shrinkage"
	"psaa/goengine/internal/stats"
	"psaa/goengine/internal/vec"
)

// CVFoldCount is the number of cross-validation folds.
const CVFoldCount = 4

const (
	motifLength = 8 // fills a uint16
	motifCount  = 1 << (2 * motifLength)
	batchSize   = 1 << 15 // observations that are sorted by fold at a time
)

// table holds a value for each motif.
type table [motifCount]float32

// Design describes the probes of a chip type. It is immutable.
type Design struct {
	frequencies   *Frequencies
	codes         []uint64
	cvFold        []uint8
	foldProbes    [CVFoldCount][]int32
	positionCount int
}

// Frequencies holds each motif's mean number of occurrences per probe.
type Frequencies table

// ComputeFrequencies counts the motifs of codes, which are sequences of baseCount bases as chip.PackKmer encodes them.
func ComputeFrequencies(codes []uint64, baseCount int) *Frequencies {
	counts := new(table)
	for _, code := range codes {
		counts.add(code, baseCount-motifLength+1, 1)
	}
	vec.Affine(counts[:], counts[:], 1/float32(len(codes)), 0)
	return (*Frequencies)(counts)
}

// NewDesign takes the result and the arguments of ComputeFrequencies. cvFold holds each probe's fold, and foldProbes each fold's probes.
func NewDesign(frequencies *Frequencies, codes []uint64, baseCount int, cvFold []uint8, foldProbes [CVFoldCount][]int32) *Design {
	return &Design{frequencies, codes, cvFold, foldProbes, baseCount - motifLength + 1}
}

// add adds value at each of the first positionCount motifs of code.
func (t *table) add(code uint64, positionCount int, value float32) {
	for ; positionCount >= 3; positionCount -= 3 {
		t[uint16(code)] += value
		t[uint16(code>>2)] += value
		t[uint16(code>>4)] += value
		code >>= 6
	}
	for range positionCount {
		t[uint16(code)] += value
		code >>= 2
	}
}

// Observations describes absent probes. The slices are parallel.
type Observations struct {
	Probes []int32
	// BindingFraction is the derivative of ln background with respect to ln binding.
	BindingFraction, Residuals, Weights []float32
}

// Fitter keeps its buffers between chips. It is not safe for concurrent use.
type Fitter struct {
	residualSums           [CVFoldCount]table
	totalSums, denominator table
	scorer                 scorer
	batches                [CVFoldCount][batchSize]encodedResidual

	design  *Design
	factors []float32
}

type encodedResidual struct {
	code     uint64
	residual float32
}

// NewFitter allocates a Fitter.
func NewFitter(design *Design) *Fitter {
	return &Fitter{design: design, factors: make([]float32, len(design.codes))}
}

// Fit returns each probe's factor on binding. The result is valid until the next Fit.
func (f *Fitter) Fit(o Observations) []float32 {
	d := f.design
	totalWeight := f.sumResiduals(o)
	// A motif's weight is approximated by its expectation, which halves the accumulation.
	const ridge = 200 // about the weight of 80 absent probes
	vec.Affine(f.denominator[:], d.frequencies[:], totalWeight*(CVFoldCount-1)/CVFoldCount, ridge)
	for cvFold, probes := range d.foldProbes {
		effects := &f.residualSums[cvFold]
		vec.Sub(effects[:], f.totalSums[:], effects[:])
		vec.Div(effects[:], effects[:], f.denominator[:])
		f.scorer.load(effects)
		f.scorer.scoreProbes(f.factors, d, probes)
	}
	mean, slope := regressResiduals(o, f.factors)
	vec.Affine(f.factors, f.factors, slope, -slope*mean)
	vec.Exp(f.factors, f.factors)
	return f.factors
}

// sumResiduals fills residualSums and totalSums with weighted residuals in ln binding, and returns the total weight.
// It sorts batches of observations by fold, so that one table at a time is in cache.
func (f *Fitter) sumResiduals(o Observations) float32 {
	d := f.design
	clear(f.residualSums[:])
	// factors is scratch space until the probes are scored.
	weighted := f.factors[:len(o.Probes)]
	vec.Mul(weighted, o.Weights, o.BindingFraction)
	totalWeight := vec.Dot(weighted, o.BindingFraction)
	vec.Mul(weighted, weighted, o.Residuals)
	codes, cvFolds := d.codes, d.cvFold[:len(d.codes)]
	for start := 0; start < len(o.Probes); start += batchSize {
		probes := o.Probes[start:min(start+batchSize, len(o.Probes))]
		var counts [CVFoldCount]uint
		for i, residual := range weighted[start:][:len(probes)] {
			probe := probes[i]
			cvFold := cvFolds[probe] % CVFoldCount
			f.batches[cvFold][counts[cvFold]%batchSize] = encodedResidual{codes[probe], residual}
			counts[cvFold]++
		}
		for cvFold, count := range counts {
			sums := &f.residualSums[cvFold]
			for _, observation := range f.batches[cvFold][:count] {
				sums.add(observation.code, d.positionCount, observation.residual)
			}
		}
	}
	clear(f.totalSums[:])
	for cvFold := range f.residualSums {
		vec.Add(f.totalSums[:], f.totalSums[:], f.residualSums[cvFold][:])
	}
	return totalWeight
}

// regressResiduals returns the mean of the observations' scores, and the slope of their residuals on those scores.
func regressResiduals(o Observations, scores []float32) (mean, slope float32) {
	const blockSize = 512
	var weightSum, scoreSum, squareSum, productSum, residualSum float64
	var scoreBlock, scaleBlock, productBlock [blockSize]float32
	for start := 0; start < len(o.Probes); start += blockSize {
		n := min(blockSize, len(o.Probes)-start)
		x, scales, products, fractions, residuals := scoreBlock[:n], scaleBlock[:n], productBlock[:n], o.BindingFraction[start:], o.Residuals[start:]
		for i, probe := range o.Probes[start:][:n] {
			x[i] = scores[probe]
		}
		vec.Mul(scales, o.Weights[start:][:n], fractions)
		weightSum, residualSum = weightSum+float64(vec.Dot(scales, fractions)), residualSum+float64(vec.Dot(scales, residuals))
		vec.Mul(products, scales, x)
		scoreSum, productSum = scoreSum+float64(vec.Dot(products, fractions)), productSum+float64(vec.Dot(products, residuals))
		vec.Mul(products, products, x)
		squareSum += float64(vec.Dot(products, fractions))
	}
	const ridge, maxSlope = 10, 2
	scoreMean, variance := shrinkage.ComputeMoments(stats.Moments{Weight: weightSum, Sum: scoreSum, SumSquares: squareSum}, 1, 0, 0)
	return float32(scoreMean), min(max(float32((productSum-scoreMean*residualSum)/(variance*weightSum+ridge)), 0), maxSlope)
}
