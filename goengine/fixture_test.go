package goengine_test

import (
	"context"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/affy/cel"
	"psaa/goengine/chip"
	"psaa/goengine/simulate"
	"psaa/goengine/table"
	"psaa/internal/shareddata"
)

const (
	u95Table     = "HG-U95Av2_probe_tab.gz"
	u133Table    = "HG-U133A_entrez_probes.tsv.gz"
	clariomTable = "Clariom_S_Human_probes.tsv.gz"
)

// experiment is a batch of chips in memory, with their annotation.
type experiment struct {
	annotation *chip.Annotation
	names      []string
	scans      []chip.Intensities
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func newFileInput(role annotation.Role, path string) annotation.Input {
	return annotation.Input{Files: map[annotation.Role]annotation.File{role: {Path: path}}}
}

func loadChips(t testing.TB, input annotation.Input, paths []string) *experiment {
	t.Helper()
	e := &experiment{annotation: must(annotation.Read(input))(t), names: cel.GetChipNames(paths), scans: make([]chip.Intensities, len(paths))}
	for i, path := range paths {
		if err := cel.Read(cel.File{Path: path}, &e.scans[i]); err != nil {
			t.Fatal(err)
		}
	}
	return e
}

func simulateChips(t testing.TB, changes ...func(*simulate.Options)) *experiment {
	t.Helper()
	options, directory := simulate.DefaultOptions(), t.TempDir()
	for _, change := range changes {
		change(&options)
	}
	paths := must(simulate.Write(t.Context(), directory, options))(t)
	return loadChips(t, newFileInput(annotation.RoleProbes, filepath.Join(directory, "probes.tsv")), paths)
}

func listRealChips(t testing.TB, directory string) []string {
	t.Helper()
	return shareddata.Glob(t, "data/"+directory+"/*.CEL*")
}

func newRealTableInput(t testing.TB, tableName string) annotation.Input {
	t.Helper()
	return newFileInput(annotation.RoleProbes, shareddata.Path(t, "data/annotation/"+tableName))
}

func loadRealChips(t testing.TB, directory, tableName string) *experiment {
	t.Helper()
	return loadChips(t, newRealTableInput(t, tableName), listRealChips(t, directory))
}

// loadRealChip loads the first chip of a directory.
func loadRealChip(t testing.TB, directory, tableName string) *experiment {
	t.Helper()
	return loadChips(t, newRealTableInput(t, tableName), listRealChips(t, directory)[:1])
}

func newOptions(model string) goengine.Options {
	options := goengine.DefaultOptions()
	options.Model = model
	return options
}

// selectChips returns copies of the chips at indices.
func (e *experiment) selectChips(indices ...int) *experiment {
	selected := &experiment{annotation: e.annotation}
	for _, i := range indices {
		scan := e.scans[i]
		scan.Values = slices.Clone(scan.Values)
		selected.names, selected.scans = append(selected.names, e.names[i]), append(selected.scans, scan)
	}
	return selected
}

// transformProbes returns the same chips with a copy of the annotation. It has the probes for which transform returns true.
func (e *experiment) transformProbes(transform func(*chip.Probe) bool) *experiment {
	copied := *e.annotation
	copied.Probes = nil
	for _, probe := range e.annotation.Probes {
		if transform(&probe) {
			copied.Probes = append(copied.Probes, probe)
		}
	}
	return &experiment{annotation: &copied, names: e.names, scans: e.scans}
}

func transformValues(scan *chip.Intensities, transform func(cell int, value float64) float64) {
	for cell, value := range scan.Values {
		scan.Values[cell] = transform(cell, value)
	}
}

func (e *experiment) newBatch() goengine.Batch {
	return goengine.Batch{Names: e.names, Open: func(_ context.Context, i int) (goengine.Loader, error) {
		return func(scan *chip.Intensities) error { *scan = e.scans[i]; return nil }, nil
	}}
}

func (e *experiment) newInput() goengine.Input {
	return goengine.Input{Batch: e.newBatch(), Annotation: goengine.AnnotationInput{Parsed: e.annotation, DisableLookup: true}}
}

func (e *experiment) openEngine(t testing.TB, options goengine.Options) *goengine.Engine {
	t.Helper()
	engine, _, err := goengine.Open(t.Context(), e.newInput(), options, nil)
	return must(engine, err)(t)
}

// results are the row labels of a run, followed by a column for each chip.
type results struct {
	*table.Table
	summary *goengine.RunSummary
}

func (r results) getValues(chipName string) []float64 { return r.Column(chipName).Floats }

func collectResults(ctx context.Context, engine *goengine.Engine, request goengine.Request) (r results, err error) {
	r.Table = engine.GetLabels(request.Task)
	request.Emit = func(result goengine.Result) error {
		r.Columns = append(r.Columns, table.Floats(result.Name, slices.Clone(result.Values)))
		return nil
	}
	r.summary, err = engine.Run(ctx, request)
	return r, err
}

func runInput(ctx context.Context, input goengine.Input, options goengine.Options, task goengine.Task) (results, error) {
	engine, batch, err := goengine.Open(ctx, input, options, nil)
	if err != nil {
		return results{}, err
	}
	return collectResults(ctx, engine, goengine.Request{Task: task, Batch: batch})
}

func (e *experiment) runEngine(t testing.TB, engine *goengine.Engine, task goengine.Task) results {
	t.Helper()
	return must(collectResults(t.Context(), engine, goengine.Request{Task: task, Batch: e.newBatch()}))(t)
}

func (e *experiment) run(t testing.TB, options goengine.Options, task goengine.Task) results {
	t.Helper()
	return must(runInput(t.Context(), e.newInput(), options, task))(t)
}

// getError returns the error of Open or of Run.
func (e *experiment) getError(t testing.TB, options goengine.Options, task goengine.Task) error {
	_, err := runInput(t.Context(), e.newInput(), options, task)
	return err
}

// requireClose compares the chips of actual with the same ones in expected. The tolerance is relative for values above 1.
func requireClose(t testing.TB, actual, expected results, tolerance float64) {
	t.Helper()
	for _, name := range actual.summary.Chips {
		expectedValues := expected.getValues(name)
		if len(expectedValues) != actual.Len() {
			t.Fatalf("%s has %d rows, expected %d", actual.Name, actual.Len(), len(expectedValues))
		}
		for row, value := range actual.getValues(name) {
			if other := expectedValues[row]; !(math.Abs(value-other) <= tolerance*max(1, math.Abs(other))) && !(math.IsNaN(value) && math.IsNaN(other)) {
				t.Fatalf("%s of %s, row %d: %v, expected %v", actual.Name, name, row, value, other)
			}
		}
	}
}

func requireError(t testing.TB, err error, substrings ...string) {
	t.Helper()
	for _, substring := range substrings {
		if err == nil || !strings.Contains(err.Error(), substring) {
			t.Fatalf("error %v, expected one that contains %q", err, substring)
		}
	}
}

func requireKind(t testing.TB, err error, expected goengine.ErrorKind) {
	t.Helper()
	if err == nil || goengine.GetErrorKind(err) != expected {
		t.Fatalf("error %v, expected one of kind %d", err, expected)
	}
}

func containsMessage(messages []string, substring string) bool {
	return slices.ContainsFunc(messages, func(message string) bool { return strings.Contains(message, substring) })
}
