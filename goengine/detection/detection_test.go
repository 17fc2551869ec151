package detection

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"psaa/goengine/background"
	"psaa/goengine/chip"
)

func newConstantEstimate(probeCount int, level, logSD float64) *background.Estimate {
	return &background.Estimate{Level: slices.Repeat([]float64{level}, probeCount), LogSD: slices.Repeat([]float64{logSD}, probeCount)}
}

// newTiledDesign returns sets of ten probes whose start positions are step bases apart.
func newTiledDesign(t *testing.T, setCount, step int) *chip.Design {
	random := rand.New(rand.NewPCG(1, 9))
	var a chip.Annotation
	for set := range setCount {
		transcript := make([]byte, 25+9*step)
		for i := range transcript {
			transcript[i] = chip.Bases[random.IntN(4)]
		}
		for probe := range 10 {
			a.Probes = append(a.Probes, chip.Probe{
				Set: strconv.Itoa(1e6 + set), Sequence: string(transcript[probe*step:][:25]), PM: chip.Position{X: int32(probe), Y: int32(set)},
			})
		}
	}
	design, err := chip.NewDesign(&a, 10, setCount, chip.MismatchesNone)
	if err != nil {
		t.Fatal(err)
	}
	return design
}

func TestOverlapRaisesTheCorrelation(t *testing.T) {
	// At a step of 10, the 9 adjacent of 45 pairs share 2 of their 12 k-mers.
	for step, overlap := range map[int]float64{25: 0, 12: 0, 10: 9.0 / 45 * 2 / 12, 0: 1} {
		actual := NewDetector(newTiledDesign(t, 1, step)).correlation[0]
		if expected := setCorrelation + overlapCorrelation*overlap; math.Abs(actual-expected) > 1e-12 {
			t.Errorf("step %d: %v, expected %v", step, actual, expected)
		}
	}
}

func TestAbsentSetsAreCalledAtTheStatedRate(t *testing.T) {
	const setCount, logSD, alpha = 10_000, 0.2, 0.04
	// The last case is far more correlated than its sequences show, which requires the empirical null.
	for _, test := range []struct {
		step        int
		correlation float64
	}{{25, setCorrelation}, {0, setCorrelation + overlapCorrelation}, {25, 0.5}} {
		random := rand.New(rand.NewPCG(2, 9))
		var pm []float64
		for range setCount {
			common := math.Sqrt(test.correlation) * random.NormFloat64()
			for range 10 {
				pm = append(pm, 100*math.Exp(logSD*(common+math.Sqrt(1-test.correlation)*random.NormFloat64())))
			}
		}
		p, presentCount := make([]float64, setCount), 0.0
		NewDetector(newTiledDesign(t, setCount, test.step)).ComputePValues(pm, newConstantEstimate(len(pm), 100, logSD), p)
		for _, value := range p {
			if value < alpha {
				presentCount++
			}
		}
		if rate := presentCount / setCount; math.Abs(rate-alpha) > 0.007 {
			t.Errorf("%+v: the fraction called present is %v", test, rate)
		}
	}
}

func TestOneOutlierProbeIsNotADetection(t *testing.T) {
	pm := newConstantEstimate(30, 100, 0).Level
	pm[0] = 1e5
	for probe := 10; probe < 20; probe++ {
		pm[probe], pm[probe+10] = 130, math.NaN()
	}
	p := make([]float64, 3)
	NewDetector(newTiledDesign(t, 3, 25)).ComputePValues(pm, newConstantEstimate(30, 100, 0.2), p)
	if !(p[0] > 0.1 && p[1] < 0.001 && math.IsNaN(p[2])) {
		t.Errorf("one outlier probe, ten weak ones and none give %v", p)
	}
}
