package analysis

import (
	"context"
	"slices"

	"psaa/goengine/background"
	"psaa/goengine/background/affinity"
	"psaa/goengine/background/rma"
	"psaa/goengine/chip"
	"psaa/goengine/fold"
	"psaa/goengine/table"
)

// Config holds the inputs that all analyses share.
type Config struct {
	Design      *chip.Design
	EnergyModel *fold.Model
	Attenuation affinity.Attenuation
	Threads     int
	// ModelNames lists the background models that Design supports, and NewModel prepares a model by name.
	ModelNames []string
	NewModel   func(ctx context.Context, name string) (background.Model, error)
}

// Analysis is an analysis prepared for a chip type.
type Analysis struct {
	// Measure adds a chip's rows to w. Calls with different workspaces may be concurrent. It is nil if no chip is needed.
	Measure func(scan *chip.ValidatedScan, w *Workspace) error
	// Finalize adds the tables that summarize all chips. It may be nil.
	Finalize func(results *Results) error
}

// Results accumulates the output of an analysis.
type Results struct {
	Tables []*table.Table // in the order of their first rows
}

// getTable returns the named table, and creates it if needed.
func (r *Results) getTable(name string) *table.Table {
	if i := slices.IndexFunc(r.Tables, func(t *table.Table) bool { return t.Name == name }); i >= 0 {
		return r.Tables[i]
	}
	r.Tables = append(r.Tables, table.New(name))
	return r.Tables[len(r.Tables)-1]
}

// groupColumn splits a numeric column of the named table by keyColumn. The keys are in the order of their first rows.
func (r *Results) groupColumn(tableName, keyColumn, valueColumn string) (keys []string, values map[string][]float64) {
	t := r.getTable(tableName)
	column, values := t.Column(valueColumn), map[string][]float64{}
	for i, key := range t.Column(keyColumn).Text {
		if values[key] == nil {
			keys = append(keys, key)
		}
		if column.Floats != nil {
			values[key] = append(values[key], column.Floats[i])
		} else {
			values[key] = append(values[key], float64(column.Ints[i]))
		}
	}
	return keys, values
}

// Workspace holds the rows of one chip, and buffers that the next chip reuses. The zero value is ready.
type Workspace struct {
	chipName string
	rows     []row

	sample   affinity.Sample
	fitters  map[background.Model]background.Fitter
	estimate *background.Estimate
	rma      rma.Corrector
}

type row struct {
	tableName string
	fields    []table.Field
}

// Reset discards the rows of the previous chip.
func (w *Workspace) Reset(chipName string) { w.chipName, w.rows = chipName, w.rows[:0] }

// AppendTo adds the chip's rows to results.
func (w *Workspace) AppendTo(results *Results) {
	for _, r := range w.rows {
		results.getTable(r.tableName).Append(r.fields...)
	}
}

func (w *Workspace) addRow(tableName string, fields ...table.Field) {
	w.rows = append(w.rows, row{tableName, append([]table.Field{table.NewField("chip", w.chipName)}, fields...)})
}

// fitModel returns an estimate that is valid until the next call.
func (w *Workspace) fitModel(d *chip.Design, model background.Model, scan *chip.ValidatedScan) (*background.Estimate, error) {
	if w.fitters == nil {
		w.fitters, w.estimate = map[background.Model]background.Fitter{}, background.NewEstimate(d.ProbeCount())
	}
	if w.fitters[model] == nil {
		w.fitters[model] = model.NewFitter()
	}
	return w.estimate, w.fitters[model].Fit(scan, w.estimate)
}

// probeType is the PMs or the MMs of a design, by probe.
type probeType struct {
	name       string
	cells      []int32
	sequences  []string
	folds      []fold.Result
	regression *affinity.Regression
}

func (c Config) newProbeTypes(ctx context.Context) ([]probeType, error) {
	d := c.Design
	folds, err := c.EnergyModel.FoldAll(ctx, d.Sequence, c.Threads, nil)
	if err != nil {
		return nil, err
	}
	types := []probeType{{"PM", d.PM, d.Sequence, folds, affinity.NewPMRegression(d, folds)}}
	if !d.Paired {
		return types, nil
	}
	sequences := d.ComputeMismatchSequences()
	if folds, err = c.EnergyModel.FoldAll(ctx, sequences, c.Threads, nil); err != nil {
		return nil, err
	}
	return append(types, probeType{"MM", d.MM, sequences, folds, affinity.NewMMRegression(d, sequences, folds)}), nil
}
