package report_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"psaa/goengine"
	"psaa/goengine/chip"
)

// degradeRNA halves the signal above the chip's lower quartile for every 300 bases from the 3' probe of each set.
func (f fixture) degradeRNA(index int) {
	scan, lastPositions := f.scans[index], map[string]int32{}
	for _, probe := range f.annotation.Probes {
		lastPositions[probe.Set] = max(lastPositions[probe.Set], probe.InterrogationPosition)
	}
	floor := slices.Sorted(slices.Values(scan.Values))[len(scan.Values)/4]
	for _, probe := range f.annotation.Probes {
		factor := math.Exp2(float64(probe.InterrogationPosition-lastPositions[probe.Set]) / 300)
		for _, position := range []chip.Position{probe.PM, {X: probe.PM.X, Y: probe.PM.Y + 1}} {
			value := &scan.Values[int(position.Y)*scan.Columns+int(position.X)]
			*value -= (1 - factor) * max(*value-floor, 0)
		}
	}
}

func TestDegradedSampleIsFlagged(t *testing.T) {
	f := readPassingChips(t)
	f.degradeRNA(2)
	report := f.runReport(t, f.newEngine(t, brain.model))
	report.requireReason(t, "Its RNA degradation slope", 2)
	report.requireReason(t, "This suggests degraded RNA", 2)
}

func TestEndRatiosMatchMAS5(t *testing.T) {
	f := brain.readChips(t).selectChips(0, 5)
	report := f.runReport(t, f.newEngine(t, goengine.ModelNone))
	// From affy 1.76.0's MAS5 signals.
	for name, expected := range map[string][]float64{"actin_3_5": {2.902, 5.814}, "gapdh_3_5": {1.868, 3.221}} {
		if actual := report.getMetric(name); !floats.EqualApprox(actual, expected, 0.02) {
			t.Errorf("%s = %.3f, expected %.3f", name, actual, expected)
		}
	}
}

func computeSpearman(x, y []float64) float64 {
	getRanks := func(values []float64) (ranks []float64) {
		for _, value := range values {
			ranks = append(ranks, float64(floats.Count(func(other float64) bool { return other < value }, values)))
		}
		return ranks
	}
	return stat.Correlation(getRanks(x), getRanks(y), nil)
}

func TestUnmodifiedChips(t *testing.T) {
	for _, test := range []struct {
		dataset
		reasons map[int]string // of the flagged chips
		sexes   string
		// From affy 1.76.0's AffyRNAdeg and affyPLM 1.83.0's NUSE(fitPLM(...)).
		slopes, nuse []float64
	}{
		{
			dataset: latinSquare, sexes: "mmmm", reasons: map[int]string{3: "bright patch lies at the lower right"},
			slopes: []float64{-0.047, -0.049, -0.04, 0.037}, nuse: []float64{0.9914, 0.994, 1.007, 1.0102},
		},
		{dataset: latinSquareU133, sexes: "f"},
		{
			dataset: brain, sexes: "mmmffmff", reasons: map[int]string{1: "median NUSE", 5: "RNA degradation slope"},
			slopes: []float64{0.392, 0.757, 0.481, 0.471, 0.592, 1.067, 0.851, 0.616},
			nuse:   []float64{0.9965, 1.0529, 0.9886, 0.9978, 0.9975, 0.9986, 0.9958, 1.0118},
		},
		{
			dataset: replicates, sexes: "ffmmm", reasons: map[int]string{0: "another type", 1: "another type"},
			slopes: []float64{0.099, 0.133, -0.032, -0.05, 0.062}, nuse: []float64{1.0161, 1.0009, 1, 0.992, 1},
		},
		{dataset: clariom, sexes: "mmmmmm"},
		{dataset: focus, sexes: "fmm", reasons: map[int]string{0: "another type"}},
	} {
		t.Run(test.directory, func(t *testing.T) {
			f := test.readChips(t)
			engine := f.newEngine(t, test.model)
			report := f.runReport(t, engine)
			for i, name := range f.names {
				if expected, reasons := test.reasons[i], report.getReasons(i); (expected == "") != (reasons == "") || !strings.Contains(reasons, expected) {
					t.Errorf("%s has the reasons %q, expected %q", name, reasons, expected)
				}
				if sex := report.getText("inferred_sex")[i]; !strings.HasPrefix(sex, test.sexes[i:i+1]) {
					t.Errorf("%s has the sex %q, expected %c", name, sex, test.sexes[i])
				}
			}
			if test.slopes != nil {
				slopes, nuse := report.getMetric("degradation_slope"), report.getMetric("nuse_median")
				t.Logf("slope: Pearson %.3f; NUSE: Spearman %.3f", stat.Correlation(slopes, test.slopes, nil), computeSpearman(nuse, test.nuse))
				if !(stat.Correlation(slopes, test.slopes, nil) >= 0.9) || !floats.EqualApprox(slopes, test.slopes, 0.15) {
					t.Errorf("slopes = %.3f, expected %.3f", slopes, test.slopes)
				}
				if !(computeSpearman(nuse, test.nuse) >= 0.8) || !floats.EqualApprox(nuse, test.nuse, 0.02) {
					t.Errorf("NUSE = %.4f, expected %.4f", nuse, test.nuse)
				}
			}
			if auc := report.getMetric("exon_intron_auc")[0]; (auc > 0.8) != (test.dataset == clariom) {
				t.Errorf("exon against intron AUC = %g", auc)
			}
			if len(f.scans) > 1 {
				f.selectChips(1).runReport(t, engine).requirePassed(t, 0)
				f.selectChips(1, 2).runReport(t, engine).requirePassed(t, 0)
			}
		})
	}
}
