// Package sidecar serves the engine over gRPC, by the protocol in proto/psaa/v1.
package sidecar

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"

	"psaa/goengine"
	psaav1 "psaa/proto/psaa/v1"
)

// Config configures a server.
type Config struct {
	Limits
	TLS   *tls.Config   // nil for plain text
	Token string        // empty if calls require none
	Grace time.Duration // how long shutdown waits for running calls
	Log   *slog.Logger
	// IsPrivate lets clients open paths and download files. Set it only for a listener from ListenPrivate.
	IsPrivate bool
}

// Serve handles calls until ctx ends, and then waits up to config.Grace for running calls.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	// A stream's window buffers about one chip, which prefetches the next chip and bounds the memory of a queued call.
	const streamWindow, connectionWindow, socketBuffer, streamsPerConnection = 4 << 20, 16 << 20, 256 << 10, 128
	service, err := newService(config.Limits, config.IsPrivate)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	interceptor := &interceptor{token: config.Token, log: config.Log, isPrivate: config.IsPrivate}
	options := []grpc.ServerOption{
		grpc.UnaryInterceptor(interceptor.interceptUnary), grpc.StreamInterceptor(interceptor.interceptStream),
		grpc.MaxRecvMsgSize(maxMessageBytes), grpc.MaxConcurrentStreams(streamsPerConnection),
		grpc.StaticStreamWindowSize(streamWindow), grpc.StaticConnWindowSize(connectionWindow),
		grpc.ReadBufferSize(socketBuffer), grpc.WriteBufferSize(socketBuffer),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute}),
	}
	if config.IsPrivate { // one message lists the paths of all chips
		options = append(options, grpc.MaxRecvMsgSize(maxFileBytes))
	}
	if config.TLS != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(config.TLS)))
	}
	server, healthServer := grpc.NewServer(options...), health.NewServer()
	psaav1.RegisterPsaaServiceServer(server, service)
	if config.IsPrivate {
		psaav1.RegisterLocalServiceServer(server, localService{service: service})
	}
	healthServer.SetServingStatus(psaav1.PsaaService_ServiceDesc.ServiceName, grpc_health_v1.HealthCheckResponse_SERVING)
	grpc_health_v1.RegisterHealthServer(server, healthServer)
	reflection.Register(server)

	config.Log.Info("serving", "address", FormatAddress(listener), "version", goengine.Version, "tls", config.TLS != nil, "token", config.Token != "")
	serveResult := goengine.Go(func() error { return server.Serve(listener) })
	select {
	case err := <-serveResult:
		server.Stop()
		return err
	case <-ctx.Done():
	}
	config.Log.Info("stopping", "grace", config.Grace.String())
	healthServer.Shutdown()
	defer time.AfterFunc(config.Grace, server.Stop).Stop()
	server.GracefulStop()
	// The server may have been stopped before it began to serve.
	if err := <-serveResult; !errors.Is(err, grpc.ErrServerStopped) {
		return err
	}
	return nil
}
