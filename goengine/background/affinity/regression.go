package affinity

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"psaa/goengine/background"
	"psaa/goengine/chip"
	"psaa/goengine/fold"
	"psaa/goengine/internal/stats"
)

// Regression is Eq. 6 for one cell type, PM or MM, of a design. It computes
// each sum over all probes once, on demand. It is safe for concurrent use.
type Regression struct {
	x           *matrix
	description string  // names the cells in messages
	cells       []int32 // by probe
	rows        []int32 // the probes in the regression

	getBaseGram func() []float64
	foldGrams   sync.Map // cutoff to func() []float64

	// The factorization at the model's attenuation, for a chip whose cells are all usable.
	cachedAttenuation Attenuation
	cachedEquations   background.NormalEquations
}

// NewPMRegression prepares fits to the PM cells. folds is by probe; if it is nil, only None can be fitted.
func NewPMRegression(d *chip.Design, folds []fold.Result) *Regression {
	return newRegression(d, newMatrix(d, d.Sequence, folds), "PMs", d.PM)
}

// NewMMRegression prepares fits to the MM cells, given the MM sequences and their structures.
func NewMMRegression(d *chip.Design, sequences []string, folds []fold.Result) *Regression {
	return newRegression(d, newMatrix(d, sequences, folds), "MMs", d.MM)
}

func newRegression(d *chip.Design, x *matrix, description string, cells []int32) *Regression {
	r := &Regression{x: x, description: description, cells: cells, rows: make([]int32, 0, len(cells))}
	for probe, cell := range cells {
		if cell != chip.NoCell && d.Regular[probe] {
			r.rows = append(r.rows, int32(probe))
		}
	}
	r.getBaseGram = sync.OnceValue(func() []float64 { return x.computeBaseGram(r.rows) })
	return r
}

// checkSize returns an error if the design has too few cells.
func (r *Regression) checkSize() error {
	return background.CheckTrainingSize(len(r.rows), r.x.getColumnCount(), r.description)
}

func (r *Regression) getFoldGrams(cutoff float64) []float64 {
	grams, _ := r.foldGrams.LoadOrStore(cutoff, sync.OnceValue(func() []float64 { return r.x.computeFoldGrams(r.rows, cutoff) }))
	return grams.(func() []float64)()
}

// prepare factorizes the normal equations. It must precede any concurrent use.
func (r *Regression) prepare(a Attenuation) (err error) {
	var foldGrams []float64
	if a.Tb < 1 {
		foldGrams = r.getFoldGrams(a.Cutoff)
	}
	r.cachedAttenuation = a
	r.cachedEquations, err = factorize(r.x.getColumnCount(), r.getBaseGram(), foldGrams, a.Tb)
	return err
}

// factorize expands X'X = S'S - (1-tb)(P'S + S'P) + (1-tb)² P'P.
func factorize(n int, baseGram, foldGrams []float64, tb float64) (background.NormalEquations, error) {
	gram := slices.Clone(baseGram)
	if loss := 1 - tb; loss > 0 {
		cross, square := foldGrams[:n*n], foldGrams[n*n:]
		for i := range n {
			for j := i; j < n; j++ {
				gram[i*n+j] += loss * (loss*square[i*n+j] - cross[i*n+j] - cross[j*n+i])
			}
		}
	}
	return background.FactorizeGram(n, gram)
}

// Sample is a Regression with the intensities of one chip. The zero value is ready for Load, and keeps its buffers.
type Sample struct {
	r               *Regression
	y               []float64 // ln(B/M) by probe; NaN if excluded
	median          float64   // M
	used, dropped   []int32
	sum, sumSquares float64

	baseGram, baseSums  []float64
	cutoff              float64 // of foldGrams and foldSums
	foldGrams, foldSums []float64
}

// Load reads the usable cells of scan, relative to median.
func (s *Sample) Load(r *Regression, scan *chip.ValidatedScan, median float64) error {
	s.r, s.median = r, median
	s.y = stats.Resize(s.y, len(r.cells))
	for probe := range s.y {
		s.y[probe] = math.NaN()
	}
	s.used, s.dropped = s.used[:0], s.dropped[:0]
	s.sum, s.sumSquares, s.cutoff = 0, 0, 0
	logMedian := math.Log(median)
	for _, probe := range r.rows {
		cell := r.cells[probe]
		if !scan.Usable[cell] {
			s.dropped = append(s.dropped, probe)
			continue
		}
		y := math.Log(scan.Values[cell]) - logMedian
		s.y[probe] = y
		s.sum += y
		s.sumSquares += y * y
		s.used = append(s.used, probe)
	}
	if err := background.CheckTrainingSize(len(s.used), r.x.getColumnCount(), r.description); err != nil {
		return err
	}
	s.baseGram = s.sumUsedRows(r.getBaseGram, r.x.computeBaseGram)
	s.baseSums = r.x.computeBaseSums(s.used, s.y)
	return nil
}

// sumUsedRows sums the used rows directly, or subtracts the dropped rows from the design's total, whichever is cheaper.
func (s *Sample) sumUsedRows(getTotal func() []float64, sumRows func(rows []int32) []float64) []float64 {
	switch {
	case len(s.dropped) == 0:
		return getTotal()
	case len(s.dropped) > len(s.used):
		return sumRows(s.used)
	}
	sums := sumRows(s.dropped)
	return floats.SubTo(sums, getTotal(), sums)
}

// Fit is a least-squares solution.
type Fit struct {
	Attenuation Attenuation
	Affinities  []float64 // at 4*position + base, with the bases in the order of chip.Bases
	CellCount   int
	RSS         float64
	R2          float64 // about the mean
}

// Fit solves the normal equations. Consecutive calls with the same cutoff reuse its sums.
func (s *Sample) Fit(a Attenuation) (Fit, error) {
	x, xy := s.r.x, s.baseSums
	if a.Tb < 1 {
		if s.cutoff != a.Cutoff {
			s.cutoff = a.Cutoff
			s.foldSums = x.computeFoldSums(s.used, s.y, a.Cutoff)
			s.foldGrams = s.sumUsedRows(
				func() []float64 { return s.r.getFoldGrams(a.Cutoff) },
				func(rows []int32) []float64 { return x.computeFoldGrams(rows, a.Cutoff) })
		}
		xy = floats.AddScaledTo(make([]float64, len(xy)), xy, a.Tb-1, s.foldSums)
	}
	equations := s.r.cachedEquations
	if a != s.r.cachedAttenuation || len(s.dropped) > 0 {
		var err error
		if equations, err = factorize(x.getColumnCount(), s.baseGram, s.foldGrams, a.Tb); err != nil {
			return Fit{}, err
		}
	}
	fit := Fit{Attenuation: a, Affinities: equations.Solve(xy), CellCount: len(s.used)}
	fit.RSS = max(s.sumSquares-floats.Dot(fit.Affinities, xy), 0)
	if total := s.getTotalSumSquares(); total > 1e-12*s.sumSquares {
		fit.R2 = 1 - fit.RSS/total
	}
	return fit, nil
}

// getTotalSumSquares returns the sum of squares about the mean.
func (s *Sample) getTotalSumSquares() float64 {
	return max(s.sumSquares-s.sum*s.sum/float64(len(s.used)), 0)
}

// SearchGrid fits every point of ListGrid. It returns the fits and the index of the best.
func (s *Sample) SearchGrid() (fits []Fit, best int, err error) {
	for i, a := range ListGrid() {
		fit, err := s.Fit(a)
		if err != nil {
			return nil, 0, err
		}
		fits = append(fits, fit)
		// The tolerance makes the choice among equal fits independent of rounding.
		if fit.R2 > fits[best].R2+1e-9 {
			best = i
		}
	}
	return fits, best, nil
}

// CenterAffinities returns the affinities minus the mean at their position, and the sum of those means.
func (f Fit) CenterAffinities() (affinities []float64, level float64) {
	affinities = slices.Clone(f.Affinities)
	for position := range slices.Chunk(affinities, baseCount) {
		mean := floats.Sum(position) / float64(baseCount)
		floats.AddConst(-mean, position)
		level += mean
	}
	return affinities, level
}
