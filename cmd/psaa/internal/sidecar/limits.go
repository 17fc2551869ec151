package sidecar

import (
	"fmt"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"psaa/goengine"
	"psaa/goengine/chip"
)

// Fixed limits.
const (
	maxMessageBytes = 16 << 20
	maxFileBytes    = 256 << 20 // a CEL file, a chip in Arrow, sequences or a sample sheet
	maxDesignBytes  = 1 << 30
	maxNameBytes    = 4096
)

// Limits bound the resources that clients can use. The tags define the flags of `psaa serve`.
type Limits struct {
	MaxJobs     int           `default:"4" help:"Maximum number of concurrent calls."`
	MaxWaiting  int           `default:"64" help:"Maximum number of queued calls; more are rejected."`
	MaxChips    int           `default:"100000" help:"Maximum number of chips in one call."`
	MaxCells    int           `default:"16777216" help:"Maximum number of cells on one chip."`
	MaxDesigns  int           `default:"4" help:"Designs in the cache; twice as many prepared models are cached."`
	Threads     int           `placeholder:"N" help:"Threads for one call; all cores by default."`
	IdleTimeout time.Duration `default:"2m" help:"Cancel a call whose client neither sends nor receives for this long; 0 disables the timeout."`
}

// CheckRanges rejects limits under which no call could succeed.
func (l Limits) CheckRanges() error {
	switch {
	case min(l.MaxJobs, l.MaxChips, l.MaxDesigns) < 1:
		return fmt.Errorf("%w: --max-jobs, --max-chips and --max-designs must be at least 1", goengine.ErrOption)
	case l.MaxCells < 1 || l.MaxCells > chip.MaxCells:
		return fmt.Errorf("%w: --max-cells must be between 1 and %d", goengine.ErrOption, chip.MaxCells)
	case l.Threads < 0 || l.Threads > goengine.MaxThreads:
		return fmt.Errorf("%w: --threads must be between 1 and %d", goengine.ErrOption, goengine.MaxThreads)
	case l.MaxWaiting < 0 || l.IdleTimeout < 0:
		return fmt.Errorf("%w: --max-waiting and --idle-timeout cannot be negative", goengine.ErrOption)
	}
	return nil
}

func (l Limits) toMap() map[string]int64 {
	return map[string]int64{
		"message_bytes": maxMessageBytes, "file_bytes": maxFileBytes, "design_bytes": maxDesignBytes, "reference_bytes": goengine.MaxReferenceBytes,
		"jobs": int64(l.MaxJobs), "waiting": int64(l.MaxWaiting), "chips": int64(l.MaxChips), "cells": int64(l.MaxCells),
		"designs": int64(l.MaxDesigns), "threads": int64(l.Threads), "idle_seconds": int64(l.IdleTimeout.Seconds()),
	}
}

func (l Limits) checkChipCount(chipCount int) error {
	switch {
	case chipCount < 1:
		return newInvalidArgumentError("the start lists no chips")
	case chipCount > l.MaxChips:
		return status.Errorf(codes.ResourceExhausted, "%d chips exceed this server's limit of %d in one call; use a frozen reference and several calls",
			chipCount, l.MaxChips)
	}
	return nil
}

func (l Limits) checkCellCount(columns, rows int) error {
	if columns*rows > l.MaxCells {
		return status.Errorf(codes.ResourceExhausted, "a chip of %d columns by %d rows exceeds this server's limit of %d cells", columns, rows, l.MaxCells)
	}
	return nil
}
