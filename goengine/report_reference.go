package goengine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"psaa/goengine/quality"
)

// runReference executes TaskReference, and adds the QC baseline of evenly spaced chips to the reference.
func (e *Engine) runReference(ctx context.Context, request Request) (*RunSummary, error) {
	if !request.Batch.IsRaw() || len(request.Batch.Names) < quality.MinBatchSize {
		return e.summarize(ctx, request, ignoreChip, ignoreChip)
	}
	collector, err := quality.NewCollector(quality.Config{Design: e.design, ThreadCount: e.getWorkerCount()})
	if err != nil {
		return nil, err
	}
	defer collector.Close()

	indices := quality.SampleEvenly(len(request.Batch.Names), quality.MaxBaselineChipCount)
	summary, err := e.summarizeAndMeasure(ctx, request, collector, func(index int) bool { return slices.Contains(indices, index) })
	if err != nil {
		return nil, err
	}
	baseline, err := collector.Freeze(ctx)
	if err == nil && baseline != nil {
		summary.Reference.quality, err = baseline.MarshalBinary()
	}
	return summary, err
}

// decodeBaseline returns the QC baseline of reference, or nil and a warning if it has none.
func (e *Engine) decodeBaseline(reference *Reference) (baseline *quality.Baseline, warnings []string, err error) {
	baseline, err = quality.DecodeBaseline(reference.quality, e.design)
	if errors.Is(err, quality.ErrNoBaseline) {
		return nil, []string{fmt.Sprintf("The reference has no QC baseline, so the chips were compared only with each other. "+
			"To add one, create the reference with this version from at least %d CEL files, without a cluster.", quality.MinBatchSize)}, nil
	} else if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrReference, err)
	}
	return baseline, nil, nil
}
