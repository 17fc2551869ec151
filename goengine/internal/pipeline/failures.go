package pipeline

import (
	"errors"
	"fmt"

	"psaa/goengine/background"
	"psaa/goengine/chip"
	"psaa/goengine/table"
)

// AllChipsFailedError is returned when every chip of a batch was skipped.
type AllChipsFailedError struct {
	Skipped *table.Table // chip, reason
	Err     error        // the first chip's error
}

func (e *AllChipsFailedError) Error() string { return "no chip could be processed: " + e.Err.Error() }

func (e *AllChipsFailedError) Unwrap() error { return e.Err }

// failureList collects the chips that have no result.
type failureList struct {
	skipBad        bool
	names, reasons []string
	firstErr       error
	excludedCount  int
	hasValidChip   bool
}

// add records a chip's error. It returns the error that ends the run, if any.
func (f *failureList) add(name string, err error) error {
	switch {
	case errors.Is(err, ErrExcluded):
		f.excludedCount++
	case f.skipBad:
		if f.firstErr == nil {
			f.firstErr = err
		}
		f.names, f.reasons = append(f.names, name), append(f.reasons, err.Error())
	case !f.hasValidChip && (errors.Is(err, chip.ErrChipTypeMismatch) || errors.Is(err, background.ErrUnsupportedDesign)):
		return err // the cause is the annotation or the model, so skipping would not help
	default:
		return fmt.Errorf("%w; to leave out bad chips, set --skip-bad (skip_bad in R and Python)", err)
	}
	return nil
}

func (f *failureList) getTable() *table.Table {
	return table.New("skipped", table.Text("chip", f.names), table.Text("reason", f.reasons))
}

func (f *failureList) newAllFailedError() error {
	if f.firstErr == nil {
		return fmt.Errorf("%w: none of the %d chips has the type that chip_type selects", chip.ErrChipTypeMismatch, f.excludedCount)
	}
	return &AllChipsFailedError{Skipped: f.getTable(), Err: f.firstErr}
}

// CheckErrors returns the error that ends a run whose chips have the errors errs, or nil if the run can proceed.
func CheckErrors(names []string, errs []error, skipBad bool) error {
	failures := failureList{skipBad: skipBad}
	for i, err := range errs {
		if err != nil {
			if err := failures.add(names[i], err); err != nil {
				return err
			}
		}
	}
	if len(failures.names)+failures.excludedCount == len(names) {
		return failures.newAllFailedError()
	}
	return nil
}

func wrapChipError(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}
