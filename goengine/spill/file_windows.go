package spill

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

const tempDirectoryVariable = "TMP"

func createSelfDeletingFile() (*os.File, error) {
	path := filepath.Join(os.TempDir(), "psaa-"+rand.Text())
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
