package background

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"
)

// NormalEquations is the factorized matrix X'X of a least-squares problem. Solve is safe for concurrent use.
type NormalEquations struct{ upper blas64.Triangular }

// FactorizeGram factorizes the n by n matrix whose upper triangle is in gram. It modifies the diagonal of gram.
//
// Sequence models are rank-deficient by construction. A ridge far below any
// nonzero eigenvalue yields the minimum-norm solution at the cost of a Cholesky factorization.
func FactorizeGram(n int, gram []float64) (NormalEquations, error) {
	const ridge = 1e-10
	maxDiagonal := 1.0
	for i := range n {
		maxDiagonal = max(maxDiagonal, gram[i*n+i])
	}
	for i := range n {
		gram[i*n+i] += ridge * maxDiagonal
	}
	var cholesky mat.Cholesky
	if !cholesky.Factorize(mat.NewSymDense(n, gram)) {
		return NormalEquations{}, fmt.Errorf("%w: its normal equations are not positive definite", ErrUnsupportedDesign)
	}
	var upper mat.TriDense
	cholesky.UTo(&upper)
	return NormalEquations{upper.RawTriangular()}, nil
}

// Solve returns the coefficients for xy = X'y.
func (e NormalEquations) Solve(xy []float64) []float64 {
	solution := blas64.Vector{N: len(xy), Inc: 1, Data: slices.Clone(xy)}
	blas64.Trsv(blas.Trans, e.upper, solution)
	blas64.Trsv(blas.NoTrans, e.upper, solution)
	return solution.Data
}

// AdjustR2 returns the adjusted R², whose expectation is 0 for pure noise.
func AdjustR2(r2 float64, cellCount, parameterCount int) float64 {
	return 1 - (1-r2)*float64(cellCount-1)/float64(cellCount-parameterCount)
}
