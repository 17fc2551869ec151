//go:build unix

package main

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// TestMain runs the test binary as the command, so that tests see real exit codes and streams.
func TestMain(m *testing.M) {
	if os.Getenv("PSAA_TEST_AS_COMMAND") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

const simulatedInputs = " --probes sim/probes.tsv sim"

type commandResult struct {
	stdout, stderr string
	code           int
}

// workspace is a directory that holds simulated chips in sim.
type workspace struct {
	*testing.T
	directory   string
	environment []string // overrides the defaults of newCommand
}

func newWorkspace(t *testing.T) workspace {
	t.Parallel()
	w := workspace{T: t, directory: t.TempDir()}
	if output := w.runOK("psaa simulate sim --chips 4 --sets 300"); !strings.Contains(output, "simulated") {
		t.Errorf("simulate does not label its output: %s", output)
	}
	return w
}

// newCommand returns a shell command in which psaa, and "$0", is the program under test.
func (w workspace) newCommand(line string) *exec.Cmd {
	w.Helper()
	self, err := os.Executable()
	if err != nil {
		w.Fatal(err)
	}
	command := exec.Command("sh", "-c", `psaa() { "$0" "$@"; }; `+line, self)
	command.Dir, command.Env = w.directory, append(os.Environ(), "PSAA_TEST_AS_COMMAND=1",
		"PSAA_CACHE="+filepath.Join(w.directory, "cache"), "PSAA_PACKAGES=", "PSAA_R_LIBRARIES="+filepath.Join(w.directory, "r-library"))
	command.Env = append(command.Env, w.environment...)
	return command
}

func (w workspace) runShell(line string) commandResult {
	w.Helper()
	var stdout, stderr bytes.Buffer
	command := w.newCommand(line)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		w.Fatal(err)
	}
	return commandResult{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

func (w workspace) runOK(line string) string {
	w.Helper()
	result := w.runShell(line)
	if result.code != 0 || result.stderr != "" {
		w.Fatalf("%s: exit %d, %s", line, result.code, result.stderr)
	}
	return result.stdout
}

func (w workspace) requireExit(code int, line string, substrings ...string) commandResult {
	w.Helper()
	result := w.runShell(line)
	if result.code != code || slices.ContainsFunc(substrings, func(substring string) bool { return !strings.Contains(result.stderr, substring) }) {
		w.Errorf("%s: exit %d, %q; expected %d, with %q", line, result.code, result.stderr, code, substrings)
	}
	return result
}

func (w workspace) readFile(name string) string {
	w.Helper()
	content, err := os.ReadFile(filepath.Join(w.directory, name))
	if err == nil && strings.HasSuffix(name, ".gz") {
		var decompressed io.Reader
		if decompressed, err = gzip.NewReader(bytes.NewReader(content)); err == nil {
			content, err = io.ReadAll(decompressed)
		}
	}
	if err != nil {
		w.Fatal(err)
	}
	return string(content)
}

func (w workspace) parseRows(text string, separator rune) [][]string {
	w.Helper()
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator
	rows, err := reader.ReadAll()
	if err != nil {
		w.Fatal(err)
	}
	return rows
}

// getColumn returns the named column of a TSV table.
func (w workspace) getColumn(table, name string) (values []string) {
	w.Helper()
	rows := w.parseRows(table, '\t')
	for _, row := range rows[1:] {
		values = append(values, row[slices.Index(rows[0], name)])
	}
	return values
}

func (w workspace) parseLogValues(values []string) (logs []float64) {
	w.Helper()
	for _, text := range values {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			w.Fatal(err)
		}
		logs = append(logs, math.Log(value))
	}
	return logs
}
