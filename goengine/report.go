package goengine

import (
	"context"
	"slices"

	"psaa/goengine/background/rma"
	"psaa/goengine/internal/pipeline"
	"psaa/goengine/internal/stats"
	"psaa/goengine/quality"
	"psaa/goengine/report"
	"psaa/goengine/samplesheet"
	"psaa/goengine/simulate"
	"psaa/goengine/table"
)

// runReport executes TaskReport. It reads each chip once, and compares it with the other chips or with the reference's.
func (e *Engine) runReport(ctx context.Context, request Request) (*RunSummary, error) {
	sheet, sheetRows, err := matchSamples(request)
	if err != nil {
		return nil, err
	}
	config, warnings, err := e.newReportConfig(ctx, request.Reference)
	if err != nil {
		return nil, err
	}
	collector, err := quality.NewCollector(config)
	if err != nil {
		return nil, err
	}
	defer collector.Close()

	var rows []int // of the chips that are not skipped
	request.Task, request.Emit = TaskExpression, func(result Result) error {
		rows = append(rows, sheetRows[result.Index])
		return nil
	}
	summary, err := e.summarizeAndMeasure(ctx, request, collector, func(int) bool { return true })
	if err != nil {
		return nil, err
	}
	results, err := collector.Finalize(ctx, quality.NewCovariates(sheet, rows), request.Progress.begin("images", len(summary.Chips)))
	if err != nil {
		return nil, err
	}
	batch := &report.Batch{
		Results: results, Title: request.Title, Model: e.options.Model, Design: e.design, ChipType: summary.ChipType,
		Skipped: summary.Skipped, Notes: summary.Notes, Warnings: slices.Concat(summary.Warnings, warnings),
		IsSimulated: summary.ChipType == simulate.ChipType || slices.Contains(e.design.ChipTypes, simulate.ChipType),
	}
	summary.Tables, summary.Warnings = []*table.Table{report.NewTable(batch)}, slices.Concat(batch.Warnings, batch.ListFindings())
	if summary.HTML, err = report.Render(ctx, e.options.Threads, batch); err != nil {
		return nil, err
	}
	summary.MultiQC, err = report.EncodeMultiQC(batch)
	return summary, err
}

// matchSamples returns the columns of request.Samples that do not name the chips, and each chip's row.
func matchSamples(request Request) (sheet *table.Table, rows []int, err error) {
	if request.Samples == nil {
		return new(table.Table), make([]int, len(request.Batch.Names)), nil
	}
	rows, err = samplesheet.Match(request.Samples, request.Batch.Names)
	columns := slices.DeleteFunc(slices.Clone(request.Samples.Columns), func(column table.Column) bool {
		_, err := samplesheet.Match(table.New("", column), request.Batch.Names)
		return err == nil
	})
	return table.New(request.Samples.Name, columns...), rows, err
}

func (e *Engine) newReportConfig(ctx context.Context, reference *Reference) (config quality.Config, warnings []string, err error) {
	config = quality.Config{Design: e.design, ThreadCount: e.getWorkerCount()}
	features, err := e.GetFeatures(ctx)
	if err != nil {
		return config, nil, err
	}
	if symbols := features.Column("symbol"); symbols != nil {
		config.Symbols = symbols.Text
	}
	if reference != nil {
		config.Baseline, warnings, err = e.decodeBaseline(reference)
	}
	return config, warnings, err
}

// summarizeAndMeasure runs a summarization, and adds to collector the chips whose index in the batch isMeasured accepts.
func (e *Engine) summarizeAndMeasure(ctx context.Context, request Request, collector *quality.Collector, isMeasured func(index int) bool) (*RunSummary, error) {
	type scratch struct {
		measurement quality.Measurement
		pValues     []float64
	}
	emit := request.Emit
	request.Emit = func(result Result) error {
		if isMeasured(result.Index) {
			if err := collector.AddExpression(result.Values); err != nil {
				return err
			}
		}
		return emit(result)
	}
	return e.summarize(ctx, request,
		func(c *pipeline.Chip, s *scratch) error {
			if !isMeasured(c.Index) {
				return nil
			}
			collector.MeasureScan(&s.measurement, &c.Validated)
			if fit, isRMA := c.Corrector.(*rma.Corrector); isRMA {
				s.measurement.SetBackground(fit.Mu, fit.Sigma/fit.Mu)
			} else if c.Estimate != nil {
				s.pValues = stats.Resize(s.pValues, len(e.design.Sets))
				e.detector().ComputePValues(c.PM, c.Estimate, s.pValues)
				s.measurement.SetEstimate(c.Estimate, s.pValues)
			}
			return nil
		},
		func(c *pipeline.Chip, s *scratch) error {
			if !isMeasured(c.Index) {
				return nil
			}
			return collector.AddChip(c.Name, c.Scan.ScanDate, &s.measurement)
		})
}
