// Package rdatatest builds serialized R objects and package files for tests that run without R.
package rdatatest

import (
	"archive/tar"
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"psaa/goengine/internal/fileio/filetest"
)

// Value is a serialized R object.
type Value = []byte

// Bindings are the members of an environment, data frame or .rda file.
type Bindings = map[string]Value

// Encode concatenates 32-bit integers, values, and strings with their lengths.
func Encode(values ...any) Value { return filetest.EncodeBinary(binary.BigEndian, values...) }

// Null is R's NULL.
var Null = Encode(254)

// EncodeIntegers returns an integer vector.
func EncodeIntegers(values ...int32) Value { return Encode(13, len(values), values) }

// EncodeDoubles returns a double vector.
func EncodeDoubles(values ...float64) Value { return Encode(14, len(values), values) }

// EncodeStrings returns a character vector.
func EncodeStrings(values ...string) Value {
	vector := Encode(16, len(values))
	for _, value := range values {
		vector = append(vector, Encode(9, value)...)
	}
	return vector
}

func encodePairlist(bindings Bindings) (pairlist Value) {
	const taggedCell, symbol, text = 2 | 1<<10, 1, 9
	for _, name := range slices.Sorted(maps.Keys(bindings)) {
		pairlist = append(append(pairlist, Encode(taggedCell, symbol, text, name)...), bindings[name]...)
	}
	return append(pairlist, Null...)
}

// EncodeEnvironment returns an environment without a hash table.
func EncodeEnvironment(bindings Bindings) Value {
	return slices.Concat(Encode(4, 0), Null, encodePairlist(bindings), Null, Null)
}

// EncodeDataFrame returns a data frame.
func EncodeDataFrame(columns Bindings) Value {
	const listWithAttributes = 19 | 1<<9
	names := slices.Sorted(maps.Keys(columns))
	frame := Encode(listWithAttributes, len(names))
	for _, name := range names {
		frame = append(frame, columns[name]...)
	}
	return append(frame, encodePairlist(Bindings{"names": EncodeStrings(names...), "row.names": EncodeIntegers()})...)
}

// EncodeWorkspace returns the content of an uncompressed .rda file.
func EncodeWorkspace(objects Bindings) []byte {
	return slices.Concat([]byte("RDX2\nX\n"), Encode(2, 0, 0), encodePairlist(objects))
}

// EncodeTar returns a tar archive of files, by name.
func EncodeTar(files map[string][]byte) []byte {
	var buffer bytes.Buffer
	archive := tar.NewWriter(&buffer)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		filetest.Must(0, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))}))
		filetest.Must(archive.Write(files[name]))
	}
	filetest.Must(0, archive.Close())
	return buffer.Bytes()
}

// EncodePackage returns the tarball of version 1.0 of a package. files are by their paths in the package.
func EncodePackage(name, depends string, files map[string][]byte) []byte {
	members := map[string][]byte{name + "/DESCRIPTION": fmt.Appendf(nil, "Package: %s\nVersion: 1.0\nDepends: R,\n  %s\n", name, depends)}
	for path, content := range files {
		members[name+"/"+path] = content
	}
	return filetest.EncodeGzip(EncodeTar(members))
}

// EncodeDatabasePackage returns the tarball of a package whose SQLite database is the result of script.
func EncodeDatabasePackage(t testing.TB, name, depends, script string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "database")
	connection := filetest.Must(sqlite3.Open(path))
	if err := connection.Exec("PRAGMA synchronous = OFF; BEGIN; " + script + "; COMMIT"); err != nil {
		t.Fatal(err)
	}
	filetest.Must(0, connection.Close())
	return EncodePackage(name, depends, map[string][]byte{"inst/extdata/" + name + ".sqlite": filetest.Must(os.ReadFile(path))})
}

func skipOrFail(t testing.TB, message string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(message)
	}
	t.Skip(message)
}

// RunR runs an R script in a new directory, and returns that directory.
func RunR(t testing.TB, script string, arguments ...string) string {
	t.Helper()
	if _, err := exec.LookPath("Rscript"); err != nil {
		skipOrFail(t, "R is not installed")
	}
	directory := t.TempDir()
	scriptPath := filetest.WriteFile(t, filepath.Join(directory, "script.R"), script)
	command := exec.CommandContext(t.Context(), "Rscript", append([]string{"--vanilla", scriptPath}, arguments...)...)
	command.Dir = directory
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return directory
}

// FindOrganismPackage returns the directory of Debian's r-bioc-org.hs.eg.db.
func FindOrganismPackage(t testing.TB) string {
	t.Helper()
	const directory = "/usr/lib/R/site-library/org.Hs.eg.db"
	if _, err := os.Stat(directory); err != nil {
		skipOrFail(t, "r-bioc-org.hs.eg.db is not installed")
	}
	return directory
}
