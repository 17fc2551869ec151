package analysis

import (
	"math"
	"testing"
)

func generateSeries(n int, value func(i float64) float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = value(float64(i + 1))
	}
	return values
}

func isClose(actual, expected, tolerance float64) bool {
	return math.Abs(actual-expected) <= tolerance*math.Abs(expected)
}

// The expected values are those of wilcox.test(d, 0 * d, paired = TRUE, alternative = "greater") in R 4.2.
func TestSignedRankEqualsR(t *testing.T) {
	sinusoid := func(i float64) float64 { return math.Sin(i) + 0.2 }
	for name, c := range map[string]struct {
		differences []float64
		v, p        float64
	}{
		"exact":        {[]float64{1.5, -0.2, 3, 0.7, -2.1, 4, 0.9}, 22, 0.109375},
		"ties":         {[]float64{1, 1, -1, 2, 3, 3, -4, 5}, 27, 0.115536598138974},
		"a zero":       {[]float64{0, 1, 2, -3, 4, 5}, 12, 0.140356332634248},
		"all positive": {generateSeries(42, func(i float64) float64 { return i }), 903, 2.27373675443232e-13},
		"last exact":   {generateSeries(49, sinusoid), 809, 0.0253142923706715},
		"first normal": {generateSeries(50, sinusoid), 836, 0.0279798616028078},
		"one negative": {[]float64{-1}, 0, 1},
		"only zeros":   {[]float64{0, 0}, 0, 1},
	} {
		if v, p := testSignedRank(c.differences); v != c.v || !isClose(p, c.p, 1e-12) {
			t.Errorf("%s: V = %g and p = %g, expected %g and %g", name, v, p, c.v, c.p)
		}
	}
}

// The expected values are those of summary(lm(y ~ x)) in R 4.2.
func TestLineEqualsR(t *testing.T) {
	for _, c := range []struct {
		slope    float64
		expected lineFit
	}{
		{3, lineFit{5, 148.458983868015, -12.800671323227, 0.872155995862056, 0.0202000187641533}},
		{0.5, lineFit{200, 100.359239667634, 0.47102741495566, 0.0259674934086247, 0.0226338560478088}},
		{0.01, lineFit{200000, 99.9992754613419, 0.0100575639266254, 1.26442777935434e-05, 0.11178236960102}},
		{0.2, lineFit{200000, 99.9992754613428, 0.200057563926594, 0.00497801893162145, 4.70023468817386e-219}},
	} {
		x := generateSeries(c.expected.pointCount, func(i float64) float64 { return math.Mod(i, 26) })
		y := generateSeries(c.expected.pointCount, func(i float64) float64 { return 100 + c.slope*math.Mod(i, 26) + 30*math.Sin(i) })
		actual := fitLine(append(x, math.Inf(1), 3), append(y, 1, math.NaN()))
		if actual.pointCount != c.expected.pointCount || !isClose(actual.intercept, c.expected.intercept, 1e-9) || !isClose(actual.slope, c.expected.slope, 1e-9) ||
			!isClose(actual.r2, c.expected.r2, 1e-9) || !isClose(actual.p, c.expected.p, 1e-7) {
			t.Errorf("actual %+v, expected %+v", actual, c.expected)
		}
	}
	if actual := fitLine([]float64{2, 2, 2}, []float64{1, 2, 3}); !math.IsNaN(actual.slope) || !math.IsNaN(actual.p) {
		t.Errorf("a constant predictor gives %+v", actual)
	}
}
