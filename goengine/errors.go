package goengine

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"psaa/goengine/affy/annotation"
	"psaa/goengine/affy/rpackage"
	"psaa/goengine/background"
	"psaa/goengine/chip"
	"psaa/goengine/fetch"
	"psaa/goengine/internal/parallel"
	"psaa/goengine/internal/pipeline"
)

var (
	// ErrOption marks an option or a request that is invalid for any chips.
	ErrOption = errors.New("bad option")
	// ErrInsufficientMemory marks a run whose estimated minimum of memory exceeds the limit of the process.
	ErrInsufficientMemory = errors.New("insufficient memory")
	// ErrInternal marks a recovered panic.
	ErrInternal = parallel.ErrPanic
)

// AllChipsFailedError is returned when Options.SkipBad leaves out every chip. It holds the table of skipped chips.
type AllChipsFailedError = pipeline.AllChipsFailedError

// ErrorKind is the class of an error, which each front end maps to an exit code, a status or a condition.
type ErrorKind int

// The error kinds.
const (
	KindBadInput          ErrorKind = iota // a file or a value that cannot be used
	KindBadOption                          // see ErrOption
	KindChipTypeMismatch                   // the chips, the annotation and the model are incompatible
	KindBadReference                       // see ErrReference
	KindMissingAnnotation                  // no package was found for the chip type
	KindResourceExhausted                  // insufficient disk space or memory
	KindCanceled
	KindTimeout
	KindInternal
)

var errorKinds = []struct {
	target error
	kind   ErrorKind
}{
	{context.Canceled, KindCanceled},
	{context.DeadlineExceeded, KindTimeout},
	{ErrInternal, KindInternal},
	{ErrOption, KindBadOption},
	{annotation.ErrInvalidInput, KindBadOption},
	{rpackage.ErrInvalidTarget, KindBadOption},
	{fetch.ErrInvalidArgument, KindBadOption},
	{fetch.ErrNoAnnotation, KindMissingAnnotation},
	{ErrInsufficientMemory, KindResourceExhausted},
	{ErrReference, KindBadReference},
	{chip.ErrChipTypeMismatch, KindChipTypeMismatch},
	{background.ErrUnsupportedDesign, KindChipTypeMismatch},
	{syscall.ENOSPC, KindResourceExhausted},
	{syscall.EDQUOT, KindResourceExhausted},
}

// GetErrorKind classifies a non-nil error.
func GetErrorKind(err error) ErrorKind {
	for _, entry := range errorKinds {
		if errors.Is(err, entry.target) {
			return entry.kind
		}
	}
	if isNotFound(err) {
		return KindMissingAnnotation
	}
	return KindBadInput
}

// NewOptionError formats an error that wraps ErrOption.
func NewOptionError(format string, arguments ...any) error {
	return fmt.Errorf("%w: %w", ErrOption, fmt.Errorf(format, arguments...))
}

// Go runs work in a goroutine. The channel delivers its error once, and a panic becomes ErrInternal.
func Go(work func() error) <-chan error { return parallel.Go(work) }
