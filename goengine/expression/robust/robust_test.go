package robust

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"psaa/goengine/background"
	"psaa/goengine/chip"
	"psaa/goengine/expression"
)

const (
	sideLength = 160
	noiseSD    = 0.08
)

// fixture is a chip type whose sets are contiguous and have 1 to 20 probes, with a known background and signal for each probe.
type fixture struct {
	design   *chip.Design
	estimate *background.Estimate
	signals  []float64
	sets     []int // by probe
}

func newFixture(t *testing.T) *fixture {
	random := rand.New(rand.NewPCG(1, 1))
	var annotation chip.Annotation
	f := &fixture{estimate: new(background.Estimate)}
	for set := 0; len(f.sets) < sideLength*sideLength; set++ {
		level := math.Exp(5 + 1.2*random.NormFloat64())
		for range min(1+random.IntN(20), sideLength*sideLength-len(f.sets)) {
			sequence := make([]byte, sequenceLength)
			for i := range sequence {
				sequence[i] = chip.Bases[random.IntN(4)]
			}
			position := chip.Position{X: int32(len(f.sets) % sideLength), Y: int32(len(f.sets) / sideLength)}
			annotation.Probes = append(annotation.Probes, chip.Probe{Set: fmt.Sprintf("%05d", set), Sequence: string(sequence), PM: position})
			f.estimate.Level, f.estimate.LogSD = append(f.estimate.Level, 100*math.Exp(0.4*random.NormFloat64())), append(f.estimate.LogSD, 0.15)
			f.signals, f.sets = append(f.signals, level*math.Exp(0.5*random.NormFloat64())), append(f.sets, set)
		}
	}
	var err error
	if f.design, err = chip.NewDesign(&annotation, sideLength, sideLength, chip.MismatchesNone); err != nil {
		t.Fatal(err)
	}
	return f
}

// summarize returns the values of four chips. transformFirst computes the PMs of the first from their backgrounds and signals.
func (f *fixture) summarize(t *testing.T, transformFirst func(probe int, level, signal float64) float64) (estimates, standardErrors [4][]float64) {
	requireNoError := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	batch, err := NewBatch(f.design, Options{})
	requireNoError(err)
	defer batch.Close()
	results, err := expression.NewResults(f.design)
	requireNoError(err)
	defer results.Close()
	random := rand.New(rand.NewPCG(2, 2))
	for chipIndex := range estimates {
		pm := make([]float64, len(f.signals))
		for probe, level := range f.estimate.Level {
			if pm[probe] = level + f.signals[probe]; chipIndex == 0 && transformFirst != nil {
				pm[probe] = transformFirst(probe, level, f.signals[probe])
			}
			pm[probe] *= math.Exp(noiseSD * random.NormFloat64())
		}
		var sample Sample
		sample.Encode(f.design, pm, f.estimate)
		requireNoError(batch.Add(&sample))
	}
	_, err = batch.Summarize(t.Context(), results, func(string, int) func(int) { return func(int) {} })
	requireNoError(err)
	for i := range estimates {
		estimates[i], standardErrors[i] = make([]float64, len(f.design.Sets)), make([]float64, len(f.design.Sets))
		requireNoError(results.Read(i, estimates[i], standardErrors[i]))
	}
	return estimates, standardErrors
}

// computeChanges returns the first chip's differences from the mean of the others, for the sets of at least 8 probes that match predicate.
func (f *fixture) computeChanges(estimates [4][]float64, predicate func(set int) bool) (changes []float64) {
	for set, first := range estimates[0] {
		if len(f.design.GetProbes(set)) >= 8 && predicate(set) {
			changes = append(changes, first-(estimates[1][set]+estimates[2][set]+estimates[3][set])/3)
		}
	}
	return changes
}

func TestTechnicalBiasesAreRemoved(t *testing.T) {
	f := newFixture(t)
	computeSD := func(transform func(int, float64, float64) float64) float64 {
		estimates, _ := f.summarize(t, transform)
		return stat.StdDev(f.computeChanges(estimates, func(int) bool { return true }), nil)
	}
	baseline := computeSD(nil)
	for name, transform := range map[string]func(probe int, level, signal float64) float64{
		"scanner gain and gamma": func(_ int, level, signal float64) float64 { return 3 * math.Pow(level+signal, 0.85) },
		"G content": func(probe int, level, signal float64) float64 {
			return (level + signal) * math.Exp(0.08*float64(strings.Count(f.design.Sequence[probe], "G")-6))
		},
		"outliers": func(probe int, level, signal float64) float64 {
			return (level + signal) * []float64{3, 1}[min(probe%101, 1)]
		},
	} {
		if ratio := computeSD(transform) / baseline; !(ratio < 1.4) {
			t.Errorf("%s: the error is %.2f times that of an unbiased chip", name, ratio)
		}
	}
}

func TestSpatialBiasOfScatteredSetsIsRemoved(t *testing.T) {
	f := newFixture(t)
	random := rand.New(rand.NewPCG(3, 3))
	random.Shuffle(f.design.ProbeCount(), func(i, j int) { f.design.PM[i], f.design.PM[j] = f.design.PM[j], f.design.PM[i] })
	computeSD := func(amplitude float64) float64 {
		estimates, _ := f.summarize(t, func(probe int, level, signal float64) float64 {
			position := f.design.GetPosition(f.design.PM[probe])
			return (level + signal) * math.Exp(amplitude*math.Sin(float64(position.X)/20)*math.Sin(float64(position.Y)/20))
		})
		return stat.StdDev(f.computeChanges(estimates, func(int) bool { return true }), nil)
	}
	// The field alone has twice the standard deviation of the noise.
	if ratio := computeSD(4*noiseSD) / computeSD(0); !(ratio < 1.3) {
		t.Errorf("the error is %.2f times that of an even chip", ratio)
	}
}

func TestChangesOfContiguousSetsKeepTheirSize(t *testing.T) {
	f := newFixture(t)
	isChanged := func(set int) bool { return set%20 == 0 }
	estimates, _ := f.summarize(t, func(probe int, level, signal float64) float64 {
		if isChanged(f.sets[probe]) {
			signal *= 2
		}
		return level + signal
	})
	changes := f.computeChanges(estimates, isChanged)
	slices.Sort(changes)
	if median := changes[len(changes)/2]; !(median > 0.85 && median < 1.1) {
		t.Errorf("the median log2 fold change is %.2f; expected about 1", median)
	}
}

func TestMissingValuesAffectOnlyTheirSets(t *testing.T) {
	f := newFixture(t)
	const emptySet = 7
	expected, expectedErrors := f.summarize(t, nil)
	actual, actualErrors := f.summarize(t, func(probe int, level, signal float64) float64 {
		if f.sets[probe] == emptySet || f.sets[probe]%50 == 0 && probe%2 == 0 {
			return math.NaN()
		}
		return level + signal
	})
	var errorRatios []float64
	for set := range f.design.Sets {
		probes := f.design.GetProbes(set)
		isEmpty := set == emptySet || set%50 == 0 && len(probes) == 1 && probes[0]%2 == 0
		if math.IsNaN(actual[0][set]) != isEmpty || math.IsNaN(actualErrors[0][set]) != isEmpty || math.IsNaN(actual[1][set]) {
			t.Fatalf("set %d has the values %v and %v", set, actual[0][set], actual[1][set])
		}
		if set%50 == 0 && len(probes) >= 8 {
			errorRatios = append(errorRatios, actualErrors[0][set]/expectedErrors[0][set])
		} else if difference := math.Abs(actual[1][set] - expected[1][set]); set%50 != 0 && set != emptySet && difference > 0.05 {
			t.Errorf("set %d of another chip moved by %.3f", set, difference)
		}
	}
	if mean := stat.Mean(errorRatios, nil); !(mean > 1) {
		t.Errorf("without half of the probes, standard errors are %.2f times as large", mean)
	}
}

func TestSequenceEffectEqualsItsFeatures(t *testing.T) {
	f, random := newFixture(t), rand.New(rand.NewPCG(4, 4))
	byProbe := make([]uint64, f.design.ProbeCount())
	for probe, sequence := range f.design.Sequence {
		byProbe[probe] = chip.PackKmer(sequence)
	}
	sequences, coefficients := packSequences(f.design, byProbe)[:500], make([]float32, sequenceFeatureCount)
	for i := range coefficients {
		coefficients[i] = float32(random.NormFloat64())
	}
	effect, predictions := new(sequenceEffect), make([]float32, len(sequences))
	effect.setCoefficients(coefficients)
	effect.predict(predictions, sequences)
	for member, packed := range sequences {
		sequence, features := f.design.Sequence[f.design.Members[member]], packed.appendFeatures(nil)
		var expected float32
		for i, feature := range features {
			expected += feature * coefficients[i]
		}
		if math.Abs(float64(predictions[member]-expected)) > 1e-4 || features[1] != float32(strings.Count(sequence, "C"))-6.25 ||
			features[9+1] != float32(strings.Count(sequence, "AC"))-1.5 || (features[chunkFeatureCount] == 1) != strings.Contains(sequence, "GGGG") {
			t.Fatalf("%s has the features %v and the effect %v; expected %v", sequence, features, predictions[member], expected)
		}
	}
}

func TestSignalCurveEqualsTheScalarFormula(t *testing.T) {
	mean := &meanChip{logPM: []float32{-0.2, 0, 0.5, 4}, logLevel: []float32{0, 0.1, -0.3, 1}, logSD: []float32{0.1, 0.2, 0.15, 0.1}}
	curve, actual := newSignalCurve(mean), slices.Clone(mean.logPM)
	curve.convert(actual, 0)
	for i, logPM := range mean.logPM {
		excess := curve.desaturate(float32(math.Exp(float64(logPM)))) - curve.thresholds[i]
		if expected := math.Log2(float64(curve.offset + expression.Rectify(excess, curve.noises[i]))); math.Abs(float64(actual[i])-expected) > 1e-4 {
			t.Errorf("signal %d is %v; expected %v", i, actual[i], expected)
		}
	}
}
