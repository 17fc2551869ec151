package expression

import (
	"cmp"
	"math"
	"slices"

	"psaa/goengine/chip"
	"psaa/goengine/internal/stats"
)

// missingRank is the rank of a missing value.
const missingRank = math.MaxUint32

// Ranked is one chip as sorted values and ranks. Rank reuses its buffers.
type Ranked struct {
	Sorted []float64 // the values that are not missing
	// HalfRanks holds, for each ranked probe, twice the 0-based rank, so that the average rank of ties is an integer.
	// If values are missing, the others are scaled to the full range.
	HalfRanks []uint32

	values            []float64
	keys, scratchKeys []uint64
}

// Rank orders members, which are those of chip.Design.GetNormalizedProbes, by their values, which are positive or NaN.
func (r *Ranked) Rank(byProbe []float64, members []int32) {
	r.values = stats.Resize(r.values, len(members))
	r.HalfRanks = stats.Resize(r.HalfRanks, len(members))
	r.keys = stats.Resize(r.keys, len(members))[:0]
	for member, probe := range members {
		value := byProbe[probe]
		r.values[member] = value
		if math.IsNaN(value) {
			r.HalfRanks[member] = missingRank
			continue
		}
		r.keys = append(r.keys, uint64(math.Float32bits(float32(value)))<<32|uint64(member))
	}
	r.sortKeys()

	validCount := len(r.keys)
	rankScale := float64(len(members)-1) / float64(max(validCount-1, 1))
	for first := 0; first < validCount; {
		last := first
		for last+1 < validCount && r.Sorted[last+1] == r.Sorted[first] {
			last++
		}
		halfRank := uint32(float64(first+last)*rankScale + 0.5)
		for ; first <= last; first++ {
			r.HalfRanks[uint32(r.keys[first])] = halfRank
		}
	}
}

// sortKeys is a radix sort on float32 values, which leaves only rare, short runs for an exact sort.
func (r *Ranked) sortKeys() {
	const digitBits, digitCount = 11, 3
	const digitMask = 1<<digitBits - 1
	var starts [digitCount][digitMask + 1]int32
	for _, key := range r.keys {
		starts[0][key>>32&digitMask]++
		starts[1][key>>(32+digitBits)&digitMask]++
		starts[2][key>>(32+2*digitBits)]++
	}
	r.scratchKeys = stats.Resize(r.scratchKeys, len(r.keys))
	for digit := range digitCount {
		next, start := &starts[digit], int32(0)
		for bucket, count := range next {
			next[bucket] = start
			start += count
		}
		shift, scratchKeys := uint(32+digit*digitBits)&63, r.scratchKeys
		for _, key := range r.keys {
			bucket := key >> shift & digitMask
			scratchKeys[next[bucket]] = key
			next[bucket]++
		}
		r.keys, r.scratchKeys = r.scratchKeys, r.keys
	}

	r.Sorted = stats.Resize(r.Sorted, len(r.keys))
	for i, key := range r.keys {
		r.Sorted[i] = r.values[uint32(key)]
	}
	for i := 1; i < len(r.keys); i++ {
		if r.Sorted[i] < r.Sorted[i-1] {
			i = r.sortRunAround(i) - 1
		}
	}
}

// sortRunAround orders the values that round to the same float32 as value i, and returns the end of their run.
func (r *Ranked) sortRunAround(i int) int {
	from, to := i, i
	for from > 0 && r.keys[from-1]>>32 == r.keys[i]>>32 {
		from--
	}
	for to < len(r.keys) && r.keys[to]>>32 == r.keys[i]>>32 {
		to++
	}
	slices.SortFunc(r.keys[from:to], func(a, b uint64) int {
		return cmp.Compare(r.values[uint32(a)], r.values[uint32(b)])
	})
	slices.Sort(r.Sorted[from:to])
	return to
}

// getLogValues returns, by member, log2 of the value in Sorted, or NaN.
func (r *Ranked) getLogValues(design *chip.Design) []float64 {
	for i := range r.values {
		r.values[i] = math.NaN()
	}
	for rank, key := range r.keys {
		r.values[uint32(key)] = math.Log2(r.Sorted[rank])
	}
	return gatherMembers(design, r.values)
}

// gatherMembers returns values, which are in the order of design.GetNormalizedProbes, by member.
func gatherMembers[T any](design *chip.Design, values []T) []T {
	if !design.NormalizesByProbe {
		return values
	}
	byMember := make([]T, len(design.Members))
	for member, probe := range design.Members {
		byMember[member] = values[probe]
	}
	return byMember
}
