package goengine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"psaa/goengine/chip"
	"psaa/goengine/expression"
	"psaa/goengine/expression/robust"
	"psaa/goengine/internal/pipeline"
)

// method is one way from fitted chips to expression values.
type method interface {
	// setInput converts a chip of batch. It may overwrite c.PM.
	setInput(e *Engine, c *pipeline.Chip, batch Batch, input *methodInput) error
	// writePrepared stores a raw chip as the vector from which setInput can continue.
	writePrepared(e *Engine, c *pipeline.Chip, input *methodInput, prepared []float64)
	getPreparedLength(e *Engine) int
	newBatch(e *Engine) (methodBatch, error)
	// allocateModel returns the storage into which a reference file is read.
	allocateModel(info *ReferenceInfo) frozenModel
	newSummarizer(ctx context.Context, e *Engine, model frozenModel) (func(*methodInput, *Result), error)
}

// methodBatch collects chips and summarizes them together.
type methodBatch interface {
	io.Closer
	add(*methodInput) error
	summarize(ctx context.Context, results *expression.Results, progress Progress) (frozenModel, error)
}

// frozenModel holds the parameters that a method has fitted to a batch.
type frozenModel interface{ ListVectors() []any }

// methodInput is one chip as a method reads it. Later chips reuse its buffers.
type methodInput struct {
	sample  robust.Sample
	scratch robust.Scratch

	ranked    *expression.Ranked
	buffer    expression.Ranked
	corrector expression.Corrector
}

// methodID identifies a method in a reference file. A change of its results requires a new version.
type methodID struct {
	Method        string `json:"method"`
	MethodVersion int    `json:"method_version"`
}

var (
	defaultRobust = robustMethod{}
	defaultPolish = polishMethod{}
	// format1MethodID is implied by reference files of format version 1.
	format1MethodID = methodID{"median_polish", 1}

	methodsByID = map[methodID]method{
		{"robust", 1}:        defaultRobust,
		{"median_polish", 2}: defaultPolish,
		format1MethodID:      polishMethod{correction: expression.Correction{Threshold: 2, Offset: 1}},
	}
)

// selectMethod returns the robust method wherever it has its inputs: raw PMs, their backgrounds, and permission to normalize.
func (e *Engine) selectMethod(batch Batch) method {
	if e.hasEstimate() && e.options.Normalize && !batch.Corrected {
		return defaultRobust
	}
	return defaultPolish
}

func checkPreparedLength(e *Engine, m method, prepared []float64) error {
	if expected := m.getPreparedLength(e); len(prepared) != expected {
		return fmt.Errorf("%w: it has %d prepared values, and %s with the model %s needs %d",
			chip.ErrChipTypeMismatch, len(prepared), e.design.Source, e.options.Model, expected)
	}
	return nil
}

type robustMethod struct{}

func (e *Engine) getRobustOptions() robust.Options {
	return robust.Options{Threads: e.options.Threads, LevelUsesOwnPM: e.options.getModelEntry().usesOwnPM}
}

func (m robustMethod) setInput(e *Engine, c *pipeline.Chip, batch Batch, input *methodInput) error {
	if !batch.Prepared {
		input.sample.Encode(e.design, c.PM, c.Estimate)
		return nil
	}
	if err := checkPreparedLength(e, m, c.Scan.Values); err != nil {
		return err
	}
	return input.sample.ReadPrepared(c.Scan.Values)
}

func (robustMethod) writePrepared(e *Engine, c *pipeline.Chip, input *methodInput, prepared []float64) {
	input.sample.Encode(e.design, c.PM, c.Estimate)
	input.sample.WritePrepared(prepared)
}

func (robustMethod) getPreparedLength(e *Engine) int { return robust.GetPreparedLength(e.design) }

func (robustMethod) newBatch(e *Engine) (methodBatch, error) {
	batch, err := robust.NewBatch(e.design, e.getRobustOptions())
	return robustBatch{batch}, err
}

func (robustMethod) allocateModel(info *ReferenceInfo) frozenModel {
	return robust.NewModel(info.MemberCount, info.SetCount, info.ChipCount)
}

func (robustMethod) newSummarizer(ctx context.Context, e *Engine, model frozenModel) (func(*methodInput, *Result), error) {
	summarizer, err := robust.NewSummarizer(ctx, e.design, model.(*robust.Model), e.getRobustOptions())
	return func(input *methodInput, result *Result) {
		summarizer.Summarize(&input.sample, &input.scratch, result.Values, result.StandardErrors)
	}, err
}

type robustBatch struct{ *robust.Batch }

func (b robustBatch) add(input *methodInput) error { return b.Add(&input.sample) }

func (b robustBatch) summarize(ctx context.Context, results *expression.Results, progress Progress) (frozenModel, error) {
	return b.Summarize(ctx, results, progress.begin)
}

// polishMethod corrects each chip, and then applies quantile normalization and median polish.
type polishMethod struct {
	// correction, unless it is zero, replaces the default for the models that estimate a background.
	correction expression.Correction
}

func (m polishMethod) setInput(e *Engine, c *pipeline.Chip, batch Batch, input *methodInput) error {
	input.ranked = &input.buffer
	switch {
	case batch.Prepared:
		if err := checkPreparedLength(e, m, c.Scan.Values); err != nil {
			return err
		}
		if slices.ContainsFunc(c.Scan.Values, func(value float64) bool { return !chip.IsValid(value) && !math.IsNaN(value) }) {
			return errors.New("the prepared vector has a value that is not positive and finite")
		}
		if input.buffer.Rank(c.Scan.Values, e.design.GetNormalizedProbes()); len(input.buffer.Sorted) == 0 {
			return errors.New("the prepared vector has no PM values")
		}
	case c.Estimate != nil && m.correction != expression.Correction{}:
		input.corrector.Apply(m.correction, c.PM, c.Estimate)
		input.buffer.Rank(c.PM, e.design.GetNormalizedProbes())
	default:
		input.ranked = e.rankSignals(c, &input.buffer)
	}
	return nil
}

func (polishMethod) writePrepared(_ *Engine, c *pipeline.Chip, _ *methodInput, prepared []float64) {
	c.Corrector.Correct(c.PM)
	copy(prepared, c.PM)
}

func (polishMethod) getPreparedLength(e *Engine) int { return e.design.ProbeCount() }

func (polishMethod) newBatch(e *Engine) (methodBatch, error) {
	batch, err := expression.NewPolishBatch(e.design, e.options.Normalize)
	return polishBatch{batch, len(e.design.Sets), e.options.Threads}, err
}

func (polishMethod) allocateModel(info *ReferenceInfo) frozenModel {
	if info.Settings[normalizeSetting] == "false" {
		return expression.NewPolishModel(info.MemberCount, 0)
	}
	return expression.NewPolishModel(info.MemberCount, cmp.Or(info.NormalizedCount, info.MemberCount))
}

func (polishMethod) newSummarizer(_ context.Context, e *Engine, model frozenModel) (func(*methodInput, *Result), error) {
	summarizer := expression.NewPolishSummarizer(e.design, model.(*expression.PolishModel))
	return func(input *methodInput, result *Result) {
		summarizer.Summarize(input.ranked, result.Values, result.StandardErrors)
	}, nil
}

type polishBatch struct {
	*expression.PolishBatch
	setCount, threads int
}

func (b polishBatch) add(input *methodInput) error { return b.Add(input.ranked) }

func (b polishBatch) summarize(ctx context.Context, results *expression.Results, progress Progress) (frozenModel, error) {
	return b.Summarize(ctx, results, b.threads, progress.begin("sets", b.setCount))
}
