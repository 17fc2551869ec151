// Package filetest builds input files and checks errors for the tests of the reader packages.
package filetest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"psaa/goengine/internal/fileio"
)

// NewFile returns an in-memory file.
func NewFile[T string | []byte](name string, content T) fileio.File {
	return fileio.File{Path: name, Data: append([]byte{}, content...)}
}

// WriteFile writes content to path, creating its directories, and returns path.
func WriteFile[T string | []byte](t testing.TB, path string, content T) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// Must returns value, or panics if err is not nil.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// RequireError checks that err contains each of substrings.
func RequireError(t testing.TB, err error, substrings ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, expected one with %q", substrings)
	}
	for _, substring := range substrings {
		if !strings.Contains(err.Error(), substring) {
			t.Errorf("error %q does not contain %q", err, substring)
		}
	}
}

// EncodeGzip compresses content.
func EncodeGzip[T string | []byte](content T) []byte {
	var buffer bytes.Buffer
	w := Must(gzip.NewWriterLevel(&buffer, gzip.BestSpeed))
	Must(w.Write([]byte(content)))
	Must(0, w.Close())
	return buffer.Bytes()
}

// EncodeZip returns a zip archive. members alternates between names and contents.
func EncodeZip(members ...string) []byte {
	var buffer bytes.Buffer
	w := zip.NewWriter(&buffer)
	for i := 0; i < len(members); i += 2 {
		Must(Must(w.Create(members[i])).Write([]byte(members[i+1])))
	}
	Must(0, w.Close())
	return buffer.Bytes()
}

// EncodeTar is EncodeZip for a tar archive.
func EncodeTar(members ...string) []byte {
	var buffer bytes.Buffer
	w := tar.NewWriter(&buffer)
	for i := 0; i < len(members); i += 2 {
		Must(0, w.WriteHeader(&tar.Header{Name: members[i], Mode: 0o644, Size: int64(len(members[i+1]))}))
		Must(w.Write([]byte(members[i+1])))
	}
	Must(0, w.Close())
	return buffer.Bytes()
}

// WideString is a string that EncodeBinary writes as UTF-16.
type WideString string

// EncodeBinary concatenates values. An int has 32 bits, and a string is prefixed with its length.
func EncodeBinary(order binary.ByteOrder, values ...any) (data []byte) {
	for _, value := range values {
		switch v := value.(type) {
		case int:
			data = Must(binary.Append(data, order, int32(v)))
		case string:
			data = append(data, EncodeBinary(order, len(v), []byte(v))...)
		case WideString:
			units := utf16.Encode([]rune(v))
			data = append(data, EncodeBinary(order, len(units), units)...)
		default:
			data = Must(binary.Append(data, order, v))
		}
	}
	return data
}

// EncodeUTF16 encodes text with a byte-order mark.
func EncodeUTF16(order binary.ByteOrder, text string) []byte {
	return EncodeBinary(order, WideString("\ufeff"+text))[4:]
}

// FuzzReader runs read on mutations of seeds. It must not panic, and its errors must name the file.
func FuzzReader[T string | []byte](f *testing.F, read func(*testing.T, fileio.File) error, seeds ...T) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := read(t, NewFile("fuzzed", data)); err != nil && !strings.Contains(err.Error(), "fuzzed") {
			t.Errorf("the error %q does not name the file", err)
		}
	})
}

// EvaluateR evaluates an R expression with f set to each of paths, and returns what it writes to the file out.
func EvaluateR(t *testing.T, expression string, paths ...string) (results [][]byte) {
	t.Helper()
	stop := t.Skip
	if os.Getenv("CI") == "true" {
		stop = t.Fatal
	}
	if _, err := exec.LookPath("Rscript"); err != nil {
		stop("R is not installed")
	}
	directory := t.TempDir()
	script := WriteFile(t, filepath.Join(directory, "script.R"), `
		if (!all(c("affy", "affyio", "affxparser") %in% .packages(TRUE))) quit(status = 77)
		arguments <- commandArgs(TRUE)
		for (i in seq_along(arguments)[-1]) {
			f <- arguments[i]
			out <- file.path(arguments[1], i - 2)
			`+expression+`
		}`)
	command := exec.CommandContext(t.Context(), "Rscript", append([]string{"--vanilla", script, directory}, paths...)...)
	if output, err := command.CombinedOutput(); command.ProcessState.ExitCode() == 77 {
		stop("the R packages affy, affyio and affxparser are not all installed")
	} else if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for i := range paths {
		results = append(results, Must(os.ReadFile(filepath.Join(directory, strconv.Itoa(i)))))
	}
	return results
}
