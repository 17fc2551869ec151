package neighbor

import (
	"gonum.org/v1/gonum/stat"

	"psaa/goengine/chip"
)

// Stacking is the free energy of each probe dinucleotide, read 5' to 3', in a duplex with RNA: kcal/mol
// at 37 °C in 1 M NaCl (Sugimoto et al. 1995, Biochemistry 34:11211). The order is that of GetDinucleotide.
var Stacking = [dinucleotideCount]float64{
	-0.2, -1.1, -0.9, -0.9,
	-1.6, -2.9, -1.7, -1.8,
	-1.5, -2.7, -2.1, -2.1,
	-0.6, -1.3, -0.9, -1.0,
}

// GetDinucleotide returns the name at index i of AA, AC, ... TT.
func GetDinucleotide(i int) string { return string([]byte{chip.Bases[i/4], chip.Bases[i%4]}) }

// ComputeStackingR returns the correlation of strengths with -Stacking: positive if more stable stacks have higher intensity.
func ComputeStackingR(strengths []float64) float64 {
	return -stat.Correlation(strengths, Stacking[:], nil)
}
