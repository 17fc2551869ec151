package sidecar

import (
	"context"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// queue bounds the number of running calls and the number of waiting calls.
type queue struct {
	limits            Limits
	admitted, running *semaphore.Weighted
}

func newQueue(limits Limits) queue {
	return queue{limits, semaphore.NewWeighted(int64(limits.MaxJobs + limits.MaxWaiting)), semaphore.NewWeighted(int64(limits.MaxJobs))}
}

// run calls handle once fewer than MaxJobs calls are running. It returns an error if the queue is full.
func (q queue) run(ctx context.Context, handle func() error) error {
	if !q.admitted.TryAcquire(1) {
		return status.Errorf(codes.ResourceExhausted, "the server is busy: %d calls are running (--max-jobs) and %d are queued (--max-waiting); retry later",
			q.limits.MaxJobs, q.limits.MaxWaiting)
	}
	defer q.admitted.Release(1)
	if err := q.running.Acquire(ctx, 1); err != nil {
		return err
	}
	defer q.running.Release(1)
	return handle()
}
