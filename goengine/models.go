package goengine

import (
	"context"
	"slices"

	"psaa/goengine/background"
	"psaa/goengine/background/affinity"
	"psaa/goengine/background/combined"
	"psaa/goengine/background/neighbor"
	"psaa/goengine/background/rma"
	"psaa/goengine/chip"
	"psaa/goengine/expression"
)

// The values of Options.Model.
const (
	ModelCombined = "combined"
	ModelPSAA     = "psaa"
	ModelNM       = "nm"
	ModelNeighbor = "neighbor"
	ModelRMA      = "rma"
	ModelNone     = "none"
)

// modelEntry registers a background model.
type modelEntry struct {
	name string
	// optionNames are the JSON names of the model-specific options that it reads.
	optionNames []string
	// isSequenceBased reports that it needs sequences and returns a sequenceModel, and so supports backgrounds and calls.
	isSequenceBased bool
	needsMMs        bool
	// usesOwnPM reports that a probe's background depends on its own PM intensity.
	usesOwnPM bool
	// keepsMaskedCells reports that masked cells are missing values only with Options.RemoveMasked.
	keepsMaskedCells bool
	// restoreModel, if the model is a background.Cacheable, rebuilds it from its state.
	restoreModel func(ctx context.Context, design *chip.Design, state []byte, threads int) (background.Model, error)
	// estimateMemory returns the size of a sequence-based model and of each of its fitters.
	estimateMemory func(cellCount, probeCount int) (modelBytes, fitterBytes int64)
	newModel       func(ctx context.Context, design *chip.Design, options Options) (correctorFactory, error)
}

var foldingOptionNames = []string{"temperature", "sodium", "magnesium", "energies"}

// modelRegistry lists the models, the default first.
var modelRegistry = []modelEntry{
	{
		name: ModelCombined, estimateMemory: combined.EstimateMemory, restoreModel: combined.Restore, optionNames: foldingOptionNames, isSequenceBased: true,
		newModel: func(ctx context.Context, design *chip.Design, options Options) (correctorFactory, error) {
			energyModel, err := options.newEnergyModel()
			if err != nil {
				return nil, err
			}
			model, err := combined.New(ctx, design, energyModel, options.Threads)
			return sequenceModel{model, design}, err
		},
	},
	{
		name: ModelPSAA, estimateMemory: newLinearEstimate(60, 20), optionNames: slices.Concat(foldingOptionNames, []string{"tb", "cutoff", "tune"}), isSequenceBased: true,
		newModel: func(ctx context.Context, design *chip.Design, options Options) (correctorFactory, error) {
			energyModel, err := options.newEnergyModel()
			if err != nil {
				return nil, err
			}
			model, err := affinity.NewPSAA(ctx, design, energyModel, options.getAttenuation(), options.Tune, options.Threads)
			return sequenceModel{model, design}, err
		},
	},
	{
		name: ModelNM, estimateMemory: newLinearEstimate(20, 30), isSequenceBased: true,
		newModel: func(ctx context.Context, design *chip.Design, options Options) (correctorFactory, error) {
			model, err := affinity.NewNM(ctx, design, options.Threads)
			return sequenceModel{model, design}, err
		},
	},
	{
		name: ModelNeighbor, estimateMemory: newLinearEstimate(15, 40), optionNames: []string{"threshold"}, isSequenceBased: true, needsMMs: true, usesOwnPM: true,
		newModel: func(ctx context.Context, design *chip.Design, options Options) (correctorFactory, error) {
			model, err := neighbor.New(ctx, design, options.Threshold, options.Threads)
			return sequenceModel{model, design}, err
		},
	},
	{
		name: ModelRMA, keepsMaskedCells: true,
		newModel: func(context.Context, *chip.Design, Options) (correctorFactory, error) {
			return correctorFunc(func() background.Corrector { return new(rma.Corrector) }), nil
		},
	},
	{
		name: ModelNone,
		newModel: func(context.Context, *chip.Design, Options) (correctorFactory, error) {
			return correctorFunc(func() background.Corrector { return background.Identity{} }), nil
		},
	},
}

func newLinearEstimate(modelBytesPerProbe, fitterBytesPerProbe int64) func(int, int) (int64, int64) {
	return func(_, probeCount int) (modelBytes, fitterBytes int64) {
		return modelBytesPerProbe * int64(probeCount), fitterBytesPerProbe * int64(probeCount)
	}
}

// Models lists the names of the models, the default first.
var Models = listModels(func(modelEntry) bool { return true })

func listModels(predicate func(modelEntry) bool) (names []string) {
	for _, entry := range modelRegistry {
		if predicate(entry) {
			names = append(names, entry.name)
		}
	}
	return names
}

// getModelEntry requires a valid o.Model.
func (o Options) getModelEntry() *modelEntry { return &modelRegistry[slices.Index(Models, o.Model)] }

// correctorFactory is a model prepared for one design.
type correctorFactory interface {
	newCorrector() background.Corrector
}

// sequenceModel subtracts a background.Model's estimate.
type sequenceModel struct {
	background.Model
	design *chip.Design
}

func (m sequenceModel) newCorrector() background.Corrector {
	return background.NewModelCorrector(m.Model, m.design.ProbeCount(), new(expression.Corrector).Correct)
}

// correctorFunc is a model without state per design.
type correctorFunc func() background.Corrector

func (f correctorFunc) newCorrector() background.Corrector { return f() }
