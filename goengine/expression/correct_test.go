package expression

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"psaa/goengine/background"
)

func correctOnConstantBackground(pm []float64, level, logSD float64) {
	new(Corrector).Correct(pm, &background.Estimate{Level: slices.Repeat([]float64{level}, len(pm)), LogSD: slices.Repeat([]float64{logSD}, len(pm))})
}

func TestCorrectionIsPositiveAndStrictlyIncreasing(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	for range 100 {
		level, logSD := math.Exp(10*random.Float64()), 0.01+random.Float64()
		var pm []float64
		for value := level / 1000; value < 1e5*level; value *= 1.05 {
			pm = append(pm, value)
		}
		maxPM := pm[len(pm)-1]
		correctOnConstantBackground(pm, level, logSD)
		if !(pm[0] > 0) || !slices.IsSorted(pm) || len(slices.Compact(slices.Clone(pm))) != len(pm) {
			t.Fatalf("level %v and logSD %v give %v", level, logSD, pm)
		}
		if ratio := pm[len(pm)-1] / maxPM; math.Abs(ratio-1) > 1e-4 {
			t.Fatalf("the largest signal is %v times its PM; expected 1", ratio)
		}
	}
}

func TestCorrectionRespondsJustAboveTheBackground(t *testing.T) {
	// The true signal doubles from 1 to 2 standard deviations.
	pm := []float64{120, 140}
	correctOnConstantBackground(pm, 100, 0.2)
	if foldChange := math.Log2(pm[1] / pm[0]); foldChange < 0.5 {
		t.Errorf("the log2 fold change is %v; expected at least 0.5", foldChange)
	}
}
