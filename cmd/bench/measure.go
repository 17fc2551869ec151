//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// exitNotInstalled is the exit status of case.R when the baseline's package is missing.
const exitNotInstalled = 77

type tool struct {
	name        string
	isBaseline  bool
	command     []string
	environment []string
	stdinPath   string
	// reportsOwnTime marks a script whose last line has the seconds of its call and, if it ran beside a
	// server, the peak KB of the smaller of the two, since the system reports only the larger.
	// The time then excludes starting the interpreter, and loading chips for a call on chips in memory.
	reportsOwnTime bool
}

type measurement struct {
	toolName, cacheState string
	seconds              float64
	peakKB               int64
}

// measure returns the fastest run with an empty design cache and with a filled one. A baseline has one measurement.
func (t tool) measure(repeatCount int, scratchDirectory string) ([]measurement, error) {
	const maxRepeatedDuration = 10 * time.Second
	fastest := []measurement{{cacheState: "cold"}, {cacheState: "warm"}}
	if t.isBaseline {
		fastest = []measurement{{}}
	}
	for repeat := range repeatCount {
		cacheDirectory, err := os.MkdirTemp(scratchDirectory, "cache-")
		if err != nil {
			return nil, err
		}
		start := time.Now()
		for i := range fastest {
			current, err := t.runOnce(cacheDirectory)
			if err != nil {
				return nil, err
			}
			if current.cacheState = fastest[i].cacheState; repeat == 0 || current.seconds < fastest[i].seconds {
				fastest[i] = current
			}
		}
		if err := os.RemoveAll(cacheDirectory); err != nil {
			return nil, err
		}
		if time.Since(start) > time.Duration(len(fastest))*maxRepeatedDuration {
			break
		}
	}
	return fastest, nil
}

func (t tool) runOnce(cacheDirectory string) (measurement, error) {
	result := measurement{toolName: t.name}
	command := exec.Command(t.command[0], t.command[1:]...)
	command.Env = slices.Concat(os.Environ(), t.environment, []string{"PSAA_CACHE=" + cacheDirectory})
	var stdout, stderr bytes.Buffer
	if t.reportsOwnTime {
		command.Stdout = &stdout
	}
	if t.stdinPath == "" {
		command.Stderr = &stderr
	} else {
		stdin, err := os.Open(t.stdinPath)
		if err != nil {
			return result, err
		}
		defer stdin.Close()
		command.Stdin = stdin
	}
	start := time.Now()
	if err := command.Run(); errors.Is(err, exec.ErrNotFound) || command.ProcessState.ExitCode() == exitNotInstalled {
		return result, fmt.Errorf("%s is not installed", t.name)
	} else if err != nil {
		return result, fmt.Errorf("%q: %w\n%s", t.command, err, &stderr)
	}
	result.seconds = time.Since(start).Seconds()
	result.peakKB = command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if !t.reportsOwnTime {
		return result, nil
	}
	lines := bytes.Split(bytes.TrimSpace(stdout.Bytes()), []byte("\n"))
	var smallerProcessKB int64
	_, err := fmt.Sscan(string(lines[len(lines)-1]), &result.seconds, &smallerProcessKB)
	result.peakKB += smallerProcessKB
	return result, err
}
