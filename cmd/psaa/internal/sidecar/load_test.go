package sidecar

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	"psaa/goengine"
	psaav1 "psaa/proto/psaa/v1"
)

func waitUntil(condition func() bool) bool {
	for deadline := time.Now().Add(30 * time.Second); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func getLiveHeapBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // pools are emptied in two steps
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestConcurrentClientsLeakNothingWhenSomeDisconnect(t *testing.T) {
	server, e := startServer(t, newTestConfig()), newExperiment(5, 100, 60, 12)
	requests, expected := e.buildRequests(expression, nil), e.computeExpected(t.Context(), goengine.TaskExpression)
	runClients := func() {
		var clients sync.WaitGroup
		for i := range 16 {
			clients.Go(func() {
				connection := server.dial(t)
				defer func() { _ = connection.Close() }()
				client := psaav1.NewPsaaServiceClient(connection)
				if i%3 != 0 {
					actual, err := runCall(t.Context(), client, requests)
					checkColumns(t, actual, err, expected)
					return
				}
				// These clients stop in the middle of a chip, by canceling or by closing the connection.
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				stream := startCall(ctx, client, requests[:3+i/2]...)
				sendRequests(stream, []*request{newValuesRequest(encodeArrow(e.chips[0])[:9000], true)})
				waitForChipsStage(stream)
				if i%2 == 0 {
					_ = connection.Close()
				}
			})
		}
		clients.Wait()
	}
	// The goroutine that accepts connections may not have started yet.
	goroutineCount := runtime.NumGoroutine() + 1
	measureIdleHeap := func() int64 {
		if !waitUntil(func() bool { return runtime.NumGoroutine() <= goroutineCount }) {
			stacks := make([]byte, 1<<20)
			t.Fatalf("goroutines leaked:\n%s", stacks[:runtime.Stack(stacks, true)])
		}
		return getLiveHeapBytes()
	}
	runClients()
	before := measureIdleHeap()
	runClients()
	runClients()
	// The two rounds sent 15 MB, and the test itself retains its closed connections.
	if growth := measureIdleHeap() - before; growth > 3<<20 {
		t.Errorf("the heap grew by %d bytes", growth)
	}
}

func TestCallsOverMaxJobsAreQueuedOrRejected(t *testing.T) {
	config := newTestConfig()
	config.MaxJobs, config.MaxWaiting = 1, 1
	client, e := startServer(t, config).newClient(t), getSmallExperiment()
	first, remaining := startRunningCall(t.Context(), client)
	results := make(chan error, 2)
	for range 2 {
		go func() {
			_, err := runCall(t.Context(), client, e.buildRequests(expression, nil))
			results <- err
		}()
	}
	checkStatus(t, <-results, codes.ResourceExhausted, "busy")
	actual, err := finishCall(first, remaining...)
	checkColumns(t, actual, err, e.computeExpected(t.Context(), goengine.TaskExpression))
	if err := <-results; err != nil {
		t.Errorf("the queued call: %v", err)
	}
}

func isEngineRunning() bool {
	stacks := make([]byte, 1<<20)
	return strings.Contains(string(stacks[:runtime.Stack(stacks, true)]), "goengine/internal/parallel.Run")
}

func TestDeadlineCancelsTheEngine(t *testing.T) {
	config := newTestConfig()
	config.Threads = 1
	client := startServer(t, config).newClient(t)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	stream := must(client.Fold(ctx))
	// Folding all of these would take minutes.
	sequences := &psaav1.FoldRequest_Sequences{Values: slices.Repeat([]string{strings.Repeat("GCAT", 15)}, 200_000)}
	must(0, stream.Send(&psaav1.FoldRequest{Part: &psaav1.FoldRequest_Start_{Start: &psaav1.FoldRequest_Start{}}}))
	for range 4 {
		_ = stream.Send(&psaav1.FoldRequest{Part: &psaav1.FoldRequest_Sequences_{Sequences: sequences}})
	}
	must(0, stream.CloseSend())
	checkStatus(t, waitForStatus(stream), codes.DeadlineExceeded, "")
	if !waitUntil(func() bool { return !isEngineRunning() }) {
		t.Error("the engine is still running")
	}
}

func TestIdleTimeoutReleasesTheJobSlot(t *testing.T) {
	config := newTestConfig()
	config.MaxJobs, config.IdleTimeout = 1, 2*time.Second
	server := startServer(t, config)
	idleClient, _ := startRunningCall(t.Context(), server.newClient(t))
	err := waitForStatus(idleClient)
	checkStatus(t, err, codes.DeadlineExceeded, "receive blocked")

	// This client requests more than its flow-control window, and does not receive.
	stalledClient := must(server.newClient(t).Process(t.Context()))
	requests := newExperiment(6, 100, 60, 40).buildRequests(psaav1.Task_TASK_BACKGROUND, nil)
	sendRequests(stalledClient, requests[:3])
	waitForChipsStage(stalledClient)
	sendRequests(stalledClient, requests[3:])
	if _, err := runCall(t.Context(), server.newClient(t), getSmallExperiment().buildRequests(expression, nil)); err != nil {
		t.Errorf("the next call: %v", err)
	}
	_, err = finishCall(stalledClient)
	checkStatus(t, err, codes.DeadlineExceeded, "send blocked")
}
