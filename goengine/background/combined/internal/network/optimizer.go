package network

import (
	"math"

	"psaa/goengine/internal/vec"
)

// channelGroupValues holds one value for the first vec.Width lanes and one for the others:
// in vec.Tables, for the product and the additive channels.
type channelGroupValues [2]float32

func (v channelGroupValues) expand(scale float32) (lanes vec.Units) {
	for lane := range vec.Width {
		lanes[lane], lanes[vec.Width+lane] = v[0]*scale, v[1]*scale
	}
	return lanes
}

// parameterGroup is a part of the weights with its own relative learning rate and L2 penalty.
type parameterGroup struct {
	get                     func(*Weights) []vec.Units
	learningRate, l2Penalty channelGroupValues
}

// The values were tuned on held-out probes of one chip each of HG-U95A, HG-U95Av2, HG-U133A and Clariom S.
var parameterGroups = []parameterGroup{
	{func(w *Weights) []vec.Units { return w.Tables.Kmer[:] }, channelGroupValues{2.3, 0.4}, channelGroupValues{0.25, 4}},
	{func(w *Weights) []vec.Units { return w.Prefixes.Length3[:] }, channelGroupValues{1.3, 0.65}, channelGroupValues{0.35, 3.5}},
	{func(w *Weights) []vec.Units { return w.Prefixes.Length2[:] }, channelGroupValues{0.65, 0.25}, channelGroupValues{0.4, 1}},
	{func(w *Weights) []vec.Units { return w.Prefixes.Length1[:] }, channelGroupValues{0.75, 0.55}, channelGroupValues{0, 0}},
	{func(w *Weights) []vec.Units { return w.Tables.Position[:] }, channelGroupValues{2.7, 0.35}, channelGroupValues{0, 0.4}},
	{func(w *Weights) []vec.Units { return w.Dense[:vec.Width] }, channelGroupValues{0.45, 0.45}, channelGroupValues{1, 1}},
	{func(w *Weights) []vec.Units { return w.Dense[vec.Width:] }, channelGroupValues{0.85, 0.85}, channelGroupValues{1, 1}},
	{func(w *Weights) []vec.Units { return vec.AsUnits(&w.Readout) }, channelGroupValues{0.2, 0.2}, channelGroupValues{1, 1}},
	{func(w *Weights) []vec.Units { return vec.AsUnits(&w.Scalars) }, channelGroupValues{3, 3}, channelGroupValues{0, 0}},
}

// optimizer holds the state of Adam.
type optimizer struct {
	mean, square Weights
	step         vec.AdamStep
	_            [5]float32 // pads to complete vectors
}

// Schedule holds the hyperparameters of one fit.
type Schedule struct {
	StepCount        int
	LearningRate     float32 // the peak of a linear warm-up and a linear decay to 0
	L2Penalty        float32 // per epoch, on the distance from the initial weights
	IsCrosstalkFixed bool
}

// applyAdamStep updates change, the difference from the initial weights, and clears gradient.
func (o *optimizer) applyAdamStep(change, gradient *Weights, schedule Schedule, step, minibatchCount int) {
	const warmUpStepCount, meanUpdate, squareUpdate = 10, 0.35, 0.01
	biasCorrection := math.Sqrt(1 - math.Pow(1-squareUpdate, float64(step+1)))
	decay := float32(min(1, float64(step+1)/warmUpStepCount) * (1 - float64(step)/float64(schedule.StepCount)) * biasCorrection)
	o.step = vec.AdamStep{MeanUpdate: meanUpdate, SquareUpdate: squareUpdate, Epsilon: 0.003}
	for _, group := range parameterGroups {
		o.step.LearningRate = group.learningRate.expand(schedule.LearningRate * decay)
		o.step.L2Penalty = group.l2Penalty.expand(schedule.L2Penalty / float32(minibatchCount))
		o.step.Apply(group.get(change), group.get(gradient), group.get(&o.mean), group.get(&o.square))
	}
}
