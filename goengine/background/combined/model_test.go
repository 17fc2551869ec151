package combined

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"psaa/goengine/background"
	"psaa/goengine/chip"
	"psaa/goengine/fold"
)

// fixture describes a synthetic chip with contiguous sets, on which every second transcript is absent.
type fixture struct {
	probeCount, setSize, length int
	isPaired                    bool
	controlCount                int
}

const (
	fixtureColumnCount = 100
	fixtureFloor       = 80
	fixtureNoise       = 0.15
	fixtureCrosstalk   = 0.02 // from the left
)

var defaultFixture = fixture{probeCount: 5000, setSize: 10, length: 25, isPaired: true}

func (c fixture) generate() (a *chip.Annotation, scan *chip.Intensities, truth map[int32]float64) {
	random, rowsPerProbe := rand.New(rand.NewPCG(1, 0)), 1
	if c.isPaired {
		rowsPerProbe = 2
	}
	a = &chip.Annotation{Source: "the fixture", MismatchesListed: true}
	scan = &chip.Intensities{Columns: fixtureColumnCount, Rows: (c.probeCount/fixtureColumnCount + 1) * rowsPerProbe}
	scan.Values, truth = slices.Repeat([]float64{fixtureFloor}, scan.Columns*scan.Rows), map[int32]float64{}
	for i := range c.probeCount {
		sequence := make([]byte, c.length)
		for j := range sequence {
			sequence[j] = chip.Bases[random.IntN(4)]
		}
		position := chip.Position{X: int32(i % fixtureColumnCount), Y: int32(i / fixtureColumnCount * rowsPerProbe)}
		a.Probes = append(a.Probes, chip.Probe{
			Set: fmt.Sprint("set", i/c.setSize), Sequence: string(sequence), Control: i < c.controlCount,
			PM: position, MM: chip.Position{X: position.X, Y: position.Y + 1}, HasMM: c.isPaired,
		})
		signal := 0.0
		if i >= c.controlCount && i/min(max(c.setSize, 10), 20)%2 == 1 {
			signal = 600 * math.Exp(random.NormFloat64()/2)
		}
		for row, bases := range []string{string(sequence), string(chip.AppendMismatch(nil, string(sequence)))}[:rowsPerProbe] {
			cell, prefix := (position.Y+int32(row))*fixtureColumnCount+position.X, bases[:min(25, len(bases))]
			gain := 1 + 0.5*float64(position.X)/fixtureColumnCount
			level := fixtureFloor + gain*60*math.Exp(0.25*float64(strings.Count(prefix, "C")-strings.Count(prefix, "A")))
			if position.X > 0 && i%c.setSize == 0 {
				level += fixtureCrosstalk * (scan.Values[cell-1] - fixtureFloor)
			}
			truth[cell] = level
			scan.Values[cell] = level*math.Exp(fixtureNoise*random.NormFloat64()) + signal/float64(1+4*row)
		}
	}
	return a, scan, truth
}

func (c fixture) prepareFitter(t *testing.T) (*fitter, *chip.Intensities) {
	a, scan, _ := c.generate()
	return newFitter(t, newDesign(t, a, scan, chip.MismatchesAuto)), scan
}

func listParameters(e *background.Estimate) []background.Parameter {
	return slices.Concat(e.Diagnostics, e.GetCoefficients().GetParameters())
}

func getParameter(t *testing.T, e *background.Estimate, name string) float64 {
	parameters := listParameters(e)
	i := slices.IndexFunc(parameters, func(p background.Parameter) bool { return p.Name == name })
	if i < 0 {
		t.Fatalf("no parameter is named %s", name)
	}
	return parameters[i].Value
}

func isEqual(a, b *background.Estimate) bool {
	return slices.Equal(a.Level, b.Level) && slices.Equal(a.LogSD, b.LogSD) && slices.Equal(a.Diagnostics, b.Diagnostics)
}

// computeLogDifference returns the root mean square and the maximum absolute value of ln(after/before).
func computeLogDifference(before, after []float64) (rms, maximum float64) {
	changes := make([]float64, len(before))
	for i := range changes {
		changes[i] = math.Abs(math.Log(after[i] / before[i]))
	}
	return math.Sqrt(computeMeanSquare(changes)), slices.Max(changes)
}

func TestRecoversKnownBackgrounds(t *testing.T) {
	// The true log level has a standard deviation of 0.45. These chips have 1/40 of a real one's cells,
	// which leaves an error of about half a cell's noise, and more for singletons.
	const setTolerance, singletonTolerance = 0.7 * fixtureNoise, 1.3 * fixtureNoise
	for name, c := range map[string]struct {
		fixture
		training background.Training
		maxError float64
	}{
		"pairs":            {defaultFixture, background.OnMismatches, setTolerance},
		"300 pairs":        {fixture{300, 10, 25, true, 0}, background.OnMismatches, 0.45 * 0.6},
		"singleton pairs":  {fixture{5000, 1, 25, true, 0}, background.OnMismatches, singletonTolerance},
		"controls and MMs": {fixture{5000, 10, 25, true, 100}, background.OnMismatches, setTolerance},
		"controls":         {fixture{10000, 10, 25, false, 1000}, background.OnControls, setTolerance},
		"30 controls":      {fixture{10000, 10, 25, false, 30}, background.OnControls, setTolerance},
		"PM-only":          {fixture{10000, 10, 25, false, 0}, background.OnAbsentPMs, setTolerance},
		"sets of 2500":     {fixture{10000, 2500, 25, true, 0}, background.OnMismatches, singletonTolerance},
		"singleton PMs":    {fixture{10000, 1, 25, false, 0}, background.OnAbsentPMs, singletonTolerance},
		"6-mers":           {fixture{5000, 10, 6, true, 0}, background.OnMismatches, setTolerance},
		"64-mers":          {fixture{5000, 10, 64, true, 0}, background.OnMismatches, setTolerance},
	} {
		t.Run(name, func(t *testing.T) {
			if c.fixture != defaultFixture {
				skipIfShort(t)
			}
			a, scan, truth := c.generate()
			d := newDesign(t, a, scan, chip.MismatchesAuto)
			e := fitScan(t, newFitter(t, d), scan)
			expected := make([]float64, d.ProbeCount())
			for probe, cell := range d.PM {
				expected[probe] = truth[cell]
			}
			rms, _ := computeLogDifference(expected, e.Level)
			t.Logf("error %.3f, LogSD %.3f, floor %.0f", rms, getParameter(t, e, "mean_spread"), getParameter(t, e, "optical_floor"))
			if rms > c.maxError || e.Training != c.training {
				t.Errorf("trained on %s; expected %s and an error of at most %g", e.Training, c.training, c.maxError)
			}
		})
	}
}

func TestDiagnosticsAndCoefficients(t *testing.T) {
	skipIfShort(t)
	f, scan := defaultFixture.prepareFitter(t)
	e := fitScan(t, f, scan)
	for name, expected := range map[string][2]float64{
		"optical_floor": {0.85 * fixtureFloor, 1.15 * fixtureFloor}, "mean_spread": {fixtureNoise, 1.25 * fixtureNoise},
		"gain_unevenness": {0.07, 0.15}, "r2_held_out": {0.8, 0.95},
		"C10": {0.17, 0.33}, "A10": {-0.33, -0.17}, "G10": {-0.06, 0.06},
	} {
		if actual := getParameter(t, e, name); !(actual > expected[0] && actual < expected[1]) {
			t.Errorf("%s is %g; expected %g to %g", name, actual, expected[0], expected[1])
		}
	}
	if sum := getParameter(t, e, "A25") + getParameter(t, e, "C25") + getParameter(t, e, "G25") + getParameter(t, e, "T25"); math.Abs(sum) > 1e-9 {
		t.Errorf("the affinities at one position sum to %g", sum)
	}
	if !(e.R2MM > e.R2PM && e.R2PM > 0.05) {
		t.Errorf("R² is %g for PMs and %g for MMs, which contain less signal", e.R2PM, e.R2MM)
	}
}

func TestUserControlsOverrideMismatches(t *testing.T) {
	skipIfShort(t)
	a, scan, _ := fixture{5000, 10, 25, true, 100}.generate()
	a.HasUserControls = true
	d := newDesign(t, a, scan, chip.MismatchesAuto)
	f, controls := newFitter(t, d), findProbes(d, func(set string) bool { return len(set) == len("set0") })
	before, after := fitScan(t, f, scan), fitScan(t, f, scaleProbes(scan, d, controls, 1.2))
	all := getAllProbes(d)
	if ratio := computeLevelRatio(all, before, after); before.Training != background.OnControls || ratio < 1.12 {
		t.Errorf("trained on %s, and scaling the controls by 1.2 raises the background %.3f-fold", before.Training, ratio)
	}
}

func TestEstimateIsIndependentOfOwnSet(t *testing.T) {
	skipIfShort(t)
	for _, c := range []fixture{defaultFixture, {10000, 20, 25, false, 1000}} {
		f, scan := c.prepareFitter(t)
		before, set := fitScan(t, f, scan), getSetProbes(f.model.design, "set200")
		for _, probes := range [][]int32{set, set[3:4]} {
			for _, factor := range []float64{1.3, 30} {
				after := fitScan(t, f, scaleProbes(scan, f.model.design, probes, factor))
				ratio := computeLevelRatio(probes, before, after)
				if t.Log(len(probes), factor, ratio); math.Abs(ratio-1) > 0.04 {
					t.Errorf("%d probes raised %g-fold change their background %.3f-fold", len(probes), factor, ratio)
				}
			}
		}
	}
}

func TestFitIsScaleEquivariant(t *testing.T) {
	skipIfShort(t)
	checkInvariance := func(t *testing.T, f *fitter, scan *chip.Intensities) {
		before := fitScan(t, f, scan)
		for _, factor := range []float64{0.037, 1e9 / 7} {
			// Rounding to float32, as a CEL file does, shows whether the fit amplifies small errors.
			scaled := &chip.Intensities{Values: slices.Clone(scan.Values)}
			for cell, value := range scaled.Values {
				scaled.Values[cell] = float64(float32(value * factor))
			}
			after := fitScan(t, f, scaled)
			for probe := range after.Level {
				after.Level[probe] /= factor
			}
			rms, maxLevelChange := computeLogDifference(before.Level, after.Level)
			_, maxLogSDChange := computeLogDifference(before.LogSD, after.LogSD)
			if t.Log(rms, maxLevelChange, maxLogSDChange); rms > 1e-5 || maxLevelChange > 2e-4 || maxLogSDChange > 2e-4 {
				t.Errorf("a factor of %g changes Level by %g (RMS) and %g (maximum), and LogSD by up to %g", factor, rms, maxLevelChange, maxLogSDChange)
			}
		}
	}
	t.Run("fixture", func(t *testing.T) {
		f, scan := defaultFixture.prepareFitter(t)
		checkInvariance(t, f, scan)
	})
	for _, data := range []dataset{latinSquare, clariom} {
		t.Run(data.name, func(t *testing.T) {
			a, scans := data.read(t, 1)
			checkInvariance(t, newFitter(t, newDesign(t, a, scans[0], chip.MismatchesAuto)), scans[0])
		})
	}
}

func TestFitIsIndependentOfPreviousChipsAndThreads(t *testing.T) {
	skipIfShort(t)
	a, scan, _ := fixture{20000, 10, 25, true, 0}.generate()
	d := newDesign(t, a, scan, chip.MismatchesAuto)
	serial, err := newModel(t, d, 1)
	requireNoError(t, err)
	concurrent, err := newModel(t, d, 5)
	requireNoError(t, err)
	used, other := concurrent.NewFitter().(*fitter), &chip.Intensities{Values: slices.Clone(scan.Values)}
	slices.Reverse(other.Values)
	fitScan(t, used, other)
	if !isEqual(fitScan(t, serial.NewFitter().(*fitter), scan), fitScan(t, used, scan)) {
		t.Error("an earlier chip or the thread count changes the fit")
	}
}

func TestUnusableCellsAreIgnored(t *testing.T) {
	skipIfShort(t)
	f, scan := defaultFixture.prepareFitter(t)
	var estimates []*background.Estimate
	for _, invalidValue := range []float64{math.NaN(), -4, math.Inf(1), 1e30} {
		validated := validateScan(t, scan)
		validated.Values = slices.Clone(scan.Values)
		for cell := 0; cell < len(scan.Values); cell += 37 {
			validated.Values[cell], validated.Usable[cell] = invalidValue, false
		}
		e := background.NewEstimate(f.model.design.ProbeCount())
		requireNoError(t, f.Fit(validated, e))
		estimates = append(estimates, e)
		if rms, _ := computeLogDifference(fitScan(t, f, scan).Level, e.Level); !(rms < 0.03) || !isEqual(e, estimates[0]) {
			t.Errorf("unusable cells that hold %g change the fit by %g", invalidValue, rms)
		}
	}
}

func TestExtremeScansYieldFiniteEstimates(t *testing.T) {
	skipIfShort(t)
	f, scan := fixture{600, 10, 25, true, 0}.prepareFitter(t)
	random := rand.New(rand.NewPCG(2, 0))
	for _, drawValue := range []func() float64{
		func() float64 { return math.Exp(30 * random.NormFloat64()) },
		func() float64 { return 100 + 1e-9*random.Float64() + 1e5*float64(random.IntN(100)/98)*random.Float64() },
		func() float64 { return 50 * float64(1+random.IntN(2)*random.IntN(900)) },
	} {
		for cell := range scan.Values {
			scan.Values[cell] = drawValue()
		}
		e := fitScan(t, f, scan)
		for _, p := range listParameters(e) {
			if math.IsNaN(p.Value) || math.IsInf(p.Value, 0) {
				t.Errorf("%s is %g", p.Name, p.Value)
			}
		}
	}
}

func TestIrregularProbesFallBack(t *testing.T) {
	skipIfShort(t)
	a, scan, _ := defaultFixture.generate()
	complete := fitScan(t, newFitter(t, newDesign(t, a, scan, chip.MismatchesAuto)), scan)
	a.Probes[20].Sequence = ""
	a.Probes[41].Sequence = "N" + a.Probes[41].Sequence[1:]
	a.Probes[62].Sequence = a.Probes[62].Sequence[:21]
	e := fitScan(t, newFitter(t, newDesign(t, a, scan, chip.MismatchesAuto)), scan)
	for _, probe := range []int{20, 41, 62} {
		if e.LogSD[probe] < 2*complete.LogSD[probe] || math.Abs(math.Log(e.Level[probe]/complete.Level[probe])) > 2*e.LogSD[probe] {
			t.Errorf("probe %d has Level %g and LogSD %g; with its sequence, %g and %g",
				probe, e.Level[probe], e.LogSD[probe], complete.Level[probe], complete.LogSD[probe])
		}
		e.Level[probe] = complete.Level[probe]
	}
	if rms, _ := computeLogDifference(complete.Level, e.Level); e.FallbackCount != 3 || rms > 0.01 {
		t.Errorf("%d probes fell back, and the others changed by %g", e.FallbackCount, rms)
	}
}

func TestEstimateIsIndependentOfRegrouping(t *testing.T) {
	skipIfShort(t)
	a, scan, _ := defaultFixture.generate()
	expected := fitScan(t, newFitter(t, newDesign(t, a, scan, chip.MismatchesAuto)), scan)
	a.Ungrouped, a.Probes = slices.Clone(a.Probes[1000:]), a.Probes[:1000]
	for _, probe := range slices.Concat(a.Probes, a.Ungrouped) {
		a.Targets = append(a.Targets, chip.Target{Name: probe.Set, PM: probe.PM})
	}
	for _, probe := range a.Probes[:15] {
		probe.Set = "another"
		a.Probes = append(a.Probes, probe)
	}
	e := fitScan(t, newFitter(t, newDesign(t, a, scan, chip.MismatchesAuto)), scan)
	if !isEqual(expected, e) {
		t.Error("the estimate changed")
	}
}

func TestInsufficientTrainingDataReturnsError(t *testing.T) {
	for _, c := range []struct {
		fixture
		message string
	}{
		{fixture{20, 10, 25, true, 0}, "at least 30 probes"},
		{fixture{500, 10, 3, true, 0}, "4 bases or more"},
		{fixture{40, 10, 25, false, 0}, "usable cells that show no signal"},
		{fixture{5000, 10, 25, false, 4}, "negative controls"},
	} {
		a, scan, _ := c.generate()
		d := newDesign(t, a, scan, chip.MismatchesAuto)
		m, err := newModel(t, d, 0)
		if err == nil {
			err = m.NewFitter().Fit(validateScan(t, scan), background.NewEstimate(d.ProbeCount()))
		}
		if !errors.Is(err, background.ErrUnsupportedDesign) || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%v returns the error %v; expected one containing %q", c.fixture, err, c.message)
		}
	}
}

func TestNewStopsWhenCanceled(t *testing.T) {
	a, scan, _ := defaultFixture.generate()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := New(ctx, newDesign(t, a, scan, chip.MismatchesAuto), new(fold.Model), 1); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

func TestFitReusesBuffers(t *testing.T) {
	skipIfShort(t)
	f, scan := defaultFixture.prepareFitter(t)
	validated, e := validateScan(t, scan), background.NewEstimate(f.model.design.ProbeCount())
	allocations := testing.AllocsPerRun(1, func() { requireNoError(t, f.Fit(validated, e)) })
	if allocations > 20 {
		t.Errorf("%g allocations; expected the buffers to be reused", allocations)
	}
}
