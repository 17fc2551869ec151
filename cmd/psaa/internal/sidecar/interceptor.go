package sidecar

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"log/slog"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"psaa/goengine"
)

// interceptor wraps every call: it checks the token, recovers from panics, sets the status and logs the call.
type interceptor struct {
	token     string
	log       *slog.Logger
	isPrivate bool
}

func (i *interceptor) interceptUnary(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (response any, err error) {
	err = i.handleCall(ctx, info.FullMethod, func() (err error) {
		response, err = handle(ctx, request)
		return err
	})
	return response, err
}

func (i *interceptor) interceptStream(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	return i.handleCall(stream.Context(), info.FullMethod, func() error { return handle(service, stream) })
}

func (i *interceptor) handleCall(ctx context.Context, method string, handle func() error) error {
	// Health checks are frequent, and orchestrators cannot send a token.
	if strings.HasPrefix(method, "/grpc.health.v1.Health/") {
		return handle()
	}
	startTime := time.Now()
	err := i.authorize(ctx)
	if err == nil {
		err = <-goengine.Go(handle)
	}
	result := toStatus(err, i.isPrivate)
	level, logAttrs := slog.LevelInfo, []any{"method", method, "code", result.Code().String(), "seconds", time.Since(startTime).Seconds()}
	if client, hasPeer := peer.FromContext(ctx); hasPeer {
		logAttrs = append(logAttrs, "peer", client.Addr.String())
	}
	if err != nil {
		level, logAttrs = slog.LevelWarn, append(logAttrs, "error", result.Message())
	}
	if result.Code() == codes.Internal {
		level, logAttrs = slog.LevelError, append(logAttrs, "cause", err.Error())
	}
	i.log.Log(ctx, level, "call", logAttrs...)
	return result.Err()
}

func (i *interceptor) authorize(ctx context.Context) error {
	if i.token == "" {
		return nil
	}
	headers := metadata.ValueFromIncomingContext(ctx, "authorization")
	if len(headers) != 1 {
		return status.Error(codes.Unauthenticated, `this server requires a token: send the header "authorization: Bearer TOKEN"`)
	}
	// Digests have a fixed length, so the comparison time does not leak the token's length.
	actual, expected := sha256.Sum256([]byte(headers[0])), sha256.Sum256([]byte("Bearer "+i.token))
	if subtle.ConstantTimeCompare(actual[:], expected[:]) != 1 {
		return status.Error(codes.Unauthenticated, "invalid token")
	}
	return nil
}
