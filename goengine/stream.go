package goengine

import (
	"context"
	"slices"

	"psaa/goengine/background"
	"psaa/goengine/expression"
	"psaa/goengine/internal/pipeline"
)

// streamChips runs pipeline.Run on the request's batch with the engine's model and options.
func (e *Engine) streamChips[T any](ctx context.Context, request Request, work, emit func(c *pipeline.Chip, scratch *T) error) (*RunSummary, error) {
	config := e.newPipelineConfig()
	config.WorkerCount, config.SlotCount = e.planWorkers(request.Task)
	config.OmitCoefficients, config.OnProgress = request.OmitCoefficients, request.Progress.begin("chips", len(request.Batch.Names))
	defer collectGarbage(e.design.CellCount())
	summary, err := pipeline.Run(ctx, config, request.Batch, work, emit)
	if err != nil {
		return nil, err
	}
	return e.newRunSummary(summary), nil
}

func (e *Engine) newPipelineConfig() *pipeline.Config {
	return &pipeline.Config{
		KeepMasked: e.options.getModelEntry().keepsMaskedCells && !e.options.RemoveMasked, MaskOutliers: e.options.RemoveOutliers,
		Checker: e.checker(), Design: e.design, ModelName: e.options.Model,
		NewCorrector: func() background.Corrector { return e.model.newCorrector() },
		NewSorter:    func() pipeline.Sorter { return &rankingSorter{probes: e.design.GetNormalizedProbes()} },
		SkipBad:      e.options.SkipBad, AllowMixedTypes: e.options.AllowMixedTypes, TrustAnnotation: e.options.TrustAnnotation,
	}
}

// newRunSummary prepends the notes about the annotation.
func (e *Engine) newRunSummary(summary *pipeline.Summary) *RunSummary {
	summary.Notes = slices.Concat(e.design.Notes, e.getFallbackNotes(), summary.Notes)
	return &RunSummary{Summary: *summary}
}

// emitByChip runs a task in which each chip's result is independent of the others.
func (e *Engine) emitByChip(ctx context.Context, request Request, fill func(*pipeline.Chip, *Result) error) (*RunSummary, error) {
	return e.streamChips(ctx, request, fill, func(c *pipeline.Chip, result *Result) error {
		result.Index, result.Name = c.Index, c.Name
		return request.Emit(*result)
	})
}

func ignoreChip(*pipeline.Chip, *struct{}) error { return nil }

// rankingSorter is a pipeline.Sorter that keeps the ranks.
type rankingSorter struct {
	probes []int32
	ranked expression.Ranked
}

func (s *rankingSorter) Sort(pm []float64) []float64 {
	s.ranked.Rank(pm, s.probes)
	return s.ranked.Sorted
}

// rankSignals returns the ranked, corrected PMs of c. It may overwrite c.PM and buffer.
func (e *Engine) rankSignals(c *pipeline.Chip, buffer *expression.Ranked) *expression.Ranked {
	if _, preservesOrder := c.Corrector.(background.OrderPreserver); preservesOrder && c.IsSorted {
		ranked := &c.Sorter.(*rankingSorter).ranked
		c.Corrector.Correct(ranked.Sorted)
		return ranked
	}
	c.Corrector.Correct(c.PM)
	buffer.Rank(c.PM, e.design.GetNormalizedProbes())
	return buffer
}
