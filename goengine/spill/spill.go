// Package spill transposes a matrix through a file. Chips are completed one column
// at a time, while summaries and tables read blocks of rows.
package spill

import (
	"fmt"
	"os"
	"unsafe"
)

// Matrix is a column-major matrix in a file in os.TempDir, which the operating system deletes
// when the process ends. Reads and writes of disjoint ranges may run concurrently.
type Matrix[T uint32 | float64] struct {
	file     *os.File
	rowCount int
}

// New returns a matrix with rowCount rows and an unlimited number of columns.
func New[T uint32 | float64](rowCount int) (*Matrix[T], error) {
	file, err := createSelfDeletingFile()
	if err != nil {
		return nil, wrapTempFileError(err)
	}
	return &Matrix[T]{file: file, rowCount: rowCount}, nil
}

// Write stores values in a column, from firstRow on.
func (m *Matrix[T]) Write(column, firstRow int, values []T) error {
	_, err := m.file.WriteAt(m.getByteRange(column, firstRow, values))
	return wrapTempFileError(err)
}

// Read fills values from a column, from firstRow on.
func (m *Matrix[T]) Read(column, firstRow int, values []T) error {
	_, err := m.file.ReadAt(m.getByteRange(column, firstRow, values))
	return wrapTempFileError(err)
}

// ReadRows fills block with the rows [from, to) of the first len(block)/(to-from) columns, column after column.
func (m *Matrix[T]) ReadRows(from, to int, block []T) error {
	blockRowCount := to - from
	for column := range len(block) / blockRowCount {
		if err := m.Read(column, from, block[column*blockRowCount:][:blockRowCount]); err != nil {
			return err
		}
	}
	return nil
}

// Close frees the disk space.
func (m *Matrix[T]) Close() error { return m.file.Close() }

func (m *Matrix[T]) getByteRange(column, firstRow int, values []T) (bytes []byte, offset int64) {
	size := int(unsafe.Sizeof(*new(T)))
	bytes = unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), size*len(values))
	return bytes, int64(size) * (int64(column)*int64(m.rowCount) + int64(firstRow))
}

func wrapTempFileError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot use a temporary file (set %s to a directory with free space): %w", tempDirectoryVariable, err)
}
