package job

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"psaa/goengine"
	"psaa/goengine/simulate"
	"psaa/goengine/table"
)

func newTestJob(t *testing.T) *Job {
	t.Helper()
	j := New()
	t.Cleanup(j.Close)
	return j
}

func TestPanicBecomesInternalError(t *testing.T) {
	j := newTestJob(t)
	if err := j.startTask(func(context.Context, task) error { panic("test panic") }); err != nil {
		t.Fatal(err)
	}
	if _, err := j.Wait(-1); !errors.Is(err, goengine.ErrInternal) {
		t.Errorf("Wait returned %v", err)
	}
}

func TestRunningJobReportsProgressAndCancels(t *testing.T) {
	j, started := newTestJob(t), make(chan struct{})
	err := j.startTask(func(ctx context.Context, t task) error {
		t.progress("chips", 1, 2)
		close(started)
		<-ctx.Done()
		return ctx.Err()
	})
	if err != nil {
		t.Fatal(err)
	}
	<-started
	if state, err := j.Wait(0); !errors.Is(err, ErrRunning) || state != (State{Stage: "chips", Done: 1, Total: 2}) {
		t.Errorf("Wait returned %+v, %v", state, err)
	}
	if err := j.SetOption("model", "nm"); !errors.Is(err, goengine.ErrOption) {
		t.Errorf("SetOption on a running job returned %v", err)
	}
	j.Cancel()
	if _, err := j.Wait(-1); !errors.Is(err, context.Canceled) {
		t.Errorf("Wait after Cancel returned %v", err)
	}
}

// simulatedFiles are the paths of a small simulated experiment.
type simulatedFiles struct {
	directory, probes string
	chips             []string
}

func writeSimulatedFiles(t *testing.T) simulatedFiles {
	t.Helper()
	options, directory := simulate.DefaultOptions(), t.TempDir()
	options.Chips = 2
	chips, err := simulate.Write(t.Context(), directory, options)
	if err != nil {
		t.Fatal(err)
	}
	return simulatedFiles{directory, filepath.Join(directory, "probes.tsv"), chips}
}

// runOnFiles runs a task with the model none, and returns the job and the matrices that it requested.
func runOnFiles(t *testing.T, name string, paths []string, probesPath string, options map[string]string) (*Job, map[string]Matrix, error) {
	t.Helper()
	j := newTestJob(t)
	err := errors.Join(j.SetOption("model", "none"),
		j.PutColumn(Column{Table: "files", Column: table.Text("path", paths)}),
		j.PutColumn(Column{Table: "annotation", Column: table.Text("probes", []string{probesPath})}))
	for option, value := range options {
		err = errors.Join(err, j.SetOption(option, value))
	}
	if err := errors.Join(err, j.Start(name)); err != nil {
		t.Fatal(err)
	}
	matrices := map[string]Matrix{}
	for {
		state, err := j.Wait(-1)
		if !errors.Is(err, ErrNeedsBuffer) {
			return j, matrices, err
		}
		request := state.Request
		matrices[request.Name] = Matrix{make([]float64, request.RowCount*request.ColumnCount), request.RowCount, request.ColumnCount}
		if err := j.SetBuffer(request.Name, matrices[request.Name]); err != nil {
			t.Fatal(err)
		}
	}
}

func TestOutputNeverReplacesInputOrScan(t *testing.T) {
	files := writeSimulatedFiles(t)
	listPath := filepath.Join(files.directory, "list.txt")
	if err := os.WriteFile(listPath, []byte(files.chips[0]+"\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, target := range [][2]string{{"reference", "output"}, {"report", "output"}, {"report", "multiqc"}, {"describe", "output"}} {
		for _, output := range []string{listPath, files.probes, files.chips[0], files.chips[1]} {
			_, _, err := runOnFiles(t, target[0], []string{listPath}, files.probes, map[string]string{target[1]: output})
			if !errors.Is(err, goengine.ErrOption) || !strings.Contains(err.Error(), output) {
				t.Errorf("%s with %s = %s returned %v", target[0], target[1], output, err)
			}
		}
	}
}

func TestSkippedChips(t *testing.T) {
	files := writeSimulatedFiles(t)
	content, err := os.ReadFile(files.chips[0])
	if err := errors.Join(err, os.WriteFile(files.chips[0], content[:len(content)/2], 0o666)); err != nil {
		t.Fatal(err)
	}
	_, matrices, err := runOnFiles(t, "expression", files.chips, files.probes, map[string]string{"skip_bad": "true", "standard_errors": "true"})
	if err != nil || len(matrices) != 2 {
		t.Fatalf("the job requested %d matrices and returned %v", len(matrices), err)
	}
	for name, matrix := range matrices {
		if !math.IsNaN(matrix.getColumn(0)[0]) || slices.ContainsFunc(matrix.getColumn(1), math.IsNaN) {
			t.Errorf("%s starts with %v for the skipped chip and %v for the other", name, matrix.getColumn(0)[0], matrix.getColumn(1)[0])
		}
	}

	j, matrices, err := runOnFiles(t, "expression", files.chips[:1], files.probes, map[string]string{"skip_bad": "true"})
	if _, isRequested := matrices[standardErrorsBuffer]; isRequested {
		t.Error("the job requested standard_errors without the option")
	}
	if columns := j.GetResults(); err == nil || len(columns) != 2 || columns[0].Table != "skipped" || columns[0].Len() != 1 {
		t.Errorf("with only a bad chip, the job returned %v and the results %v", err, columns)
	}
}
