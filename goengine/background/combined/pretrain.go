package combined

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"psaa/goengine/background"
	"psaa/goengine/background/combined/internal/network"
	"psaa/goengine/chip"
	"psaa/goengine/fold"
	"psaa/goengine/internal/parallel"
	"psaa/goengine/internal/stats"
	"psaa/goengine/internal/vec"
)

// Dataset holds chips of one type from one laboratory.
type Dataset struct {
	Design *chip.Design
	Scans  []*chip.ValidatedScan
}

// PretrainOptions sets the size of an ensemble and the length of its training.
type PretrainOptions struct{ MemberCount, IterationCount, Threads int }

// pretrainingChip holds the examples of one chip.
type pretrainingChip struct {
	set          network.TrainingSet
	lowIntensity float32
}

// Pretrain returns an ensemble that adapts quickly to chips like those of datasets, which get equal weight.
// It excludes negative controls and the validation sets, on which fits are scored.
func Pretrain(ctx context.Context, datasets []Dataset, energyModel *fold.Model, options PretrainOptions) (Ensemble, error) {
	if len(datasets) == 0 || options.MemberCount < 1 {
		return Ensemble{}, errors.New("pretraining needs at least 1 dataset and a MemberCount of at least 1")
	}
	chips := make([][]pretrainingChip, len(datasets))
	for i, dataset := range datasets {
		var err error
		if chips[i], err = collectPretrainingChips(ctx, dataset, energyModel, options.Threads); err != nil {
			return Ensemble{}, err
		}
	}
	members := make([]network.Weights, options.MemberCount)
	return Ensemble{members}, parallel.RunBlocks(ctx, options.Threads, len(members), 1, func(_, i, _ int) error {
		members[i] = *pretrainMember(chips, uint64(i+1), options.IterationCount)
		return nil
	})
}

func collectPretrainingChips(ctx context.Context, dataset Dataset, energyModel *fold.Model, threads int) (chips []pretrainingChip, err error) {
	d := *dataset.Design
	if d.Length != pretrainedLength || len(dataset.Scans) == 0 {
		return nil, fmt.Errorf("%s has %d scans and probes of %d bases; pretraining needs scans and %d bases", d.Source, len(dataset.Scans), d.Length, pretrainedLength)
	}
	d.Control = make([]bool, d.ProbeCount())
	m, err := newWithEnsembles(ctx, &d, energyModel, nil, threads)
	if err != nil {
		return nil, err
	}
	candidates := slices.DeleteFunc(m.split.candidates[0], func(probe int32) bool { return dataset.Design.Control[probe] })
	f := m.newFitter()
	for _, validated := range dataset.Scans {
		scan, selection := f.selectAbsent(validated)
		chips = append(chips, pretrainingChip{new(trainingSetBuilder).build(m, scan, selection, candidates, m.starts[0].inputs), scan.lowIntensity})
	}
	return chips, nil
}

// pretrainMember is Reptile (Nichol, Achiam and Schulman 2018): it repeatedly
// fine-tunes on part of one chip, and moves the initial weights toward the result.
func pretrainMember(datasets [][]pretrainingChip, seed uint64, iterationCount int) *network.Weights {
	const stepCount, weightDecay = 120, 0.01
	weights, trainer, random := network.NewSeededWeights(pretrainedLength, seed), network.NewTrainer(pretrainedLength), rand.New(rand.NewPCG(seed, 0))
	for iteration := range iterationCount {
		chips := datasets[iteration%len(datasets)]
		c := chips[iteration/len(datasets)%len(chips)]
		c.set.Starts = c.set.Starts[random.IntN(max(len(c.set.Starts)-stepCount, 1)):]
		tuned := *trainer.Fit(weights, c.lowIntensity, c.set, network.Schedule{StepCount: stepCount, LearningRate: 0.02}).GetWeights()
		tuned.Scalars.LogFloor -= log32(c.lowIntensity)

		stepSize, values := 1-float32(iteration)/float32(iterationCount), vec.AsFloats(weights)
		vec.Affine(values, values, 1-stepSize, 0)
		vec.AddScaled(values, vec.AsFloats(&tuned), stepSize)
		for _, values := range [][]float32{vec.AsFloats(&weights.Tables.Kmer), vec.AsFloats(&weights.Prefixes.Length3), vec.AsFloats(&weights.Dense)} {
			vec.Affine(values, values, 1-stepSize*weightDecay, 0)
		}
	}
	return weights
}

// Evaluate fits the chips of dataset from ensembles, or from seeded weights with long training if there are none.
// It returns the mean of (ln PM - ln background)² over the absent probes that are held out from all training.
func Evaluate(ctx context.Context, dataset Dataset, energyModel *fold.Model, ensembles []Ensemble, threads int) (float64, error) {
	m, err := newWithEnsembles(ctx, dataset.Design, energyModel, ensembles, threads)
	if err != nil {
		return 0, err
	}
	f, estimate := m.newFitter(), background.NewEstimate(m.design.ProbeCount())
	var residuals stats.Moments
	for _, validated := range dataset.Scans {
		if err := f.Fit(validated, estimate); err != nil {
			return 0, err
		}
		_, selection := f.selectAbsent(validated)
		for _, probe := range selection.AppendSelected(nil, m.split.heldOut) {
			residuals.Add(math.Log(validated.Values[m.design.PM[probe]]/estimate.Level[probe]), float64(selection.Weights[probe]))
		}
	}
	return residuals.SumSquares / residuals.Weight, nil
}
