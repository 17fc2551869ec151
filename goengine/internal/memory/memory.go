// Package memory determines how much memory the process may use.
package memory

import (
	"cmp"
	"math"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Limit is an upper bound on the memory of the process.
type Limit struct {
	Bytes  int64
	Source string // for messages
}

// getSystemLimit returns the smallest limit that the operating system imposes.
var getSystemLimit = sync.OnceValue(func() Limit {
	limits := []Limit{{Bytes: math.MaxInt64}}
	for source, getBytes := range map[string]memlimit.Provider{
		"the cgroup's limit": memlimit.FromCgroup, "the physical memory": memlimit.FromSystem, "the remainder of ulimit": getResourceLimit,
	} {
		if bytes, err := getBytes(); err == nil && bytes < math.MaxInt64 {
			limits = append(limits, Limit{int64(bytes), source})
		}
	}
	return slices.MinFunc(limits, func(p, q Limit) int { return cmp.Compare(p.Bytes, q.Bytes) })
})

// setDefaultSoftLimit returns the limit that it set for the garbage collector, or 0 if there was one.
var setDefaultSoftLimit = sync.OnceValue(func() int64 {
	if debug.SetMemoryLimit(-1) != math.MaxInt64 {
		return 0
	}
	bytes := getSystemLimit().Bytes / 10 * 8
	debug.SetMemoryLimit(bytes)
	return bytes
})

// GetLimit returns the smaller of GOMEMLIMIT and the system's limits.
// If GOMEMLIMIT is not set, the first call sets it below the system's limit, so that garbage cannot exhaust the memory.
func GetLimit() Limit {
	ownBytes, limit := setDefaultSoftLimit(), getSystemLimit()
	if bytes := debug.SetMemoryLimit(-1); bytes != ownBytes && bytes < limit.Bytes {
		return Limit{bytes, "GOMEMLIMIT"}
	}
	return limit
}
