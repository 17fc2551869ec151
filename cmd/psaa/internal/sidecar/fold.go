package sidecar

import (
	"context"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/chip"
	psaav1 "psaa/proto/psaa/v1"
)

// foldBlockSize rows of 25-mers fit one chunk.
const foldBlockSize = 3500

func (s *service) Fold(stream psaav1.PsaaService_FoldServer) error {
	return handleStream(s, stream, func(ctx context.Context, requests *requestReader[psaav1.FoldRequest], responses *responseWriter[psaav1.FoldResponse]) error {
		start, err := receiveStart(ctx, requests, (*psaav1.FoldRequest).GetStart)
		if err != nil {
			return err
		}
		options, err := s.decodeOptions(start.Options)
		if err != nil {
			return err
		}
		sequences, err := receiveSequences(ctx, requests)
		if err != nil {
			return err
		}
		if err := requests.expectEOF(ctx, "the sequences"); err != nil {
			return err
		}
		folds, err := goengine.Fold(ctx, sequences, options, responses.newProgress(func(progress *psaav1.Progress) *psaav1.FoldResponse {
			return &psaav1.FoldResponse{Part: &psaav1.FoldResponse_Progress{Progress: progress}}
		}))
		if err != nil {
			return err
		}
		return responses.sendTableInBlocks(func(chunk *psaav1.Chunk) *psaav1.FoldResponse {
			return &psaav1.FoldResponse{Part: &psaav1.FoldResponse_Table{Table: chunk}}
		}, "folds", folds, foldBlockSize)
	})
}

func receiveSequences(ctx context.Context, requests *requestReader[psaav1.FoldRequest]) ([]string, error) {
	message, err := requests.peek(ctx)
	if message.GetFile() != nil {
		file, err := requests.readFile(ctx, (*psaav1.FoldRequest).GetFile, "the file of sequences", maxFileBytes, nil)
		if err != nil {
			return nil, err
		}
		return annotation.ReadSequences(file)
	}
	var blocks [][]string
	for byteCount, sequenceCount := 0, 0; ; message, err = requests.peek(ctx) {
		var values []string
		switch part := message.GetPart().(type) {
		case *psaav1.FoldRequest_Sequences_:
			values = part.Sequences.GetValues()
		case *psaav1.FoldRequest_Lines:
			values = strings.Split(part.Lines, "\n")
		default:
			return slices.Concat(blocks...), err
		}
		requests.discard()
		if len(values) == 0 {
			continue
		}
		blocks, sequenceCount = append(blocks, values), sequenceCount+len(values)
		for _, sequence := range values {
			byteCount += len(sequence)
		}
		if sequenceCount > chip.MaxProbes || byteCount > maxFileBytes {
			return nil, status.Errorf(codes.ResourceExhausted, "the sequences exceed the limit of %d, or of %d MiB, in one call", chip.MaxProbes, maxFileBytes>>20)
		}
	}
}
