package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestQuantileEqualsSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var selector Selector
	for trial := range 60 {
		n := 1 + random.IntN([]int{5, 300, 12000}[trial%3])
		values, mask := make([]float64, n), make([]bool, n)
		var included []float64
		for i := range values {
			values[i] = math.Round(random.NormFloat64()*float64(1+trial*trial)) / 3
			if mask[i] = i == 0 || random.IntN(5) > 0; i > 0 && random.IntN(20) == 0 {
				values[i] = math.NaN()
			} else if mask[i] {
				included = append(included, values[i])
			}
		}
		slices.Sort(included)
		for _, p := range []float64{0, 0.5, random.Float64(), 1} {
			index, fraction := math.Modf(p * float64(len(included)-1))
			expected := included[int(index)]*(1-fraction) + included[min(int(index)+1, len(included)-1)]*fraction
			if actual := selector.QuantileWhere(values, mask, p); !(math.Abs(actual-expected) < 1e-9) {
				t.Fatalf("quantile %v of %d values is %v, expected %v", p, n, actual, expected)
			}
		}
	}
}

func TestQuantileOfNoValuesIsNaN(t *testing.T) {
	var selector Selector
	for _, n := range []int{0, 3, 5000} {
		if actual := selector.Quantile(slices.Repeat([]float64{math.NaN()}, n), 0.5); !math.IsNaN(actual) {
			t.Errorf("%d missing values have the median %v", n, actual)
		}
	}
}
