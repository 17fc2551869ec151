package combined

import (
	"slices"

	"psaa/goengine/background"
	"psaa/goengine/background/combined/internal/absent"
	"psaa/goengine/background/combined/internal/network"
)

// trainingSetBuilder collects training examples. It keeps its buffers between chips.
type trainingSetBuilder struct {
	neighbors   neighborBlock
	set         network.TrainingSet
	probes      []int32
	minibatches []int32 // by example
}

// build returns the examples of the selected candidates, which are valid until the next call.
// A probe's minibatch does not depend on the chip, so a change in one weight affects only one minibatch.
func (b *trainingSetBuilder) build(m *model, scan *normalizedScan, selection absent.Selection, candidates []int32, inputs inputTable) network.TrainingSet {
	b.probes = selection.AppendSelected(b.probes[:0], candidates)
	exampleCount := len(b.probes) * int(m.plan.cellTypeCount)
	b.set.Examples, b.minibatches = resize(b.set.Examples, exampleCount), resize(b.minibatches, exampleCount)
	start := 0
	for probes := range slices.Chunk(b.probes, blockSize) {
		for kind := range m.plan.cellTypeCount {
			scan.loadNeighbors(&b.neighbors, m.layout, probes, kind)
			examples, minibatches, cells := b.set.Examples[start:][:len(probes)], b.minibatches[start:][:len(probes)], m.layout.cells[kind]
			for i, probe := range probes {
				e := &examples[i]
				e.Input, e.Intensity, e.Weight = inputs.get(probe, kind), scan.intensity[cells[probe]], selection.Weights[probe]
				e.Neighbors[0], e.Neighbors[1], e.Neighbors[2], e.Neighbors[3] = b.neighbors[0][i], b.neighbors[1][i], b.neighbors[2][i], b.neighbors[3][i]
				if m.training == background.OnControls && !m.design.Control[probe] {
					e.Input.Auxiliary = 1
				}
				minibatches[i] = int32(uint64(hashProbe(probe, minibatchStream)) * uint64(m.plan.minibatchCount) >> 32)
			}
			start += len(probes)
		}
	}
	b.sortByMinibatch(m.plan.minibatchCount)
	return b.set
}

// sortByMinibatch sets set.Order and set.Starts with a counting sort.
func (b *trainingSetBuilder) sortByMinibatch(minibatchCount int) {
	starts, order := resize(b.set.Starts, minibatchCount+2), resize(b.set.Order, len(b.minibatches))
	clear(starts)
	for _, minibatch := range b.minibatches {
		starts[minibatch+2]++
	}
	for minibatch := range minibatchCount {
		starts[minibatch+2] += starts[minibatch+1]
	}
	for example, minibatch := range b.minibatches {
		order[starts[minibatch+1]] = int32(example)
		starts[minibatch+1]++
	}
	b.set.Starts, b.set.Order = starts[:minibatchCount+1], order
}
