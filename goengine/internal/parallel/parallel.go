// Package parallel starts every goroutine of the engine, and converts their
// panics to errors: the host process may be a user's R session.
package parallel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// ErrPanic wraps a recovered panic.
var ErrPanic = errors.New("internal error")

// ResolveThreadCount returns requested, or the number of cores if it is not positive.
func ResolveThreadCount(requested int) int {
	if requested <= 0 {
		return runtime.GOMAXPROCS(0)
	}
	return requested
}

// Go runs work in a goroutine. The channel delivers its result once.
func Go(work func() error) <-chan error {
	result := make(chan error, 1)
	go func() { result <- CallWithRecover(work) }()
	return result
}

// CallWithRecover returns the error of work, or ErrPanic if it panics.
func CallWithRecover(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v\n%s", ErrPanic, cause, debug.Stack())
		}
	}()
	return work()
}

// RunWorkers runs count copies of work and waits for all. The first error cancels the others.
func RunWorkers(ctx context.Context, count int, work func(ctx context.Context, worker int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	for worker := range count {
		group.Go(func() error { return CallWithRecover(func() error { return work(groupCtx, worker) }) })
	}
	err := group.Wait()
	return cmp.Or(context.Cause(ctx), err)
}

// RunBlocks covers [0, n) with blocks of at most size items. Block boundaries do not
// depend on the thread count, so sums over blocks are reproducible.
// worker is below ResolveThreadCount(threads), and so can index scratch space.
func RunBlocks(ctx context.Context, threads, n, size int, work func(worker, from, to int) error) error {
	var next atomic.Int64
	workerCount := min(ResolveThreadCount(threads), (n+size-1)/size)
	return RunWorkers(ctx, workerCount, func(ctx context.Context, worker int) error {
		for ctx.Err() == nil {
			from := int(next.Add(int64(size))) - size
			if from >= n {
				break
			}
			if err := work(worker, from, min(from+size, n)); err != nil {
				return err
			}
		}
		return nil
	})
}

// RunAll runs independent tasks concurrently.
func RunAll(ctx context.Context, threads int, tasks ...func() error) error {
	return RunBlocks(ctx, threads, len(tasks), 1, func(_, task, _ int) error { return tasks[task]() })
}
