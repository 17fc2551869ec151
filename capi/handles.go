package main

import (
	"runtime/debug"
	"sync"
	"sync/atomic"

	"psaa/capi/internal/job"
)

// handle is a job with the C copies of its results.
type handle struct {
	job     *job.Job
	memory  cMemory
	lastErr atomic.Pointer[error]
}

// registry maps IDs to open jobs. Unlike with a cgo.Handle, a stale ID does not panic.
//
// It also disables the garbage collector while there is no job, so that Go's threads are idle.
// A host's profiler signals any running thread, and R's handler overflows a goroutine's stack.
type registry struct {
	mutex     sync.Mutex
	byID      map[uint64]*handle
	lastID    uint64
	gcPercent int // the setting while there are jobs
}

const gcOff = -1

var handles = registry{byID: map[uint64]*handle{}, gcPercent: debug.SetGCPercent(gcOff)}

func (r *registry) add() uint64 {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.byID) == 0 {
		debug.SetGCPercent(r.gcPercent)
	}
	r.lastID++
	r.byID[r.lastID] = &handle{job: job.New()}
	return r.lastID
}

func (r *registry) get(id uint64) *handle {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.byID[id]
}

func (r *registry) remove(id uint64) {
	h := r.get(id)
	if h == nil {
		return
	}
	h.job.Close()
	h.memory.free()

	r.mutex.Lock()
	defer r.mutex.Unlock()
	delete(r.byID, id)
	if len(r.byID) == 0 {
		debug.SetGCPercent(gcOff)
		debug.FreeOSMemory()
	}
}
