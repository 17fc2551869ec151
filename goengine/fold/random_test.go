package fold

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// sampler generates seeded sequences, conditions and energy tables.
type sampler struct{ *rand.Rand }

func newSampler(seed uint64) sampler { return sampler{rand.New(rand.NewPCG(seed, 0))} }

// getTrialCount reduces n under -short.
func getTrialCount(n int) int {
	if testing.Short() {
		return max(1, n/10)
	}
	return n
}

func (r sampler) drawBases(from string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = from[r.IntN(len(from))]
	}
	return string(text)
}

func reverseComplement(sequence string) string {
	text := []byte(strings.NewReplacer("A", "T", "C", "G", "G", "C", "T", "A").Replace(sequence))
	slices.Reverse(text)
	return string(text)
}

// generateStructured nests and concatenates stems, with loops of any size between them.
func (r sampler) generateStructured(length int, stems, loops string) string {
	if length < 8 {
		return r.drawBases(loops, length)
	}
	if length >= 16 && r.IntN(2) == 0 {
		left := 8 + r.IntN(length-15)
		return r.generateStructured(left, stems, loops) + r.generateStructured(length-left, stems, loops)
	}
	stem := r.drawBases(stems, 2+r.IntN(min(4, (length-5)/2)))
	unusedLength := length - 2*len(stem) - 3
	gap := func() string {
		length := r.IntN(1 + unusedLength>>r.IntN(4))
		unusedLength -= length
		return r.drawBases(loops, length)
	}
	before, after := gap(), gap()
	return stem + before + r.generateStructured(3+unusedLength, stems, loops) + after + reverseComplement(stem)
}

// generateSequence returns a uniform sequence, or one rich in ties, wobble pairs, stable stems or rare loops.
func (r sampler) generateSequence(maxLength int) string {
	length := 1 + r.IntN(maxLength)
	switch r.IntN(6) {
	case 0:
		return r.drawBases([]string{"GC", "GT", "AT", "GCT", "AAAGC"}[r.IntN(5)], length)
	case 1:
		return strings.Repeat(r.drawBases(alphabet, 1+r.IntN(6)), length)[:length]
	case 2:
		return r.generateStructured(length, "GC", "A")
	case 3:
		return r.generateStructured(length, alphabet, alphabet)
	}
	return r.drawBases(alphabet, length)
}

func (r sampler) generateSequences(count, maxLength int) []string {
	sequences := make([]string, count)
	for i := range sequences {
		sequences[i] = r.generateSequence(maxLength)
	}
	return sequences
}

// generateModel uses the built-in table at standard or random conditions, or a perturbed
// table in which any term may have either sign and int16 may overflow.
func (r sampler) generateModel(trial int) *Model {
	p, c := GetDefaultParameters(), Standard
	if trial%4 > 0 {
		c = Conditions{Temperature: 100 * r.Float64(), Sodium: 5 * r.Float64() * r.Float64(), Magnesium: float64(r.IntN(2)) * 0.05}
	}
	if trial%4 > 1 {
		p = &Parameters{maps.Clone(p.values)}
		noise := []float64{0.3, 1, 3, 30}[r.IntN(4)]
		shifts := map[string]float64{}
		for _, name := range slices.SortedFunc(maps.Keys(p.values), func(a, b entry) int { return cmp.Compare(a.String(), b.String()) }) {
			if _, drawBases := shifts[name.table]; !drawBases {
				shifts[name.table] = noise * r.NormFloat64() / 2
			}
			value := p.values[name]
			value.dG37 = min(max(value.dG37+shifts[name.table]+noise*r.NormFloat64()/2, -maxKcal), maxKcal)
			p.values[name] = value
		}
		if r.IntN(2) == 0 {
			p.values[entry{"misc", "multiClose"}] = thermo{dG37: -2 * r.Float64()}
		}
	}
	return must(NewModel(p, c))
}
