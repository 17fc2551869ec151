// Command capi is the engine as a C library, declared in psaa.h:
//
//	go build -buildmode=c-shared -o libpsaa.so ./capi
package main

/*
#cgo CFLAGS: -Wall -Wextra -Wno-unused-parameter
#include "psaa.h"

// Go has no const. With these names the compiler still checks each export against psaa.h.
typedef const char const_char;
typedef const psaa_column const_column;
*/
import "C"

import (
	"errors"
	"time"
	"unsafe"

	"psaa/capi/internal/job"
	"psaa/goengine"
)

func main() {}

//export psaa_new_unchecked
func psaa_new_unchecked() C.psaa_job {
	refreshEnvironment()
	return C.psaa_job(handles.add())
}

//export psaa_set
func psaa_set(id C.psaa_job, option, value *C.const_char) C.psaa_status {
	return callWithHandle(id, func(h *handle) error { return h.job.SetOption(C.GoString(option), C.GoString(value)) })
}

//export psaa_put
func psaa_put(id C.psaa_job, column *C.const_column) C.psaa_status {
	return callWithHandle(id, func(h *handle) error {
		input, err := convertColumnFromC(column)
		if err != nil {
			return err
		}
		return h.job.PutColumn(input)
	})
}

//export psaa_lend
func psaa_lend(id C.psaa_job, matrix *C.const_char, values *C.double, rows, columns C.int64_t) C.psaa_status {
	return callWithHandle(id, func(h *handle) error {
		if values == nil || rows < 1 || columns < 1 || columns > maxLength/rows {
			return goengine.NewOptionError("the matrix %s has %d rows and %d columns, or its values are NULL", C.GoString(matrix), rows, columns)
		}
		buffer := unsafe.Slice((*float64)(values), rows*columns)
		return h.job.SetBuffer(C.GoString(matrix), job.Matrix{Values: buffer, RowCount: int(rows), ColumnCount: int(columns)})
	})
}

//export psaa_start
func psaa_start(id C.psaa_job, task *C.const_char) C.psaa_status {
	return callWithHandle(id, func(h *handle) error { return h.job.Start(C.GoString(task)) })
}

//export psaa_wait
func psaa_wait(id C.psaa_job, milliseconds C.int, state *C.psaa_state) C.psaa_status {
	return callWithHandle(id, func(h *handle) error {
		current, err := h.job.Wait(time.Duration(milliseconds) * time.Millisecond)
		if state != nil {
			*state = C.psaa_state{
				stage: h.memory.getText(current.Stage), done: C.int64_t(current.Done), total: C.int64_t(current.Total),
				matrix: h.memory.getText(current.Request.Name), rows: C.int64_t(current.Request.RowCount), columns: C.int64_t(current.Request.ColumnCount),
				first_column: C.int64_t(current.Request.FirstColumn),
			}
		}
		return err
	})
}

//export psaa_cancel
func psaa_cancel(id C.psaa_job) {
	if h := handles.get(uint64(id)); h != nil {
		h.job.Cancel()
	}
}

var unknownJobMessage = C.CString("there is no such job")

//export psaa_message
func psaa_message(id C.psaa_job) *C.const_char {
	h := handles.get(uint64(id))
	if h == nil {
		return unknownJobMessage
	}
	if err := h.lastErr.Load(); err != nil {
		return h.memory.getText((*err).Error())
	}
	return h.memory.getText("")
}

//export psaa_result
func psaa_result(id C.psaa_job, index C.int64_t) *C.const_column {
	h := handles.get(uint64(id))
	if h == nil {
		return nil
	}
	results := h.job.GetResults()
	if index < 0 || int(index) >= len(results) {
		return nil
	}
	return h.memory.getColumn(&results[index])
}

//export psaa_free
func psaa_free(id C.psaa_job) { handles.remove(uint64(id)) }

// callWithHandle runs action on the job id, and stores its error for psaa_message.
func callWithHandle(id C.psaa_job, action func(*handle) error) C.psaa_status {
	h := handles.get(uint64(id))
	if h == nil {
		return C.PSAA_BAD_REQUEST
	}
	err := action(h)
	status := getStatus(err)
	if status > C.PSAA_NEEDS_MATRIX {
		h.lastErr.Store(&err)
	}
	return status
}

func getStatus(err error) C.psaa_status {
	switch {
	case err == nil:
		return C.PSAA_OK
	case errors.Is(err, job.ErrRunning):
		return C.PSAA_RUNNING
	case errors.Is(err, job.ErrNeedsBuffer):
		return C.PSAA_NEEDS_MATRIX
	}
	switch goengine.GetErrorKind(err) {
	case goengine.KindInternal:
		return C.PSAA_INTERNAL
	case goengine.KindCanceled:
		return C.PSAA_CANCELLED
	case goengine.KindBadOption:
		return C.PSAA_BAD_REQUEST
	case goengine.KindChipTypeMismatch, goengine.KindBadReference:
		return C.PSAA_WRONG_CHIP
	case goengine.KindMissingAnnotation:
		return C.PSAA_NO_ANNOTATION
	default:
		return C.PSAA_BAD_INPUT
	}
}
