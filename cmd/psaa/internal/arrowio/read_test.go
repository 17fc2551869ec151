package arrowio

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

// encodeStream returns a stream with a record batch for each JSON list of rows.
func encodeStream(t testing.TB, dataTypes []arrow.DataType, batches []string, options ...ipc.Option) []byte {
	t.Helper()
	metadata := arrow.NewMetadata([]string{"key"}, []string{"value"})
	fields := make([]arrow.Field, len(dataTypes))
	for i, dataType := range dataTypes {
		fields[i] = arrow.Field{Name: string(rune('a' + i)), Type: dataType, Nullable: true, Metadata: metadata}
	}
	schema := arrow.NewSchema(fields, &metadata)
	var stream bytes.Buffer
	writer := ipc.NewWriter(&stream, append(options, ipc.WithSchema(schema))...)
	for _, rows := range batches {
		batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
		if err != nil {
			t.Fatal(err)
		}
		if err := writer.Write(batch); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return stream.Bytes()
}

func encodeVector(t testing.TB, dataType arrow.DataType, options ...ipc.Option) []byte {
	return encodeStream(t, []arrow.DataType{dataType}, []string{`[{"a":1},{"a":null}]`, `[]`, `[{"a":100}]`}, options...)
}

func encodeTable(t testing.TB) []byte {
	dataTypes := []arrow.DataType{arrow.BinaryTypes.String, arrow.BinaryTypes.LargeString, arrow.PrimitiveTypes.Int64}
	return encodeStream(t, dataTypes, []string{`[{"a":"x","b":"long","c":1}]`, `[{"a":null,"b":"","c":null},{"a":"é","b":"z","c":3}]`})
}

func TestReadVectorAcceptsAllNumericTypesAndBatchSizes(t *testing.T) {
	p := arrow.PrimitiveTypes
	for _, dataType := range []arrow.DataType{p.Float64, p.Float32, p.Int8, p.Int16, p.Int32, p.Int64, p.Uint8, p.Uint16, p.Uint32, p.Uint64} {
		actual, err := ReadVector(encodeVector(t, dataType), 3, []float64{7, 7, 7, 7})
		if err != nil || fmt.Sprint(actual) != "[1 NaN 100]" {
			t.Errorf("%s: actual %v, error %v", dataType, actual, err)
		}
	}
}

func TestReadTable(t *testing.T) {
	actual, err := ReadTable("name", encodeTable(t), 3)
	if err != nil {
		t.Fatal(err)
	}
	const expected = "[{a [x  é] [] []} {b [long  z] [] []} {c [] [] [1 NaN 3]}]"
	if text := fmt.Sprint(actual.Columns); text != expected {
		t.Errorf("actual %s, expected %s", text, expected)
	}
}

func TestReadVectorErrorsNameTheCause(t *testing.T) {
	float := arrow.PrimitiveTypes.Float64
	valid := encodeVector(t, float)
	for expected, stream := range map[string][]byte{
		"end-of-stream":          valid[:len(valid)-8],
		"not the file format":    []byte("ARROW1\x00\x00\xff\xff\xff\xff"),
		"truncated":              valid[:len(valid)-12],
		"follow the end":         slices.Concat(valid, valid),
		"compressed":             encodeVector(t, float, ipc.WithZstd()),
		"2 columns":              encodeStream(t, []arrow.DataType{float, float}, nil),
		"a column of strings":    encodeStream(t, []arrow.DataType{arrow.BinaryTypes.String}, nil),
		"float16":                encodeVector(t, arrow.FixedWidthTypes.Float16),
		`"a" has an unsupported`: encodeStream(t, []arrow.DataType{arrow.ListOf(float)}, nil),
	} {
		if _, err := ReadVector(stream, 10, nil); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual %v, expected %q", err, expected)
		}
	}
	if _, err := ReadVector(valid, 2, nil); !errors.Is(err, ErrTooManyRows) {
		t.Errorf("three rows under a limit of two: %v", err)
	}
}

// Arrow's own reader allocates gigabytes for some of these mutations.
func TestSingleByteMutationsAllocateBoundedMemory(t *testing.T) {
	const maxAllocatedBytes = 16 << 20
	var before, after runtime.MemStats
	for _, valid := range [][]byte{encodeVector(t, arrow.PrimitiveTypes.Float32), encodeTable(t)} {
		for offset := range valid {
			runtime.ReadMemStats(&before)
			for _, value := range []byte{0, 1, 0x10, 0x7f, 0x80, 0xff} {
				stream := slices.Clone(valid)
				stream[offset] = value
				checkRectangular(t, stream)
			}
			runtime.ReadMemStats(&after)
			if allocatedBytes := after.TotalAlloc - before.TotalAlloc; allocatedBytes > maxAllocatedBytes {
				t.Fatalf("mutations of byte %d allocated %d bytes", offset, allocatedBytes)
			}
		}
	}
}

func checkRectangular(t *testing.T, stream []byte) {
	decoded, err := ReadTable("", stream, 1<<24)
	if err != nil {
		return
	}
	for _, column := range decoded.Columns {
		if column.Len() != decoded.Len() || column.Len() > len(stream) {
			t.Fatalf("a stream of %d bytes produced columns of %d and %d rows", len(stream), decoded.Len(), column.Len())
		}
	}
}

func FuzzReadTable(f *testing.F) {
	f.Add(encodeTable(f))
	f.Add(encodeVector(f, arrow.PrimitiveTypes.Uint16))
	f.Fuzz(checkRectangular)
}
