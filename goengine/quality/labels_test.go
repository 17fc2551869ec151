package quality

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"psaa/goengine/table"
)

// newLetterFactor returns a factor with a letter for each chip. A hyphen is missing.
func newLetterFactor(letters string) *Covariate {
	return new(NewFactor("group", strings.Split(strings.ReplaceAll(strings.Join(strings.Split(letters, ""), " "), "-", ""), " ")))
}

// generatePoints returns a noisy point for each letter, around a center that depends on the letter.
func generatePoints(random *rand.Rand, letters string) [][]float64 {
	var points [][]float64
	for _, letter := range letters {
		point := make([]float64, maxComponentCount)
		for i := range point {
			point[i] = 0.1 * random.NormFloat64()
		}
		point[letter-'a']++
		points = append(points, point)
	}
	return points
}

func TestFindMislabeledChips(t *testing.T) {
	for _, test := range []struct {
		name, truth, labels string
		expected            []int
	}{
		{"correct", "aaabbb", "aaabbb", nil},
		{"swap", "aaabbb", "abaabb", []int{1, 3}},
		{"one wrong label", "aaabbbccc", "aaabbaccc", []int{5}},
		{"missing labels", "aaaabbbb", "a-abbbb-", []int{3}},
		{"crossed with a stronger factor", "aabbaabb", "xxxxyyyy", nil},
		{"paired samples", "abcdabcd", "xxxxyyyy", nil},
		{"swap in a large batch", strings.Repeat("abc", 40), "bac" + strings.Repeat("abc", 39), []int{0, 1}},
	} {
		points := generatePoints(rand.New(rand.NewPCG(1, 1)), test.truth)
		if actual := slices.Sorted(maps.Keys(findMislabeledChips(newLetterFactor(test.labels), points))); !slices.Equal(actual, test.expected) {
			t.Errorf("%s: mislabeled = %v, expected %v", test.name, actual, test.expected)
		}
	}
}

func TestColumnWithoutEffectFlagsNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 200 {
		groupSize := 3 + random.IntN(12)
		if actual := findMislabeledChips(newLetterFactor(strings.Repeat("xy", groupSize)), generatePoints(random, strings.Repeat("a", 2*groupSize))); len(actual) > 0 {
			t.Fatalf("groups of %d: mislabeled = %v", groupSize, actual)
		}
	}
}

func TestIsConfounded(t *testing.T) {
	for _, test := range []struct {
		days, groups string
		expected     bool
	}{
		{"111222", "aaabbb", true},
		{"11223344", "aabbaabb", true},
		{"123456", "aaabbb", true},
		{"11112222", "aabbccdd", true},
		{"111222", "aababb", false},
		{"123456", "ababab", false},
		{"111112", "aaabbb", false},
		{"111---", "aaabbb", false},
	} {
		if actual := isConfounded(newLetterFactor(test.groups), newLetterFactor(test.days)); actual != test.expected {
			t.Errorf("days %s, groups %s: confounded = %v", test.days, test.groups, actual)
		}
	}
}

func TestANOVA(t *testing.T) {
	values := []float64{1, 2, 3, 5, 6, 7} // F(1, 4) = 24
	adjustedR2, pValue := computeANOVA(newLetterFactor("aaabbb"), func(i int) float64 { return values[i] })
	if math.Abs(adjustedR2-(1-5.0/28)) > 1e-12 || math.Abs(pValue-0.00805) > 1e-5 {
		t.Errorf("adjusted R² = %g, p = %g", adjustedR2, pValue)
	}
}

func TestNewCovariates(t *testing.T) {
	nan := math.NaN()
	actual := NewCovariates(table.New("samples",
		table.Text("tissue", []string{"x", " liver", "NA", "liver ", ""}), table.Floats("dose", []float64{9, 0, 0.5, 0, 0.5}),
		table.Ints("age", []int32{1, 30, 41, 52, 63}), table.Floats("empty", []float64{1, nan, nan, nan, nan}),
	), []int{1, 2, 3, 4})
	if len(actual) != 3 || !slices.Equal(actual[0].Codes, []int{0, NoLevel, 0, NoLevel}) ||
		!slices.Equal(actual[1].Levels, []string{"0", "0.5"}) || !slices.Equal(actual[2].Values, []float64{30, 41, 52, 63}) {
		t.Errorf("covariates = %+v", actual)
	}
}
