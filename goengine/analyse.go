package goengine

import (
	"context"
	"fmt"
	"slices"

	"psaa/goengine/analysis"
	"psaa/goengine/assess"
	"psaa/goengine/background"
	"psaa/goengine/internal/pipeline"
)

// Analysis selects an analysis and its options. Package analysis lists the tables and columns of each.
// The folding conditions, tb, cutoff and threshold come from Options.
type Analysis analysis.Request

// Analyses lists the values of Analysis.Kind.
var Analyses = analysis.Registry

// Validate checks the options that do not depend on the chips.
func (a Analysis) Validate() error {
	if err := analysis.Request(a).Validate(); err != nil {
		return NewOptionError("%w", err)
	}
	return nil
}

// runAnalysis fits the models that the analysis is about. The engine's own model only validates each chip.
func (e *Engine) runAnalysis(ctx context.Context, request Request) (*RunSummary, error) {
	if err := e.checkAnalysis(request.Analysis); err != nil {
		return nil, err
	}
	energyModel, err := e.options.newEnergyModel()
	if err != nil {
		return nil, err
	}
	request.Progress.begin("probes", 0)
	prepared, err := analysis.New(ctx, analysis.Request(request.Analysis), analysis.Config{
		Design: e.design, EnergyModel: energyModel, Attenuation: e.options.getAttenuation(), Threads: e.options.Threads,
		ModelNames: listModels(func(entry modelEntry) bool { return entry.isSequenceBased && (e.design.Paired || !entry.needsMMs) }),
		NewModel:   e.getSequenceModel,
	})
	if err != nil {
		return nil, err
	}
	var results analysis.Results
	summary := e.newRunSummary(pipeline.NewSummary())
	if prepared.Measure != nil {
		summary, err = e.streamChips(ctx, request,
			func(c *pipeline.Chip, workspace *analysis.Workspace) error {
				workspace.Reset(c.Name)
				return prepared.Measure(&c.Validated, workspace)
			},
			func(_ *pipeline.Chip, workspace *analysis.Workspace) error {
				workspace.AppendTo(&results)
				return nil
			})
	}
	if err == nil && prepared.Finalize != nil {
		err = prepared.Finalize(&results)
	}
	if err != nil {
		return nil, err
	}
	summary.Tables, summary.Warnings = results.Tables, append(summary.Warnings, assess.ListSpikeWarnings(request.Analysis.Concentrations, e.design.Sets)...)
	return summary, nil
}

func (e *Engine) checkAnalysis(a Analysis) error {
	if err := a.Validate(); err != nil {
		return err
	}
	if e.design.Length == 0 {
		return fmt.Errorf("%w: the analyses need probe sequences and %s has none; add the chip's probe table or probe FASTA",
			background.ErrUnsupportedDesign, e.design.Source)
	}
	for _, set := range a.Sets {
		if _, found := slices.BinarySearch(e.design.Sets, set); !found {
			return NewOptionError("%s has no probe set %q", e.design.Source, set)
		}
	}
	return nil
}

// getSequenceModel returns the engine's model if it has the given name, and otherwise prepares that model.
func (e *Engine) getSequenceModel(ctx context.Context, name string) (_ background.Model, err error) {
	model, options := e.model, e.options
	if options.Model = name; name != e.options.Model {
		if model, err = options.getModelEntry().newModel(ctx, e.design, options); err != nil {
			return nil, err
		}
	}
	return model.(sequenceModel).Model, nil
}
