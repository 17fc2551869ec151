package neighbor

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"psaa/goengine/background"
)

// solution is a minimum of Eq. 6. The weight of a feature is strength[dinucleotide] * shape[power].
type solution struct {
	strength, shape []float64
	weights         []float64 // of the centered features and neighbors
	rss             float64
}

// fitAlternatingLeastSquares alternates between the strengths for a fixed shape and the shape for fixed strengths.
// Each step lowers the cost, using only the moments. The first localCount neighbors are included.
func (m *moments) fitAlternatingLeastSquares(localCount int) (*solution, error) {
	const maxIterationCount, tolerance = 200, 1e-10
	s := &solution{shape: []float64{1, 0, 0}}
	for range maxIterationCount {
		byDinucleotide, err := m.solve(s, dinucleotideCount, localCount, func(power, pair int) (int, float64) { return pair, s.shape[power] })
		if err != nil {
			return nil, err
		}
		// All probes have the same number of dinucleotides, so a shift of all strengths is absorbed by p0.
		floats.AddConst(-floats.Sum(byDinucleotide)/dinucleotideCount, byDinucleotide)
		s.strength = byDinucleotide
		size := floats.Norm(s.strength, 2)
		if size < tolerance {
			break
		}
		shape, err := m.solve(s, powerCount, localCount, func(power, pair int) (int, float64) { return power, s.strength[pair] / size })
		if err != nil {
			return nil, err
		}
		length := floats.Norm(shape, 2)
		if length < tolerance {
			break
		}
		floats.Scale(1/length, shape)
		floats.Scale(length/size, s.strength)
		change := floats.Distance(shape, s.shape, math.Inf(1))
		s.shape = shape
		if change < tolerance {
			break
		}
	}
	return s, nil
}

// solve fits the neighbors and unknownCount unknowns. mapFeature expresses each feature's weight as a multiple of one unknown.
// It updates s.weights and s.rss, and returns the unknowns.
func (m *moments) solve(s *solution, unknownCount, localCount int, mapFeature func(power, pair int) (unknown int, factor float64)) ([]float64, error) {
	n := unknownCount + localCount
	basis := mat.NewDense(variableCount, n, nil)
	for feature := range featureCount {
		unknown, factor := mapFeature(feature/dinucleotideCount, feature%dinucleotideCount)
		basis.Set(feature, unknown, factor)
	}
	for i := range localCount {
		basis.Set(featureCount+i, unknownCount+i, 1)
	}
	var projected, gram mat.Dense
	projected.Mul(m.scatter, basis)
	gram.Mul(basis.T(), &projected)
	equations, err := background.FactorizeGram(n, gram.RawMatrix().Data)
	if err != nil {
		return nil, err
	}
	xy := projected.RawRowView(responseIndex)
	fitted := equations.Solve(xy)
	var weights mat.VecDense
	weights.MulVec(basis, mat.NewVecDense(n, fitted))
	s.weights = weights.RawVector().Data[:responseIndex]
	s.rss = max(m.getTotalSumSquares()-floats.Dot(fitted, xy), 0)
	return fitted[:unknownCount], nil
}

// getTotalSumSquares returns the sum of squares of ln MM about its mean.
func (m *moments) getTotalSumSquares() float64 {
	return max(m.scatter.At(responseIndex, responseIndex), 0)
}
