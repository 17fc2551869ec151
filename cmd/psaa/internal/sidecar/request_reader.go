package sidecar

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"psaa/goengine"
	"psaa/goengine/affy/cel"
	psaav1 "psaa/proto/psaa/v1"
)

// runWithIdleTimeout runs a send or a receive, which gRPC cannot interrupt, until ctx ends or idleTimeout expires.
// The operation is unblocked when the handler returns.
func runWithIdleTimeout(ctx context.Context, idleTimeout time.Duration, operationName string, operation func() error) error {
	var timeout <-chan time.Time
	if idleTimeout > 0 {
		timeout = time.After(idleTimeout)
	}
	select {
	case err := <-goengine.Go(operation):
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-timeout:
		return status.Errorf(codes.DeadlineExceeded, "idle timeout: %s blocked for %s (--idle-timeout)", operationName, idleTimeout)
	}
}

// requestReader reads a request stream with one message of lookahead. It must not be used after an error.
type requestReader[M any] struct {
	receive     func() (*M, error)
	idleTimeout time.Duration
	lookahead   *M
	isAtEOF     bool
}

// peek returns the next message without consuming it, or nil at the end of the stream.
func (r *requestReader[M]) peek(ctx context.Context) (*M, error) {
	if r.lookahead != nil || r.isAtEOF {
		return r.lookahead, nil
	}
	var message *M
	err := runWithIdleTimeout(ctx, r.idleTimeout, "receive", func() (err error) {
		message, err = r.receive()
		return err
	})
	if r.isAtEOF = errors.Is(err, io.EOF); err == nil {
		r.lookahead = message
	} else if !r.isAtEOF {
		return nil, err
	}
	return r.lookahead, nil
}

// discard consumes the message that peek returned.
func (r *requestReader[M]) discard() { r.lookahead = nil }

func (r *requestReader[M]) read(ctx context.Context) (*M, error) {
	defer r.discard()
	return r.peek(ctx)
}

// payloadReader reads the chunks that field selects from the next messages.
type payloadReader[M any] struct {
	ctx      context.Context
	requests *requestReader[M]
	field    func(*M) *psaav1.Chunk
	name     string

	unread     []byte
	isComplete bool
	err        error
}

// openPayload names the payload after its first chunk, or else defaultName.
func (r *requestReader[M]) openPayload(ctx context.Context, field func(*M) *psaav1.Chunk, defaultName string) *payloadReader[M] {
	message, err := r.peek(ctx)
	name := cmp.Or(truncate(field(message).GetName(), maxNameBytes), defaultName)
	return &payloadReader[M]{ctx: ctx, requests: r, field: field, name: name, err: err}
}

// readChunk returns the data of the next chunk.
func (p *payloadReader[M]) readChunk() ([]byte, error) {
	if p.err != nil {
		return nil, p.err
	}
	message, err := p.requests.read(p.ctx)
	switch chunk := p.field(message); {
	case err != nil:
		p.err = err
	case message == nil:
		p.err = newInvalidArgumentError("the stream ended before %s was complete", p.name)
	case chunk == nil:
		p.err = newInvalidArgumentError("another message type was received before %s was complete", p.name)
	default:
		p.isComplete = !chunk.More
		return chunk.Data, nil
	}
	return nil, p.err
}

func (p *payloadReader[M]) Read(buffer []byte) (n int, err error) {
	for len(p.unread) == 0 {
		if p.isComplete {
			return 0, io.EOF
		}
		if p.unread, err = p.readChunk(); err != nil {
			return 0, err
		}
	}
	n = copy(buffer, p.unread)
	p.unread = p.unread[n:]
	return n, nil
}

// readFile reads a complete payload into buffer.
// The file's Data is never nil: with nil Data, the readers would open the name as a path.
func (r *requestReader[M]) readFile(ctx context.Context, field func(*M) *psaav1.Chunk, defaultName string, limit int, buffer []byte) (cel.File, error) {
	payload := r.openPayload(ctx, field, defaultName)
	file := cel.File{Path: payload.name, Data: buffer[:0]}
	if file.Data == nil {
		file.Data = []byte{}
	}
	for !payload.isComplete {
		data, err := payload.readChunk()
		if err != nil {
			return file, err
		}
		if len(file.Data)+len(data) > limit {
			return file, status.Errorf(codes.ResourceExhausted, "%s exceeds the limit of %d MiB", file.Path, limit>>20)
		}
		file.Data = append(file.Data, data...)
	}
	return file, nil
}

// expectEOF returns an error if another message follows the part that last describes.
func (r *requestReader[M]) expectEOF(ctx context.Context, last string) error {
	message, err := r.read(ctx)
	if message != nil {
		return newInvalidArgumentError("unexpected message after %s", last)
	}
	return err
}

// receiveStart reads the first message, which must be a start.
func receiveStart[M, S any](ctx context.Context, requests *requestReader[M], field func(*M) *S) (*S, error) {
	message, err := requests.read(ctx)
	if err == nil && field(message) == nil {
		err = newInvalidArgumentError("the first message must be a start")
	}
	return field(message), err
}
