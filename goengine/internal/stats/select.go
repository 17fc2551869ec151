// Package stats has the order statistics and moment accumulators that the engine's packages share.
package stats

import (
	"math"
	"slices"
)

// Selector finds exact quantiles in linear time without changing its input.
// The zero value is ready; it keeps its buffers and is not safe for concurrent use.
type Selector struct {
	counts     []int32
	candidates []float64
}

// toOrderedBits maps floats to integers of the same order.
func toOrderedBits(value float64) uint64 {
	bits := math.Float64bits(value)
	return bits ^ (uint64(int64(bits)>>63) | 1<<63)
}

// Quantile is R's default (type 7) quantile of the values that are not NaN. With none it is NaN.
func (s *Selector) Quantile(values []float64, p float64) float64 {
	return s.QuantileWhere(values, nil, p)
}

// QuantileWhere is Quantile over the values for which mask is true, or over all if mask is nil.
func (s *Selector) QuantileWhere(values []float64, mask []bool, p float64) float64 {
	const bucketShift, minHistogramLength = 48, 1 << 12
	first, last, belowCount, totalCount := uint64(0), uint64(math.MaxUint16), 0, 0
	isIncluded := func(i int) bool { return !math.IsNaN(values[i]) && (mask == nil || mask[i]) }
	if len(values) >= minHistogramLength {
		// A histogram of the leading bits narrows the search to the buckets that hold the two ranks.
		s.counts = append(s.counts[:0], make([]int32, last+1)...)
		for i, value := range values {
			if isIncluded(i) {
				s.counts[toOrderedBits(value)>>bucketShift]++
				totalCount++
			}
		}
		if totalCount == 0 {
			return math.NaN()
		}
		rank := int(p * float64(totalCount-1))
		for ; belowCount+int(s.counts[first]) <= rank; first++ {
			belowCount += int(s.counts[first])
		}
		last = first
		for cumulativeCount := belowCount + int(s.counts[first]); cumulativeCount <= min(rank+1, totalCount-1); cumulativeCount += int(s.counts[last]) {
			last++
		}
	}
	s.candidates = s.candidates[:0]
	for i, value := range values {
		if toOrderedBits(value)>>bucketShift-first <= last-first && isIncluded(i) {
			s.candidates = append(s.candidates, value)
		}
	}
	totalCount = max(totalCount, len(s.candidates))
	if totalCount == 0 {
		return math.NaN()
	}
	return interpolateRank(s.candidates, p*float64(totalCount-1)-float64(belowCount))
}

// Median reorders values, which must be free of NaN and not empty, and returns their median.
func Median(values []float64) float64 {
	return interpolateRank(values, float64(len(values)-1)/2)
}

func interpolateRank(values []float64, rank float64) float64 {
	index := int(rank)
	low := Select(values, index)
	fraction := rank - float64(index)
	if fraction == 0 {
		return low
	}
	return (1-fraction)*low + fraction*slices.Min(values[index+1:])
}

// Select reorders values so that none before index k is larger than values[k]
// and none after it smaller, and returns values[k].
func Select(values []float64, k int) float64 {
	for from, to := 0, len(values)-1; from < to; {
		a, b, c := values[from], values[(from+to)/2], values[to]
		pivot := max(min(a, b), min(max(a, b), c))
		i, j := from, to
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i++
				j--
			}
		}
		if j < k {
			from = i
		}
		if k < i {
			to = j
		}
	}
	return values[k]
}
