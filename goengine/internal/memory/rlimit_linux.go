package memory

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// getResourceLimit returns the unused part of ulimit -v and -d, which count reserved address space too.
func getResourceLimit() (uint64, error) {
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return 0, err
	}
	var totalPages, dataPages, unused uint64
	if _, err := fmt.Sscan(string(statm), &totalPages, &unused, &unused, &unused, &unused, &dataPages); err != nil {
		return 0, err
	}
	remainingBytes := uint64(math.MaxUint64)
	for resource, pages := range map[int]uint64{syscall.RLIMIT_AS: totalPages, syscall.RLIMIT_DATA: dataPages} {
		var limit syscall.Rlimit
		if err := syscall.Getrlimit(resource, &limit); err != nil {
			return 0, err
		}
		remainingBytes = min(remainingBytes, limit.Cur-min(limit.Cur, pages*uint64(os.Getpagesize())))
	}
	return remainingBytes, nil
}
