package quality

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"psaa/goengine/chip"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newDesign returns a design of one row, whose sets have setSize probes each.
func newDesign(t *testing.T, setSize int, names ...string) *chip.Design {
	annotation := &chip.Annotation{Source: "test probes"}
	for i := range setSize * len(names) {
		annotation.Probes = append(annotation.Probes, chip.Probe{Set: names[i%len(names)], PM: chip.Position{X: int32(i)}})
	}
	design, err := chip.NewDesign(annotation, len(annotation.Probes), 1, chip.MismatchesAuto)
	requireNoError(t, err)
	return design
}

// collectChips returns a collector with chips whose expression has two latent factors, and that expression as chips by sets.
func collectChips(t *testing.T, chipCount, setCount int) (*Collector, *mat.Dense) {
	random := rand.New(rand.NewPCG(uint64(chipCount), 1))
	names := make([]string, setCount)
	for set := range names {
		names[set] = fmt.Sprint(set)
	}
	design := newDesign(t, 4, names...)
	collector, err := NewCollector(Config{Design: design, ThreadCount: 2})
	requireNoError(t, err)
	t.Cleanup(func() { collector.Close() })
	expression := mat.NewDense(chipCount, setCount, nil)
	var measurement Measurement
	for i := range chipCount {
		scan := &chip.ValidatedScan{Values: make([]float64, design.CellCount()), Median: 100}
		for cell := range scan.Values {
			scan.Values[cell] = 100 * math.Exp(math.Sin(float64(cell))+0.1*random.NormFloat64())
		}
		first, second := random.NormFloat64(), 0.5*random.NormFloat64()
		for set := range setCount {
			expression.Set(i, set, 7+first*math.Sin(float64(set))+second*math.Cos(float64(3*set))+0.2*random.NormFloat64())
		}
		collector.MeasureScan(&measurement, scan)
		requireNoError(t, errors.Join(collector.AddChip(fmt.Sprint(i), "", &measurement), collector.AddExpression(expression.RawRowView(i))))
	}
	return collector, expression
}

func TestComponentsAndDistancesMatchGonum(t *testing.T) {
	const setCount = 700
	for _, chipCount := range []int{3, 8, 60} {
		collector, expression := collectChips(t, chipCount, setCount)
		results, err := collector.Finalize(t.Context(), nil, func(int) {})
		requireNoError(t, err)
		var reference stat.PC
		var vectors, scores mat.Dense
		reference.PrincipalComponents(expression, nil)
		reference.VectorsTo(&vectors)
		scores.Mul(expression, &vectors)
		for component := range 2 {
			expected := mat.Col(nil, component, &scores)
			floats.AddConst(-stat.Mean(expected, nil), expected)
			floats.Scale(math.Copysign(1/math.Sqrt(setCount), slices.Max(expected)+slices.Min(expected)), expected)
			for i := range expected {
				if actual := results.Chips[i].Metrics[PC1+Metric(component)]; !(math.Abs(actual-expected[i]) < 1e-8) {
					t.Fatalf("%d chips: PC%d of chip %d = %g, expected %g", chipCount, component+1, i, actual, expected[i])
				}
			}
			variances := reference.VarsTo(nil)
			if expected := variances[component] / floats.Sum(variances); math.Abs(results.VarianceFractions[component]-expected) > 1e-8 {
				t.Errorf("%d chips: variance fractions = %v, expected %g for PC%d", chipCount, results.VarianceFractions, expected, component+1)
			}
		}
		order := results.Clustering.Order
		for i, actual := range results.Clustering.Distances {
			expected := floats.Distance(expression.RawRowView(order[i/chipCount]), expression.RawRowView(order[i%chipCount]), 2) / math.Sqrt(setCount)
			if !(math.Abs(float64(actual)-expected) < 1e-6) {
				t.Fatalf("%d chips: distance %d = %g, expected %g", chipCount, i, actual, expected)
			}
		}
	}
}

func TestAverageLinkage(t *testing.T) {
	var gram mat.SymDense
	gram.SymOuterK(1, mat.NewDense(5, 1, []float64{0, 20, 1, 23, 5}))
	actual := clusterChips([]int{0, 1, 2, 3, 4}, &gram)
	expected := []Merge{
		{Node{0, 0}, Node{1, 0}, 1}, {Node{0.5, 1}, Node{2, 0}, 4.5}, {Node{3, 0}, Node{4, 0}, 3}, {Node{1.25, 4.5}, Node{3.5, 3}, 19.5},
	}
	if !slices.Equal(actual.Order, []int{0, 2, 4, 1, 3}) || !slices.Equal(actual.Merges, expected) {
		t.Errorf("order = %v, merges = %v", actual.Order, actual.Merges)
	}
}

func TestUnscaledError(t *testing.T) {
	nan := float32(math.NaN())
	for _, test := range []struct {
		values   []float32
		expected float64
	}{
		{[]float32{5, 6, 5, 6}, 0.5},
		{[]float32{5, nan, 5, 6}, 1 / math.Sqrt(3)},
		{[]float32{5, 6 + 2*huberConstant, 5, 6 - 2*huberConstant}, 1 / math.Sqrt(3)}, // two weights of 1/2
	} {
		if actual := computeUnscaledError(test.values, []float32{0, 1, 0, 1}, 1); !(math.Abs(actual-test.expected) < 1e-6) {
			t.Errorf("%v: error = %g, expected %g", test.values, actual, test.expected)
		}
	}
}

func TestBaselineEncoding(t *testing.T) {
	collector, _ := collectChips(t, 5, 100)
	baseline, err := collector.Freeze(t.Context())
	requireNoError(t, err)
	encoded, err := baseline.MarshalBinary()
	requireNoError(t, err)
	decoded, err := DecodeBaseline(encoded, collector.config.Design)
	requireNoError(t, err)
	baseline.probeModel.adjustForNewChips(5)
	if fmt.Sprint(decoded.listFields()) != fmt.Sprint(baseline.listFields()) {
		t.Error("the decoded baseline differs")
	}
	for name, invalid := range map[string][]byte{
		"empty": nil, "truncated": encoded[:len(encoded)-1], "extended": append(slices.Clone(encoded), 0),
		"another version": append([]byte{baselineVersion + 1}, encoded[1:]...), "no chips": append([]byte{baselineVersion, 0}, encoded[2:]...),
	} {
		if _, err := DecodeBaseline(invalid, collector.config.Design); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestQuantizedRatioIsWithinOneLevel(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for range 10000 {
		expected := 40*random.Float64() - 20
		if actual := packedCell(quantizeRatio(math.Exp2(expected))).getLogRatio(); math.Abs(float64(actual)-expected) > 1.0/levelsPerOctave {
			t.Fatalf("log ratio = %g, expected %g", actual, expected)
		}
	}
}
