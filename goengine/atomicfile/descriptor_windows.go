package atomicfile

import (
	"errors"
	"os"
)

// Windows has no paths for descriptors.
func parseDescriptor(string) (descriptor int, isDescriptor bool) { return 0, false }

func duplicateDescriptor(int, string) (*os.File, error) { return nil, errors.ErrUnsupported }
