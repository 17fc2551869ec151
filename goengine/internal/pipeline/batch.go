// Package pipeline streams a batch of chips through loading, validation and
// background fitting, in parallel, and emits them in their original order.
package pipeline

import (
	"context"
	"errors"
	"sync"

	"psaa/goengine/chip"
	"psaa/goengine/internal/parallel"
)

// ErrExcluded is returned by a Loader whose chip is not part of the run. The chip is neither a result nor an error.
var ErrExcluded = errors.New("the chip is excluded")

// Loader reads one chip into scan, and may reuse its buffers. Its errors name the file.
type Loader func(scan *chip.Intensities) error

// Batch is a list of chips that are read once each, on demand.
type Batch struct {
	Names []string
	// Open is called sequentially, in index order, so it can read from a stream; its error ends the run.
	// The loaders run concurrently, and their errors affect one chip.
	Open func(ctx context.Context, index int) (Loader, error)

	// Columns and Rows are the chips' shape, or 0 if it is unknown.
	Columns, Rows int
	// Corrected reports that the values are background-corrected PMs, by annotation row.
	Corrected bool
	// Prepared reports that the values are the opaque vectors of the prepare task.
	Prepared bool

	// Warnings are copied to the Summary.
	Warnings []string

	prefetched []*prefetchedChip // the first chips, for which Open has been called
}

// IsRaw reports whether the values are scans.
func (b Batch) IsRaw() bool { return !b.Corrected && !b.Prepared }

// prefetchedChip is a chip that is loaded once, by the first goroutine that needs it.
type prefetchedChip struct {
	once       sync.Once
	loader     Loader
	scan       chip.Intensities
	err        error
	isConsumed bool
}

func (p *prefetchedChip) load() {
	p.once.Do(func() { p.err = parallel.CallWithRecover(func() error { return p.loader(&p.scan) }) })
}

// getPrefetched calls Open if index is the next chip.
func (b *Batch) getPrefetched(ctx context.Context, index int) (*prefetchedChip, error) {
	if index == len(b.prefetched) {
		loader, err := b.Open(ctx, index)
		if err != nil {
			return nil, err
		}
		b.prefetched = append(b.prefetched, &prefetchedChip{loader: loader})
	}
	return b.prefetched[index], nil
}

// openChip returns a prefetched chip once, and otherwise calls Open.
func (b Batch) openChip(ctx context.Context, index int) (Loader, error) {
	if index >= len(b.prefetched) || b.prefetched[index].isConsumed {
		return b.Open(ctx, index)
	}
	prefetched := b.prefetched[index]
	prefetched.isConsumed = true
	return func(scan *chip.Intensities) error {
		prefetched.load()
		*scan, prefetched.scan = prefetched.scan, chip.Intensities{}
		return prefetched.err
	}, nil
}

// StartPrefetch loads up to maxCount chips in one goroutine, until stop is called.
// It requires that Open has no side effects, and that the loaders stay valid.
func (b *Batch) StartPrefetch(ctx context.Context, maxCount int) (stop func()) {
	for index := range min(maxCount, len(b.Names)) {
		if _, err := b.getPrefetched(ctx, index); err != nil {
			break // the run calls Open again, and returns its error
		}
	}
	ctx, stop = context.WithCancel(ctx)
	chips := b.prefetched
	parallel.Go(func() error {
		for i := 0; i < len(chips) && ctx.Err() == nil; i++ {
			chips[i].load()
		}
		return nil
	})
	return stop
}

// ReadSample returns the first chip that loads and passes check, and keeps it in batch for Run.
// An earlier chip's error is returned unless skipBad is set.
func ReadSample(ctx context.Context, batch *Batch, skipBad bool, check func(*chip.Intensities) error) (*chip.Intensities, error) {
	failures := failureList{skipBad: skipBad}
	for index, name := range batch.Names {
		prefetched, err := batch.getPrefetched(ctx, index)
		if err != nil {
			return nil, err
		}
		if prefetched.load(); prefetched.err == nil {
			if prefetched.err = wrapChipError(name, check(&prefetched.scan)); prefetched.err == nil {
				return &prefetched.scan, nil
			}
		}
		prefetched.scan = chip.Intensities{}
		if err := errors.Join(failures.add(name, prefetched.err), context.Cause(ctx)); err != nil {
			return nil, err
		}
	}
	return nil, failures.newAllFailedError()
}
