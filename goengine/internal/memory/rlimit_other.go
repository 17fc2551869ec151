//go:build !linux

package memory

import "errors"

func getResourceLimit() (uint64, error) { return 0, errors.ErrUnsupported }
