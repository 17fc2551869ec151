//go:build unix

package spill

import (
	"errors"
	"os"
)

const tempDirectoryVariable = "TMPDIR"

func createSelfDeletingFile() (*os.File, error) {
	file, err := os.CreateTemp("", "psaa-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
