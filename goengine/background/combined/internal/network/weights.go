package network

import (
	"math"
	"math/rand/v2"

	"psaa/goengine/internal/vec"
)

// Weights holds the trainable parameters. It consists of complete vec.Units only.
type Weights struct {
	Tables   vec.Tables // product channels are stored as logarithms
	Prefixes PrefixEmbeddings
	Dense    [vec.FeatureCount]vec.Units
	Readout  vec.Readout
	Scalars  Scalars
}

// Scalars holds the parameters outside the layers.
type Scalars struct {
	Offset, Exponent float32 // ln binding includes Offset + Exponent * ln(sum of the product channels)
	LogFloor         float32 // in initial weights, relative to a low quantile of the chip
	CorrectionScale  float32 // the coefficient of Input.Correction in ln binding
	LogCrosstalk     [NeighborCount]float32
	_                vec.Lanes
}

// PrefixEmbeddings holds the terms of an embedding that all k-mers with the same first 3, 2 and 1 bases share.
// They receive far more examples than a k-mer's own term, which regularizes fits to small chips.
type PrefixEmbeddings struct {
	Length3 [64]vec.Units
	Length2 [16]vec.Units
	Length1 [4]vec.Units
}

// expand sets each embedding in dst to its k-mer term plus its prefix terms.
// The first bases are the low bits, so each table tiles the next larger one 4 times.
func (p *PrefixEmbeddings) expand(dst, kmers *[vec.KmerCount]vec.Units, scratch *PrefixEmbeddings) {
	addTiled := func(dst, table, tile []float32) {
		for start := 0; start < len(table); start += len(tile) {
			vec.Add(dst[start:], tile, table[start:])
		}
	}
	addTiled(vec.AsFloats(&scratch.Length2), vec.AsFloats(&p.Length2), vec.AsFloats(&p.Length1))
	addTiled(vec.AsFloats(&scratch.Length3), vec.AsFloats(&p.Length3), vec.AsFloats(&scratch.Length2))
	addTiled(vec.AsFloats(dst), vec.AsFloats(kmers), vec.AsFloats(&scratch.Length3))
}

// reduce is the transpose of expand: it sums the k-mers' gradients into p, which must be zero.
func (p *PrefixEmbeddings) reduce(kmers *[vec.KmerCount]vec.Units) {
	table := vec.AsFloats(kmers)
	for _, tile := range [...][]float32{vec.AsFloats(&p.Length3), vec.AsFloats(&p.Length2), vec.AsFloats(&p.Length1)} {
		for start := 0; start < len(table); start += len(tile) {
			vec.Add(tile, tile, table[start:])
		}
		table = tile
	}
}

// NewSeededWeights returns deterministic initial weights for sequences of baseCount bases.
// C and G bind more strongly than A and T, and uniform noise breaks the symmetry of the channels.
func NewSeededWeights(baseCount int, seed uint64) *Weights {
	source, positionCount := rand.NewPCG(seed, 2), baseCount-vec.KmerLength+1
	drawNoise := func(sd float32) float32 {
		return sd * float32(math.Sqrt(12)) * (float32(source.Uint64()>>40)/(1<<24) - 0.5)
	}
	w := &Weights{Scalars: Scalars{Offset: -1, Exponent: 0.7, LogFloor: -0.16}}
	for i := range w.Scalars.LogCrosstalk {
		w.Scalars.LogCrosstalk[i] = -5.3
	}
	bases := &w.Prefixes.Length1
	for product := range vec.Width {
		additive := vec.Width + product
		var mean float32
		for base, affinity := range [4]float32{-0.5, 0.5, 0.2, -0.2} {
			bases[base][product] = affinity - 0.35 + drawNoise(0.15)
			bases[base][additive] = drawNoise(0.13)
			mean += bases[base][additive] / 4
		}
		for base := range bases {
			bases[base][additive] -= mean
		}
		for position := range positionCount {
			w.Tables.Position[position][product] = -5.1
			w.Tables.Position[position][additive] = 0.45 * float32(math.Cos(0.2*math.Pi*float64(product%4)*(float64(position)+0.5)/float64(positionCount)))
		}
	}
	for unit := range vec.UnitCount {
		w.Readout.Nonlinear[unit] = 0.35 * float32(unit%2*2-1)
		w.Readout.Linear[unit] = 0.07 * float32(unit%2*2-1)
		for feature := range featureBias + 1 {
			w.Dense[feature][unit] = drawNoise(0.25)
			if feature < vec.Width {
				w.Dense[feature][unit] *= 0.5
			}
		}
	}
	return w
}
