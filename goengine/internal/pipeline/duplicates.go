package pipeline

import (
	"fmt"
	"hash/maphash"
	"math"
	"slices"

	"psaa/goengine/internal/fileio"
)

var fingerprintSeed = maphash.MakeSeed()

// computeFingerprint hashes values in single precision, so that the text and binary files of one scan agree.
func computeFingerprint(values []float64) uint64 {
	var hash maphash.Hash
	hash.SetSeed(fingerprintSeed)
	var block [1024]uint32
	for chunk := range slices.Chunk(values, len(block)) {
		for i, value := range chunk {
			block[i] = math.Float32bits(float32(value))
		}
		maphash.WriteComparable(&hash, maphash.Comparable(fingerprintSeed, block))
	}
	return hash.Sum64()
}

// duplicateFinder groups chips by fingerprint. The zero value is empty.
type duplicateFinder struct {
	names      map[uint64][]string
	duplicated []uint64 // in the order of their second chips
}

func (f *duplicateFinder) add(fingerprint uint64, name string) {
	if f.names == nil {
		f.names = map[uint64][]string{}
	}
	if f.names[fingerprint] = append(f.names[fingerprint], name); len(f.names[fingerprint]) == 2 {
		f.duplicated = append(f.duplicated, fingerprint)
	}
}

func (f *duplicateFinder) listWarnings() (warnings []string) {
	for _, fingerprint := range f.duplicated {
		warnings = append(warnings, fmt.Sprintf("The chips %s have identical intensities, and each counts as a sample.", fileio.FormatList(f.names[fingerprint])))
	}
	return warnings
}
