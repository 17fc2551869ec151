package network

import (
	"slices"

	"psaa/goengine/internal/vec"
)

// Example is one cell without signal.
type Example struct {
	Input             Input
	Intensity, Weight float32
	Neighbors         Neighbors
}

// TrainingSet is a list of minibatches. Minibatch i has the examples whose indices are Order[Starts[i]:Starts[i+1]].
type TrainingSet struct {
	Examples []Example
	Order    []int32
	Starts   []int
}

// Trainer fits a Network. It keeps its buffers between calls, and is not safe for concurrent use.
type Trainer struct {
	optimizer                 optimizer
	initial, change, gradient Weights

	predicted, residuals, upstream [BatchSize]float32
	examples                       [BatchSize]Example

	network *Network
	states  []vec.Lanes
}

// NewTrainer allocates a Trainer for sequences of baseCount bases.
func NewTrainer(baseCount int) *Trainer {
	return &Trainer{network: New(baseCount), states: make([]vec.Lanes, BatchSize*baseCount)}
}

// GetNetwork returns the network that Fit overwrites.
func (t *Trainer) GetNetwork() *Network { return t.network }

// Fit loads the initial weights as Network.Load does, and trains on set. The result is valid until the next Fit.
func (t *Trainer) Fit(initial *Weights, lowIntensity float32, set TrainingSet, schedule Schedule) *Network {
	n, minibatchCount := t.network, len(set.Starts)-1
	n.Load(initial, lowIntensity)
	t.initial, t.change, t.optimizer.mean, t.optimizer.square = n.weights, Weights{}, Weights{}, Weights{}
	for step := range schedule.StepCount {
		minibatch := step % minibatchCount
		for batch := range slices.Chunk(set.Order[set.Starts[minibatch]:set.Starts[minibatch+1]], BatchSize) {
			// A short loop overlaps the cache misses.
			for i, index := range batch {
				t.examples[i] = set.Examples[index]
			}
			t.accumulateGradient(t.examples[:len(batch)])
		}
		if schedule.IsCrosstalkFixed {
			clear(t.gradient.Scalars.LogCrosstalk[:])
		}
		t.gradient.Prefixes.reduce(&t.gradient.Tables.Kmer)
		for position := range n.activations.scan.PositionCount {
			for channel := range vec.Width { // the parameters are logarithms
				t.gradient.Tables.Position[position][channel] *= n.tables.Position[position][channel]
			}
		}
		t.optimizer.applyAdamStep(&t.change, &t.gradient, schedule, step, minibatchCount)
		vec.Add(vec.AsFloats(&n.weights), vec.AsFloats(&t.initial), vec.AsFloats(&t.change))
		n.updateDerived()
	}
	return n
}

// accumulateGradient adds the gradient of a redescending loss on the log residual,
// which bounds the influence of cells with signal or artifacts.
func (t *Trainer) accumulateGradient(examples []Example) {
	n := t.network
	for i := range examples {
		n.SetInput(i, examples[i].Input)
	}
	binding := n.forward(len(examples), t.states)
	paddedCount, floor, crosstalk := vec.PadLength(len(examples)), n.GetFloor(), n.GetCrosstalk()
	for i := range examples {
		neighbors := &examples[i].Neighbors
		t.predicted[i] = floor + binding[i] + (crosstalk[0]*neighbors[0] + crosstalk[1]*neighbors[1]) + (crosstalk[2]*neighbors[2] + crosstalk[3]*neighbors[3])
		t.residuals[i] = t.predicted[i] / examples[i].Intensity
	}
	for i := len(examples); i < paddedCount; i++ {
		t.residuals[i], t.upstream[i] = 1, 0
	}
	vec.Log(t.residuals[:], t.residuals[:paddedCount])
	var floorSum, left, right, above, below float32
	for i := range examples {
		neighbors, r := &examples[i].Neighbors, t.residuals[i]
		// Binding is noisier than the optical background, so the variance rises with its fraction.
		g := examples[i].Weight * r / (((0.25+0.3*r*r)*t.predicted[i] + 1.1*binding[i]) * (1 + 0.4*r*r))
		t.upstream[i] = g * binding[i]
		floorSum += g
		left, right, above, below = left+g*neighbors[0], right+g*neighbors[1], above+g*neighbors[2], below+g*neighbors[3]
	}
	t.gradient.Scalars.LogFloor += floorSum * floor
	for i, sum := range [NeighborCount]float32{left, right, above, below} {
		t.gradient.Scalars.LogCrosstalk[i] += sum * crosstalk[i]
	}
	n.backward(t.upstream[:paddedCount], &t.gradient)
}
