package goengine

import (
	"context"

	"psaa/goengine/expression"
	"psaa/goengine/internal/pipeline"
	"psaa/goengine/internal/stats"
)

// summarizationSlot is the scratch space of one chip.
type summarizationSlot[T any] struct {
	input  methodInput
	result Result
	hook   T
}

// summarize emits expression values, on the scale of request.Reference or else of the batch.
// It also calls work, before the chip is corrected, and emit, as streamChips does.
func (e *Engine) summarize[T any](ctx context.Context, request Request, work, emit func(*pipeline.Chip, *T) error) (*RunSummary, error) {
	if request.Reference != nil {
		return e.summarizeFrozen(ctx, request, work, emit)
	}
	method := e.selectMethod(request.Batch)
	batch, err := method.newBatch(e)
	if err != nil {
		return nil, err
	}
	defer batch.Close()
	results, err := expression.NewResults(e.design)
	if err != nil {
		return nil, err
	}
	defer results.Close()

	var indices []int
	summary, err := e.streamChips(ctx, request,
		func(c *pipeline.Chip, slot *summarizationSlot[T]) error {
			if err := work(c, &slot.hook); err != nil {
				return err
			}
			return method.setInput(e, c, request.Batch, &slot.input)
		},
		func(c *pipeline.Chip, slot *summarizationSlot[T]) error {
			if err := emit(c, &slot.hook); err != nil {
				return err
			}
			indices = append(indices, c.Index)
			return batch.add(&slot.input)
		})
	if err != nil {
		return nil, err
	}
	model, err := batch.summarize(ctx, results, request.Progress)
	if err != nil {
		return nil, err
	}
	if request.Task == TaskReference {
		summary.Reference = e.newReference(method, model, summary)
	}
	var result Result
	e.resizeExpression(&result)
	for i, index := range indices {
		result.Index, result.Name = index, summary.Chips[i]
		if err := results.Read(i, result.Values, result.StandardErrors); err != nil {
			return nil, err
		}
		if err := request.Emit(result); err != nil {
			return nil, err
		}
	}
	return summary, nil
}

// summarizeFrozen summarizes each chip alone.
func (e *Engine) summarizeFrozen[T any](ctx context.Context, request Request, work, emit func(*pipeline.Chip, *T) error) (*RunSummary, error) {
	reference := request.Reference
	if err := e.checkReferenceInput(reference, request.Batch); err != nil {
		return nil, err
	}
	summarizeChip, err := reference.method.newSummarizer(ctx, e, reference.model)
	if err != nil {
		return nil, err
	}
	return e.streamChips(ctx, request,
		func(c *pipeline.Chip, slot *summarizationSlot[T]) error {
			if err := reference.checkChipType(c.Scan.Type, e.options); err != nil {
				return err
			}
			if err := work(c, &slot.hook); err != nil {
				return err
			}
			if err := reference.method.setInput(e, c, request.Batch, &slot.input); err != nil {
				return err
			}
			e.resizeExpression(&slot.result)
			summarizeChip(&slot.input, &slot.result)
			return nil
		},
		func(c *pipeline.Chip, slot *summarizationSlot[T]) error {
			if err := emit(c, &slot.hook); err != nil {
				return err
			}
			slot.result.Index, slot.result.Name = c.Index, c.Name
			return request.Emit(slot.result)
		})
}

func (e *Engine) resizeExpression(result *Result) {
	setCount := len(e.design.Sets)
	result.Values, result.StandardErrors = stats.Resize(result.Values, setCount), stats.Resize(result.StandardErrors, setCount)
}

// runPrepare does the part of a summarization that depends on one chip alone.
func (e *Engine) runPrepare(ctx context.Context, request Request) (*RunSummary, error) {
	method := e.selectMethod(request.Batch)
	return e.streamChips(ctx, request,
		func(c *pipeline.Chip, slot *summarizationSlot[struct{}]) error {
			slot.result = Result{Index: c.Index, Name: c.Name, Values: stats.Resize(slot.result.Values, e.getPreparedLength())}
			method.writePrepared(e, c, &slot.input, slot.result.Values)
			slot.result.Values = pipeline.AppendRevision(slot.result.Values, e.design.Revision)
			return nil
		},
		func(_ *pipeline.Chip, slot *summarizationSlot[struct{}]) error { return request.Emit(slot.result) })
}

func (e *Engine) getPreparedLength() int { return e.selectMethod(Batch{}).getPreparedLength(e) }
