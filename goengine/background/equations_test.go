package background_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"psaa/goengine/background"
	"psaa/goengine/background/affinity"
	"psaa/goengine/chip"
)

// These tests compare the models with direct implementations of the papers' equations.

func buildDenseRows(t *testing.T, sequences []string, a affinity.Attenuation) [][]float64 {
	folds, err := newEnergyModel(t).FoldAll(t.Context(), sequences, 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	rows := make([][]float64, len(sequences))
	for i, sequence := range sequences {
		rows[i] = make([]float64, 4*len(sequence))
		for k, symbol := range folds[i].String() {
			theta := 1.0
			if dG := folds[i].GetDG(); symbol != '.' && dG <= 0 {
				theta = max(a.Tb, (a.Tb-1)/a.Cutoff*dG+1)
			}
			rows[i][4*k+int(chip.BaseCode[sequence[k]])] = theta
		}
	}
	return rows
}

func TestAffinityModelsEqualDenseLeastSquares(t *testing.T) {
	// The three fractions exercise the cached factorization, the downdate and direct summation.
	for _, maskedFraction := range []float64{0, 0.1, 0.6} {
		d, scan := simulateChip(t, nil, nil)
		maskAtRandom(scan, maskedFraction)
		validated := validateScan(t, scan)
		for name, a := range map[string]affinity.Attenuation{"nm": affinity.None, "psaa": affinity.DefaultAttenuation} {
			var x, y []float64
			for probe, row := range buildDenseRows(t, d.ComputeMismatchSequences(), a) {
				if validated.Usable[d.MM[probe]] {
					x, y = append(x, row...), append(y, math.Log(scan.Values[d.MM[probe]]/validated.Median))
				}
			}
			design := mat.NewDense(len(y), 100, x)
			var svd mat.SVD
			svd.Factorize(design, mat.SVDThin)
			var solution, fitted mat.VecDense
			svd.SolveVecTo(&solution, mat.NewVecDense(len(y), y), svd.Rank(1e-9))
			fitted.MulVec(design, &solution)

			actual := fitScan(t, newModel(t, name, d), d, scan)
			if expected := stat.RSquaredFrom(fitted.RawVector().Data, y, nil); actual.TrainingCellCount != len(y) || math.Abs(actual.R2MM-expected) > 1e-7 {
				t.Errorf("%s: R² %v on %d cells, expected %v on %d", name, actual.R2MM, actual.TrainingCellCount, expected, len(y))
			}
			for probe, row := range buildDenseRows(t, d.Sequence, a) {
				expected := validated.Median * math.Exp(floats.Dot(row, solution.RawVector().Data))
				if math.Abs(actual.Level[probe]/expected-1) > 1e-5 {
					t.Fatalf("%s, %g masked: probe %d has %v, expected %v", name, maskedFraction, probe, actual.Level[probe], expected)
				}
			}
		}
	}
}

func TestNMCoefficientsAreCenteredAndReproduceLevel(t *testing.T) {
	d, scan := simulateChip(t, nil, nil)
	actual := fitScan(t, newModel(t, "nm", d), d, scan)
	sum := getParameter(t, actual, "level")
	for k, base := range d.Sequence[7] {
		sum += getParameter(t, actual, fmt.Sprintf("%c%d", base, k+1))
		var position float64
		for _, letter := range chip.Bases {
			position += getParameter(t, actual, fmt.Sprintf("%c%d", letter, k+1))
		}
		if math.Abs(position) > 1e-12 {
			t.Errorf("position %d sums to %g", k+1, position)
		}
	}
	if expected := getParameter(t, actual, "m") * math.Exp(sum); math.Abs(actual.Level[7]/expected-1) > 1e-9 {
		t.Errorf("the level is %v, and the coefficients give %v", actual.Level[7], expected)
	}
}

// evaluateFunctional evaluates Eq. 5 of the neighbor paper at one probe's MM.
func evaluateFunctional(d *chip.Design, scan *chip.Intensities, p map[string]float64, probe int) float64 {
	position := d.GetPosition(d.MM[probe])
	getEta := func(dx, dy int32) float64 {
		if x := int(position.X + dx); x < 0 || x >= d.Columns {
			dx = -dx
		}
		return math.Log(scan.Values[int(position.Y+dy)*d.Columns+int(position.X+dx)])
	}
	sum := p["p0"] + p["p1"]*getEta(1, 0) + p["p2"]*getEta(-1, 0) + p["p3"]*getEta(1, -1) + p["p4"]*getEta(-1, -1) + p["p5"]*getEta(0, -1)
	mm := string(chip.AppendMismatch(nil, d.Sequence[probe]))
	for k := 1; k <= 24; k++ {
		offset := float64(k) - 12.5
		sum += p["p_"+mm[k-1:k+1]] * (1 + offset*p["p_l"] + offset*offset*p["p_p"])
	}
	return sum
}

func TestNeighborCoefficientsReproduceLevelAndMinimizeCost(t *testing.T) {
	d, scan := simulateChip(t, nil, nil)
	actual := fitScan(t, newModel(t, "neighbor", d), d, scan)
	p, threshold := map[string]float64{}, getParameter(t, actual, "threshold")
	for _, coefficient := range actual.GetCoefficients().GetParameters() {
		p[coefficient.Name] = coefficient.Value
	}
	computeCost := func() float64 {
		var sumSquares float64
		for probe, mm := range d.MM {
			if max(scan.Values[mm], scan.Values[d.PM[probe]]) < threshold {
				sumSquares += math.Pow(math.Log(scan.Values[mm])-evaluateFunctional(d, scan, p, probe), 2)
			}
		}
		return sumSquares / float64(actual.TrainingCellCount)
	}
	for probe, level := range actual.Level {
		if expected := math.Exp(evaluateFunctional(d, scan, p, probe)); math.Abs(level/expected-1) > 1e-8 {
			t.Fatalf("probe %d has %v, and the coefficients give %v", probe, level, expected)
		}
	}
	minCost := computeCost()
	if len(p) != 24 || math.Abs(minCost/getParameter(t, actual, "cost")-1) > 1e-6 || actual.TrainingCellCount != d.ProbeCount()*3/4 || actual.Training != background.OnMismatches {
		t.Fatalf("%d parameters give the cost %v; the fit states %v on %d pairs", len(p), minCost, getParameter(t, actual, "cost"), actual.TrainingCellCount)
	}
	for name, value := range p {
		for _, step := range []float64{-1e-5, 1e-5} {
			if p[name] = value + step; computeCost() <= minCost {
				t.Errorf("moving %s by %g lowers the cost", name, step)
			}
		}
		p[name] = value
	}
}
