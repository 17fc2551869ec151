package main

import (
	"context"

	"psaa/goengine"
)

// matrixFlags are shared by the commands that write one column per chip.
type matrixFlags struct {
	chipFlags
	outputFlag
}

func getValues(result goengine.Result) []float64         { return result.Values }
func getLogSD(result goengine.Result) []float64          { return result.LogSD }
func getStandardErrors(result goengine.Result) []float64 { return result.StandardErrors }

func (f *matrixFlags) writeValues(ctx context.Context, options goengine.Options, task goengine.Task) error {
	return f.writeMatrices(ctx, options, job{request: goengine.Request{Task: task}}, &chipMatrix{path: f.Output, getColumn: getValues})
}

type backgroundCommand struct {
	matrixFlags
	SD        bool `name:"sd" help:"Write the standard deviation of ln PM about ln background, instead of the background."`
	Fallbacks bool `help:"Add the column fallback: 1 where the probe's sequence could not be used."`
}

func (c *backgroundCommand) Run(ctx context.Context, options goengine.Options) error {
	matrix := &chipMatrix{path: c.Output, getColumn: getValues, hasFallbackColumn: c.Fallbacks}
	if c.SD {
		matrix.getColumn = getLogSD
	}
	return c.writeMatrices(ctx, options, job{request: goengine.Request{Task: goengine.TaskBackground}}, matrix)
}

type correctCommand struct{ matrixFlags }

func (c *correctCommand) Run(ctx context.Context, options goengine.Options) error {
	return c.writeValues(ctx, options, goengine.TaskCorrect)
}

type callsCommand struct{ matrixFlags }

func (c *callsCommand) Run(ctx context.Context, options goengine.Options) error {
	return c.writeValues(ctx, options, goengine.TaskCalls)
}

type expressionCommand struct {
	matrixFlags
	SE        tablePath `name:"se" placeholder:"FILE" help:"Also write the standard error of each value, as a table of the same shape."`
	Reference string    `placeholder:"FILE" help:"Process each chip independently, on the scale of this frozen reference."`
	Normalize bool      `default:"${normalize}" negatable:"" help:"Normalize the chips before summarization."`
}

func (c *expressionCommand) Run(ctx context.Context, options goengine.Options) error {
	reference, err := readReference(c.Reference)
	if err != nil {
		return err
	}
	matrices := []*chipMatrix{{path: c.Output, getColumn: getValues}}
	if c.SE != "" {
		// The main output is last, so that a closed pipe does not prevent this one.
		matrices = []*chipMatrix{{path: c.SE, getColumn: getStandardErrors}, matrices[0]}
	}
	request := goengine.Request{Task: goengine.TaskExpression, Reference: reference}
	return c.writeMatrices(ctx, options, job{request: request, otherInputs: []string{c.Reference}}, matrices...)
}

type fitCommand struct {
	chipFlags
	outputFlag
}

func (c *fitCommand) Run(ctx context.Context, options goengine.Options) error {
	return c.runJob(ctx, options, job{
		request: goengine.Request{Task: goengine.TaskFit},
		outputs: []string{string(c.Output)},
		write:   func(summary *goengine.RunSummary) error { return c.Output.writeTable(ctx, summary.Fits) },
	})
}
