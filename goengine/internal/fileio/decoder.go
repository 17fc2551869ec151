package fileio

import (
	"encoding/binary"
	"fmt"
	"io"
	"unicode/utf16"
)

// MaxStringLength limits each string in a binary file.
const MaxStringLength = 1 << 20

const corruptFileHint = "the file is corrupt, so copy or download it again"

// Decoder reads the fields of a binary file. After the first error, which Err holds, it returns zeros.
type Decoder struct {
	Stream *Stream
	Order  binary.ByteOrder
	Err    error

	offset int64
	zeros  [8]byte
}

// SetError records an error at the current offset, unless there is one already.
func (d *Decoder) SetError(format string, arguments ...any) {
	if d.Err == nil {
		d.Err = fmt.Errorf("byte %d: %s; %s", d.offset, fmt.Sprintf(format, arguments...), corruptFileHint)
	}
}

func (d *Decoder) advanceOffset(n int, err error) {
	d.offset += int64(n)
	if isEndOfData(err) {
		d.SetError("the data is truncated")
	} else if err != nil {
		d.Err = err
	}
}

// ReadBytes returns the next n bytes, at most BufferSize. They are valid until the next call.
func (d *Decoder) ReadBytes(n int) []byte {
	if d.Err == nil {
		data, err := d.Stream.Peek(n)
		discardedCount, _ := d.Stream.Discard(len(data))
		if d.advanceOffset(discardedCount, err); d.Err == nil {
			return data
		}
	}
	if n <= len(d.zeros) {
		return d.zeros[:n]
	}
	return make([]byte, n)
}

// SkipBytes discards the next n bytes.
func (d *Decoder) SkipBytes(n int) {
	if d.Err == nil {
		d.advanceOffset(d.Stream.Discard(n))
	}
}

// SeekForward skips to an absolute offset.
func (d *Decoder) SeekForward(offset uint32) {
	if int64(offset) < d.offset || offset > MaxContentSize {
		d.SetError("the section offset %d is out of range", offset)
	}
	d.SkipBytes(int(int64(offset) - d.offset))
}

// ReadUint8 reads one byte.
func (d *Decoder) ReadUint8() int { return int(d.ReadBytes(1)[0]) }

// ReadUint16 reads two bytes.
func (d *Decoder) ReadUint16() int { return int(d.Order.Uint16(d.ReadBytes(2))) }

// ReadUint32 reads four bytes.
func (d *Decoder) ReadUint32() uint32 { return d.Order.Uint32(d.ReadBytes(4)) }

// ReadInt32 reads four bytes as a signed integer.
func (d *Decoder) ReadInt32() int { return int(int32(d.ReadUint32())) }

// ReadCount reads the number of items that follow, each of at least itemSize bytes.
func (d *Decoder) ReadCount(itemName string, itemSize, limit int) int {
	n := d.ReadInt32()
	if n < 0 || n > limit {
		d.SetError("%d %s are declared, and the limit is %d", uint32(n), itemName, limit)
	}
	if !d.CheckRemaining(n, itemName, itemSize) {
		return 0
	}
	return n
}

// CheckRemaining reports whether n items can fit in the remaining content, and sets Err if not.
func (d *Decoder) CheckRemaining(n int, itemName string, itemSize int) bool {
	if d.offset+int64(n)*int64(itemSize) > d.Stream.MaxSize {
		d.SetError("%d %s are declared, and the data is truncated before their end", n, itemName)
	}
	return d.Err == nil
}

// ReadRecords passes n records of recordSize bytes to visit in blocks, each with the index of its first record.
func (d *Decoder) ReadRecords(n, recordSize int, visit func(firstIndex int, data []byte)) {
	blockLength := BufferSize / 2 / recordSize
	for first := 0; first < n && d.Err == nil; first += blockLength {
		if data := d.ReadBytes(min(n-first, blockLength) * recordSize); d.Err == nil {
			visit(first, data)
		}
	}
}

// ReadArray reads a length and that many elements of elementSize bytes.
func (d *Decoder) ReadArray(elementSize int) []byte {
	data := make([]byte, elementSize*d.ReadCount("characters", elementSize, MaxStringLength))
	if d.Err == nil {
		d.advanceOffset(io.ReadFull(d.Stream, data))
	}
	return data
}

// ReadString reads a length and that many bytes.
func (d *Decoder) ReadString() string { return TrimAtNUL(string(d.ReadArray(1))) }

// ReadWideString reads a length and that many UTF-16 code units.
func (d *Decoder) ReadWideString() string { return DecodeUTF16(d.ReadArray(2)) }

// DecodeUTF16 decodes big-endian UTF-16 up to the first NUL.
func DecodeUTF16(data []byte) string {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = binary.BigEndian.Uint16(data[2*i:])
	}
	return TrimAtNUL(string(utf16.Decode(units)))
}
