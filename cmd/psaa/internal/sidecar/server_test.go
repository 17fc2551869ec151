package sidecar

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"

	"psaa/goengine"
	psaav1 "psaa/proto/psaa/v1"
)

func TestGracefulStopCompletesRunningCalls(t *testing.T) {
	server := startServer(t, newTestConfig())
	stream, remaining := startRunningCall(t.Context(), server.newClient(t))
	server.stop()
	isRejecting := func() bool {
		_, err := server.newClient(t).GetInfo(t.Context(), &psaav1.GetInfoRequest{})
		return err != nil
	}
	if !waitUntil(isRejecting) {
		t.Error("a stopping server accepts new calls")
	}
	actual, err := finishCall(stream, remaining...)
	checkColumns(t, actual, err, getSmallExperiment().computeExpected(context.WithoutCancel(t.Context()), goengine.TaskExpression))
}

func TestStopCancelsCallsAfterTheGracePeriod(t *testing.T) {
	config := newTestConfig()
	config.Grace = 0
	server := startServer(t, config)
	stream, _ := startRunningCall(t.Context(), server.newClient(t))
	server.stop()
	err := waitForStatus(stream)
	checkStatus(t, err, codes.Unavailable, "")
}

func TestTokenIsRequiredExceptForHealthAndIsNotLogged(t *testing.T) {
	const token = "0123456789abcdef"
	var log bytes.Buffer
	config := newTestConfig()
	config.Token, config.Log = token, slog.New(slog.NewJSONHandler(&log, nil))
	server := startServer(t, config)
	client := server.newClient(t)
	withToken := func(token string) context.Context {
		return metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+token)
	}
	_, err := client.GetInfo(t.Context(), &psaav1.GetInfoRequest{})
	checkStatus(t, err, codes.Unauthenticated, "requires a token")
	_, err = runCall(withToken(token+"0"), client, getSmallExperiment().buildRequests(expression, nil))
	checkStatus(t, err, codes.Unauthenticated, "invalid token")
	_, err = client.GetInfo(withToken(token), &psaav1.GetInfoRequest{})
	checkStatus(t, err, codes.OK, "")
	health, err := grpc_health_v1.NewHealthClient(server.dial(t)).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
	if health.GetStatus() != grpc_health_v1.HealthCheckResponse_SERVING {
		t.Errorf("health is %v, %v", health, err)
	}

	server.stop()
	must(0, server.wait())
	var calls []string
	for line := range strings.Lines(log.String()) {
		var entry struct {
			Method string `json:"method"`
			Code   string `json:"code"`
		}
		if must(0, json.Unmarshal([]byte(line), &entry)); entry.Method != "" {
			calls = append(calls, filepath.Base(entry.Method)+" "+entry.Code)
		}
	}
	if strings.Join(calls, ", ") != "GetInfo Unauthenticated, Process Unauthenticated, GetInfo OK" || strings.Contains(log.String(), token) {
		t.Errorf("the log is:\n%s", log.String())
	}
}

func TestPanicFailsOnlyItsCall(t *testing.T) {
	i := &interceptor{log: slog.New(slog.DiscardHandler)}
	err := i.handleCall(t.Context(), "method", func() error { panic("injected panic") })
	checkStatus(t, err, codes.Internal, "injected panic")
	if strings.Contains(err.Error(), "goroutine") {
		t.Errorf("the client received a stack trace: %v", err)
	}
}

func TestNonLoopbackAddressRequiresTLSAndToken(t *testing.T) {
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		if _, err := Listen(address, false); !errors.Is(err, goengine.ErrOption) || !strings.Contains(err.Error(), "needs TLS") {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestPrivateTCPListenerIsLoopbackWithARandomToken(t *testing.T) {
	tokens := map[string]bool{}
	for range 2 {
		listener, token, err := ListenPrivate("tcp")
		if err != nil {
			t.Fatal(err)
		}
		if address := FormatAddress(listener); !strings.HasPrefix(address, "127.0.0.1:") || len(token) < 26 || tokens[token] {
			t.Errorf("address %s, token %q", address, token)
		}
		tokens[token] = true
		must(0, listener.Close())
	}
}
