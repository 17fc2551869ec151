//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func (w workspace) startCommand(line string) *exec.Cmd {
	w.Helper()
	command := w.newCommand(line)
	if err := command.Start(); err != nil {
		w.Fatal(err)
	}
	w.Cleanup(func() { _ = command.Process.Kill() })
	return command
}

func (w workspace) requireExitOnSignal(command *exec.Cmd, signal os.Signal, expectedCode int) {
	w.Helper()
	if err := command.Process.Signal(signal); err != nil {
		w.Fatal(err)
	}
	if err := command.Wait(); command.ProcessState.ExitCode() != expectedCode {
		w.Errorf("%s: %v after %v, expected exit status %d", command.Args[2], err, signal, expectedCode)
	}
}

// openPipe returns once a command has opened the named pipe for reading.
func (w workspace) openPipe(name string) *os.File {
	w.Helper()
	pipe, err := os.OpenFile(filepath.Join(w.directory, name), os.O_WRONLY, 0)
	if err != nil {
		w.Fatal(err)
	}
	return pipe
}

func TestSignalDuringWritePreservesExistingFile(t *testing.T) {
	w := newWorkspace(t)
	w.runOK("mkdir many && for i in $(seq 400); do ln -s ../sim/simulated_1a.CEL many/$i.CEL; done")
	for signal, code := range map[syscall.Signal]int{
		syscall.SIGINT: exitInterrupted, syscall.SIGTERM: exitInterrupted, syscall.SIGHUP: exitInterrupted, syscall.SIGKILL: -1,
	} {
		directory := fmt.Sprint("out", int(signal))
		w.runOK(fmt.Sprintf("mkdir %s && echo existing > %[1]s/pm.tsv.gz", directory))
		listPartialFiles := func(condition string) string {
			return w.runShell("find " + directory + " -name '.*' " + condition).stdout
		}
		command := w.startCommand(`exec "$0" correct --model none --probes sim/probes.tsv many/* -o ` + directory + "/pm.tsv.gz")
		for deadline := time.Now().Add(time.Minute); listPartialFiles("-size +0") == "" && time.Now().Before(deadline); {
			time.Sleep(5 * time.Millisecond)
		}
		w.requireExitOnSignal(command, signal, code)
		if w.runOK("cat "+directory+"/pm.tsv.gz") != "existing\n" {
			t.Errorf("%v: the existing file changed", signal)
		}
		if remaining := listPartialFiles(""); signal != syscall.SIGKILL && remaining != "" {
			t.Errorf("%v: partial files remain: %s", signal, remaining)
		}
	}
}

func TestSignalEndsBlockedRead(t *testing.T) {
	w := newWorkspace(t)
	w.runOK("mkfifo pipe")
	for arguments, signal := range map[string]syscall.Signal{
		"fit sim --probes pipe":                         syscall.SIGINT,
		"fold pipe":                                     syscall.SIGHUP,
		"fit --energies pipe" + simulatedInputs:         syscall.SIGTERM,
		"expression --reference pipe" + simulatedInputs: syscall.SIGTERM,
	} {
		command := w.startCommand(`exec "$0" ` + arguments)
		pipe := w.openPipe("pipe")
		w.requireExitOnSignal(command, signal, exitInterrupted)
		pipe.Close()
	}
}

func TestSignalEndsBlockedWrite(t *testing.T) {
	w := newWorkspace(t)
	w.runOK("mkfifo pipe")
	command := w.startCommand(`exec "$0" correct > pipe` + simulatedInputs)
	pipe, err := os.Open(filepath.Join(w.directory, "pipe"))
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	if _, err := pipe.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	w.requireExitOnSignal(command, syscall.SIGTERM, exitInterrupted)
}

func TestNohupIgnoresSIGHUP(t *testing.T) {
	w := newWorkspace(t)
	w.runOK("mkfifo pipe")
	command := w.startCommand(`exec nohup "$0" fold pipe -o folds.tsv`)
	pipe := w.openPipe("pipe")
	signalErr := command.Process.Signal(syscall.SIGHUP)
	_, writeErr := fmt.Fprintln(pipe, "ACGTACGT")
	if err := errors.Join(signalErr, writeErr, pipe.Close(), command.Wait()); err != nil {
		t.Error(err)
	}
}
