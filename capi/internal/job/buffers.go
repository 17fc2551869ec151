package job

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync"
)

const (
	chipsBuffer          = "chips"
	valuesBuffer         = "values"
	logSDBuffer          = "spread"
	standardErrorsBuffer = "standard_errors"
)

var bufferNames = []string{chipsBuffer, valuesBuffer, logSDBuffer, standardErrorsBuffer}

// Matrix is a caller-owned, column-major buffer.
type Matrix struct {
	Values                []float64
	RowCount, ColumnCount int
}

func (m Matrix) getColumn(index int) []float64 { return m.Values[index*m.RowCount:][:m.RowCount] }

// BufferRequest describes the matrix that a job is waiting for.
// For "chips", ColumnCount is a maximum and the caller determines the row count.
type BufferRequest struct {
	Name                               string
	RowCount, ColumnCount, FirstColumn int
}

// bufferExchange passes matrices from the caller to the task, which has at most one request pending.
type bufferExchange struct {
	mutex     sync.Mutex
	available map[string]Matrix
	request   BufferRequest
	changed   chan struct{} // closed and replaced when a buffer is requested or set
}

func newBufferExchange() *bufferExchange {
	return &bufferExchange{available: map[string]Matrix{}, changed: make(chan struct{})}
}

func (b *bufferExchange) set(name string, matrix Matrix) error {
	if !slices.Contains(bufferNames, name) {
		return newRequestError("there is no matrix %q; the matrices are %s", name, strings.Join(bufferNames, ", "))
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if _, exists := b.available[name]; exists {
		return newRequestError("the matrix %s has already been set", name)
	}
	b.available[name] = matrix
	if b.request.Name == name {
		b.request = BufferRequest{}
	}
	b.broadcastChange()
	return nil
}

// getRequest returns the pending request, if any, and a channel that is closed at the next change.
func (b *bufferExchange) getRequest() (BufferRequest, <-chan struct{}) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.request, b.changed
}

// broadcastChange requires that the mutex be held.
func (b *bufferExchange) broadcastChange() {
	close(b.changed)
	b.changed = make(chan struct{})
}

// acquire removes and returns the requested matrix, waiting until the caller has set it.
func (b *bufferExchange) acquire(ctx context.Context, request BufferRequest) (Matrix, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	defer func() { b.request = BufferRequest{} }()
	for ctx.Err() == nil {
		if matrix, exists := b.available[request.Name]; exists {
			delete(b.available, request.Name)
			return matrix, nil
		}
		b.request = request
		b.broadcastChange()
		changed := b.changed
		b.mutex.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		b.mutex.Lock()
	}
	return Matrix{}, context.Cause(ctx)
}

func (b *bufferExchange) acquireOutput(ctx context.Context, name string, rowCount, columnCount int) (Matrix, error) {
	matrix, err := b.acquire(ctx, BufferRequest{Name: name, RowCount: rowCount, ColumnCount: columnCount})
	if err == nil && (matrix.RowCount != rowCount || matrix.ColumnCount != columnCount) {
		err = newRequestError("the matrix %s has %d rows and %d columns; expected %d and %d",
			name, matrix.RowCount, matrix.ColumnCount, rowCount, columnCount)
	}
	return matrix, err
}

// missingValue is the NaN that R prints as NA.
var missingValue = math.Float64frombits(0x7FF8_0000_0000_07A2)

// CanonicalizeNaNs replaces each NaN in values by R's NA.
func CanonicalizeNaNs(values []float64) {
	for i, value := range values {
		if math.IsNaN(value) {
			values[i] = missingValue
		}
	}
}
