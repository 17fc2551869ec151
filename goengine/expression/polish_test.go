package expression

import (
	"math"
	"testing"
)

func fitPolisher(chips ...[]float64) *polisher {
	p := new(polisher)
	p.reset(len(chips[0]), len(chips))
	for chipIndex, values := range chips {
		p.setChip(chipIndex, values)
	}
	p.fitEffects()
	return p
}

func TestPolishRecoversAdditiveEffectsWithOutliersAndMissingValues(t *testing.T) {
	// The probe effects are -2, -1, 0, 1 and 2.
	nan := math.NaN()
	p := fitPolisher([]float64{3, 4, 5, 6, 7}, []float64{4, 15, 6, 7, 8}, []float64{7, 8, nan, 10, 11}, []float64{5, 6, 7, 8, 9}, []float64{nan, nan, nan, nan, nan})
	for chipIndex, expected := range []float64{5, 6, 9, 7} {
		if math.Abs(p.chipEffects[chipIndex]-expected) > 0.02 {
			t.Errorf("chip effects are %v; expected %v at index %d", p.chipEffects, expected, chipIndex)
		}
	}
	standardErrors := p.computeStandardErrors()
	if !math.IsNaN(p.chipEffects[4]) || !math.IsNaN(standardErrors[4]) {
		t.Errorf("a chip without values has effect %v and standard error %v", p.chipEffects[4], standardErrors[4])
	}
	if !(standardErrors[1] > 2*standardErrors[0]) {
		t.Errorf("standard errors are %v; expected the largest on the chip with the outlier", standardErrors)
	}
}

func TestStandardErrorOfASingleChip(t *testing.T) {
	// The variance of the values about their median is 10/4.
	actual := fitPolisher([]float64{3, 4, 5, 6, 7}).computeStandardErrors()[0]
	if expected := math.Sqrt(math.Pi / 2 * 2.5 / 5); math.Abs(actual-expected) > 1e-12 {
		t.Errorf("the standard error is %v; expected %v", actual, expected)
	}
}
