package simulate

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"psaa/goengine/affy/annotation"
	"psaa/goengine/affy/cel"
	"psaa/goengine/chip"
)

func TestFilesContainTheExperiment(t *testing.T) {
	for _, o := range []Options{DefaultOptions(), {Sets: 80, ProbesPerSet: 7, Chips: 1, Seed: 9, PMOnly: true, Columns: 17}} {
		directory := t.TempDir()
		paths, err := Write(t.Context(), directory, o)
		if err != nil {
			t.Fatal(err)
		}
		e, _ := New(t.Context(), o)
		expected, background := e.Scan(o.Chips - 1)
		truth, err := os.ReadFile(filepath.Join(directory, "true_background.tsv"))
		if err != nil || !strings.HasSuffix(string(truth), fmt.Sprintf("\t%.2f\n", background[len(background)-1])) {
			t.Errorf("the true backgrounds do not end with the last chip's last probe: %v", err)
		}
		var scan chip.Intensities
		if err := cel.Read(cel.File{Path: paths[o.Chips-1]}, &scan); err != nil || scan.Type != ChipType || !slices.Equal(scan.Values, expected.Values) {
			t.Fatalf("the last chip, of type %q, differs from the scan in memory: %v", scan.Type, err)
		}
		parsed, err := annotation.Read(annotation.Input{Files: map[annotation.Role]annotation.File{annotation.RoleProbes: {Path: filepath.Join(directory, "probes.tsv")}}})
		if err != nil {
			t.Fatal(err)
		}
		design, err := chip.NewDesign(parsed, scan.Columns, scan.Rows, chip.MismatchesAuto)
		if err != nil || design.Paired == o.PMOnly || slices.Contains(design.Control, true) != o.PMOnly {
			t.Errorf("the probe table does not show the layout of %+v: %v", o, err)
		}
	}
}

func TestAbsentProbesShowTheirBackgroundAndNoise(t *testing.T) {
	e, err := New(t.Context(), DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	scan, background := e.Scan(3)
	var sumSquares, count float64
	for row, p := range e.Annotation.Probes {
		if e.transcripts[e.probes[row].transcript].isAbsent() {
			sumSquares += math.Pow(math.Log(scan.Values[int(p.PM.Y)*scan.Columns+int(p.PM.X)]/background[row]), 2)
			count++
		}
	}
	if sd := math.Sqrt(sumSquares / count); !(math.Abs(sd/scanNoiseSD-1) < 0.1) {
		t.Errorf("the SD about the true background is %v, expected %v", sd, scanNoiseSD)
	}
}

func TestNoFileIsReplaced(t *testing.T) {
	directory := t.TempDir()
	if err := os.WriteFile(filepath.Join(directory, "samples.tsv"), []byte("existing"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Write(t.Context(), directory, DefaultOptions())
	if files, _ := os.ReadDir(directory); err == nil || !strings.Contains(err.Error(), "samples.tsv") || len(files) != 1 {
		t.Errorf("%v, leaving %v", err, files)
	}
}
