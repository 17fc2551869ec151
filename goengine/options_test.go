package goengine_test

import (
	"math"
	"slices"
	"testing"

	"psaa/goengine"
	"psaa/goengine/simulate"
)

func TestUnsupportedDesignErrorsNameTheCause(t *testing.T) {
	e := simulateChips(t, func(o *simulate.Options) { o.PMOnly = true }).selectChips(0)
	requireError(t, e.getError(t, newOptions(goengine.ModelNeighbor), goengine.TaskFit), "MM")
	requireError(t, e.getError(t, newOptions(goengine.ModelRMA), goengine.TaskCalls), "rma gives no background")
	for i := range e.annotation.Probes {
		e.annotation.Probes[i].Sequence = ""
	}
	requireError(t, e.getError(t, goengine.DefaultOptions(), goengine.TaskExpression), "needs probe sequences", "rma or none")
	e.run(t, newOptions(goengine.ModelRMA), goengine.TaskExpression)
}

func TestProbesWithoutAUsableSequenceFallBack(t *testing.T) {
	clean, e := simulateChips(t).selectChips(0), simulateChips(t).selectChips(0)
	for i, sequence := range []string{"", "ACGTACGTACGTNCGTACGTACGTA", "ACGTACGTACGT"} {
		e.annotation.Probes[50*i].Sequence = sequence
	}
	for _, model := range goengine.Models[:4] {
		actual := e.run(t, newOptions(model), goengine.TaskBackground)
		if count := actual.summary.Fits.Column("fallbacks").Ints[0]; count != 3 || !(slices.Min(actual.getValues(e.names[0])) > 0) {
			t.Errorf("%s: %d fallbacks, and a minimum background of %v", model, count, slices.Min(actual.getValues(e.names[0])))
		}
		if shift := computeMeanShift(actual, clean.run(t, newOptions(model), goengine.TaskBackground)); !(shift < 0.02) {
			t.Errorf("%s: the backgrounds moved by %v on average", model, shift)
		}
	}
}

func TestInvalidOptionsAreNamed(t *testing.T) {
	for name, change := range map[string]func(*goengine.Options){
		"model":       func(o *goengine.Options) { o.Model = "gcrma" },
		"tb":          func(o *goengine.Options) { o.Tb = math.NaN() },
		"cutoff":      func(o *goengine.Options) { o.Cutoff = 1 },
		"threshold":   func(o *goengine.Options) { o.Threshold = -1 },
		"tune":        func(o *goengine.Options) { o.Tune = true },
		"threads":     func(o *goengine.Options) { o.Threads = -1 },
		"mismatches":  func(o *goengine.Options) { o.Mismatches = "above" },
		"temperature": func(o *goengine.Options) { o.Temperature = -300 },
		"energies":    func(o *goengine.Options) { o.Energies = "invalid" },
	} {
		options := goengine.DefaultOptions()
		change(&options)
		requireError(t, options.Validate(), goengine.ErrOption.Error(), name)
	}
}

func TestSettingsOfAnotherModelAreRejected(t *testing.T) {
	e := simulateChips(t)
	for name, change := range map[string]func(*goengine.Options){
		"tb":          func(o *goengine.Options) { o.Tb = 0.5 },
		"threshold":   func(o *goengine.Options) { o.Threshold = 350 },
		"temperature": func(o *goengine.Options) { o.Temperature = 30 },
	} {
		options := newOptions(goengine.ModelNM)
		change(&options)
		_, err := e.openEngine(t, options).Run(t.Context(), goengine.Request{Task: goengine.TaskFit, Batch: e.newBatch()})
		requireError(t, err, goengine.ErrOption.Error(), name, "not nm")
	}
}

func TestOptionsAreDecodedByJSONName(t *testing.T) {
	options, input := goengine.DefaultOptions(), goengine.AnnotationInput{}
	values := map[string][]string{"model": {"nm"}, "tb": {"0.5"}, "skip_bad": {"true"}, "packages": {"a", "b"}}
	must(0, goengine.DecodeOptions(values, &options, &input))(t)
	if options.Model != "nm" || options.Tb != 0.5 || !options.SkipBad || !slices.Equal(input.Packages, values["packages"]) {
		t.Errorf("decoded %+v and %+v", options, input)
	}
	for name, texts := range map[string][]string{"unknown": {"1"}, "threads": {"1.5"}, "model": {"nm", "rma"}, "tune": {"null"}} {
		err := goengine.DecodeOptions(map[string][]string{name: texts}, &options)
		requireError(t, err, name)
		requireKind(t, err, goengine.KindBadOption)
	}
}

func TestFoldRejectsOptionsThatItIgnores(t *testing.T) {
	_, err := goengine.Fold(t.Context(), []string{"ACGT"}, newOptions(goengine.ModelNM), nil)
	requireError(t, err, "model does not apply to folding")
}
