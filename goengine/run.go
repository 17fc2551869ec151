package goengine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"psaa/goengine/background"
	"psaa/goengine/internal/pipeline"
	"psaa/goengine/internal/stats"
	"psaa/goengine/table"
)

// Task selects what a run computes.
type Task string

// The tasks. Each also fills RunSummary.Fits.
const (
	TaskFit        Task = "fit"        // emits nothing
	TaskBackground Task = "background" // by annotation row: the background in raw units, and its LogSD
	TaskCorrect    Task = "correct"    // by annotation row: the signal in raw units
	TaskExpression Task = "expression" // by set: log2 expression
	TaskCalls      Task = "calls"      // by set: the detection p-value
	TaskPrepare    Task = "prepare"    // an opaque vector, for a later run with Batch.Prepared
	TaskReference  Task = "reference"  // as TaskExpression, and fills RunSummary.Reference
	TaskReport     Task = "report"     // fills RunSummary.HTML, MultiQC and Tables
	TaskAnalyse    Task = "analyse"    // fills RunSummary.Tables
)

// HasColumns reports whether the output of t is the matrix that Request.Emit receives.
func (t Task) HasColumns() bool {
	return t.isByRow() || t == TaskExpression || t == TaskCalls || t == TaskPrepare
}

func (t Task) isByRow() bool { return t == TaskBackground || t == TaskCorrect }

// Request is one run.
type Request struct {
	Task  Task
	Batch Batch
	// Emit is called for one chip at a time, in order. It may be nil.
	Emit     func(Result) error
	Progress Progress
	// OmitCoefficients saves the time of computing the coefficient columns of RunSummary.Fits.
	OmitCoefficients bool

	Reference *Reference   // TaskExpression and TaskReport: process each chip alone, on this reference's scale
	Title     string       // TaskReport
	Samples   *table.Table // TaskReport: a table with a column of chip names; may be nil
	Analysis  Analysis     // TaskAnalyse
}

// Result is one chip's column. Its slices are valid only during the call of Request.Emit.
type Result struct {
	Index          int // in the batch; skipped chips leave gaps
	Name           string
	Values         []float64 // one for each row of Engine.GetLabels; NaN is missing
	LogSD          []float64 // TaskBackground: the standard deviation of ln PM about ln Values
	StandardErrors []float64 // TaskExpression: of Values
}

// RunSummary is the result of a run, apart from the columns that were emitted.
type RunSummary struct {
	pipeline.Summary
	Tables        []*table.Table // TaskReport and TaskAnalyse
	HTML, MultiQC []byte         // TaskReport
	Reference     *Reference     // TaskReference
}

// Run executes a request. It may emit results before it returns an error.
func (e *Engine) Run(ctx context.Context, request Request) (*RunSummary, error) {
	request.Reference = e.migrateReference(request.Reference)
	if err := e.checkRequest(request); err != nil {
		return nil, err
	}
	defer limitGarbage(e.design.CellCount())()
	if request.Emit == nil {
		request.Emit = func(Result) error { return nil }
	}
	switch request.Task {
	case TaskFit:
		return e.streamChips(ctx, request, ignoreChip, ignoreChip)
	case TaskBackground:
		return e.emitByChip(ctx, request, func(c *pipeline.Chip, result *Result) error {
			result.Values = e.design.GatherRows(result.Values, c.Estimate.Level)
			result.LogSD = e.design.GatherRows(result.LogSD, c.Estimate.LogSD)
			return nil
		})
	case TaskCorrect:
		return e.emitByChip(ctx, request, func(c *pipeline.Chip, result *Result) error {
			c.Corrector.Correct(c.PM)
			result.Values = e.design.GatherRows(result.Values, c.PM)
			return nil
		})
	case TaskCalls:
		return e.emitByChip(ctx, request, func(c *pipeline.Chip, result *Result) error {
			result.Values = stats.Resize(result.Values, len(e.design.Sets))
			e.detector().ComputePValues(c.PM, c.Estimate, result.Values)
			return nil
		})
	case TaskReference:
		return e.runReference(ctx, request)
	case TaskPrepare:
		return e.runPrepare(ctx, request)
	case TaskExpression:
		return e.summarize(ctx, request, ignoreChip, ignoreChip)
	case TaskReport:
		return e.runReport(ctx, request)
	case TaskAnalyse:
		return e.runAnalysis(ctx, request)
	}
	return nil, NewOptionError("there is no task %q", request.Task)
}

func (e *Engine) checkRequest(request Request) error {
	task, batch := request.Task, request.Batch
	switch {
	case len(batch.Names) == 0:
		return NewOptionError("no chips were given")
	case request.Reference != nil && task != TaskExpression && task != TaskReport:
		return NewOptionError("a reference applies to expression and report, not to %s", task)
	case batch.Corrected && batch.Prepared:
		return NewOptionError("chips cannot be both corrected and prepared")
	case !batch.IsRaw() && task != TaskExpression && task != TaskReference:
		return NewOptionError("%s needs raw chips, not corrected or prepared ones", task)
	case batch.IsRaw() && e.model == nil:
		return NewOptionError("this engine was opened for corrected or prepared chips only")
	case !e.hasEstimate() && (task == TaskBackground || task == TaskCalls):
		return fmt.Errorf("%w: %s gives no background by probe and no calls; use one of %s", background.ErrUnsupportedDesign,
			e.options.Model, strings.Join(listModels(func(entry modelEntry) bool { return entry.isSequenceBased }), ", "))
	}
	if err := e.design.CheckScanShape(batch.Columns, batch.Rows); err != nil {
		return err
	}
	if err := checkMemory(e.estimateMemory(task).getMinimum(), e.design.CellCount()); err != nil {
		return err
	}
	if task == TaskAnalyse { // it fits several models, and so reads the options of all
		return nil
	}
	if request.Reference != nil {
		if err := e.checkReference(request.Reference); err != nil {
			return err
		}
	}
	return e.options.checkModelReads(e.options.listChanged()...)
}

// GetRowCount returns the length of each Result.Values of a task.
func (e *Engine) GetRowCount(task Task) int {
	switch {
	case task == TaskPrepare:
		return e.getPreparedLength() + 1 // see pipeline.AppendRevision
	case task.isByRow():
		return len(e.design.RowProbe)
	}
	return len(e.design.Sets)
}

// GetLabels returns the row labels of a task's results: probeset, x and y for annotation rows, in their
// order; probeset for sets, in the byte order of their names; and no column for TaskPrepare.
// At LevelGene the first column is named gene.
func (e *Engine) GetLabels(task Task) *table.Table {
	d := e.design
	switch {
	case task == TaskPrepare:
		return table.New(string(task))
	case !task.isByRow():
		return table.New(string(task), table.Text(e.options.Level, slices.Clip(d.Sets)))
	}
	xs, ys := make([]int32, len(d.RowProbe)), make([]int32, len(d.RowProbe))
	for row, probe := range d.RowProbe {
		position := d.GetPosition(d.PM[probe])
		xs[row], ys[row] = position.X, position.Y
	}
	return table.New(string(task), table.Text(e.options.Level, d.ListRowSets()), table.Ints("x", xs), table.Ints("y", ys))
}
