package quality

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"psaa/goengine/internal/stats"
)

const (
	// The components are fitted on evenly spaced chips and sets, up to these counts. All chips are then projected.
	maxComponentChipCount, maxComponentSetCount = 1024, 1 << 16
	maxComponentCount                           = 32
)

// componentModel holds the leading principal components of expression.
type componentModel struct {
	sets              []int
	means             []float64   // as in sets
	loadings          [][]float64 // by component, as in sets; scaled so that scores are in root mean square log2
	varianceFractions [2]float64
}

func newComponentModel(setCount, componentCount int) componentModel {
	m := componentModel{sets: SampleEvenly(setCount, maxComponentSetCount)}
	m.means = make([]float64, len(m.sets))
	for range componentCount {
		m.loadings = append(m.loadings, make([]float64, len(m.sets)))
	}
	return m
}

// truncate returns the first two components.
func (m componentModel) truncate() componentModel {
	m.loadings = m.loadings[:2]
	return m
}

// project returns the scores of a chip with the given expression values. Missing values count as the mean.
func (m componentModel) project(values []float64) []float64 {
	centered, scores := make([]float64, len(m.sets)), make([]float64, len(m.loadings))
	for i, set := range m.sets {
		centered[i] = subtractMean(values[set], m.means[i])
	}
	for component, loadings := range m.loadings {
		scores[component] = floats.Dot(loadings, centered)
	}
	return scores
}

func subtractMean(value, mean float64) float64 {
	if difference := value - mean; !math.IsNaN(difference) {
		return difference
	}
	return 0
}

// fitComponents derives the components and the clustering from the Gram matrix of the chips. Both are nil below MinBatchSize.
func (c *Collector) fitComponents(ctx context.Context) (*componentModel, *Clustering, error) {
	if len(c.chips) < MinBatchSize {
		return nil, nil, nil
	}
	chips := SampleEvenly(len(c.chips), maxComponentChipCount)
	m := newComponentModel(len(c.config.Design.Sets), min(len(chips)-1, maxComponentCount))
	gram := mat.NewSymDense(len(chips), nil)
	err := c.visitCenteredBlocks(ctx, &m, chips, func(_ int, block *mat.Dense) { gram.SymRankK(gram, 1/float64(len(m.sets)), block) })
	if err != nil {
		return nil, nil, err
	}
	vectors, values, err := computeLeadingEigenvectors(gram, len(m.loadings))
	if err != nil {
		return nil, nil, err
	}
	const minRelativeEigenvalue = 1e-10
	factors := make([]float64, len(values))
	for component, value := range values {
		if vector := mat.Col(nil, component, vectors); value > minRelativeEigenvalue*values[0] {
			// The sign makes the most extreme score positive.
			factors[component] = math.Copysign(1/(float64(len(m.sets))*math.Sqrt(value)), slices.Max(vector)+slices.Min(vector))
		}
	}
	m.varianceFractions = [2]float64{values[0] / gram.Trace(), values[1] / gram.Trace()}
	err = c.visitCenteredBlocks(ctx, &m, chips, func(from int, block *mat.Dense) {
		var product mat.Dense
		product.Mul(vectors.T(), block)
		for component, loadings := range m.loadings {
			row := product.RawRowView(component)
			floats.ScaleTo(loadings[from:][:len(row)], factors[component], row)
		}
	})
	return &m, clusterChips(chips, gram), err
}

// visitCenteredBlocks sets m.means, and calls visit with blocks of chips by sets that start at m.sets[from].
func (c *Collector) visitCenteredBlocks(ctx context.Context, m *componentModel, chips []int, visit func(from int, block *mat.Dense)) error {
	const blockSetCount = 512
	var span, storage []float64
	for from := 0; from < len(m.sets); from += blockSetCount {
		sets := m.sets[from:min(from+blockSetCount, len(m.sets))]
		span, storage = stats.Resize(span, sets[len(sets)-1]-sets[0]+1), stats.Resize(storage, len(chips)*len(sets))
		moments := make([]stats.Moments, len(sets))
		for row, index := range chips {
			if err := errors.Join(context.Cause(ctx), c.expression.Read(index, sets[0], span)); err != nil {
				return err
			}
			for i, set := range sets {
				value := span[set-sets[0]]
				if storage[row*len(sets)+i] = value; !math.IsNaN(value) {
					moments[i].Add(value, 1)
				}
			}
		}
		for i := range sets {
			m.means[from+i] = moments[i].GetMean()
		}
		for i, value := range storage {
			storage[i] = subtractMean(value, m.means[from+i%len(sets)])
		}
		visit(from, mat.NewDense(len(chips), len(sets), storage))
	}
	return nil
}

// computeLeadingEigenvectors uses subspace iteration on a positive semidefinite matrix, which for
// a large batch is much faster than a full decomposition. Eigenvalues are in descending order.
func computeLeadingEigenvectors(matrix *mat.SymDense, count int) (vectors *mat.Dense, values []float64, err error) {
	const stepCount = 20
	random, dense := rand.New(rand.NewPCG(1, 1)), mat.DenseCopyOf(matrix)
	vectors = mat.NewDense(matrix.SymmetricDim(), count, nil)
	vectors.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, vectors)
	var product mat.Dense
	var svd mat.SVD
	for range stepCount {
		product.Mul(dense, vectors)
		if !svd.Factorize(&product, mat.SVDThinU) {
			return nil, nil, errors.New("the principal components did not converge")
		}
		svd.UTo(vectors)
	}
	return vectors, svd.Values(nil), nil
}
