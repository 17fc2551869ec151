package fold

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

var getStandardModel = sync.OnceValue(func() *Model { return must(NewModel(GetDefaultParameters(), Standard)) })

func foldOne(t *testing.T, m *Model, sequence string) Result {
	t.Helper()
	return foldWithAllSolvers(t, m, []string{sequence})[0]
}

func TestKnownFolds(t *testing.T) {
	for _, expected := range []struct {
		description, sequence, structure string
		dG                               float64
		longestFree                      int
	}{
		{"multiloop", "ACCGGACGGAACGGCGCAGCACCGG", ".((((.((...))((...)).))))", -3.026, 3},
		{"5x4 loop", "CGGCAAATAGCGCAGCAAAAGCCGG", "((((.....((...))....)))).", -3.264, 5},
		{"two helices", "GGGTTGTGGACCTGGCTGGATGAGC", ".(((.....)))..(((.....)))", -1.567, 5},
		{"tie", "CAGGCATGGGAATGGGCAGCACCAT", "....(((....)))...........", -1.019, 11},
		{"lower case and U", "caggcaUgggaaugggcagcaccat", "....(((....)))...........", -1.019, 11},
		{"unstable", "GCAAAAAAAAAAAAAAAAAAAAAGC", "((.....................))", 2.335, 21},
		{"no pair", strings.Repeat("A", 64), strings.Repeat(".", 64), math.Inf(1), 64},
		{"one base", "G", ".", math.Inf(1), 1},
	} {
		actual := foldOne(t, getStandardModel(), expected.sequence)
		if actual.GetDG() != expected.dG || actual.String() != expected.structure || actual.GetLongestUnpairedRun() != expected.longestFree || !actual.IsFolded() {
			t.Errorf("%s: actual %v %s %d", expected.description, actual.GetDG(), actual.String(), actual.GetLongestUnpairedRun())
		}
		for i, symbol := range expected.structure {
			if paired := actual.GetPairedMask()>>i&1 == 1; paired != (symbol != '.') {
				t.Errorf("%s: base %d is wrong in %b", expected.description, i, actual.GetPairedMask())
			}
		}
	}
}

func TestLongHairpinByHand(t *testing.T) {
	// At 37 C: the stack GC/CG, the size term for 30, its extension to 60, and the mismatch CA/GA.
	expected := -2.24 + 6.2 + 0.747 - 1
	m := must(NewModel(GetDefaultParameters(), Conditions{Temperature: 37, Sodium: 1}))
	if actual := foldOne(t, m, "GC"+strings.Repeat("A", 60)+"GC").GetDG(); math.Abs(actual-expected) > 1e-9 {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}

func TestMagnesiumCountsAsSodium(t *testing.T) {
	const sequence = "GGGTTGTGGACCTGGCTGGATGAGC"
	m := must(NewModel(GetDefaultParameters(), Conditions{Temperature: 45, Sodium: 0.67, Magnesium: 0.01}))
	if actual, expected := foldOne(t, m, sequence), foldOne(t, getStandardModel(), sequence); actual != expected {
		t.Errorf("actual %v, expected %v", actual.GetDG(), expected.GetDG())
	}
}

func requireError(t *testing.T, err error, description string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), description) {
		t.Errorf("actual error %v, expected one with %q", err, description)
	}
}

func TestInvalidSequencesAreFlagged(t *testing.T) {
	for sequence, cause := range map[string]string{
		"":                      "empty",
		"ACGTN":                 "'N' at position 5",
		"ACGTACGTé":             "'é' at position 9",
		strings.Repeat("A", 65): "65 bases",
	} {
		requireError(t, CheckSequence(sequence), cause)
		if actual := foldOne(t, getStandardModel(), sequence); actual.IsFolded() || !math.IsNaN(actual.GetDG()) || actual.String() != "" || actual.GetLongestUnpairedRun() != 0 {
			t.Errorf("%q was folded: %+v", sequence, actual)
		}
	}
}

func TestEveryByteIsEncodedConsistentlyWithCheckSequence(t *testing.T) {
	var s strand
	for letter := range 256 {
		for _, index := range []int{0, 7, 8, 24} {
			text := []byte(strings.Repeat("G", 25))
			text[index] = byte(letter)
			s.encode(string(text))
			expected := ""
			if CheckSequence(string(text)) == nil {
				expected = strings.ReplaceAll(strings.ToUpper(string(text)), "U", "T")
			}
			if actual := decodeBases(s.bases[:s.length]...); actual != expected {
				t.Fatalf("%q was read as %q", text, actual)
			}
		}
	}
}

func TestInvalidConditionsAreRejected(t *testing.T) {
	for cause, c := range map[string]Conditions{
		"temperature is 318":  {Temperature: 318, Sodium: 1},
		"temperature is NaN":  {Temperature: math.NaN(), Sodium: 1},
		"sodium is 50":        {Temperature: 45, Sodium: 50},
		"sodium is 0":         {Temperature: 45},
		"magnesium is -0.001": {Temperature: 45, Sodium: 1, Magnesium: -0.001},
	} {
		_, err := NewModel(GetDefaultParameters(), c)
		requireError(t, err, cause)
	}
}

func TestResultsAreIndependentOfThreadCount(t *testing.T) {
	sequences := newSampler(5).generateSequences(3*blockSize+7, 30)
	expected := foldWith(newExactSolver(getStandardModel()), sequences)
	for _, threads := range []int{0, 1, 3} {
		var done atomic.Int64
		actual := must(getStandardModel().FoldAll(t.Context(), sequences, threads, func(n int) { done.Add(int64(n)) }))
		if !slices.Equal(actual, expected) || int(done.Load()) != len(sequences) {
			t.Errorf("%d threads: other results, or progress of %d for %d probes", threads, done.Load(), len(sequences))
		}
	}
	if actual := must(getStandardModel().FoldAll(t.Context(), nil, 0, nil)); len(actual) != 0 {
		t.Errorf("%d results for no probes", len(actual))
	}
}

func TestCancellationStopsTheWork(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := 0
	results, err := getStandardModel().FoldAll(ctx, newSampler(6).generateSequences(4*blockSize, 25), 1, func(n int) {
		done += n
		cancel()
	})
	if !errors.Is(err, context.Canceled) || results != nil || done != blockSize {
		t.Errorf("actual error %v after %d probes", err, done)
	}
}

func TestFoldingAllocatesNothing(t *testing.T) {
	sequences := newSampler(7).generateSequences(200, MaxLength)
	results := make([]Result, len(sequences))
	for name, f := range newSolvers(getStandardModel()) {
		if count := testing.AllocsPerRun(3, func() { f.foldEach(sequences, results) }); count != 0 {
			t.Errorf("%s: %v allocations", name, count)
		}
	}
}
