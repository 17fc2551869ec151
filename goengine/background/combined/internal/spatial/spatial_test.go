package spatial

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"psaa/goengine/chip"
)

const side, setSize = 60, 12

// newFixture returns a grid whose first set is contiguous, and observations of a gain that rises from left to right.
func newFixture() (*Grid, Observations) {
	d := &chip.Design{Columns: side, Rows: side}
	set, random := slices.Repeat([]int32{-1}, side*side), rand.New(rand.NewPCG(1, 0))
	var o Observations
	for probe := range int32(side * side) {
		fraction := random.Float32()
		d.PM, o.Probes = append(d.PM, probe), append(o.Probes, probe)
		o.BindingFraction, o.Weights = append(o.BindingFraction, fraction), append(o.Weights, 5)
		o.Residuals = append(o.Residuals, fraction*getTrueLogGain(probe)+0.1*float32(random.NormFloat64()))
	}
	d.Targets = chip.Grouping{Sets: []string{"contiguous"}, SetStart: []int32{0, setSize}, Members: d.PM[:setSize]}
	clear(set[:setSize])
	return NewGrid(d, set), o
}

func getTrueLogGain(probe int32) float32 { return 0.4 * float32(probe%side) / side }

func predictGains(grid *Grid, o Observations) []float32 {
	optical, binding := slices.Repeat([]float32{1}, side*side), slices.Repeat([]float32{1}, side*side)
	NewSmoother(grid).Fit(o).Apply(optical, binding, o)
	return binding
}

func TestFieldsRecoverSmoothGain(t *testing.T) {
	gains := predictGains(newFixture())
	for probe := int32(30*side + 15); probe < 30*side+45; probe++ {
		if actual, expected := math.Log(float64(gains[probe])), float64(getTrueLogGain(probe)); math.Abs(actual-expected) > 0.04 {
			t.Errorf("probe %d has ln gain %.3f; expected %.3f", probe, actual, expected)
		}
	}
}

func TestApplyEqualsRefitWithoutOwnObservations(t *testing.T) {
	for _, probes := range [][2]int{{0, setSize}, {1830, 1831}} {
		grid, o := newFixture()
		for probe := probes[0]; probe < probes[1]; probe++ {
			o.Residuals[probe] = 2
		}
		actual := predictGains(grid, o)
		clear(o.Weights[probes[0]:probes[1]])
		refit := NewSmoother(grid).Fit(o)
		for probe := probes[0]; probe < probes[1]; probe++ {
			if expected := refit.GetFactors(int32(probe)).Gain; math.Abs(float64(actual[probe]/expected-1)) > 2e-3 {
				t.Errorf("probe %d has gain %g; a refit without it gives %g", probe, actual[probe], expected)
			}
		}
	}
}
