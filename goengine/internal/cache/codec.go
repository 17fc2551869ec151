package cache

import (
	"errors"
	"io"
	"unsafe"
)

var errInvalidLength = errors.New("a length exceeds the size of the entry")

// Codec either writes the values that are passed to it, or overwrites them with those that it reads.
// One function therefore defines both directions of a format. The byte order is the machine's.
type Codec struct {
	writer         io.Writer
	reader         io.Reader
	remainingBytes int64 // of reader
	err            error // the first error; later calls do nothing
}

// IsReading reports whether c overwrites the values.
func (c *Codec) IsReading() bool { return c.reader != nil }

func (c *Codec) transferBytes(content []byte) {
	switch {
	case c.err != nil:
	case c.reader != nil:
		_, c.err = io.ReadFull(c.reader, content)
		c.remainingBytes -= int64(len(content))
	default:
		_, c.err = c.writer.Write(content)
	}
}

// TransferValue transfers the memory of a value that contains no pointer.
func (c *Codec) TransferValue[T any](value *T) {
	c.transferBytes(unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value)))
}

// TransferSlice transfers a slice whose elements contain no pointer. An empty slice is read as nil.
func (c *Codec) TransferSlice[T any](values *[]T) {
	length, elementSize := int64(len(*values)), int64(unsafe.Sizeof(*new(T)))
	c.TransferValue(&length)
	if c.reader != nil {
		if c.err == nil && (length < 0 || length > c.remainingBytes/elementSize) {
			c.err = errInvalidLength
		}
		if *values = nil; c.err != nil || length == 0 {
			return
		}
		*values = make([]T, length)
	}
	c.transferBytes(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(*values))), length*elementSize))
}

// TransferString transfers one string.
func (c *Codec) TransferString(text *string) {
	content := unsafe.Slice(unsafe.StringData(*text), len(*text))
	if c.TransferSlice(&content); c.reader != nil {
		*text = unsafe.String(unsafe.SliceData(content), len(content))
	}
}

// TransferStrings transfers a slice of strings. Those that it reads share one allocation.
func (c *Codec) TransferStrings(texts *[]string) {
	lengths, totalLength := make([]uint32, len(*texts)), int64(0)
	for i, text := range *texts {
		lengths[i] = uint32(len(text))
		totalLength += int64(len(text))
	}
	c.TransferSlice(&lengths)
	if c.reader == nil {
		c.TransferValue(&totalLength)
		for _, text := range *texts {
			c.transferBytes(unsafe.Slice(unsafe.StringData(text), len(text)))
		}
		return
	}
	var content string
	c.TransferString(&content)
	if *texts = nil; lengths == nil {
		return
	}
	*texts = make([]string, len(lengths))
	for i, length := range lengths {
		if int(length) > len(content) {
			c.err = errInvalidLength
			return
		}
		(*texts)[i], content = content[:length], content[length:]
	}
}
