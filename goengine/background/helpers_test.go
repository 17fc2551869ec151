package background_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"psaa/goengine/background"
	"psaa/goengine/background/affinity"
	"psaa/goengine/background/neighbor"
	"psaa/goengine/chip"
	"psaa/goengine/fold"
	"psaa/goengine/simulate"
)

func newEnergyModel(t testing.TB) *fold.Model {
	t.Helper()
	energyModel, err := fold.NewModel(fold.GetDefaultParameters(), fold.Standard)
	if err != nil {
		t.Fatal(err)
	}
	return energyModel
}

func buildModel(t testing.TB, name string, d *chip.Design, threads int) (background.Model, error) {
	switch name {
	case "nm":
		return affinity.NewNM(t.Context(), d, threads)
	case "psaa", "tuned psaa":
		return affinity.NewPSAA(t.Context(), d, newEnergyModel(t), affinity.DefaultAttenuation, name != "psaa", threads)
	case "neighbor at 350":
		return neighbor.New(t.Context(), d, 350, threads)
	}
	return neighbor.New(t.Context(), d, 0, threads)
}

func newModel(t testing.TB, name string, d *chip.Design) background.Model {
	t.Helper()
	model, err := buildModel(t, name, d, 0)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func validateScan(t testing.TB, scan *chip.Intensities) *chip.ValidatedScan {
	t.Helper()
	validated := new(chip.ValidatedScan)
	if err := validated.Validate(scan); err != nil {
		t.Fatal(err)
	}
	return validated
}

func fitScan(t testing.TB, model background.Model, d *chip.Design, scan *chip.Intensities) *background.Estimate {
	t.Helper()
	out := background.NewEstimate(d.ProbeCount())
	if err := model.NewFitter().Fit(validateScan(t, scan), out); err != nil {
		t.Fatal(err)
	}
	for probe := range out.Level {
		if !chip.IsValid(out.Level[probe]) || !chip.IsValid(out.LogSD[probe]) {
			t.Fatalf("probe %d has Level %g and LogSD %g", probe, out.Level[probe], out.LogSD[probe])
		}
	}
	return out
}

func getParameter(t testing.TB, estimate *background.Estimate, name string) float64 {
	t.Helper()
	for _, f := range slices.Concat(estimate.Diagnostics, estimate.GetCoefficients().GetParameters()) {
		if f.Name == name {
			return f.Value
		}
	}
	t.Fatalf("no statistic or coefficient %s", name)
	return 0
}

// simulateChip returns a small chip. Either function may be nil.
func simulateChip(t testing.TB, options func(*simulate.Options), annotation func(*chip.Annotation)) (*chip.Design, *chip.Intensities) {
	t.Helper()
	e := newExperiment(t, options)
	scan, _ := e.Scan(0)
	if annotation != nil {
		annotation(e.Annotation)
	}
	return newDesign(t, e.Annotation), scan
}

func newExperiment(t testing.TB, options func(*simulate.Options)) *simulate.Experiment {
	t.Helper()
	o := simulate.DefaultOptions()
	o.Sets = 200
	if options != nil {
		options(&o)
	}
	e, err := simulate.New(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func newDesign(t testing.TB, a *chip.Annotation) *chip.Design {
	t.Helper()
	d, err := chip.NewDesign(a, a.Columns, a.Rows, chip.MismatchesAuto)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func maskAtRandom(scan *chip.Intensities, fraction float64) {
	random := rand.New(rand.NewPCG(1, 2))
	for cell := range scan.Values {
		if random.Float64() < fraction {
			scan.Masked = append(scan.Masked, int32(cell))
		}
	}
}
