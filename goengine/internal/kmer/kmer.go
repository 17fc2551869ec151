// Package kmer measures how much the probes of a set overlap, by the k-mers that they share.
package kmer

import (
	"math"
	"math/bits"

	"psaa/goengine/chip"
	"psaa/goengine/internal/stats"
)

const (
	// lengthFraction is k over the probe length: 14 bases of 25. Shorter overlaps do not correlate the residuals of two probes.
	lengthFraction = 0.56
	maxLength      = 32 // longer probes are truncated
	countBits      = 28
)

// Counter counts shared k-mers, one set at a time. It is not safe for concurrent use.
type Counter struct {
	// Sequences holds the probes' sequences, as chip.PackKmer encodes them.
	Sequences     []uint64
	KmersPerProbe int

	isRegular []bool
	kmerMask  uint64
	table     []uint64 // open addressing; an entry is a k-mer, then countBits for its count
	slots     []int32  // the table index of each k-mer of the set
	shared    []int
}

// NewCounter returns a Counter for the probes of design.
func NewCounter(design *chip.Design) *Counter {
	length := min(design.Length, maxLength)
	kmerLength := max(1, int(math.Round(lengthFraction*float64(length))))
	c := &Counter{
		Sequences: make([]uint64, design.ProbeCount()), KmersPerProbe: max(1, length-kmerLength+1),
		isRegular: design.Regular, kmerMask: 1<<(2*kmerLength) - 1,
	}
	for probe, sequence := range design.Sequence {
		c.Sequences[probe] = chip.PackKmer(sequence[:min(len(sequence), maxLength)])
	}
	return c
}

// CountShared returns, for each of probes, the number of other occurrences of its k-mers among probes.
// The result is valid until the next call.
func (c *Counter) CountShared(probes []int32) []int {
	table, slots := c.insertKmers(probes)
	c.shared = stats.Resize(c.shared, len(probes))
	remaining := slots
	for i, probe := range probes {
		count := 0
		if c.isRegular[probe] {
			for _, slot := range remaining[:c.KmersPerProbe] {
				count += int(table[slot]&(1<<countBits-1)) - 1
			}
			remaining = remaining[c.KmersPerProbe:]
		}
		c.shared[i] = count
	}
	for _, slot := range slots {
		table[slot] = 0
	}
	return c.shared
}

func (c *Counter) insertKmers(probes []int32) (table []uint64, slots []int32) {
	const fibonacciMultiplier, minTableBits = 0x9e3779b97f4a7c15, 12
	tableBits := max(bits.Len(uint(2*len(probes)*c.KmersPerProbe)), minTableBits)
	if len(c.table) < 1<<tableBits {
		c.table = make([]uint64, 1<<tableBits)
	}
	table, slots = c.table[:1<<tableBits], c.slots[:0]
	hashShift, kmerMask := uint(64-tableBits)&63, c.kmerMask
	for _, probe := range probes {
		if !c.isRegular[probe] {
			continue
		}
		bases := c.Sequences[probe]
		for range c.KmersPerProbe {
			kmer := bases & kmerMask
			slot := int(kmer * fibonacciMultiplier >> hashShift)
			// The product is 0 for a match and for an empty entry; one test avoids a mispredicted branch.
			for entry := table[slot]; (entry>>countBits^kmer)*(entry&(1<<countBits-1)) != 0; entry = table[slot] {
				slot = (slot + 1) & (len(table) - 1)
			}
			table[slot] = (table[slot] | kmer<<countBits) + 1
			slots, bases = append(slots, int32(slot)), bases>>2
		}
	}
	c.slots = slots
	return table, slots
}
