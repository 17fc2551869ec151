package sidecar

import (
	"context"
	"fmt"

	"psaa/cmd/psaa/internal/arrowio"
	"psaa/goengine/samplesheet"
	"psaa/goengine/table"
	psaav1 "psaa/proto/psaa/v1"
)

const maxSheetRows = 1 << 20

func (s *service) MatchSamples(stream psaav1.PsaaService_MatchSamplesServer) error {
	return handleStream(s, stream, func(ctx context.Context, requests *requestReader[psaav1.MatchSamplesRequest], responses *responseWriter[psaav1.MatchSamplesResponse]) error {
		start, err := receiveStart(ctx, requests, (*psaav1.MatchSamplesRequest).GetStart)
		if err != nil {
			return err
		}
		if err := s.limits.checkChipCount(len(start.Chips)); err != nil {
			return err
		}
		message, err := requests.peek(ctx)
		if err != nil {
			return err
		}
		field, respond := (*psaav1.MatchSamplesRequest).GetFile, sendSheet
		if message.GetTable() != nil {
			field, respond = (*psaav1.MatchSamplesRequest).GetTable, sendRows
		}
		sheet, err := requests.readFile(ctx, field, "the sample sheet", maxFileBytes, nil)
		if err != nil {
			return err
		}
		if err := requests.expectEOF(ctx, "the sample sheet"); err != nil {
			return err
		}
		return respond(responses, sheet, start.Chips)
	})
}

func sendSheet(responses *responseWriter[psaav1.MatchSamplesResponse], sheet samplesheet.File, chips []string) error {
	samples, err := samplesheet.Read(sheet, chips)
	if err != nil {
		return err
	}
	return responses.sendTable(func(chunk *psaav1.Chunk) *psaav1.MatchSamplesResponse {
		return &psaav1.MatchSamplesResponse{Table: chunk}
	}, "samples", samples)
}

func sendRows(responses *responseWriter[psaav1.MatchSamplesResponse], sheet samplesheet.File, chips []string) error {
	frame, err := readFrame(sheet)
	if err != nil {
		return err
	}
	rows, err := samplesheet.Match(frame, chips)
	if err != nil {
		return err
	}
	response := &psaav1.MatchSamplesResponse{}
	for _, row := range rows {
		response.Rows = append(response.Rows, int32(row))
	}
	return responses.send(response)
}

func readFrame(sheet samplesheet.File) (*table.Table, error) {
	frame, err := arrowio.ReadTable(sheet.Path, sheet.Data, maxSheetRows)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", sheet.Path, err)
	}
	return frame, nil
}

// readSheet decodes arrowStream or, if that is nil, the content of a file.
func readSheet(name string, arrowStream, fileContent []byte, chips []string) (*table.Table, error) {
	if arrowStream != nil {
		return readFrame(samplesheet.File{Path: name, Data: arrowStream})
	}
	// With nil Data the reader would open the name as a path.
	return samplesheet.Read(samplesheet.File{Path: name, Data: append([]byte{}, fileContent...)}, chips)
}
