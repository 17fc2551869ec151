package sidecar

import (
	"context"
	"errors"
	"fmt"

	"psaa/goengine"
	"psaa/goengine/affy/cel"
	psaav1 "psaa/proto/psaa/v1"
)

// filePrefix is the result of parsing the first bytes of a CEL file.
type filePrefix struct {
	path      string
	header    cel.Header
	err       error
	isPartial bool
}

func (s *service) Survey(stream psaav1.PsaaService_SurveyServer) error {
	return handleStream(s, stream, func(ctx context.Context, requests *requestReader[psaav1.SurveyRequest], responses *responseWriter[psaav1.SurveyResponse]) error {
		start, err := receiveStart(ctx, requests, (*psaav1.SurveyRequest).GetStart)
		if err != nil {
			return err
		}
		options, err := s.decodeOptions(start.Options)
		if err != nil {
			return err
		}
		if err := s.limits.checkChipCount(int(start.Files)); err != nil {
			return err
		}
		prefixes, paths := make([]filePrefix, start.Files), make([]string, start.Files)
		var buffer []byte
		for i := range prefixes {
			if prefixes[i], buffer, err = receivePrefix(ctx, requests, i, buffer); err != nil {
				return err
			}
			paths[i] = prefixes[i].path
		}
		if err := requests.expectEOF(ctx, fmt.Sprintf("the %d files that its start declares", start.Files)); err != nil {
			return err
		}
		names := cel.GetChipNames(paths)
		if err := checkPrefixes(prefixes, names, options); err != nil {
			return err
		}
		for i, p := range prefixes {
			err := responses.send(&psaav1.SurveyResponse{
				Chip:    &psaav1.Chip{Name: names[i], ChipType: p.header.Type, ScanDate: p.header.ScanDate},
				Columns: int32(p.header.Columns), Rows: int32(p.header.Rows), NeedsMore: p.needsMore(),
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (p filePrefix) needsMore() bool { return p.err != nil && p.isPartial }

func receivePrefix(ctx context.Context, requests *requestReader[psaav1.SurveyRequest], i int, buffer []byte) (filePrefix, []byte, error) {
	message, err := requests.peek(ctx)
	if err != nil {
		return filePrefix{}, nil, err
	}
	first := message.GetHead()
	content := func(message *psaav1.SurveyRequest) *psaav1.Chunk { return message.GetHead().GetContent() }
	file, err := requests.readFile(ctx, content, fmt.Sprintf("file %d", i+1), maxFileBytes, buffer)
	if err != nil {
		return filePrefix{}, nil, err
	}
	if first.Fault != "" {
		return filePrefix{path: file.Path, err: errors.New(truncate(first.Fault, maxStatusBytes))}, file.Data, nil
	}
	return parseHeaderPrefix(file, first.Partial), file.Data, nil
}

func parseHeaderPrefix(file cel.File, isPartial bool) filePrefix {
	const maxFieldBytes = 256 // one header for each file of the batch stays in memory
	header, err := cel.ReadHeader(file)
	if err != nil {
		return filePrefix{path: file.Path, err: err, isPartial: isPartial}
	}
	header.Type, header.ScanDate = truncate(header.Type, maxFieldBytes), truncate(header.ScanDate, maxFieldBytes)
	return filePrefix{path: file.Path, header: header}
}

// checkPrefixes validates the batch, unless the client must send a longer prefix of some file.
func checkPrefixes(prefixes []filePrefix, names []string, options goengine.Options) error {
	headers, errs := make([]cel.Header, len(prefixes)), make([]error, len(prefixes))
	for i, p := range prefixes {
		if p.needsMore() {
			return nil
		}
		headers[i], errs[i] = p.header, p.err
	}
	_, _, err := goengine.CheckHeaders(names, headers, errs, options)
	return err
}
