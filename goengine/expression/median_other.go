//go:build !amd64

package expression

var hasVectorKernel = false

func computeNetworkMedians(_, _, _ []float64, _ []comparator, _ []float64) { panic("no vector kernel") }
