//go:build unix

package atomicfile

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestWriteKeepsPermissionsAndLinks(t *testing.T) {
	directory := t.TempDir()
	path, link := filepath.Join(directory, "file"), filepath.Join(directory, "link")
	requireNoError(t, os.Symlink("file", link))
	requireNoError(t, WriteBytes(link, []byte("first")))
	requireNoError(t, os.Chmod(path, 0o662))
	requireNoError(t, WriteBytes(link, []byte("second")))
	requireContent(t, path, "second")
	info, err := os.Stat(path)
	requireNoError(t, err)
	if info.Mode().Perm() != 0o662 {
		t.Errorf("mode is %v", info.Mode())
	}
}

func TestWriteContinuesAtDescriptorOffset(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	requireNoError(t, err)
	defer log.Close()
	link := log.Name() + ".link"
	requireNoError(t, os.Symlink(fmt.Sprint("/dev/fd/", log.Fd()), link))
	fmt.Fprint(log, "before ")
	requireNoError(t, WriteBytes(link, []byte("table")))
	fmt.Fprint(log, " after")
	requireContent(t, log.Name(), "before table after")
	if !IsStream(link) || IsStream(log.Name()) {
		t.Error("IsStream does not distinguish the descriptor from its file")
	}
}
