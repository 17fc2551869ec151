// Package network predicts a cell's background from its sequence and its adjacent cells:
//
//	background = floor + crosstalk · neighbors + binding(sequence)
//
// Binding is a small neural network over overlapping 4-mers. Intensities are in units of the chip's median.
package network

import (
	"math"
	"slices"

	"psaa/goengine/internal/vec"
)

// BatchSize is the maximum number of inputs in one forward pass, chosen so that the activations stay in cache.
const BatchSize = 64

// NeighborCount is the number of cells that share an edge with a cell.
const NeighborCount = 4

// Neighbors holds the intensities above the floor of a cell's adjacent cells: left, right, above and below.
type Neighbors [NeighborCount]float32

// Input describes the probe in one cell. The compiler keeps a struct in registers only if it has at most 4 fields.
type Input struct {
	Code       uint64  // the sequence, as chip.PackKmer encodes it
	Auxiliary  float32 // 0 for the kind of cell to predict; 1 for a related kind that only adds training data
	Correction float32 // a term of ln binding that is known in advance
	Structure  Structure
}

// Structure holds the features of a probe's secondary structure.
type Structure struct{ Hairpin, Dimer float32 }

// The indices of the features that follow those of vec.Scan.
const (
	featureBias = vec.UnitCount + iota
	featureAuxiliary
	featureHairpin
	featureDimer
)

var ones = slices.Repeat([]float32{1}, BatchSize)

// Network holds weights and the buffers to evaluate them. It is not safe for concurrent use.
type Network struct {
	// The vector fields come first, so that they have the alignment of the allocation.
	weights Weights

	// Derived from weights by updateDerived.
	tables          vec.Tables
	denseTransposed [vec.UnitCount]vec.Units
	prefixScratch   PrefixEmbeddings
	expScalars      Scalars

	activations activations
}

// activations holds the intermediate values of one batch.
type activations struct {
	hidden                                      [BatchSize]vec.Units
	features                                    [BatchSize][vec.FeatureCount]float32
	denseGradient                               [vec.FeatureCount]vec.Units
	corrections, logTotals, logBinding, binding [BatchSize]float32
	codes                                       [BatchSize]uint64
	scan                                        vec.Scan
}

// New allocates a Network for sequences of baseCount bases. Its weights are undefined until Load.
func New(baseCount int) *Network {
	n := new(Network)
	for i := range n.activations.features {
		n.activations.features[i][featureBias] = 1
	}
	n.activations.scan = vec.Scan{
		PositionCount: baseCount - vec.KmerLength + 1, Features: vec.AsFloats(&n.activations.features),
		Sums: make([]vec.Lanes, BatchSize), Totals: make([]float32, BatchSize),
		FeatureGradients: make([]vec.Units, BatchSize), TotalGradients: make([]float32, BatchSize),
	}
	return n
}

// Load copies the initial weights into n, for a chip whose low quantile is lowIntensity.
func (n *Network) Load(initial *Weights, lowIntensity float32) {
	n.weights = *initial
	n.weights.Scalars.LogFloor += float32(math.Log(float64(lowIntensity)))
	n.updateDerived()
}

// GetWeights returns the current weights, which the caller must not modify.
func (n *Network) GetWeights() *Weights { return &n.weights }

// GetFloor returns the optical floor.
func (n *Network) GetFloor() float32 { return n.expScalars.LogFloor }

// GetCrosstalk returns the fractions of intensity received from the cells to the left, right, above and below.
func (n *Network) GetCrosstalk() [NeighborCount]float32 { return n.expScalars.LogCrosstalk }

// SetInput stores input at index i of the next batch.
func (n *Network) SetInput(i int, input Input) {
	n.activations.codes[i], n.activations.corrections[i] = input.Code, input.Correction
	row := &n.activations.features[i]
	row[featureAuxiliary], row[featureHairpin], row[featureDimer] = input.Auxiliary, input.Structure.Hairpin, input.Structure.Dimer
}

// PredictBinding returns the binding of the first count inputs, and its logarithm. Both are valid until the next call.
func (n *Network) PredictBinding(count int) (binding, logBinding []float32) {
	return n.forward(count, nil), n.activations.logBinding[:count]
}

func (n *Network) updateDerived() {
	n.weights.Prefixes.expand(&n.tables.Kmer, &n.weights.Tables.Kmer, &n.prefixScratch)
	vec.ExpProductChannels(n.tables.Kmer[:], n.tables.Kmer[:])
	vec.ExpProductChannels(n.tables.Position[:], n.weights.Tables.Position[:])
	vec.Exp(vec.AsFloats(&n.expScalars), vec.AsFloats(&n.weights.Scalars))
	for feature := range n.denseTransposed {
		for unit, weight := range &n.weights.Dense[feature] {
			n.denseTransposed[unit][feature] = weight
		}
	}
}

// forward returns the binding of the first count inputs. states may be nil unless backward follows.
func (n *Network) forward(count int, states []vec.Lanes) []float32 {
	a, paddedCount := &n.activations, vec.PadLength(count)
	for i := count; i < paddedCount; i++ {
		n.SetInput(i, Input{})
	}
	a.scan.Codes, a.scan.States = a.codes[:paddedCount], states
	a.scan.Forward(&n.tables)
	vec.MultiplyMatrix(a.hidden[:paddedCount], a.scan.Features, vec.FeatureCount, 1, n.weights.Dense[:])
	n.weights.Readout.Forward(a.logBinding[:], a.hidden[:paddedCount])
	vec.Log(a.logTotals[:], a.scan.Totals[:paddedCount])
	vec.Affine(a.binding[:], a.logTotals[:paddedCount], n.weights.Scalars.Exponent, n.weights.Scalars.Offset)
	vec.AddScaled(a.binding[:], a.corrections[:paddedCount], n.weights.Scalars.CorrectionScale)
	vec.Add(a.logBinding[:], a.binding[:paddedCount], a.logBinding[:])
	vec.Exp(a.binding[:], a.logBinding[:paddedCount])
	return a.binding[:count]
}

// backward adds to gradient, given upstream, the zero-padded gradient of each ln binding.
func (n *Network) backward(upstream []float32, gradient *Weights) {
	a := &n.activations
	hidden := a.hidden[:len(upstream)]
	gradient.Scalars.Offset += vec.Dot(upstream, ones[:])
	gradient.Scalars.Exponent += vec.Dot(upstream, a.logTotals[:])
	gradient.Scalars.CorrectionScale += vec.Dot(upstream, a.corrections[:])
	vec.Div(a.scan.TotalGradients, upstream, a.scan.Totals)
	vec.Affine(a.scan.TotalGradients, a.scan.TotalGradients[:len(upstream)], n.weights.Scalars.Exponent, 0)
	n.weights.Readout.Backward(hidden, upstream, &gradient.Readout)
	vec.MultiplyMatrix(a.denseGradient[:], a.scan.Features, 1, vec.FeatureCount, hidden)
	vec.AddScaled(vec.AsFloats(&gradient.Dense), vec.AsFloats(&a.denseGradient), 1)
	vec.MultiplyMatrix(a.scan.FeatureGradients[:len(hidden)], vec.AsFloats(&a.hidden), vec.UnitCount, 1, n.denseTransposed[:])
	a.scan.Backward(&n.tables, &gradient.Tables)
}
