package memory

import (
	"runtime/debug"
	"sync"
)

// garbageLimit counts the callers of LimitGarbage that have not finished.
var garbageLimit struct {
	sync.Mutex
	callerCount, originalPercent int
}

// LimitGarbage makes the collector run whenever the heap has grown by a tenth, until restore is called.
func LimitGarbage() (restore func()) {
	const percent = 10
	garbageLimit.Lock()
	defer garbageLimit.Unlock()
	if garbageLimit.callerCount++; garbageLimit.callerCount == 1 {
		garbageLimit.originalPercent = debug.SetGCPercent(percent)
	}
	return func() {
		garbageLimit.Lock()
		defer garbageLimit.Unlock()
		if garbageLimit.callerCount--; garbageLimit.callerCount == 0 {
			debug.SetGCPercent(garbageLimit.originalPercent)
		}
	}
}
