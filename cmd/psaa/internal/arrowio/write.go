package arrowio

import (
	"errors"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/pqarrow"

	"psaa/goengine/table"
)

// TableWriter writes a table in blocks of rows. The first block, which may be
// empty, sets the columns. Close finishes the format and leaves the underlying writer open.
type TableWriter interface {
	Write(block *table.Table) error
	Close() error
}

// NewFileWriter writes the Arrow IPC file format, which is also Feather version 2.
func NewFileWriter(w io.Writer) TableWriter {
	return &tableWriter{open: func(schema *arrow.Schema) (recordWriter, error) {
		return ipc.NewFileWriter(&forwardWriter{w: w}, ipc.WithSchema(schema))
	}}
}

// NewStreamWriter writes the Arrow IPC stream format.
func NewStreamWriter(w io.Writer) TableWriter {
	return &tableWriter{open: func(schema *arrow.Schema) (recordWriter, error) {
		return ipc.NewWriter(w, ipc.WithSchema(schema)), nil
	}}
}

// NewParquetWriter writes Parquet, with a row group for each block.
func NewParquetWriter(w io.Writer) TableWriter {
	return &tableWriter{open: func(schema *arrow.Schema) (recordWriter, error) {
		// Measurements rarely repeat, so only text columns use dictionary encoding.
		properties := []parquet.WriterProperty{parquet.WithCompression(compress.Codecs.Snappy), parquet.WithDictionaryDefault(false)}
		for _, field := range schema.Fields() {
			if field.Type.ID() == arrow.STRING {
				properties = append(properties, parquet.WithDictionaryFor(field.Name, true))
			}
		}
		sink := &forwardWriter{w: w, deferErrors: true}
		writer, err := pqarrow.NewFileWriter(schema, sink, parquet.NewWriterProperties(properties...), pqarrow.DefaultWriterProps())
		return parquetWriter{writer, sink}, err
	}}
}

type recordWriter interface {
	Write(arrow.Record) error
	Close() error
}

type tableWriter struct {
	open    func(*arrow.Schema) (recordWriter, error)
	records recordWriter
}

func (w *tableWriter) Write(block *table.Table) error {
	batch := newRecord(block)
	if w.records == nil {
		records, err := w.open(batch.Schema())
		if err != nil {
			return err
		}
		w.records = records
	}
	return w.records.Write(batch)
}

func (w *tableWriter) Close() error {
	if w.records == nil {
		return errors.New("no table was written")
	}
	return w.records.Close()
}

// parquetWriter reports the sink's errors itself: the library panics on some and drops others.
type parquetWriter struct {
	file *pqarrow.FileWriter
	sink *forwardWriter
}

func (w parquetWriter) Write(batch arrow.Record) error {
	err := w.file.Write(batch)
	return errors.Join(w.sink.err, err)
}

func (w parquetWriter) Close() error {
	err := w.file.Close()
	return errors.Join(w.sink.err, err)
}

// forwardWriter hides its writer's Close and implements Seek(0, io.SeekCurrent), the only seek that Arrow's writers use.
type forwardWriter struct {
	w           io.Writer
	position    int64
	deferErrors bool // store the first error in err and discard later writes
	err         error
}

func (f *forwardWriter) Write(p []byte) (int, error) {
	if f.err == nil {
		_, f.err = f.w.Write(p)
	}
	if f.err != nil && !f.deferErrors {
		return 0, f.err
	}
	f.position += int64(len(p))
	return len(p), nil
}

func (f *forwardWriter) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekCurrent {
		return 0, errors.ErrUnsupported
	}
	return f.position, nil
}
