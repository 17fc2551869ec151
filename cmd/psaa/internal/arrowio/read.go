package arrowio

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	"psaa/goengine/table"
)

// ErrTooManyRows is returned for a stream with more than maxRows rows.
var ErrTooManyRows = errors.New("too many rows")

// ReadVector reads an IPC stream of one numeric column into the memory of buffer. Null becomes NaN.
func ReadVector(stream []byte, maxRows int, buffer []float64) ([]float64, error) {
	values := buffer[:0]
	err := readStream(stream, maxRows,
		func(schema *arrow.Schema) error {
			if schema.NumFields() != 1 || isText(schema.Field(0).Type) {
				return fmt.Errorf("a chip must be one column of numbers, not %s", describeColumns(schema))
			}
			return nil
		},
		func(_ int, column arrow.Array) (err error) {
			values, err = appendNumbers(values, column)
			return err
		})
	return values, err
}

// ReadTable reads an IPC stream of strings and numbers. Numbers become floats, and null becomes NaN or the empty string.
func ReadTable(name string, stream []byte, maxRows int) (*table.Table, error) {
	t := table.New(name)
	err := readStream(stream, maxRows,
		func(schema *arrow.Schema) error {
			for _, field := range schema.Fields() {
				column := table.Floats(field.Name, nil)
				if isText(field.Type) {
					column = table.Text(field.Name, nil)
				}
				t.Columns = append(t.Columns, column)
			}
			return nil
		},
		func(i int, column arrow.Array) (err error) {
			if target := &t.Columns[i]; target.Text != nil {
				target.Text = appendText(target.Text, column)
			} else {
				target.Floats, err = appendNumbers(target.Floats, column)
			}
			return err
		})
	return t, err
}

// ReadStrings reads an IPC stream of one column of strings.
func ReadStrings(stream []byte, maxRows int) ([]string, error) {
	t, err := ReadTable("", stream, maxRows)
	if err != nil {
		return nil, err
	}
	if len(t.Columns) != 1 || t.Columns[0].Text == nil {
		return nil, errors.New("the Arrow table must be one column of strings")
	}
	return t.Columns[0].Text, nil
}

var arenaPool = sync.Pool{New: func() any { return new(arena) }}

// readStream calls visitSchema, then visitColumn for each column of each record batch. A column is valid only during the call.
func readStream(stream []byte, maxRows int, visitSchema func(*arrow.Schema) error, visitColumn func(i int, column arrow.Array) error) (err error) {
	newCorruptDataError := func(cause any) error { return fmt.Errorf("the Arrow stream cannot be read: %v", cause) }
	allocator := arenaPool.Get().(*arena)
	defer func() {
		arenaPool.Put(allocator)
		if cause := recover(); cause != nil {
			err = newCorruptDataError(cause)
		}
	}()
	messages := &messageReader{remaining: stream, arena: allocator}
	reader, err := ipc.NewReaderFromMessageReader(messages, ipc.WithAllocator(allocator), ipc.WithEnsureNativeEndian(false))
	if err != nil {
		return newCorruptDataError(err)
	}
	if !reader.Schema().IsNativeEndian() {
		return newCorruptDataError("big-endian data is unsupported")
	}
	if err := visitSchema(reader.Schema()); err != nil {
		return err
	}
	for remainingRows := int64(maxRows); reader.Next(); {
		batch := reader.Record()
		for i, column := range batch.Columns() {
			if err := checkColumn(column, batch.NumRows()); err != nil {
				return newCorruptDataError(err)
			}
			if batch.NumRows() > remainingRows {
				return fmt.Errorf("%w: the limit is %d", ErrTooManyRows, maxRows)
			}
			if err := visitColumn(i, column); err != nil {
				return err
			}
		}
		remainingRows -= batch.NumRows()
	}
	if err := reader.Err(); err != nil {
		return newCorruptDataError(err)
	}
	return nil
}

// checkColumn verifies that the buffers cover every row, so that no stale data is read from the arena.
func checkColumn(column arrow.Array, rows int64) error {
	if int64(column.Len()) != rows {
		return fmt.Errorf("a column has %d values in a batch of %d rows", column.Len(), rows)
	}
	if rows == 0 {
		return nil
	}
	buffers, layout := column.Data().Buffers(), column.DataType().Layout().Buffers
	capacity := int64(buffers[1].Len() / layout[1].ByteWidth)
	if isText(column.DataType()) {
		capacity-- // n strings have n+1 offsets
	}
	if rows < 0 || rows > capacity || buffers[0] != nil && int64(buffers[0].Len()) < bitutil.BytesForBits(rows) {
		return fmt.Errorf("a column of %d rows has buffers that are too short", rows)
	}
	if text, ok := column.(textColumn); ok {
		for i := range column.Len() {
			if from, to := text.ValueOffset64(i), text.ValueOffset64(i+1); from < 0 || to < from || to > int64(buffers[2].Len()) {
				return fmt.Errorf("the string in row %d is out of bounds", i+1)
			}
		}
	}
	return nil
}

type textColumn interface {
	Value(i int) string
	ValueOffset64(i int) int64
}

func isText(dataType arrow.DataType) bool {
	return dataType.ID() == arrow.STRING || dataType.ID() == arrow.LARGE_STRING
}

func describeColumns(schema *arrow.Schema) string {
	if schema.NumFields() == 1 {
		return "a column of strings"
	}
	return fmt.Sprintf("%d columns", schema.NumFields())
}

func appendText(values []string, column arrow.Array) []string {
	values = slices.Grow(values, column.Len())
	for i := range column.Len() {
		value := ""
		if column.IsValid(i) {
			value = strings.Clone(column.(textColumn).Value(i))
		}
		values = append(values, value)
	}
	return values
}

func appendNumbers(values []float64, column arrow.Array) ([]float64, error) {
	first := len(values)
	switch column := column.(type) {
	case *array.Float64:
		values = append(values, column.Float64Values()...)
	case *array.Float32:
		values = appendAsFloats(values, column.Float32Values())
	case *array.Int8:
		values = appendAsFloats(values, column.Int8Values())
	case *array.Int16:
		values = appendAsFloats(values, column.Int16Values())
	case *array.Int32:
		values = appendAsFloats(values, column.Int32Values())
	case *array.Int64:
		values = appendAsFloats(values, column.Int64Values())
	case *array.Uint8:
		values = appendAsFloats(values, column.Uint8Values())
	case *array.Uint16:
		values = appendAsFloats(values, column.Uint16Values())
	case *array.Uint32:
		values = appendAsFloats(values, column.Uint32Values())
	case *array.Uint64:
		values = appendAsFloats(values, column.Uint64Values())
	default:
		return nil, fmt.Errorf("a column has the unsupported type %s; cast it to float32, float64 or an integer", column.DataType())
	}
	if column.Data().Buffers()[0] != nil {
		for i := range column.Len() {
			if column.IsNull(i) {
				values[first+i] = math.NaN()
			}
		}
	}
	return values, nil
}

func appendAsFloats[T arrow.IntType | arrow.UintType | float32](values []float64, numbers []T) []float64 {
	values = slices.Grow(values, len(numbers))
	for _, number := range numbers {
		values = append(values, float64(number))
	}
	return values
}
