//go:build unix

package atomicfile

import (
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// parseDescriptor returns N for a path equivalent to /dev/fd/N.
func parseDescriptor(path string) (descriptor int, isDescriptor bool) {
	descriptor, err := strconv.Atoi(filepath.Base(path))
	if err != nil {
		return 0, false
	}
	directory, directoryErr := filepath.EvalSymlinks(filepath.Dir(path))
	descriptorDirectory, _ := filepath.EvalSymlinks("/dev/fd")
	return descriptor, directoryErr == nil && directory == descriptorDirectory
}

// duplicateDescriptor shares the file offset and the append flag of descriptor, which reopening its path does not.
func duplicateDescriptor(descriptor int, name string) (*os.File, error) {
	duplicate, err := unix.FcntlInt(uintptr(descriptor), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(duplicate), name), nil
}
