package arrowio

import (
	"bytes"
	"errors"
	"io"
	"math"
	"syscall"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/apache/arrow/go/v17/parquet/pqarrow"

	"psaa/goengine/table"
)

func writeBlocks(writer TableWriter) error {
	block := func(set string, x int32, value float64) *table.Table {
		return table.New("", table.Text("probeset", []string{set}), table.Ints("x", []int32{x}), table.Floats("é.CEL", []float64{value}))
	}
	return errors.Join(writer.Write(block("a", 1, 0.5)), writer.Write(block("b\xff", 2, math.NaN())), writer.Close())
}

func checkBlocks(t *testing.T, actual arrow.Table) {
	t.Helper()
	expected := []string{`["a" "b` + "\uFFFD" + `"]`, "[1 2]", "[0.5 (null)]"}
	for i, name := range []string{"probeset", "x", "é.CEL"} {
		joined, err := array.Concatenate(actual.Column(i).Data().Chunks(), memory.DefaultAllocator)
		if err != nil || actual.Column(i).Name() != name || joined.String() != expected[i] {
			t.Errorf("column %d is %s = %v (%v), expected %s = %s", i, actual.Column(i).Name(), joined, err, name, expected[i])
		}
	}
}

func TestFileWriterRoundTrip(t *testing.T) {
	var file bytes.Buffer
	if err := writeBlocks(NewFileWriter(&file)); err != nil {
		t.Fatal(err)
	}
	reader, err := ipc.NewFileReader(bytes.NewReader(file.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	records := make([]arrow.Record, reader.NumRecords())
	for i := range records {
		if records[i], err = reader.RecordAt(i); err != nil {
			t.Fatal(err)
		}
	}
	checkBlocks(t, array.NewTableFromRecords(reader.Schema(), records))
}

func TestParquetWriterRoundTrip(t *testing.T) {
	var file bytes.Buffer
	if err := writeBlocks(NewParquetWriter(&file)); err != nil {
		t.Fatal(err)
	}
	actual, err := pqarrow.ReadTable(t.Context(), bytes.NewReader(file.Bytes()), nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
	if err != nil {
		t.Fatal(err)
	}
	checkBlocks(t, actual)
}

type limitedWriter struct {
	capacity int
	closed   bool
}

func (d *limitedWriter) Write(p []byte) (int, error) {
	if d.capacity -= len(p); d.capacity < 0 {
		return 0, syscall.ENOSPC
	}
	return len(p), nil
}

func (d *limitedWriter) Close() error {
	d.closed = true
	return nil
}

func TestWritersReturnENOSPCAndDoNotCloseTheSink(t *testing.T) {
	for name, open := range map[string]func(io.Writer) TableWriter{"file": NewFileWriter, "parquet": NewParquetWriter} {
		var complete bytes.Buffer
		if err := writeBlocks(open(&complete)); err != nil {
			t.Fatal(err)
		}
		for capacity := complete.Len(); capacity >= 0; capacity -= 1 + (complete.Len()-capacity)/4 {
			sink := &limitedWriter{capacity: capacity}
			if err := writeBlocks(open(sink)); errors.Is(err, syscall.ENOSPC) != (capacity < complete.Len()) || sink.closed {
				t.Fatalf("%s with capacity for %d of %d bytes: error %v, closed %t", name, capacity, complete.Len(), err, sink.closed)
			}
		}
	}
}
