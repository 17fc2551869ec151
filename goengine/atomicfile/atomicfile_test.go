package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// requireContent also requires that no temporary file remains beside path.
func requireContent(t *testing.T, path, expected string) {
	t.Helper()
	actual, err := os.ReadFile(path)
	requireNoError(t, err)
	temporaryPaths, err := filepath.Glob(filepath.Join(filepath.Dir(path), ".psaa-*"))
	requireNoError(t, err)
	if string(actual) != expected || len(temporaryPaths) > 0 {
		t.Fatalf("content is %q, expected %q; temporary files: %q", actual, expected, temporaryPaths)
	}
}

func TestWriteReplacesFileOnlyOnSuccess(t *testing.T) {
	path := filepath.Join(t.TempDir(), strings.Repeat("n", 150))
	requireNoError(t, WriteBytes(path, []byte("first")))
	expectedErr := errors.New("injected")
	err := Write(path, func(w io.Writer) error {
		_, err := w.Write(make([]byte, 1<<20))
		return errors.Join(err, expectedErr)
	})
	if !errors.Is(err, expectedErr) {
		t.Errorf("error is %v", err)
	}
	requireContent(t, path, "first")
	requireNoError(t, WriteBytes(path, []byte("second")))
	requireContent(t, path, "second")
}

func TestCheckWritableLeavesNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "table.tsv")
	requireNoError(t, WriteBytes(path, []byte("existing")))
	requireNoError(t, CheckWritable(path))
	requireNoError(t, CheckWritable(os.DevNull))
	requireContent(t, path, "existing")
	invalidPath := filepath.Join(path, "child.tsv")
	if err := CheckWritable(invalidPath); err == nil || !strings.HasPrefix(err.Error(), "cannot write "+invalidPath+": ") {
		t.Errorf("error is %v", err)
	}
}

func TestIsSameTargetComparesUnwrittenPaths(t *testing.T) {
	directory := t.TempDir()
	t.Chdir(directory)
	requireNoError(t, os.Mkdir("other", 0o700))
	for path, expected := range map[string]bool{
		"./a.tsv": true, "other/../a.tsv": true, filepath.Join(directory, "a.tsv"): true, "b.tsv": false, "other/a.tsv": false,
	} {
		if actual := IsSameTarget("a.tsv", path); actual != expected {
			t.Errorf("IsSameTarget(a.tsv, %s) = %v", path, actual)
		}
	}
}
