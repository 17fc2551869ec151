package expression

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestColumnMediansEqualSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var finder medianFinder
	var g grid
	sizes := []int{100, 257, 1000, 1024, 1025}
	for rowCount := range 70 {
		sizes = append(sizes, rowCount+1)
	}
	for _, rowCount := range sizes {
		// hasMissing selects the reference implementation.
		for _, isScalar := range []bool{false, true} {
			g.reset(rowCount, 1+random.IntN(13))
			g.hasMissing = isScalar
			offsets := make([]float64, rowCount)
			for row := range rowCount {
				offsets[row] = float64(random.IntN(3))
				for column := range g.columnCount {
					g.getRow(row)[column] = math.Round(20*random.NormFloat64()) / 7
				}
			}
			medians := make([]float64, g.columnCount, g.stride)
			finder.findColumnMedians(&g, offsets, medians)
			for column, actual := range medians {
				var sorted []float64
				for row := range rowCount {
					sorted = append(sorted, g.getRow(row)[column]-offsets[row])
				}
				slices.Sort(sorted)
				if expected := (sorted[(rowCount-1)/2] + sorted[rowCount/2]) / 2; actual != expected {
					t.Fatalf("%d rows, isScalar %v: median %v, expected %v", rowCount, isScalar, actual, expected)
				}
			}
		}
	}
}
