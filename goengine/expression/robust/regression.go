package robust

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"psaa/goengine/internal/vec"
)

// regression is a ridge regression whose design matrix is stored by column.
type regression struct {
	columns [][]float32
	gram    *mat.SymDense
}

// collectColumns builds a design matrix by calling appendRow for each row.
func collectColumns(rowCount int, appendRow func(dst []float32, row int) []float32) (columns [][]float32) {
	var values []float32
	for row := range rowCount {
		values = appendRow(values[:0], row)
		for len(columns) < len(values) {
			columns = append(columns, make([]float32, rowCount))
		}
		for column, value := range values {
			columns[column][row] = value
		}
	}
	return columns
}

func newRegression(columns [][]float32) regression { return regression{}.appendColumns(columns...) }

// appendColumns returns a regression with more columns, and leaves r unchanged.
func (r regression) appendColumns(columns ...[]float32) regression {
	// The penalty has the weight of priorRowCount rows, which keeps collinear and empty columns solvable.
	const priorRowCount, minRelativePenalty, minPenalty = 5, 1e-4, 1e-3
	extended := regression{columns: slices.Concat(r.columns, columns), gram: mat.NewSymDense(len(r.columns)+len(columns), nil)}
	if r.gram != nil {
		extended.gram.CopySym(r.gram)
	}
	for i := len(r.columns); i < len(extended.columns); i++ {
		column := extended.columns[i]
		for j := range i + 1 {
			extended.gram.SetSym(j, i, float64(vec.Dot(column, extended.columns[j])))
		}
		relativePenalty := max(priorRowCount/float64(len(column)), minRelativePenalty)
		extended.gram.SetSym(i, i, extended.gram.At(i, i)*(1+relativePenalty)+minPenalty)
	}
	return extended
}

// newSolver returns a function from a response to its coefficients.
func (r regression) newSolver() func(response []float32) []float32 {
	solve := newCholeskySolver(r.gram)
	return func(response []float32) []float32 {
		products := make([]float64, len(r.columns))
		for i, column := range r.columns {
			products[i] = float64(vec.Dot(column, response))
		}
		return solve(products)
	}
}

// addPrediction adds scale times the fitted values of coefficients to dst.
func (r regression) addPrediction(dst, coefficients []float32, scale float32) {
	for i, column := range r.columns {
		vec.AddScaled(dst, column, scale*coefficients[i])
	}
}

// newCholeskySolver returns a function that solves gram·x = b. If gram is singular, x is 0: no effect is estimated.
func newCholeskySolver(gram *mat.SymDense) func(b []float64) []float32 {
	var cholesky mat.Cholesky
	isPositiveDefinite := cholesky.Factorize(gram)
	return func(b []float64) []float32 {
		x := make([]float32, len(b))
		var solution mat.VecDense
		if isPositiveDefinite && cholesky.SolveVecTo(&solution, mat.NewVecDense(len(b), b)) == nil {
			for i := range x {
				x[i] = float32(solution.AtVec(i))
			}
		}
		return x
	}
}
