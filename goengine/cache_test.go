package goengine_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/chip"
	"psaa/goengine/simulate"
)

func TestCacheNeverChangesAResult(t *testing.T) {
	input := simulateFiles(t, func(o *simulate.Options) { o.Sets, o.Chips = 3100, 1 })
	tablePath, cacheDirectory := input.Annotation.Files[annotation.RoleProbes].Path, t.TempDir()
	t.Setenv("PSAA_CACHE", cacheDirectory)
	listEntries := func() []string { return must(filepath.Glob(filepath.Join(cacheDirectory, "designs", "*")))(t) }
	options := goengine.DefaultOptions()
	run := func(cacheMegabytes string) results {
		t.Setenv("PSAA_CACHE_MB", cacheMegabytes)
		return must(runInput(t.Context(), input, options, goengine.TaskBackground))(t)
	}
	expected := run("0")
	if len(listEntries()) > 0 {
		t.Fatal("a disabled cache was written")
	}
	requireClose(t, run(""), expected, 0)
	entries := listEntries()
	if len(entries) != 2 {
		t.Fatalf("entries %v, expected one for the design and one for the model", entries)
	}
	infos := []os.FileInfo{must(os.Stat(entries[0]))(t), must(os.Stat(entries[1]))(t)}
	requireClose(t, run(""), expected, 0)
	for i, path := range entries {
		if !os.SameFile(infos[i], must(os.Stat(path))(t)) {
			t.Errorf("%s was written again", path)
		}
		must(0, os.Truncate(path, infos[i].Size()/2))(t)
	}
	requireClose(t, run(""), expected, 0)

	for name, change := range map[string]func(){
		"temperature": func() { options.Temperature = 20 },
		"mismatches":  func() { options.Mismatches = chip.MismatchesNone },
		"table, with equal size and time": func() {
			info := must(os.Stat(tablePath))(t)
			writeFile(t, tablePath, strings.Replace(string(must(os.ReadFile(tablePath))(t)), "GGC", "AAT", 1))
			must(0, os.Chtimes(tablePath, info.ModTime(), info.ModTime()))(t)
		},
	} {
		previous := expected
		change()
		expected = run("0")
		if slices.Equal(expected.Columns[3].Floats, previous.Columns[3].Floats) {
			t.Fatalf("%s: the change has no effect", name)
		}
		requireClose(t, run(""), expected, 0)
	}
}
