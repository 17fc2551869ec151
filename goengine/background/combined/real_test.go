package combined

import (
	"math"
	"regexp"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"psaa/goengine/background"
	"psaa/goengine/chip"
)

var absentControls = regexp.MustCompile(`^AFFX-(Bio.*_st|Cre.*_st|Mur|YEL)`)

// computeErrors returns ln PM - ln Level, and the same divided by LogSD.
func computeErrors(probes []int32, d *chip.Design, scan *chip.Intensities, e *background.Estimate) (raw, zScores []float64) {
	for _, probe := range probes {
		residual := math.Log(scan.Values[d.PM[probe]] / e.Level[probe])
		raw, zScores = append(raw, residual), append(zScores, residual/e.LogSD[probe])
	}
	return raw, zScores
}

func TestLatinSquare(t *testing.T) {
	a, scans := latinSquare.read(t, 4)
	// The chips are a, b, a, b. Group a has 1708_at at 1024 pM, and b has none.
	atZero := [2][]string{{"37777_at", "407_at"}, {"1708_at"}}
	for _, c := range []struct {
		rule     chip.MismatchRule
		training background.Training
		maxError float64
	}{{chip.MismatchesAuto, background.OnMismatches, 0.064}, {chip.MismatchesNone, background.OnAbsentPMs, 0.065}} {
		d := newDesign(t, a, scans[0], c.rule)
		f := newFitter(t, d)
		var residuals []float64
		var logLeak float64
		for i, scan := range scans {
			e := fitScan(t, f, scan)
			if e.Training != c.training {
				t.Errorf("trained on %s; expected %s", e.Training, c.training)
			}
			raw, _ := computeErrors(append(findProbes(d, absentControls.MatchString), getSetProbes(d, atZero[i%2]...)...), d, scan, e)
			residuals = append(residuals, raw...)
			logLeak += computeMeanLogLevel(getSetProbes(d, "1708_at"), e) * float64(1-i%2*2) / 2
		}
		score, leak := computeMeanSquare(residuals), math.Exp(logLeak)
		t.Logf("on %s: d = %.4f, leak = %.3f, bias = %.3f", c.training, score, leak, stat.Mean(residuals, nil))
		if score > c.maxError || leak > 1.2 {
			t.Errorf("on %s, d must be at most %g and leak at most 1.2", c.training, c.maxError)
		}
	}
}

func TestBrain(t *testing.T) {
	a, scans := brain.read(t, 8)
	isMale := []bool{true, true, true, false, false, true, false, false}
	d := newDesign(t, a, scans[0], chip.MismatchesAuto)
	f, all := newFitter(t, d), getAllProbes(d)
	var residuals []float64
	var logRatio float64
	for i, scan := range scans {
		e := fitScan(t, f, scan)
		raw, _ := computeErrors(findProbes(d, absentControls.MatchString), d, scan, e)
		residuals = append(residuals, raw...)
		relative := (computeMeanLogLevel(getSetProbes(d, "41214_at", "38355_at"), e) - computeMeanLogLevel(all, e)) / 4
		if !isMale[i] {
			relative = -relative
		}
		logRatio += relative
	}
	t.Logf("d = %.4f; the background of Y genes in men is %.3f of that in women", computeMeanSquare(residuals), math.Exp(logRatio))
	if computeMeanSquare(residuals) >= 0.043 || math.Abs(logRatio) >= math.Log(1.1) {
		t.Error("d must be under 0.043, and the sexes within 10%")
	}
}

func TestClariomHeldOutControls(t *testing.T) {
	a, scans := clariom.read(t, 6)
	for _, c := range []struct {
		controlInterval int32 // one control in this many remains a control
		training        background.Training
		chipCount       int
		minR2           float64
	}{{2, background.OnControls, 6, 0.87}, {400, background.OnControls, 1, 0.84}, {0, background.OnAbsentPMs, 1, 0.84}} {
		d := newDesign(t, a, scans[0], chip.MismatchesAuto)
		var heldOut []int32
		for probe := range int32(d.ProbeCount()) {
			if d.Control[probe] && (c.controlInterval == 0 || probe%c.controlInterval != 0) {
				d.Control[probe], heldOut = false, append(heldOut, probe)
			}
		}
		f := newFitter(t, d)
		var r2, bias, calibration float64
		for _, scan := range scans[:c.chipCount] {
			e := fitScan(t, f, scan)
			if e.Training != c.training {
				t.Errorf("trained on %s; expected %s", e.Training, c.training)
			}
			raw, zScores := computeErrors(heldOut, d, scan, e)
			observed := make([]float64, len(heldOut))
			for i, probe := range heldOut {
				observed[i] = math.Log(scan.Values[d.PM[probe]])
			}
			r2 += (1 - computeMeanSquare(raw)/stat.PopVariance(observed, nil)) / float64(c.chipCount)
			bias += stat.Mean(raw, nil) / float64(c.chipCount)
			calibration += math.Sqrt(computeMeanSquare(zScores)) / float64(c.chipCount)
		}
		t.Logf("%d held out: R² = %.3f, bias = %.3f, RMS z-score = %.3f", len(heldOut), r2, bias, calibration)
		if r2 < c.minR2 || c.controlInterval == 2 && math.Abs(calibration-1) > 0.1 {
			t.Errorf("R² must be at least %g, and the RMS z-score within 10%% of 1", c.minR2)
		}
	}
}

func TestLogSDIsCalibratedAtAllLevels(t *testing.T) {
	for _, data := range []dataset{brain, u133a, clariom} {
		a, scans := data.read(t, 1)
		d := newDesign(t, a, scans[0], chip.MismatchesAuto)
		f := newFitter(t, d)
		scan, selection, testProbes := selectWithHoldout(f, validateScan(t, scans[0]), 0)
		fit, err := f.fitStages(scan, selection, f.selectStart(scan, selection), f.model.plan.schedule)
		requireNoError(t, err)
		e := background.NewEstimate(d.ProbeCount())
		fit.writeEstimate(e)
		slices.SortFunc(testProbes, func(a, b int32) int { return int(math.Copysign(1, e.Level[a]-e.Level[b])) })
		for probes := range slices.Chunk(testProbes, len(testProbes)/4+1) {
			raw, zScores := computeErrors(probes, d, scans[0], e)
			bias, ratio := stat.Mean(zScores, nil), math.Sqrt(computeMeanSquare(zScores))
			t.Logf("%s from level %.0f: RMS error %.3f, RMS z-score %.2f, mean z-score %.2f", data.name, e.Level[probes[0]], math.Sqrt(computeMeanSquare(raw)), ratio, bias)
			if math.Abs(ratio-1) > 0.2 || math.Abs(bias) > 0.15 {
				t.Error("expected z-scores of mean 0 and zScores deviation 1")
			}
		}
	}
}

func TestRealSetsDoNotRaiseTheirOwnBackground(t *testing.T) {
	a, scans := brain.read(t, 1)
	d := newDesign(t, a, scans[0], chip.MismatchesAuto)
	f := newFitter(t, d)
	before := fitScan(t, f, scans[0])
	// The first set is contiguous. The others are a sample of the absent sets, which are scattered.
	weights := f.selector.Select(f.scan.intensity, f.scan.lowIntensity).Weights
	contiguous := getSetProbes(d, "AFFX-MurIL2_at")
	var scattered []int32
	for set := 0; set < len(d.Sets); set += 40 {
		if weights[d.GetProbes(set)[0]] == 1 {
			scattered = append(scattered, d.GetProbes(set)...)
		}
	}
	for _, factor := range []float64{1.2, 30} {
		after := fitScan(t, f, scaleProbes(scans[0], d, append(contiguous, scattered...), factor))
		for _, probes := range [][]int32{contiguous, scattered} {
			ratio := computeLevelRatio(probes, before, after)
			t.Logf("%d pairs raised %g-fold: their background changes %.3f-fold", len(probes), factor, ratio)
			if math.Abs(ratio-1) > 0.05 {
				t.Error("expected a change of at most 5%")
			}
		}
	}
}

func TestSequenceR2DetectsMismatchedAnnotation(t *testing.T) {
	a, scans := u133a.read(t, 1)
	f := newFitter(t, newDesign(t, a, scans[0], chip.MismatchesAuto))
	matched := fitScan(t, f, scans[0]).SequenceR2
	slices.Reverse(scans[0].Values)
	if mismatched := fitScan(t, f, scans[0]).SequenceR2; matched < 0.6 || mismatched > 0.03 {
		t.Errorf("sequence explains %.3f of the chip, and %.3f of the chip rotated by 180°", matched, mismatched)
	}
}

func TestLevelDoesNotExceedMaximumIntensity(t *testing.T) {
	for _, data := range []dataset{brain, u133a, clariom} {
		a, scans := data.read(t, 1)
		e := fitScan(t, newFitter(t, newDesign(t, a, scans[0], chip.MismatchesAuto)), scans[0])
		if level, cell := slices.Max(e.Level), slices.Max(scans[0].Values); level > 1.0001*cell {
			t.Errorf("%s has a background of %.0f, and no cell over %.0f", data.name, level, cell)
		}
	}
}
