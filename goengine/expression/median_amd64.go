package expression

import "psaa/goengine/internal/processor"

var hasVectorKernel = processor.AVX2

// computeNetworkMedians is the vector version of medianFinder.findMedian, for all
// columns of values, whose rows are as long as medians. The network is not empty.
//
//go:noescape
func computeNetworkMedians(medians, values, offsets []float64, network []comparator, scratch []float64)
