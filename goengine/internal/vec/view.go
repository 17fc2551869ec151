package vec

import (
	"bytes"
	"iter"
	"unsafe"
)

// AsFloats returns the memory of *value, which must consist of float32 only, as a slice.
func AsFloats[T any](value *T) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(value)), unsafe.Sizeof(*value)/4)
}

// AsUnits returns the memory of *value, which must consist of complete Units, as a slice.
func AsUnits[T any](value *T) []Units {
	return unsafe.Slice((*Units)(unsafe.Pointer(value)), unsafe.Sizeof(*value)/unsafe.Sizeof(Units{}))
}

// Flatten returns the memory of values, whose elements must consist of float32 only, as one slice.
func Flatten[T any](values []T) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(values))), uintptr(len(values))*unsafe.Sizeof(values[0])/4)
}

// AsWords returns the memory of values, which must be aligned to 8 bytes, as words of 4 values.
func AsWords(values []uint16) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(values))), len(values)/4)
}

// FindFalse yields the indices of the false values in ascending order. It is fastest if they are few.
func FindFalse(values []bool) iter.Seq[int] {
	memory := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
	return func(yield func(int) bool) {
		for start := 0; ; {
			offset := bytes.IndexByte(memory[start:], 0)
			if offset < 0 || !yield(start+offset) {
				return
			}
			start += offset + 1
		}
	}
}
