package arrowio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
	flatbuffers "github.com/google/flatbuffers/go"
)

// Arrow's reader allocates whatever a message declares, and running out of memory
// cannot be recovered from. Every declared size is therefore validated against the length of the input.

// Limits on a schema.
const (
	maxColumns     = 256
	maxHeaderBytes = 1 << 20
)

// Slots in the tables of Arrow's Message.fbs and Schema.fbs.
const (
	messageHeader    = 2
	schemaFields     = 1
	schemaMetadata   = 2
	fieldName        = 0
	fieldType        = 2
	fieldDictionary  = 4
	fieldChildren    = 5
	fieldMetadata    = 6
	pairKey          = 0
	pairValue        = 1
	batchCompression = 3
)

// Members of the union Type: Int, FloatingPoint, Utf8 and LargeUtf8.
var supportedTypes = map[byte]bool{2: true, 3: true, 5: true, 20: true}

// messageReader splits an IPC stream into messages and rejects those that are unsafe to decode.
type messageReader struct {
	remaining []byte
	arena     *arena
}

func (*messageReader) Retain()  {}
func (*messageReader) Release() {}

func (r *messageReader) Message() (*ipc.Message, error) {
	const continuation = 0xffffffff
	if len(r.remaining) == 0 {
		// Without its marker, truncation between two record batches would be undetectable.
		return nil, errors.New("missing end-of-stream marker; close the writer before sending")
	}
	prefix, err := r.readBytes(8)
	if err != nil {
		return nil, err
	}
	if binary.LittleEndian.Uint32(prefix) != continuation {
		return nil, errors.New("a message does not start with Arrow's marker; send the IPC stream format, not the file format")
	}
	length := int64(binary.LittleEndian.Uint32(prefix[4:]))
	switch {
	case length == 0 && len(r.remaining) == 0:
		return nil, io.EOF
	case length == 0:
		return nil, fmt.Errorf("%d bytes follow the end of the stream", len(r.remaining))
	case length > maxHeaderBytes:
		return nil, fmt.Errorf("a message header declares %d bytes; the limit is %d", length, maxHeaderBytes)
	}
	header, err := r.readBytes(length)
	if err != nil {
		return nil, err
	}
	headerOnly := ipc.NewMessage(memory.NewBufferBytes(header), memory.NewBufferBytes(nil))
	if err := checkHeader(headerOnly.Type(), header); err != nil {
		return nil, err
	}
	body, err := r.readBytes(headerOnly.BodyLen())
	if err != nil {
		return nil, err
	}
	r.arena.reset(len(body))
	return ipc.NewMessage(memory.NewBufferBytes(header), memory.NewBufferBytes(body)), nil
}

func (r *messageReader) readBytes(n int64) ([]byte, error) {
	if n < 0 || n > int64(len(r.remaining)) {
		return nil, fmt.Errorf("truncated stream: %d bytes are declared where %d remain", n, len(r.remaining))
	}
	data := r.remaining[:n:n]
	r.remaining = r.remaining[n:]
	return data, nil
}

func checkHeader(messageType ipc.MessageType, header []byte) error {
	message := flatTable{flatbuffers.Table{Bytes: header, Pos: flatbuffers.GetUOffsetT(header)}}
	content := message.getTable(message.Pos + message.getOffset(messageHeader))
	switch {
	case message.getOffset(messageHeader) == 0:
		return errors.New("a message is empty")
	case messageType == ipc.MessageSchema:
		return checkSchema(content)
	case messageType != ipc.MessageRecordBatch:
		return fmt.Errorf("unsupported message type %s; expected a schema or a record batch", messageType)
	case content.getOffset(batchCompression) != 0:
		return errors.New("compressed record batches are unsupported; send the stream uncompressed")
	}
	return nil
}

func checkSchema(schema flatTable) error {
	if n := schema.getLength(schemaFields); n > maxColumns {
		return fmt.Errorf("the schema has %d columns; the limit is %d", n, maxColumns)
	}
	// Entries may share one string, which the reader would copy for each. In a valid header their total size fits the header.
	remainingBytes := len(schema.Bytes)
	schema.subtractMetadataSize(schemaMetadata, &remainingBytes)
	for i := range schema.getLength(schemaFields) {
		field := schema.getElement(schemaFields, i)
		name := field.getBytes(fieldName)
		remainingBytes -= len(name)
		field.subtractMetadataSize(fieldMetadata, &remainingBytes)
		dataType := field.GetByteSlot(getVtableOffset(fieldType), 0)
		if !supportedTypes[dataType] || field.getOffset(fieldDictionary) != 0 || field.getLength(fieldChildren) != 0 {
			return fmt.Errorf("the column %.60q has an unsupported type; cast it to a float, integer or string type", name)
		}
	}
	if remainingBytes < 0 {
		return errors.New("the schema's names and metadata exceed the size of its header")
	}
	return nil
}

// flatTable reads a FlatBuffers table by slot. Reading out of bounds panics.
type flatTable struct{ flatbuffers.Table }

func getVtableOffset(slot int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*slot) }

// getOffset returns the offset of a field in the table, or zero if it is absent.
func (t flatTable) getOffset(slot int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(getVtableOffset(slot)))
}

func (t flatTable) getTable(pointer flatbuffers.UOffsetT) flatTable {
	return flatTable{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(pointer)}}
}

func (t flatTable) getLength(slot int) int {
	if t.getOffset(slot) == 0 {
		return 0
	}
	return t.VectorLen(t.getOffset(slot))
}

func (t flatTable) getElement(slot, i int) flatTable {
	return t.getTable(t.Vector(t.getOffset(slot)) + flatbuffers.UOffsetT(i*flatbuffers.SizeUOffsetT))
}

func (t flatTable) getBytes(slot int) []byte {
	if t.getOffset(slot) == 0 {
		return nil
	}
	return t.ByteVector(t.Pos + t.getOffset(slot))
}

func (t flatTable) subtractMetadataSize(slot int, remainingBytes *int) {
	for i := 0; i < t.getLength(slot) && *remainingBytes >= 0; i++ {
		pair := t.getElement(slot, i)
		*remainingBytes -= flatbuffers.SizeUOffsetT + len(pair.getBytes(pairKey)) + len(pair.getBytes(pairValue))
	}
}

// arena limits the allocations for a record batch to the size of its body, and reuses the memory for the next batch.
type arena struct{ buffer, free []byte }

func (a *arena) reset(bodyBytes int) {
	const buffersPerColumn, padding = 3, 64
	size := bodyBytes + maxColumns*buffersPerColumn*padding
	if cap(a.buffer) < size {
		a.buffer = make([]byte, size)
	}
	a.free = a.buffer[:size]
}

func (a *arena) Allocate(size int) []byte {
	if size < 0 || size > len(a.free) {
		panic("a buffer is larger than its message")
	}
	block := a.free[:size:size]
	a.free = a.free[size:]
	return block
}

func (a *arena) Reallocate(size int, old []byte) []byte {
	block := a.Allocate(size)
	copy(block, old)
	return block
}

func (*arena) Free([]byte) {}
