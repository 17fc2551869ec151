package combined

import (
	"context"
	_ "embed"
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"psaa/goengine/background/combined/internal/network"
	"psaa/goengine/internal/parallel"
	"psaa/goengine/internal/vec"
)

// pretrainedLength is the probe length that ensembles are trained for.
const pretrainedLength = 25

// The built-in ensembles, for cRNA and for cDNA targets. cmd/pretrain regenerates them.
var (
	//go:embed weights/rna.bin
	rnaWeights []byte
	//go:embed weights/dna.bin
	dnaWeights []byte
)

// Ensemble holds networks that were pretrained on the same chips from different seeds.
type Ensemble struct{ members []network.Weights }

// MarshalBinary returns the members' weights as little-endian float32.
func (e Ensemble) MarshalBinary() ([]byte, error) {
	return binary.Append(nil, binary.LittleEndian, vec.Flatten(e.members))
}

var getBuiltInEnsembles = sync.OnceValue(func() (ensembles []Ensemble) {
	for _, content := range [][]byte{rnaWeights, dnaWeights} {
		members := make([]network.Weights, len(content)/(4*len(vec.AsFloats(new(network.Weights)))))
		if _, err := binary.Decode(content, binary.LittleEndian, vec.Flatten(members)); err != nil {
			panic(err)
		}
		ensembles = append(ensembles, Ensemble{members})
	}
	return ensembles
})

// start is a starting point for training.
//
// Only the first member of an ensemble is fine-tuned on each chip. The others contribute through
// a correction for each probe, computed once per design: the ensemble's mean ln binding minus that member's.
type start struct {
	weights  *network.Weights
	inputs   inputTable
	ensemble Ensemble // empty for seeded weights
}

// newStarts returns a start for each ensemble, with corrections of 0, and then a seeded start for chips that resemble none.
func newStarts(f *features, ensembles []Ensemble) (starts []start) {
	inputs := inputTable{f, make([]int8, len(f.codes))}
	for i, ensemble := range ensembles {
		if i > 0 {
			inputs.corrections = make([]int8, len(f.codes))
		}
		weights := ensemble.members[0]
		weights.Scalars.CorrectionScale = 1
		starts = append(starts, start{&weights, inputs, ensemble})
	}
	// The seeded start shares the last corrections, with an initial coefficient of 0.
	return append(starts, start{weights: network.NewSeededWeights(f.baseCount, 1), inputs: inputs})
}

func (s start) computeCorrections(ctx context.Context, threads int) error {
	const probesPerTask = 1 << 14
	members := s.ensemble.members
	if len(members) == 0 {
		return nil
	}
	return parallel.RunBlocks(ctx, threads, len(s.inputs.corrections), probesPerTask, func(_, from, to int) error {
		probes, values, sums := make([]int32, to-from), make([]float32, to-from), make([]float32, to-from)
		for i := range probes {
			probes[i] = int32(from + i)
		}
		n := network.New(s.inputs.features.baseCount)
		for i := range slices.Backward(members) {
			n.Load(&members[i], 1)
			sequenceModel{n, s.inputs}.predictBinding(values, probes, pm)
			// The offset suppresses disagreements far below the optical floor, where the data do not constrain binding.
			vec.Affine(values, values, 1, 0.02)
			vec.Log(values, values)
			vec.AddScaled(sums, values, 1/float32(len(members)))
		}
		vec.Sub(sums, sums, values)
		vec.Clamp(sums, sums, -math.MaxInt8*correctionStep, math.MaxInt8*correctionStep)
		for i, correction := range sums {
			s.inputs.corrections[from+i] = int8(math.RoundToEven(float64(correction) / correctionStep))
		}
		return nil
	})
}
