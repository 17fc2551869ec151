package sidecar

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"time"

	"psaa/cmd/psaa/internal/arrowio"
	"psaa/goengine"
	"psaa/goengine/table"
	psaav1 "psaa/proto/psaa/v1"
)

// chunkBytes is well below the 4 MB message that clients accept by default, and fits the CPU cache.
const chunkBytes = 1 << 18

// responseWriter writes a response stream. Progress may be sent concurrently with a payload; payloads are sequential.
type responseWriter[M any] struct {
	ctx         context.Context
	sendMessage func(*M) error
	idleTimeout time.Duration

	mutex   sync.Mutex
	sendErr error
	encoded bytes.Buffer

	lastProgressTime time.Time
}

func (w *responseWriter[M]) send(message *M) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.sendErr == nil {
		w.sendErr = runWithIdleTimeout(w.ctx, w.idleTimeout, "send", func() error { return w.sendMessage(message) })
	}
	return w.sendErr
}

func (w *responseWriter[M]) sendFile(wrap func(*psaav1.Chunk) *M, name string, content []byte) error {
	return w.sendChunks(wrap, name, content, true)
}

// sendChunks sends part of a payload. isLast marks the part that completes it.
func (w *responseWriter[M]) sendChunks(wrap func(*psaav1.Chunk) *M, name string, content []byte, isLast bool) error {
	name = toValidUTF8(name)
	for more := true; more; name = "" {
		data := content[:min(len(content), chunkBytes)]
		content = content[len(data):]
		more = len(content) > 0
		if err := w.send(wrap(&psaav1.Chunk{Name: name, Data: data, More: more || !isLast})); err != nil {
			return err
		}
	}
	return nil
}

func (w *responseWriter[M]) sendTable(wrap func(*psaav1.Chunk) *M, name string, t *table.Table) error {
	return w.sendTableInBlocks(wrap, name, t, t.Len())
}

// sendTableInBlocks sends a record batch for every blockSize rows, so that encoding overlaps with the transfer.
func (w *responseWriter[M]) sendTableInBlocks(wrap func(*psaav1.Chunk) *M, name string, t *table.Table, blockSize int) error {
	writer := arrowio.NewStreamWriter(&w.encoded)
	for from, isLast := 0, false; !isLast; from, name = from+blockSize, "" {
		w.encoded.Reset()
		err := writer.Write(t.Rows(from, min(from+blockSize, t.Len())))
		if isLast = from+blockSize >= t.Len(); isLast {
			err = errors.Join(err, writer.Close())
		}
		if err != nil {
			return errors.Join(goengine.ErrInternal, err)
		}
		if err := w.sendChunks(wrap, name, w.encoded.Bytes(), isLast); err != nil {
			return err
		}
	}
	return nil
}

// sendProgress sends the first and last step of each stage, and rate-limits the others. Calls must be sequential.
func (w *responseWriter[M]) sendProgress(done, total int64, message *M) {
	const interval = 100 * time.Millisecond
	if done == 0 || done == total || time.Since(w.lastProgressTime) >= interval {
		w.lastProgressTime = time.Now()
		_ = w.send(message) // the next payload returns the same error
	}
}

func (w *responseWriter[M]) newProgress(wrap func(*psaav1.Progress) *M) goengine.Progress {
	return func(stage string, done, total int) {
		w.sendProgress(int64(done), int64(total), wrap(&psaav1.Progress{Stage: stage, Done: int32(done), Total: int32(total)}))
	}
}
