package sidecar

import (
	"cmp"
	"context"
	"runtime"

	"google.golang.org/grpc"

	"psaa/goengine"
	psaav1 "psaa/proto/psaa/v1"
)

type service struct {
	psaav1.UnimplementedPsaaServiceServer
	limits    Limits
	isPrivate bool
	queue     queue
	designs   *cache[string, design]
	engines   *cache[engineKey, *goengine.Engine]
}

func newService(limits Limits, isPrivate bool) (*service, error) {
	limits.Threads = cmp.Or(limits.Threads, runtime.GOMAXPROCS(0))
	designs, err := newCache[string, design](limits.MaxDesigns)
	if err != nil {
		return nil, err
	}
	engines, err := newCache[engineKey, *goengine.Engine](4 * limits.MaxDesigns) // each model has a second entry, for its design
	return &service{limits: limits, queue: newQueue(limits), isPrivate: isPrivate, designs: designs, engines: engines}, err
}

// handleStream queues a streaming call. The request is not read until the call runs.
func handleStream[Request, Response any](s *service, stream grpc.BidiStreamingServer[Request, Response],
	handle func(context.Context, *requestReader[Request], *responseWriter[Response]) error,
) error {
	ctx, idleTimeout := stream.Context(), s.limits.IdleTimeout
	return s.queue.run(ctx, func() error {
		return handle(ctx, &requestReader[Request]{receive: stream.Recv, idleTimeout: idleTimeout}, &responseWriter[Response]{ctx: ctx, sendMessage: stream.Send, idleTimeout: idleTimeout})
	})
}

func (s *service) GetInfo(context.Context, *psaav1.GetInfoRequest) (*psaav1.GetInfoResponse, error) {
	defaults, err := encodeOptions(goengine.DefaultOptions())
	return &psaav1.GetInfoResponse{Version: goengine.Version, Defaults: defaults, Models: goengine.Models, Limits: s.limits.toMap()}, err
}
