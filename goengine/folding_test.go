package goengine_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"psaa/goengine"
	"psaa/goengine/fold"
)

func TestFoldTableHasEachSequencesResult(t *testing.T) {
	r, sequences := rand.New(rand.NewPCG(1, 0)), make([]string, 2500) // several blocks
	for i := range sequences {
		letters := make([]byte, 1+r.IntN(fold.MaxLength))
		for k := range letters {
			letters[k] = "ACGT"[r.IntN(4)]
		}
		sequences[i] = string(letters)
	}
	options := goengine.DefaultOptions()
	options.Threads = 3
	actual := must(goengine.Fold(t.Context(), sequences, options, nil))(t)
	model := must(fold.NewModel(fold.GetDefaultParameters(), fold.Standard))(t)
	for i, expected := range must(model.FoldAll(t.Context(), sequences, 1, nil))(t) {
		dG, structure, longestFree := actual.Column("dG").Floats[i], actual.Column("structure").Text[i], actual.Column("longest_free").Ints[i]
		if dG != expected.GetDG() || structure != expected.String() || int(longestFree) != expected.GetLongestUnpairedRun() {
			t.Fatalf("%s: %v %s %d, expected %v %s %d", sequences[i], dG, structure, longestFree, expected.GetDG(), expected.String(), expected.GetLongestUnpairedRun())
		}
	}

	sequences[1023], sequences[1024] = "ACGN", ""
	if _, err := goengine.Fold(t.Context(), sequences, options, nil); err == nil || !strings.HasPrefix(err.Error(), `sequence 1024 ("ACGN")`) {
		t.Errorf("error %v, expected one for the first bad sequence", err)
	}
}
