// Package shareddata locates the real chips and reference values that tests use.
// They are outside the project, in ../shared or in $PSAA_SHARED.
package shareddata

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the path of a shared file. If it is absent the test is skipped, or fails when CI=true.
func Path(t testing.TB, name string) string {
	t.Helper()
	return Glob(t, name)[0]
}

// Glob is Path for a pattern that must match at least one file.
func Glob(t testing.TB, pattern string) []string {
	t.Helper()
	pattern = filepath.Join(findRoot(), pattern)
	paths, err := filepath.Glob(pattern)
	if err != nil {
		t.Fatal(err)
	}
	if len(paths) == 0 {
		stopTest := t.Skipf
		if os.Getenv("CI") == "true" {
			stopTest = t.Fatalf
		}
		stopTest("no shared test data at %s", pattern)
	}
	return paths
}

// packageDirectory is read before a test can change directory. runtime.Caller has no absolute path under -trimpath.
var packageDirectory, _ = os.Getwd()

func findRoot() string {
	if root := os.Getenv("PSAA_SHARED"); root != "" {
		return root
	}
	directory := packageDirectory
	for directory != filepath.Dir(directory) {
		if _, err := os.Stat(filepath.Join(directory, "go.mod")); err == nil {
			break
		}
		directory = filepath.Dir(directory)
	}
	return filepath.Join(directory, "..", "shared")
}
