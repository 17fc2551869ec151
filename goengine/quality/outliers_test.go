package quality

import (
	"math"
	"slices"
	"testing"
)

// newPassingChips returns chips that differ slightly in each metric.
func newPassingChips(chipCount int) []Chip {
	chips := make([]Chip, chipCount)
	for i := range chips {
		f := 1 + 0.02*float64(i)
		chips[i].Profile = newProfile()
		for metric, value := range map[Metric]float64{
			MedianIntensity: 100 * f, Background: 80 * f, Noise: 0.2 * f, FitR2: 0.7 / f, DetectedFraction: 0.45 / f, RLEMedian: 0, RLEIQR: 0.2 * f,
			NUSEMedian: 1, NUSEIQR: 0.02 * f, DegradationSlope: 2 * f, ActinRatio: 2 * f, GAPDHRatio: f, ExonIntronAUC: 0.95 / f,
		} {
			chips[i].Metrics[metric] = value
		}
	}
	return chips
}

func TestFlagOutliers(t *testing.T) {
	highOutlier, lowOutlier := &Flag{IsHigh: true, IsOutlier: true}, &Flag{IsOutlier: true}
	aboveLimit, belowLimit := &Flag{IsHigh: true}, &Flag{}
	for _, test := range []struct {
		name      string
		chipCount int
		metric    Metric
		value     float64
		expected  *Flag
	}{
		{"low intensity", 7, MedianIntensity, 30, lowOutlier},
		{"high background", 7, Background, 250, highOutlier},
		{"low background", 7, Background, 20, nil},
		{"high z-score below the minimum ratio", 7, Background, 130, nil},
		{"high noise", 7, Noise, 0.4, highOutlier},
		{"low R²", 7, FitR2, 0.3, lowOutlier},
		{"missing R²", 7, FitR2, math.NaN(), nil},
		{"low detection", 3, DetectedFraction, 0.2, lowOutlier},
		{"low detection in a pair", 2, DetectedFraction, 0.2, nil},
		{"no detection on a single chip", 1, DetectedFraction, 0.03, belowLimit},
		{"saturation on a single chip", 1, SaturatedFraction, 0.02, aboveLimit},
		{"masked cells", 7, MissingFraction, 0.1, aboveLimit},
		{"many small artefacts", 7, ArtefactFraction, 0.04, aboveLimit},
		{"RLE bias", 7, RLEMedian, -0.3, lowOutlier},
		{"RLE spread", 4, RLEIQR, 0.8, highOutlier},
		{"RLE spread of three chips", 3, RLEIQR, 0.8, nil},
		{"high NUSE", 3, NUSEMedian, 1.04, highOutlier},
		{"high NUSE without a batch", 1, NUSEMedian, 1.06, aboveLimit},
		{"NUSE spread", 7, NUSEIQR, 0.1, highOutlier},
		{"steep degradation", 7, DegradationSlope, 4, highOutlier},
		{"flat degradation", 7, DegradationSlope, 0, nil},
		{"actin ratio", 7, ActinRatio, 5, highOutlier},
		{"GAPDH ratio", 7, GAPDHRatio, 3, highOutlier},
		{"low AUC on a single chip", 1, ExonIntronAUC, 0.65, belowLimit},
	} {
		t.Run(test.name, func(t *testing.T) {
			chips := newPassingChips(test.chipCount)
			chips[0].Metrics[test.metric] = test.value
			flagOutliers(chips, nil)
			var expected []Flag
			if test.expected != nil {
				expected = []Flag{{Metric: test.metric, IsHigh: test.expected.IsHigh, IsOutlier: test.expected.IsOutlier}}
			}
			if !slices.EqualFunc(chips[0].Flags, expected, func(a, b Flag) bool { a.Bound = 0; return a == b }) {
				t.Errorf("flags = %+v, expected %+v", chips[0].Flags, expected)
			}
			if slices.ContainsFunc(chips[1:], func(c Chip) bool { return c.IsFlagged() }) {
				t.Error("an unmodified chip is flagged")
			}
		})
	}
}

func TestValueWithinBatchSpreadIsNoOutlier(t *testing.T) {
	chips := newPassingChips(7)
	for i := range chips {
		chips[i].Metrics[Background] = 30 + 50*float64(i*i)/3
	}
	chips[6].Metrics[Background] = 500 // above twice the median
	flagOutliers(chips, nil)
	if chips[6].IsFlagged() {
		t.Error(chips[6].Flags)
	}
}

func TestComponentOutlierMustBeIsolated(t *testing.T) {
	for groupSize, isExpected := range map[int]bool{1: true, 2: false} {
		chips := newPassingChips(7)
		for i := range chips {
			if chips[i].Metrics[PC1] = 0.01 * float64(i); i < groupSize {
				chips[i].Metrics[PC1] += 1
			}
		}
		if flagOutliers(chips, nil); chips[0].IsFlagged() != isExpected {
			t.Errorf("group of %d: flags = %v", groupSize, chips[0].Flags)
		}
	}
}
