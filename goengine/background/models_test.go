package background_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"psaa/goengine/background"
	"psaa/goengine/background/affinity"
	"psaa/goengine/chip"
	"psaa/goengine/simulate"
)

var modelNames = []string{"nm", "psaa", "tuned psaa", "neighbor"}

func setPMOnly(o *simulate.Options) { o.PMOnly, o.Sets = true, 600 }

func removeControls(a *chip.Annotation) {
	for i := range a.Probes {
		a.Probes[i].Control = false
	}
}

func TestRescalingAChipRescalesItsBackground(t *testing.T) {
	checkEquivariance := func(name string, d *chip.Design, scan *chip.Intensities) {
		const factor = 37.3
		scaled := &chip.Intensities{}
		for _, value := range scan.Values {
			scaled.Values = append(scaled.Values, factor*value)
		}
		model := newModel(t, name, d)
		before, after := fitScan(t, model, d, scan), fitScan(t, model, d, scaled)
		for probe := range before.Level {
			if math.Abs(after.Level[probe]/before.Level[probe]/factor-1) > 1e-8 || math.Abs(after.LogSD[probe]-before.LogSD[probe]) > 1e-8 {
				t.Fatalf("%s on %s: probe %d goes from %v to %v", name, before.Training, probe, before.Level[probe], after.Level[probe])
			}
		}
	}
	for _, name := range modelNames {
		d, scan := simulateChip(t, nil, nil)
		checkEquivariance(name, d, scan)
	}
	for _, change := range []func(*chip.Annotation){nil, removeControls} {
		d, scan := simulateChip(t, setPMOnly, change)
		checkEquivariance("psaa", d, scan)
	}
}

func isEqual(a, b *background.Estimate) bool {
	return slices.Equal(a.Level, b.Level) && slices.Equal(a.LogSD, b.LogSD) && slices.Equal(a.Diagnostics, b.Diagnostics) &&
		slices.Equal(a.GetCoefficients().GetParameters(), b.GetCoefficients().GetParameters())
}

func TestFitIsIndependentOfPreviousChipsAndThreads(t *testing.T) {
	e := newExperiment(t, nil)
	d := newDesign(t, e.Annotation)
	earlier, _ := e.Scan(1)
	maskAtRandom(earlier, 0.2)
	scan, _ := e.Scan(0)
	for _, name := range modelNames {
		model, err := buildModel(t, name, d, 1)
		if err != nil {
			t.Fatal(err)
		}
		fitter, actual := model.NewFitter(), background.NewEstimate(d.ProbeCount())
		if err := errors.Join(fitter.Fit(validateScan(t, earlier), actual), fitter.Fit(validateScan(t, scan), actual)); err != nil {
			t.Fatal(err)
		}
		if model, _ = buildModel(t, name, d, 5); !isEqual(actual, fitScan(t, model, d, scan)) {
			t.Errorf("%s returns a different estimate", name)
		}
	}
}

func TestIrregularProbesAndInvalidCellsAffectOnlyThemselves(t *testing.T) {
	irregular := []string{"", "ACGTNACGTACGTACGTACGTACGT", "ACGTACGTAC", strings.Repeat("ACGT", 30)}
	clean, scan := simulateChip(t, nil, nil)
	d, corrupted := simulateChip(t, nil, func(a *chip.Annotation) {
		for i, sequence := range irregular {
			a.Probes[i].Sequence = sequence
		}
		a.Probes[len(irregular)].HasMM = false
	})
	for i, invalid := range []float64{math.NaN(), 0, -5, math.Inf(1)} {
		corrupted.Values[d.PM[100+40*i]], corrupted.Values[d.MM[500+40*i]] = invalid, invalid
	}
	for name, fallbacks := range map[string]int{"nm": 4, "psaa": 4, "neighbor": 5} {
		expected, actual := fitScan(t, newModel(t, name, clean), clean, scan), fitScan(t, newModel(t, name, d), d, corrupted)
		changedCount := 0
		for probe := range actual.Level {
			if math.Abs(math.Log(actual.Level[probe]/expected.Level[probe])) > 0.05 {
				changedCount++
			}
		}
		if actual.FallbackCount != fallbacks || changedCount > 30 || actual.LogSD[d.RowProbe[0]] <= actual.LogSD[d.RowProbe[20]] {
			t.Errorf("%s: %d fallbacks with LogSD %v, and %d probes moved", name, actual.FallbackCount, actual.LogSD[d.RowProbe[0]], changedCount)
		}
	}
}

func TestEachTrainingKindRecoversLevelAndLogSD(t *testing.T) {
	for _, c := range []struct {
		training                  background.Training
		isPMOnly, hasUserControls bool
	}{
		{background.OnControls, true, false}, {background.OnAbsentPMs, true, false},
		{background.OnControls, false, true}, {background.OnMismatches, false, false},
	} {
		e := newExperiment(t, func(o *simulate.Options) { o.PMOnly, o.Sets = c.isPMOnly, 600 })
		absent := e.ListAbsentSets()
		if c.training == background.OnAbsentPMs {
			removeControls(e.Annotation)
		}
		if e.Annotation.HasUserControls = c.hasUserControls; c.hasUserControls {
			for i, probe := range e.Annotation.Probes {
				e.Annotation.Probes[i].Control = slices.Contains(absent[:len(absent)/2], probe.Set)
			}
		}
		d := newDesign(t, e.Annotation)
		scan, _ := e.Scan(0)
		actual := fitScan(t, newModel(t, "psaa", d), d, scan)
		mean, rms := computeResidualMoments(d, scan, actual, func(set string) bool { return slices.Contains(absent, set) })
		// MMs carry some of their target's signal, so they set the background too high.
		unbiased := math.Abs(mean) < 0.05 || c.training == background.OnMismatches
		if actual.Training != c.training || math.IsNaN(actual.R2MM) != c.isPMOnly || !unbiased || math.Abs(actual.LogSD[0]/rms-1) > 0.15 {
			t.Errorf("%+v: trained on %s, absent probes have bias %.3f and RMS %.3f, LogSD %.3f", c, actual.Training, mean, rms, actual.LogSD[0])
		}
	}
}

// computeResidualMoments summarizes ln PM - ln background in the sets that satisfy predicate.
func computeResidualMoments(d *chip.Design, scan *chip.Intensities, estimate *background.Estimate, predicate func(set string) bool) (mean, rms float64) {
	var count, sum, sumSquares float64
	for set, name := range d.Sets {
		if predicate(name) {
			for _, probe := range d.GetProbes(set) {
				residual := math.Log(scan.Values[d.PM[probe]] / estimate.Level[probe])
				count, sum, sumSquares = count+1, sum+residual, sumSquares+residual*residual
			}
		}
	}
	return sum / count, math.Sqrt(sumSquares / count)
}

func TestTuningIsNoWorseThanDefaultAttenuation(t *testing.T) {
	d, scan := simulateChip(t, nil, nil)
	tuned := fitScan(t, newModel(t, "tuned psaa", d), d, scan)
	selected := affinity.Attenuation{Tb: getParameter(t, tuned, "tb"), Cutoff: getParameter(t, tuned, "cutoff")}
	model, err := affinity.NewPSAA(t.Context(), d, newEnergyModel(t), selected, false, 0)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(tuned.Level, fitScan(t, model, d, scan).Level) {
		t.Errorf("the stated %+v does not give the tuned background", selected)
	}
	if untuned := fitScan(t, newModel(t, "psaa", d), d, scan); tuned.R2PM < untuned.R2PM || !slices.Contains(affinity.ListGrid(), affinity.DefaultAttenuation) {
		t.Errorf("tuning gives R² %v, and the paper's values %v", tuned.R2PM, untuned.R2PM)
	}
}

func TestRankDeficientDesignsFit(t *testing.T) {
	for _, sequenceCount := range []int{1, 3} {
		d, scan := simulateChip(t, nil, func(a *chip.Annotation) {
			for i := range a.Probes {
				a.Probes[i].Sequence = a.Probes[i%sequenceCount].Sequence
			}
		})
		for _, name := range modelNames {
			if actual := fitScan(t, newModel(t, name, d), d, scan); !(actual.SequenceR2 < 0.01) {
				t.Errorf("%s: %d sequences at random explain %v", name, sequenceCount, actual.SequenceR2)
			}
		}
	}
}

func TestInsufficientTrainingDataReturnsError(t *testing.T) {
	requireRejected := func(description, substring string, err error) {
		t.Helper()
		if !errors.Is(err, background.ErrUnsupportedDesign) || !strings.Contains(err.Error(), substring) {
			t.Errorf("%s: %v, expected ErrUnsupportedDesign containing %q", description, err, substring)
		}
	}
	for _, name := range modelNames {
		for substring, change := range map[string]func(*chip.Annotation){
			"there are 20": func(a *chip.Annotation) { a.Probes = a.Probes[:20] },
			"controls":     func(a *chip.Annotation) { a.HasUserControls, a.Probes[0].Control = true, true },
		} {
			d, _ := simulateChip(t, nil, change)
			_, err := buildModel(t, name, d, 0)
			requireRejected(name, substring, err)
		}
		d, scan := simulateChip(t, nil, nil)
		maskAtRandom(scan, 0.97)
		requireRejected(name, "at least", newModel(t, name, d).NewFitter().Fit(validateScan(t, scan), background.NewEstimate(d.ProbeCount())))
	}
	d, _ := simulateChip(t, setPMOnly, nil)
	_, err := buildModel(t, "neighbor", d, 0)
	requireRejected("neighbor", "needs MMs", err)
}
