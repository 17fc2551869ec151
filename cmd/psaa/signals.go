package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"psaa/goengine/atomicfile"
)

// shutdownTimeout is how long a canceled command may take to return. It may be blocked on a pipe or a network drive.
const shutdownTimeout = time.Second

// cancelOnSignal calls cancel on SIGINT, SIGTERM or SIGHUP. After timeout, or on a second
// signal, it removes partial output files and exits without waiting for the command.
func cancelOnSignal(cancel context.CancelFunc, timeout time.Duration) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // nohup ignores it
		signal.Notify(signals, syscall.SIGHUP)
	}
	// A closed pipe becomes EPIPE, so that notes are still printed and a server's socket is removed.
	signal.Ignore(syscall.SIGPIPE)
	go func() {
		<-signals
		cancel()
		select {
		case <-signals:
		case <-time.After(timeout):
		}
		atomicfile.AbortAll()
		os.Exit(exitInterrupted)
	}()
}
