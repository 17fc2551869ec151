package job

import (
	"context"
	"slices"

	"psaa/goengine"
)

// columnWriter fills the caller's matrices, which have a column for each chip of the batch.
type columnWriter struct {
	values, logSD, standardErrors Matrix // the last two may be empty
	writtenColumns                []int32
}

func (w *columnWriter) acquireBuffers(ctx context.Context, t task, engine *goengine.Engine, request goengine.Request, hasStandardErrors bool) (err error) {
	acquire := func(name string, matrix *Matrix) {
		if err == nil {
			*matrix, err = t.buffers.acquireOutput(ctx, name, engine.GetRowCount(request.Task), len(request.Batch.Names))
		}
	}
	t.results.addColumns("rows", engine.GetLabels(request.Task).Columns...)
	acquire(valuesBuffer, &w.values)
	if request.Task == goengine.TaskBackground {
		t.results.addColumns("rows", engine.GetFallbacks())
		acquire(logSDBuffer, &w.logSD)
	}
	if hasStandardErrors {
		acquire(standardErrorsBuffer, &w.standardErrors)
	}
	return err
}

func (w *columnWriter) writeColumn(result goengine.Result) error {
	write := func(matrix Matrix, values []float64) {
		column := matrix.getColumn(result.Index)
		copy(column, values)
		CanonicalizeNaNs(column)
	}
	write(w.values, result.Values)
	write(w.logSD, result.LogSD)
	write(w.standardErrors, result.StandardErrors)
	w.writtenColumns = append(w.writtenColumns, int32(result.Index))
	return nil
}

func (w *columnWriter) fillSkippedColumns() {
	for index := range w.values.ColumnCount {
		if _, isWritten := slices.BinarySearch(w.writtenColumns, int32(index)); !isWritten {
			for _, matrix := range []Matrix{w.values, w.logSD, w.standardErrors} {
				copy(matrix.getColumn(index), slices.Repeat([]float64{missingValue}, matrix.RowCount))
			}
		}
	}
}
