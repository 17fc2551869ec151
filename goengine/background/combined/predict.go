package combined

import (
	"slices"

	"psaa/goengine/background/combined/internal/network"
	"psaa/goengine/internal/vec"
)

// prediction holds the two terms of a background.
type prediction struct{ optical, binding []float32 }

func newPrediction(count int) prediction {
	return prediction{make([]float32, count), make([]float32, count)}
}

func (p *prediction) getTotal(i int32) float32 { return p.optical[i] + p.binding[i] }

func (p *prediction) scaleBinding(factors []float32) { vec.Mul(p.binding, p.binding, factors) }

// sequenceModel is a network with the inputs that it was trained for.
type sequenceModel struct {
	network *network.Network
	inputs  inputTable
}

// predictBinding sets dst[i] to the binding of probes[i].
func (b sequenceModel) predictBinding(dst []float32, probes []int32, kind cellType) {
	// This is inputTable.get with its slices hoisted out of the loop.
	f, n := b.inputs.features, b.network
	codes, mask, auxiliary := f.codes, f.mismatchMask[kind], float32(kind)
	hairpin, dimer, corrections := f.hairpin[:len(codes)], f.dimer[kind][:len(codes)], b.inputs.corrections[:len(codes)]
	for start := 0; start < len(probes); start += network.BatchSize {
		batch := probes[start:min(start+network.BatchSize, len(probes))]
		for i, probe := range batch {
			n.SetInput(i, network.Input{
				Code: codes[probe] ^ mask, Auxiliary: auxiliary, Correction: correctionValues[uint8(corrections[probe])],
				Structure: network.Structure{Hairpin: featureValues[hairpin[probe]], Dimer: featureValues[dimer[probe]]},
			})
		}
		binding, _ := n.PredictBinding(len(batch))
		copy(dst[start:], binding)
	}
}

// predictor evaluates a network on the cells of a scan.
type predictor struct {
	neighbors        neighborBlock
	optical, binding [blockSize]float32
	probes           [blockSize]int32

	layout *layout
}

// predictBlock returns the prediction for at most blockSize probes, parallel to probes. It is valid until the next call.
func (p *predictor) predictBlock(b sequenceModel, scan *normalizedScan, probes []int32, kind cellType) prediction {
	scan.loadNeighbors(&p.neighbors, p.layout, probes, kind)
	optical, crosstalk := p.optical[:vec.PadLength(len(probes))], b.network.GetCrosstalk()
	vec.Affine(optical, p.neighbors[0][:len(optical)], crosstalk[0], b.network.GetFloor())
	for direction := 1; direction < network.NeighborCount; direction++ {
		vec.AddScaled(optical, p.neighbors[direction][:len(optical)], crosstalk[direction])
	}
	b.predictBinding(p.binding[:], probes, kind)
	return prediction{p.optical[:len(probes)], p.binding[:len(probes)]}
}

// predictAll fills dst, which is by probe, for all PMs.
func (p *predictor) predictAll(dst prediction, b sequenceModel, scan *normalizedScan) {
	for start := 0; start < len(dst.binding); start += blockSize {
		probes := p.probes[:min(blockSize, len(dst.binding)-start)]
		for i := range probes {
			probes[i] = int32(start + i)
		}
		block := p.predictBlock(b, scan, probes, pm)
		copy(dst.optical[start:], block.optical)
		copy(dst.binding[start:], block.binding)
	}
}

// predictSubset fills dst, which is by probe, for the PMs of subset.
func (p *predictor) predictSubset(dst prediction, b sequenceModel, scan *normalizedScan, subset []int32) {
	for probes := range slices.Chunk(subset, blockSize) {
		block := p.predictBlock(b, scan, probes, pm)
		for i, probe := range probes {
			dst.optical[probe], dst.binding[probe] = block.optical[i], block.binding[i]
		}
	}
}
