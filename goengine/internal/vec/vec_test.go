package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func generateRandom[T any](r *rand.Rand, n int, low, high float32) []T {
	values := make([]T, n)
	floats := Flatten(values)
	for i := range floats {
		floats[i] = low + (high-low)*r.Float32()
	}
	return values
}

func requireClose(t *testing.T, actual, expected []float32, tolerance float64) {
	t.Helper()
	for i := range expected {
		if difference := math.Abs(float64(actual[i] - expected[i])); !(difference <= tolerance*max(1, math.Abs(float64(expected[i])))) {
			t.Fatalf("value %d of %d is %g; expected %g", i, len(expected), actual[i], expected[i])
		}
	}
}

func generateScan(r *rand.Rand, n, positionCount int) (*Scan, []Tables) {
	s := &Scan{
		Codes: make([]uint64, n), PositionCount: positionCount, Features: make([]float32, n*FeatureCount),
		Sums: make([]Lanes, n), Totals: make([]float32, n), States: make([]Lanes, n*positionCount),
		FeatureGradients: generateRandom[Units](r, n, -1, 1), TotalGradients: generateRandom[float32](r, n, -0.01, 0.01),
	}
	for i := range s.Codes {
		s.Codes[i] = r.Uint64()
	}
	return s, generateRandom[Tables](r, 1, 0.2, 1.3)
}

func TestVectorKernelsMatchReference(t *testing.T) {
	cases := map[string]func(r *rand.Rand, n int) []float32{
		"log": func(r *rand.Rand, n int) []float32 {
			x := generateRandom[float32](r, n, -25, 25)
			expGo(x, x)
			Log(x, x)
			return x
		},
		"exp": func(r *rand.Rand, n int) []float32 {
			x := generateRandom[float32](r, n, -40, 40)
			Exp(x, x)
			logGo(x, x)
			return x
		},
		"add": func(r *rand.Rand, n int) []float32 {
			x := generateRandom[float32](r, n, -1, 1)
			Add(x, x, generateRandom[float32](r, n, -1, 1))
			AddScaled(x, generateRandom[float32](r, n, -1, 1), 0.3)
			return x
		},
		"arithmetic": func(r *rand.Rand, n int) (results []float32) {
			a, b := generateRandom[float32](r, n, 0.1, 2), generateRandom[float32](r, n, 0.1, 2)
			for _, apply := range []func(dst, a, b []float32){
				Sub, Mul, Div, AddProduct,
				func(dst, a, _ []float32) { Sqrt(dst, a) },
				func(dst, a, _ []float32) { Affine(dst, a, -0.7, 3) },
				func(dst, a, _ []float32) { Clamp(dst, a, 0.5, 1.5) },
			} {
				dst := generateRandom[float32](r, n+1, -1, 1) // the last element detects an overrun
				apply(dst, a, b)
				results = append(results, dst...)
			}
			return append(results, Dot(a, b))
		},
		"adam": func(r *rand.Rand, n int) []float32 {
			x, settings := generateRandom[Units](r, 4*n, 0, 1), generateRandom[Units](r, 2, 0.1, 0.3)
			step := AdamStep{LearningRate: settings[0], L2Penalty: settings[1], MeanUpdate: 0.1, SquareUpdate: 0.05, Epsilon: 0.01}
			step.Apply(x[:n], x[n:2*n], x[2*n:3*n], x[3*n:])
			return Flatten(x)
		},
		"expProductChannels": func(r *rand.Rand, n int) []float32 {
			x := make([]Units, n)
			ExpProductChannels(x, generateRandom[Units](r, n, -5, 5))
			return Flatten(x)
		},
		"multiplyMatrix": func(r *rand.Rand, n int) []float32 {
			rows, dst := PadLength(n), make([]Units, 2*PadLength(n))
			a, b := generateRandom[float32](r, rows*n, -1, 1), generateRandom[Units](r, n, -1, 1)
			MultiplyMatrix(dst[:rows], a, n, 1, b)
			MultiplyMatrix(dst[rows:], a, 1, rows, b)
			return Flatten(dst)
		},
		"readout": func(r *rand.Rand, n int) []float32 {
			hidden, weights, out := generateRandom[Units](r, n, -3, 3), generateRandom[Readout](r, 2, -1, 1), make([]float32, n)
			weights[0].Forward(out, hidden)
			weights[0].Backward(hidden, generateRandom[float32](r, n, -1, 1), &weights[1])
			return slices.Concat(out, Flatten(hidden), Flatten(weights))
		},
		"scanForward": func(r *rand.Rand, n int) []float32 {
			s, tables := generateScan(r, PadLength(n), 1+n%(MaxBases-KmerLength+1))
			gradient := generateRandom[Tables](r, 1, -1, 1)
			s.Forward(&tables[0])
			s.Backward(&tables[0], &gradient[0])
			withStates := slices.Concat(s.Features, s.Totals, Flatten(s.Sums), Flatten(gradient))
			s.States = nil
			slices.Reverse(s.Codes)
			s.Forward(&tables[0])
			return slices.Concat(withStates, s.Features, s.Totals)
		},
	}
	defer func(fastest kernels) { active = fastest }(active)
	for name, run := range cases {
		for _, implementation := range available[1:] {
			t.Run(name+"/"+implementation.name, func(t *testing.T) {
				for n := 1; n < 70; n++ {
					active = reference
					expected := run(rand.New(rand.NewPCG(1, uint64(n))), n)
					active = implementation
					requireClose(t, run(rand.New(rand.NewPCG(1, uint64(n))), n), expected, 2e-5)
				}
			})
		}
	}
}

func TestProductChannelSumsAllRuns(t *testing.T) {
	s, tables := generateScan(rand.New(rand.NewPCG(2, 0)), Width, 22)
	s.Forward(&tables[0])
	var expected float32
	for first := range s.PositionCount {
		product := float32(1)
		for last := first; last < s.PositionCount; last++ {
			product *= tables[0].Kmer[uint8(s.Codes[3]>>(2*last))][5]
			expected += product * tables[0].Position[last][5]
		}
	}
	requireClose(t, s.Sums[3][5:], []float32{expected}, 1e-5)
}

func TestScanGradientMatchesFiniteDifferences(t *testing.T) {
	s, all := generateScan(rand.New(rand.NewPCG(3, 0)), Width, 22)
	tables, gradient := &all[0], new(Tables)
	computeLoss := func() (sum float64) {
		s.Forward(tables)
		for i := range s.Codes {
			sum += float64(s.TotalGradients[i] * s.Totals[i])
			for u, g := range s.FeatureGradients[i] {
				sum += float64(g * s.Features[i*FeatureCount+u])
			}
		}
		return sum
	}
	computeLoss()
	s.Backward(tables, gradient)
	// The change for a relative step is the gradient of the logarithm.
	estimateLogGradient := func(value *float32) float32 {
		const step = 0.01
		start := *value
		*value = start * (1 + step)
		above := computeLoss()
		*value = start * (1 - step)
		below := computeLoss()
		*value = start
		return float32((above - below) / (2 * step))
	}
	kmer := uint8(s.Codes[2] >> 10)
	requireClose(t,
		[]float32{
			gradient.Kmer[kmer][1], gradient.Position[7][2] * tables.Position[7][2],
			gradient.Kmer[kmer][11] * tables.Kmer[kmer][11], gradient.Position[21][12] * tables.Position[21][12],
		},
		[]float32{
			estimateLogGradient(&tables.Kmer[kmer][1]), estimateLogGradient(&tables.Position[7][2]),
			estimateLogGradient(&tables.Kmer[kmer][11]), estimateLogGradient(&tables.Position[21][12]),
		}, 2e-3)
}

func TestFindFalse(t *testing.T) {
	values, expected := slices.Repeat([]bool{true}, 100), []int{0, 1, 64, 99}
	for _, index := range expected {
		values[index] = false
	}
	if actual := slices.Collect(FindFalse(values)); !slices.Equal(actual, expected) {
		t.Errorf("the indices are %v; expected %v", actual, expected)
	}
}
