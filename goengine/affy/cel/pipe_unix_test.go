//go:build unix

package cel

import (
	"path/filepath"
	"syscall"
	"testing"

	"psaa/goengine/internal/fileio/filetest"
)

func TestNamedPipeIsRejectedWithoutBlocking(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.CEL")
	filetest.Must(0, syscall.Mkfifo(path, 0o600))
	filetest.Must(0, syscall.Mkfifo(path+".log", 0o600))
	paths, _, err := List([]string{filepath.Dir(path)})
	if len(paths) != 1 {
		t.Fatalf("actual %q (%v)", paths, err)
	}
	_, headerErr := ReadHeader(File{Path: path})
	_, readErr := readScan(File{Path: path})
	_, rawErr := OpenRaw(path)
	for _, err := range []error{headerErr, readErr, rawErr} {
		filetest.RequireError(t, err, "a.CEL: ", "pipe")
	}
}
