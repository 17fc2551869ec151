package analysis

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// lineFit holds what R's summary(lm(y ~ x)) reports. Undetermined values are NaN.
type lineFit struct {
	pointCount              int
	intercept, slope, r2, p float64
}

// fitLine leaves out the points that are not finite.
func fitLine(x, y []float64) lineFit {
	xs, ys := make([]float64, 0, len(x)), make([]float64, 0, len(x))
	for i := range x {
		if math.Abs(x[i]+y[i]) <= math.MaxFloat64 {
			xs, ys = append(xs, x[i]), append(ys, y[i])
		}
	}
	fit := lineFit{len(xs), math.NaN(), math.NaN(), math.NaN(), math.NaN()}
	if len(xs) < 2 || slices.Min(xs) == slices.Max(xs) {
		return fit
	}
	fit.intercept, fit.slope = stat.LinearRegression(xs, ys, nil, false)
	r := stat.Correlation(xs, ys, nil)
	fit.r2 = min(r*r, 1)
	if degreesOfFreedom := float64(len(xs) - 2); degreesOfFreedom > 0 && !math.IsNaN(r) {
		t := math.Sqrt(degreesOfFreedom * fit.r2 / (1 - fit.r2))
		fit.p = 2 * distuv.StudentsT{Sigma: 1, Nu: degreesOfFreedom}.CDF(-t)
	}
	return fit
}

// testSignedRank is Wilcoxon's test that differences tend to be positive, as R 4.2's wilcox.test computes it:
// exact for fewer than 50 without zeros or ties, and otherwise normal with a continuity correction.
func testSignedRank(differences []float64) (v, p float64) {
	const minApproximateCount = 50
	sorted := slices.DeleteFunc(slices.Clone(differences), func(d float64) bool { return d == 0 })
	slices.SortFunc(sorted, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
	ties := 0.0
	for from, to := 0, 0; from < len(sorted); from = to {
		for to++; to < len(sorted) && math.Abs(sorted[to]) == math.Abs(sorted[from]); {
			to++
		}
		for _, d := range sorted[from:to] {
			if d > 0 {
				v += float64(from+to+1) / 2
			}
		}
		size := float64(to - from)
		ties += size*size*size - size
	}
	if len(sorted) == len(differences) && ties == 0 && len(sorted) < minApproximateCount {
		return v, floats.Sum(computeSignedRankPMF(len(sorted))[int(v):])
	}
	n := float64(len(sorted))
	z := (v - n*(n+1)/4 - 0.5) / math.Sqrt(n*(n+1)*(2*n+1)/24-ties/48)
	return v, distuv.UnitNormal.CDF(-z)
}

// computeSignedRankPMF returns the distribution of the sum of a random subset of 1 to n.
func computeSignedRankPMF(n int) []float64 {
	probabilities := make([]float64, n*(n+1)/2+1)
	probabilities[0] = math.Pow(0.5, float64(n))
	for rank := 1; rank <= n; rank++ {
		for sum := len(probabilities) - 1; sum >= rank; sum-- {
			probabilities[sum] += probabilities[sum-rank]
		}
	}
	return probabilities
}
