package atomicfile

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// target is an output path with its symbolic links resolved.
type target struct {
	path     string
	isStream bool
}

// resolveTarget follows links one at a time and stops at a descriptor, whose link leads to the redirected file.
func resolveTarget(path string) target {
	const maxLinkCount = 40
	for range maxLinkCount {
		if _, isDescriptor := parseDescriptor(path); isDescriptor {
			return target{path, true}
		}
		destination, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(destination) {
			// filepath.Join would cancel ".." against a directory that may itself be a link.
			directory, _ := filepath.Split(path)
			destination = directory + destination
		}
		path = destination
	}
	info, err := os.Stat(path)
	return target{path, err == nil && !info.Mode().IsRegular() && !info.IsDir()}
}

func (t target) openStream() (*os.File, error) {
	if descriptor, isDescriptor := parseDescriptor(t.path); isDescriptor {
		return duplicateDescriptor(descriptor, t.path)
	}
	return os.OpenFile(t.path, os.O_WRONLY, 0)
}

// IsSameTarget reports whether writing first and then second would lose the content of first.
// The files need not exist. Streams are never the same target, because they are not truncated.
func IsSameTarget(first, second string) bool {
	a, b := resolveTarget(first), resolveTarget(second)
	directoryA, nameA := filepath.Split(a.path)
	directoryB, nameB := filepath.Split(b.path)
	infoA, errA := os.Stat(directoryA + ".")
	infoB, errB := os.Stat(directoryB + ".")
	// File names are case-insensitive by default on macOS and Windows.
	isSameName := nameA == nameB || runtime.GOOS != "linux" && strings.EqualFold(nameA, nameB)
	return !a.isStream && isSameName && errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
