package main

/*
#include <stdlib.h>
#include <string.h>
#include "psaa.h"

// measure_texts stores the cumulative lengths of texts in ends, and returns the total.
static size_t measure_texts(const char *const *texts, int64_t length, size_t *ends) {
    size_t end = 0;
    for (int64_t i = 0; i < length; i++) {
        ends[i] = end += texts[i] ? strlen(texts[i]) : 0;
    }
    return end;
}

static void concatenate_texts(const char *const *texts, int64_t length, const size_t *ends, char *joined) {
    size_t start = 0;
    for (int64_t i = 0; i < length; start = ends[i++]) {
        if (texts[i]) {
            memcpy(joined + start, texts[i], ends[i] - start);
        }
    }
}
*/
import "C"

import (
	"hash/maphash"
	"sync"
	"unsafe"

	"psaa/capi/internal/job"
	"psaa/goengine"
)

// maxLength exceeds any real column, and keeps byte sizes from overflowing.
const maxLength = 1 << 40

func convertColumnFromC(c *C.psaa_column) (job.Column, error) {
	if c == nil || c.length < 0 || c.length > maxLength || c.values == nil && c.length > 0 {
		return job.Column{}, goengine.NewOptionError("the column is NULL, or has an invalid length or NULL values")
	}
	column := job.Column{Table: C.GoString(c.table)}
	column.Name = C.GoString(c.name)
	switch c._type {
	case C.PSAA_TEXT:
		column.Text = copyTextsFromC((**C.char)(c.values), c.length)
	case C.PSAA_INTS:
		column.Ints = copyValuesFromC[int32](c)
	case C.PSAA_DOUBLES:
		column.Floats = copyValuesFromC[float64](c)
	case C.PSAA_BYTES:
		column.Bytes = copyValuesFromC[byte](c)
	default:
		return column, goengine.NewOptionError("the column %s has the unknown type %d", column.Name, c._type)
	}
	return column, nil
}

func copyValuesFromC[T any](c *C.psaa_column) []T {
	return append([]T{}, unsafe.Slice((*T)(c.values), c.length)...)
}

// copyTextsFromC makes one allocation for all strings, since a column may hold millions.
func copyTextsFromC(values **C.char, length C.int64_t) []string {
	ends := make([]C.size_t, length)
	buffer := make([]byte, C.measure_texts(values, length, unsafe.SliceData(ends))+1)
	C.concatenate_texts(values, length, unsafe.SliceData(ends), (*C.char)(unsafe.Pointer(&buffer[0])))
	joined, texts := unsafe.String(&buffer[0], len(buffer)), make([]string, length)
	var start C.size_t
	for i, end := range ends {
		texts[i], start = joined[start:end], end
	}
	return texts
}

// cMemory holds the C copies of one job's strings and results. Each is made once.
type cMemory struct {
	mutex   sync.Mutex
	blocks  []unsafe.Pointer
	texts   map[string]*C.char
	columns map[*job.Column]*C.psaa_column
}

func (m *cMemory) getText(s string) *C.char {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.texts == nil {
		m.texts = map[string]*C.char{}
	}
	if m.texts[s] == nil {
		m.texts[s] = m.copyTexts([]string{s})[0]
	}
	return m.texts[s]
}

func (m *cMemory) getColumn(column *job.Column) *C.psaa_column {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.columns == nil {
		m.columns = map[*job.Column]*C.psaa_column{}
	}
	if m.columns[column] != nil {
		return m.columns[column]
	}
	names := m.copyTexts([]string{column.Table, column.Name})
	c := C.psaa_column{table: names[0], name: names[1], length: C.int64_t(column.Len() + len(column.Bytes))}
	switch {
	case column.Text != nil:
		c._type, c.values = C.PSAA_TEXT, copyToC(m, m.copyTexts(column.Text))
	case column.Ints != nil:
		c._type, c.values = C.PSAA_INTS, copyToC(m, column.Ints)
	case column.Bytes != nil:
		c._type, c.values = C.PSAA_BYTES, copyToC(m, column.Bytes)
	default:
		c._type, c.values = C.PSAA_DOUBLES, copyToC(m, column.Floats)
		job.CanonicalizeNaNs(unsafe.Slice((*float64)(c.values), c.length))
	}
	m.columns[column] = (*C.psaa_column)(copyToC(m, []C.psaa_column{c}))
	return m.columns[column]
}

// copyTexts lets most equal strings share one copy, so that the caller can convert each pointer once.
func (m *cMemory) copyTexts(texts []string) []*C.char {
	const maxCacheSize = 1 << 14
	var packed []byte
	starts, seed := make([]int, len(texts)), maphash.MakeSeed()
	indexByHash := make([]int, min(len(texts), maxCacheSize)) // a direct-mapped cache
	for i, text := range texts {
		previous := &indexByHash[maphash.String(seed, text)%uint64(len(indexByHash))]
		if *previous < i && texts[*previous] == text {
			starts[i] = starts[*previous]
			continue
		}
		*previous, starts[i] = i, len(packed)
		packed = append(append(packed, text...), 0)
	}
	block, pointers := copyToC(m, packed), make([]*C.char, len(texts))
	for i, start := range starts {
		pointers[i] = (*C.char)(unsafe.Add(block, start))
	}
	return pointers
}

func copyToC[T any](m *cMemory, values []T) unsafe.Pointer {
	block := C.CBytes(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T)))))
	m.blocks = append(m.blocks, block)
	return block
}

func (m *cMemory) free() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, block := range m.blocks {
		C.free(block)
	}
	m.blocks, m.texts, m.columns = nil, nil, nil
}
