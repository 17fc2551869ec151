package goengine

import "sync"

// Progress is called with the completed and total item counts of a stage, such as "chips" or "sets".
// A total of 0 means unknown. Calls are sequential, from any goroutine. It may be nil.
type Progress func(stage string, done, total int)

// begin reports the start of a stage and returns a function that increases its completed count.
func (p Progress) begin(stage string, total int) func(count int) {
	if p == nil {
		return func(int) {}
	}
	var (
		mutex sync.Mutex
		done  int
	)
	p(stage, 0, total)
	return func(count int) {
		mutex.Lock()
		defer mutex.Unlock()
		done += count
		p(stage, done, total)
	}
}
