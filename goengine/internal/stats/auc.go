package stats

import (
	"math"
	"slices"
)

// ComputeAUC returns the Mann-Whitney estimate of P(positive > negative). Each tie counts as tieWeight.
func ComputeAUC(positives, sortedNegatives []float64, tieWeight float64) float64 {
	var statistic float64
	for _, value := range positives {
		below, _ := slices.BinarySearch(sortedNegatives, value)
		atOrBelow, _ := slices.BinarySearch(sortedNegatives, math.Nextafter(value, math.Inf(1)))
		statistic += float64(below) + tieWeight*float64(atOrBelow-below)
	}
	return statistic / float64(len(positives)*len(sortedNegatives))
}
