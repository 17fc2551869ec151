package main

import (
	"context"

	"psaa/goengine"
	"psaa/goengine/spill"
	"psaa/goengine/table"
)

// chipMatrix is an output table with one column per chip. It spills the columns to disk and writes blocks of rows.
type chipMatrix struct {
	path              tablePath
	getColumn         func(goengine.Result) []float64
	hasFallbackColumn bool

	labels    *table.Table
	chipNames []string
	values    *spill.Matrix[float64]
}

// writeMatrices runs j.request, and writes its results to each of matrices in order.
func (f *chipFlags) writeMatrices(ctx context.Context, options goengine.Options, j job, matrices ...*chipMatrix) error {
	forEachMatrix := func(step func(*chipMatrix) error) error {
		for _, matrix := range matrices {
			if err := step(matrix); err != nil {
				return err
			}
		}
		return nil
	}
	for _, matrix := range matrices {
		j.outputs = append(j.outputs, string(matrix.path))
		defer matrix.close()
	}
	j.request.OmitCoefficients = true
	j.request.Emit = func(result goengine.Result) error {
		return forEachMatrix(func(m *chipMatrix) error { return m.addChip(result) })
	}
	j.prepare = func(engine *goengine.Engine, request *goengine.Request) error {
		return forEachMatrix(func(m *chipMatrix) error { return m.open(engine, request.Task) })
	}
	j.write = func(*goengine.RunSummary) error {
		return forEachMatrix(func(m *chipMatrix) error { return m.path.writeBlocks(ctx, m.forEachBlock) })
	}
	return f.runJob(ctx, options, j)
}

func (m *chipMatrix) open(engine *goengine.Engine, task goengine.Task) (err error) {
	m.labels = engine.GetLabels(task)
	if m.hasFallbackColumn {
		m.labels.Columns = append(m.labels.Columns, engine.GetFallbacks())
	}
	m.values, err = spill.New[float64](m.labels.Len())
	return err
}

func (m *chipMatrix) close() {
	if m.values != nil {
		_ = m.values.Close()
	}
}

func (m *chipMatrix) addChip(result goengine.Result) error {
	m.chipNames = append(m.chipNames, result.Name)
	return m.values.Write(len(m.chipNames)-1, 0, m.getColumn(result))
}

// forEachBlock reuses its buffer: a block is valid only during the call of visit.
func (m *chipMatrix) forEachBlock(visit func(*table.Table) error) error {
	const valuesPerBlock = 1 << 21
	chipCount, totalRowCount := len(m.chipNames), m.labels.Len()
	maxRowCount := min(max(valuesPerBlock/chipCount, 1), totalRowCount)
	buffer := make([]float64, maxRowCount*chipCount)
	for from := 0; from < totalRowCount; from += maxRowCount {
		block := m.labels.Rows(from, min(from+maxRowCount, totalRowCount))
		rowCount := block.Len()
		if err := m.values.ReadRows(from, from+rowCount, buffer[:rowCount*chipCount]); err != nil {
			return err
		}
		for i, name := range m.chipNames {
			block.Columns = append(block.Columns, table.Floats(name, buffer[i*rowCount:][:rowCount]))
		}
		if err := visit(block); err != nil {
			return err
		}
	}
	return nil
}
