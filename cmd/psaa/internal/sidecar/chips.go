package sidecar

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"psaa/cmd/psaa/internal/arrowio"
	"psaa/goengine"
	"psaa/goengine/affy/cel"
	"psaa/goengine/chip"
	psaav1 "psaa/proto/psaa/v1"
)

// chipStream receives the chips of a request on demand.
type chipStream struct {
	requests      *requestReader[psaav1.ProcessRequest]
	start         *psaav1.ProcessRequest_Start
	batch         goengine.Batch
	maxValueCount int
	receivedCount int
}

// chipPayload is one undecoded chip: a CEL file, an Arrow stream or the client's error.
type chipPayload struct {
	file    cel.File
	isArrow bool
	err     error
}

var chipPayloadPool = sync.Pool{New: func() any { return new(chipPayload) }}

func (s *service) newChipStream(requests *requestReader[psaav1.ProcessRequest], start *psaav1.ProcessRequest_Start) (*chipStream, error) {
	names, err := s.getChipNames(start.Chips)
	c := &chipStream{requests: requests, start: start, maxValueCount: s.limits.MaxCells}
	c.batch = goengine.Batch{
		Names: names, Open: c.openChip, Columns: int(start.Columns), Rows: int(start.Rows), Corrected: start.Corrected, Prepared: start.Prepared,
	}
	if start.Prepared { // such a vector has several values per probe
		c.maxValueCount = maxFileBytes / 8
	}
	return c, err
}

func (s *service) getChipNames(chips []*psaav1.Chip) ([]string, error) {
	if err := s.limits.checkChipCount(len(chips)); err != nil {
		return nil, err
	}
	names, isSeen := make([]string, len(chips)), map[string]bool{}
	for i, c := range chips {
		switch names[i] = c.GetName(); {
		case names[i] == "" || len(names[i]) > maxNameBytes:
			return nil, newInvalidArgumentError("chip %d needs a name of 1 to %d bytes", i+1, maxNameBytes)
		case isSeen[names[i]]:
			return nil, newInvalidArgumentError("two chips are named %q; names must be unique", names[i])
		}
		isSeen[names[i]] = true
	}
	return names, nil
}

// newInput returns the chips' paths if they have any, and otherwise a batch that reads the stream.
func (c *chipStream) newInput(isPrivate bool) (goengine.Input, error) {
	var paths []string
	for _, listed := range c.start.Chips {
		if len(listed.Path) > 0 {
			paths = append(paths, string(listed.Path))
		}
	}
	switch {
	case paths == nil:
		return goengine.Input{Batch: c.batch}, nil
	case !isPrivate:
		return goengine.Input{}, status.Error(codes.PermissionDenied, "a chip's path requires a private server; send the file's content")
	case len(paths) != len(c.start.Chips) || !c.batch.IsRaw():
		return goengine.Input{}, newInvalidArgumentError("path must be set on all chips or on none, and excludes corrected and prepared")
	}
	c.receivedCount = len(paths)
	return goengine.Input{Paths: paths, Names: c.batch.Names}, nil
}

func (c *chipStream) openChip(ctx context.Context, index int) (goengine.Loader, error) {
	payload, err := c.receiveChip(ctx)
	if err != nil {
		return nil, err
	}
	return func(scan *chip.Intensities) error {
		defer chipPayloadPool.Put(payload)
		return c.decodeChip(payload, c.start.Chips[index], scan)
	}, nil
}

func (c *chipStream) receiveChip(ctx context.Context) (*chipPayload, error) {
	message, err := c.requests.peek(ctx)
	if err != nil {
		return nil, err
	}
	index := c.receivedCount
	c.receivedCount++
	payload, name := chipPayloadPool.Get().(*chipPayload), c.start.Chips[index].Name
	*payload = chipPayload{file: cel.File{Data: payload.file.Data}}
	switch part := message.GetPart().(type) {
	case *psaav1.ProcessRequest_Cel:
		if !c.batch.IsRaw() {
			return nil, newInvalidArgumentError("%s is a CEL file, but corrected and prepared chips must be sent as values", name)
		}
		payload.file, err = c.requests.readFile(ctx, (*psaav1.ProcessRequest).GetCel, name, maxFileBytes, payload.file.Data)
	case *psaav1.ProcessRequest_Values:
		payload.isArrow = true
		payload.file, err = c.requests.readFile(ctx, (*psaav1.ProcessRequest).GetValues, name, maxFileBytes, payload.file.Data)
	case *psaav1.ProcessRequest_Fault:
		payload.err = errors.New(truncate(part.Fault, maxStatusBytes))
		c.requests.discard()
	default:
		if message == nil {
			return nil, newInvalidArgumentError("the stream ended after %d of the %d chips that its start lists", index, len(c.start.Chips))
		}
		return nil, newInvalidArgumentError("expected chip %d (%s) as cel, values or fault", index+1, name)
	}
	return payload, err
}

// expectEOF verifies that the stream has exactly the chips that its start lists, even if the task read none.
func (c *chipStream) expectEOF(ctx context.Context) error {
	for c.receivedCount < len(c.start.Chips) {
		payload, err := c.receiveChip(ctx)
		if err != nil {
			return err
		}
		chipPayloadPool.Put(payload)
	}
	return c.requests.expectEOF(ctx, fmt.Sprintf("the %d chips that its start lists", len(c.start.Chips)))
}

func (c *chipStream) decodeChip(payload *chipPayload, header *psaav1.Chip, scan *chip.Intensities) error {
	switch {
	case payload.err != nil:
		return payload.err
	case !payload.isArrow:
		return cel.Read(payload.file, scan)
	}
	values, err := arrowio.ReadVector(payload.file.Data, c.maxValueCount, scan.Values)
	if err != nil {
		return fmt.Errorf("%s: %w", payload.file.Path, err)
	}
	*scan = chip.Intensities{Type: header.ChipType, ScanDate: header.ScanDate, Values: values}
	return nil
}
