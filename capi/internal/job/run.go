package job

import (
	"cmp"
	"context"
	"fmt"

	"psaa/goengine"
	"psaa/goengine/atomicfile"
	"psaa/goengine/chip"
	"psaa/goengine/table"
)

// outputOption is an option of the tasks whose result is the content of a file.
type outputOption struct {
	Output string `json:"output"`
}

// writeOutput does nothing if path is empty.
func writeOutput(path string, content []byte) error {
	if path == "" {
		return nil
	}
	return atomicfile.WriteBytes(path, content)
}

// runOptions are the options that only some engine tasks accept.
type runOptions struct {
	common struct {
		OmitCoefficients bool   `json:"omit_coefficients"`
		Digest           string `json:"digest"` // from the task describe in another process
	}
	output   outputOption
	analysis goengine.Analysis
	features featuresOption
	errors   struct {
		StandardErrors bool `json:"standard_errors"`
	}
	report struct {
		Title   string `json:"title"`
		MultiQC string `json:"multiqc"`
	}
}

type featuresOption struct {
	Features bool `json:"features"`
}

// listTargets returns the structs into which the options of engineTask are decoded.
func (o *runOptions) listTargets(engineTask goengine.Task) []any {
	return append(map[goengine.Task][]any{
		goengine.TaskExpression: {&o.features, &o.errors},
		goengine.TaskCalls:      {&o.features},
		goengine.TaskReference:  {&o.output},
		goengine.TaskReport:     {&o.output, &o.report},
		goengine.TaskAnalyse:    {&o.analysis},
	}[engineTask], &o.common)
}

// runEngineTask runs one of the tasks of Engine.Run.
func runEngineTask(ctx context.Context, t task, engineTask goengine.Task) error {
	var options runOptions
	source, err := decodeSource(t, options.listTargets(engineTask)...)
	if err != nil {
		return err
	}
	request := goengine.Request{
		Task: engineTask, Progress: t.progress, OmitCoefficients: options.common.OmitCoefficients,
		Title: options.report.Title, Analysis: options.analysis,
	}
	if request.Reference, err = readReferenceInput(t.inputs); err != nil {
		return err
	}
	engine, batch, err := source.open(ctx, t, options.output.Output, options.report.MultiQC)
	if err != nil {
		return err
	}
	if expected := options.common.Digest; expected != "" && expected != computeDigest(engine.GetDesign()) {
		return fmt.Errorf("%w: this process found the annotation %s, which differs from the calling process's; set the option packages to a shared directory",
			chip.ErrChipTypeMismatch, engine.GetDesign().Source)
	}
	request.Batch = batch
	switch engineTask {
	case goengine.TaskReport:
		request.Samples, err = t.inputs.getSampleTable("samples", batch.Names)
	case goengine.TaskAnalyse:
		request.Analysis.Concentrations, err = t.inputs.getSampleTable("concentrations", batch.Names)
	}
	if err != nil {
		return err
	}
	if options.features.Features {
		if err := addFeatures(ctx, t.results, engine); err != nil {
			return err
		}
	}
	var writer columnWriter
	if engineTask.HasColumns() {
		if err := writer.acquireBuffers(ctx, t, engine, request, options.errors.StandardErrors); err != nil {
			return err
		}
		request.Emit = writer.writeColumn
	}
	summary, err := engine.Run(ctx, request)
	if err != nil {
		return err
	}
	addSummary(t.results, source, engine, summary)
	switch {
	case engineTask.HasColumns():
		writer.fillSkippedColumns()
		t.results.addColumns("chips", table.Ints("column", writer.writtenColumns))
	case engineTask == goengine.TaskReference:
		return addReference(t.results, summary.Reference, options.output.Output)
	case engineTask == goengine.TaskReport:
		t.results.addBytes("report", "content", summary.HTML)
		t.results.addBytes("report", "multiqc", summary.MultiQC)
		return cmp.Or(writeOutput(options.output.Output, summary.HTML), writeOutput(options.report.MultiQC, summary.MultiQC))
	}
	return nil
}
