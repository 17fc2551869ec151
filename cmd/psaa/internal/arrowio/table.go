// Package arrowio writes the engine's tables as Arrow IPC and Parquet, and reads untrusted IPC streams.
// No other package imports Apache Arrow.
package arrowio

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"psaa/goengine/table"
)

// newRecord converts a table to Arrow without copying numeric columns. NaN becomes null.
func newRecord(t *table.Table) arrow.Record {
	fields, columns := make([]arrow.Field, len(t.Columns)), make([]arrow.Array, len(t.Columns))
	for i, column := range t.Columns {
		switch {
		case column.Text != nil:
			columns[i] = newTextArray(column.Text)
		case column.Ints != nil:
			columns[i] = newFixedWidthArray(arrow.PrimitiveTypes.Int32, column.Ints, nil, 0)
		default:
			columns[i] = newFloatArray(column.Floats)
		}
		fields[i] = arrow.Field{Name: toValidUTF8(column.Name), Type: columns[i].DataType(), Nullable: true}
	}
	return array.NewRecord(arrow.NewSchema(fields, nil), columns, int64(t.Len()))
}

// newTextArray fills the buffers directly, which is several times as fast as Arrow's builder.
func newTextArray(values []string) arrow.Array {
	byteCount := 0
	for _, value := range values {
		byteCount += len(value)
	}
	data, offsets := make([]byte, 0, byteCount), make([]int32, 1+len(values))
	for i, value := range values {
		if !utf8.ValidString(value) {
			value = toValidUTF8(value)
		}
		data = append(data, value...)
		offsets[i+1] = int32(len(data))
	}
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes(offsets)), memory.NewBufferBytes(data)}
	return array.MakeFromData(array.NewData(arrow.BinaryTypes.String, len(values), buffers, nil, 0, 0))
}

// toValidUTF8 replaces invalid bytes, as in a file name in another encoding: Arrow strings must be UTF-8.
func toValidUTF8(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

func newFloatArray(values []float64) arrow.Array {
	if !slices.ContainsFunc(values, math.IsNaN) {
		return newFixedWidthArray(arrow.PrimitiveTypes.Float64, values, nil, 0)
	}
	validity, nullCount := make([]byte, bitutil.BytesForBits(int64(len(values)))), 0
	for i, value := range values {
		if math.IsNaN(value) {
			nullCount++
		} else {
			bitutil.SetBit(validity, i)
		}
	}
	return newFixedWidthArray(arrow.PrimitiveTypes.Float64, values, memory.NewBufferBytes(validity), nullCount)
}

func newFixedWidthArray[T int32 | float64](dataType arrow.DataType, values []T, validity *memory.Buffer, nullCount int) arrow.Array {
	buffers := []*memory.Buffer{validity, memory.NewBufferBytes(arrow.GetBytes(values))}
	return array.MakeFromData(array.NewData(dataType, len(values), buffers, nil, nullCount, 0))
}
