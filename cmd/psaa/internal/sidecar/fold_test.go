package sidecar

import (
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"psaa/goengine"
	psaav1 "psaa/proto/psaa/v1"
)

func BenchmarkFold(b *testing.B) {
	random, sequences := rand.New(rand.NewPCG(1, 0)), make([]string, 200_000)
	for i := range sequences {
		bases := make([]byte, 25)
		for j := range bases {
			bases[j] = "ACGT"[random.IntN(4)]
		}
		sequences[i] = string(bases)
	}
	b.Run("engine", func(b *testing.B) {
		options := goengine.DefaultOptions()
		options.Threads = 1
		for b.Loop() {
			must(goengine.Fold(b.Context(), sequences, options, nil))
		}
	})
	b.Run("server", func(b *testing.B) {
		client := startServer(b, newTestConfig()).newClient(b)
		requests := []*psaav1.FoldRequest{{Part: &psaav1.FoldRequest_Start_{Start: &psaav1.FoldRequest_Start{Options: &psaav1.Options{Threads: new(int32(1))}}}}}
		for block := range slices.Chunk(sequences, 10_000) {
			requests = append(requests, &psaav1.FoldRequest{Part: &psaav1.FoldRequest_Lines{Lines: strings.Join(block, "\n")}})
		}
		for b.Loop() {
			stream := must(client.Fold(b.Context()))
			for _, request := range requests {
				must(0, stream.Send(request))
			}
			must(0, stream.CloseSend())
			if err := waitForStatus(stream); !errors.Is(err, io.EOF) {
				b.Fatal(err)
			}
		}
	})
}
