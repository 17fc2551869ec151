package expression

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func listIndices(n int) []int32 {
	members := make([]int32, n)
	for i := range members {
		members[i] = int32(i)
	}
	return members
}

func TestRankExamples(t *testing.T) {
	for name, test := range map[string]struct {
		values   []float64
		expected []uint32
	}{
		"ties get their average rank":      {[]float64{30, 10, 30, 20}, []uint32{5, 0, 5, 2}},
		"valid values span the full range": {[]float64{30, math.NaN(), 10, 20}, []uint32{6, missingRank, 0, 3}},
		"beyond single precision":          {[]float64{1e300, 1 + 1e-12, 1e-300, 1, 1e200}, []uint32{8, 4, 0, 2, 6}},
	} {
		var ranked Ranked
		ranked.Rank(test.values, listIndices(len(test.values)))
		if !slices.Equal(ranked.HalfRanks, test.expected) {
			t.Errorf("%s: %v, expected %v", name, ranked.HalfRanks, test.expected)
		}
	}
}

func TestRankEqualsCounting(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var ranked Ranked
	for range 50 {
		values := make([]float64, 1+random.IntN(400))
		for i := range values {
			values[i] = math.Exp(math.Round(4*random.NormFloat64())) * (1 + 1e-13*float64(random.IntN(4)))
		}
		ranked.Rank(values, listIndices(len(values)))
		sorted := slices.Sorted(slices.Values(values))
		if !slices.Equal(ranked.Sorted, sorted) {
			t.Fatalf("not sorted: %v", ranked.Sorted)
		}
		for i, value := range values {
			first, _ := slices.BinarySearch(sorted, value)
			next, _ := slices.BinarySearch(sorted, math.Nextafter(value, math.Inf(1)))
			if expected := uint32(first + next - 1); ranked.HalfRanks[i] != expected {
				t.Fatalf("half rank %d, expected %d", ranked.HalfRanks[i], expected)
			}
		}
	}
}
