package report_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"gonum.org/v1/gonum/floats"

	"psaa/goengine"
	"psaa/goengine/internal/stats"
	"psaa/goengine/simulate"
)

func TestArtefactsOnChipsOfEveryLayout(t *testing.T) {
	for _, test := range []struct {
		columnCount, rowCount int
		isScattered           bool
	}{{300, 150, true}, {150, 300, true}, {300, 150, false}} {
		t.Run(fmt.Sprint(test), func(t *testing.T) {
			f := generateChips(6, test.columnCount, test.rowCount, test.isScattered)
			engine := f.newEngine(t, goengine.ModelRMA)
			for _, unmodified := range []fixture{f, f.selectChips(0, 1), f.selectChips(0)} {
				unmodified.runReport(t, engine).requirePassed(t, 0)
			}
			artefacts := []injectedArtefact{
				{x: float64(test.columnCount - 40), y: float64(test.rowCount - 40), width: 44, foldChange: 3},
				{x: 40, y: 60, length: 100, width: 3, angle: 1.2, foldChange: 0},
			}
			for _, p := range artefacts {
				p.applyTo(f.scans[0])
			}
			report := f.runReport(t, engine)
			report.requirePassed(t, 1)
			for _, p := range artefacts {
				if !p.isDescribedIn(report.getReasons(0)) {
					t.Errorf("%+v is not described in: %s", p, report.getReasons(0))
				}
			}
			report.requireText(t, true, "1 of 6 chips needs a look.", fmt.Sprintf(`width="%d" height="%d"`, test.columnCount, test.rowCount))
		})
	}
}

func TestUndefinedMetricsAreOmitted(t *testing.T) {
	f := generateChips(3, 100, 100, true)
	rma, none := f.runReport(t, f.newEngine(t, goengine.ModelRMA)), f.runReport(t, f.newEngine(t, goengine.ModelNone))
	rma.requireText(t, true, "All 3 chips look sound.", ">Background<", ">Noise<", ">RLE IQR<")
	rma.requireText(t, false, ">Fit (R²)<", ">Detected<", "Simulated chips")
	none.requireText(t, false, ">Background<", ">Noise<", ">NaN")
	if !math.IsNaN(none.getMetric("background")[0]) || !slices.Equal(rma.getMetric("background"), rma.Fits.Column("mu").Floats) {
		t.Error("the background should be missing for none, and mu for rma")
	}
	single := f.selectChips(0).runReport(t, f.newEngine(t, goengine.ModelRMA))
	single.requireText(t, true, "The chip looks sound.", "needs 3 chips or a reference")
	single.requireText(t, false, ">RLE", ">NUSE", ">PC1", "Actin", "Poly-A", "AUC", ">NaN")
}

func TestMetricsAgreeWithTheOtherTasks(t *testing.T) {
	f := latinSquare.readChips(t)
	engine := f.newEngine(t, latinSquare.model)
	runTask := func(task goengine.Task) (columns [][]float64) {
		must(engine.Run(t.Context(), goengine.Request{Task: task, Batch: f.newBatch(), Emit: func(r goengine.Result) error {
			columns = append(columns, slices.Clone(r.Values))
			return nil
		}}))(t)
		return columns
	}
	const index = 2
	var selector stats.Selector
	calls, expression := runTask(goengine.TaskCalls)[index], runTask(goengine.TaskExpression)
	var medians, rle, expressedRLE []float64
	for set := range calls {
		medians = append(medians, stats.Median([]float64{expression[0][set], expression[1][set], expression[2][set], expression[3][set]}))
	}
	cutoff := selector.Quantile(medians, 2.0/3)
	for set, level := range medians {
		if rle = append(rle, expression[index][set]-level); level >= cutoff {
			expressedRLE = append(expressedRLE, rle[set])
		}
	}
	report := f.runReport(t, engine)
	for name, expected := range map[string]float64{
		"background": selector.Quantile(runTask(goengine.TaskBackground)[index], 0.5),
		"detected":   float64(floats.Count(func(p float64) bool { return p < 0.04 }, calls)) / float64(len(calls)),
		"rle_median": selector.Quantile(rle, 0.5),
		"rle_iqr":    selector.Quantile(expressedRLE, 0.75) - selector.Quantile(expressedRLE, 0.25),
	} {
		if actual := report.getMetric(name)[index]; !(math.Abs(actual-expected) < 1e-9) {
			t.Errorf("%s is %g, expected %g", name, actual, expected)
		}
	}
}

func TestAnotherTissueIsAnOutlier(t *testing.T) {
	f := readPassingChips(t).selectChips(0, 0, 1, 2, 3)
	f.names[0], f.scans[0] = "K562", replicates.readChips(t).scans[0]
	for _, model := range []string{goengine.ModelCombined, goengine.ModelRMA} {
		report := f.runReport(t, f.newEngine(t, model))
		report.requirePassed(t, 1)
		report.requireReason(t, "relative log expression", 0)
		report.requireReason(t, "score on PC1", 0)
	}
}

func TestAPoorSampleIsAnOutlier(t *testing.T) {
	f := generateChips(5, 120, 120, true)
	random := rand.New(rand.NewPCG(1, 2))
	for cell, value := range f.scans[0].Values {
		f.scans[0].Values[cell] = (600 + value/10) * math.Exp(0.2*random.NormFloat64())
	}
	report := f.runReport(t, f.newEngine(t, goengine.ModelRMA))
	report.requirePassed(t, 1)
	for _, expected := range []string{"Its background is", "range of relative log expression"} {
		if !strings.Contains(report.getReasons(0), expected) {
			t.Errorf("%q is not in: %s", expected, report.getReasons(0))
		}
	}
}

func TestThreadsOrderAndUnitsChangeNoResult(t *testing.T) {
	f := generateChips(5, 150, 100, true)
	injectedArtefact{x: 50, y: 50, width: 30, foldChange: 3}.applyTo(f.scans[0])
	newEngine := func(n int) *goengine.Engine {
		return f.newEngine(t, goengine.ModelNone, func(o *goengine.Options) { o.Threads = n })
	}
	expected := f.runReport(t, newEngine(1))
	if !bytes.Equal(f.runReport(t, newEngine(4)).HTML, expected.HTML) {
		t.Error("the page depends on the number of threads")
	}
	reversed := f.selectChips(4, 3, 2, 1, 0)
	for _, scan := range reversed.scans {
		floats.Scale(8, scan.Values)
	}
	actual := reversed.runReport(t, newEngine(2)).getText("reasons")
	if slices.Reverse(actual); !slices.Equal(actual, expected.getText("reasons")) || actual[0] == "" {
		t.Errorf("reasons = %q, expected %q", actual, expected.getText("reasons"))
	}
}

func TestSkippedFilesDuplicatesAndNotesAreShown(t *testing.T) {
	f := generateChips(3, 100, 100, true).selectChips(0, 1, 2, 0)
	f.names[1], f.names[3] = "blank\xff", "again"
	clear(f.scans[1].Values)
	f.annotation.Notes = []string{"7 probes are only in the CDF."}
	report := f.runReport(t, f.newEngine(t, goengine.ModelRMA, func(o *goengine.Options) { o.SkipBad = true }))
	report.requireText(t, true, "1 more file could not be used.", "no cell has a positive value", report.Warnings[0], "7 probes are only in the CDF.")
	if !slices.Equal(report.getText("chip"), []string{"chip1", "chip3", "again"}) || !utf8.Valid(report.HTML) {
		t.Errorf("the chips are %q, or the page is not UTF-8", report.getText("chip"))
	}
}

func TestSimulatedChipsAreLabeled(t *testing.T) {
	for _, isPMOnly := range []bool{false, true} {
		options := simulate.DefaultOptions()
		options.PMOnly, options.Columns, options.Chips = isPMOnly, 170, 4
		f := simulateChips(t, options)
		f.annotation.ChipTypes = nil // as in a probe table
		f.runReport(t, f.newEngine(t, goengine.ModelCombined)).requireText(t, true, "Simulated chips.", "All 4 chips look sound.", ">Fit (R²)<", ">Detected<")
	}
}

func TestOnlyProbesCanBeMissing(t *testing.T) {
	f := generateChips(3, 100, 100, true)
	for _, probe := range f.annotation.Probes[9000:] {
		for _, scan := range f.scans {
			scan.Values[100*probe.PM.Y+probe.PM.X] = math.NaN()
		}
	}
	f.annotation.Probes = f.annotation.Probes[:9000]
	for _, probe := range f.annotation.Probes[:500] {
		f.scans[0].Values[100*probe.PM.Y+probe.PM.X] = math.NaN()
	}
	report := f.runReport(t, f.newEngine(t, goengine.ModelRMA))
	report.requirePassed(t, 1)
	report.requireText(t, true, "Its fraction of missing cells is 5.00%")
}

func TestUnusualDesignsAndMissingValues(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, setSize := range []int{1, 3, 6, 150, 900} {
		for _, chipCount := range []int{1, 2, 3, 6} {
			f := generateChips(chipCount, 30, 30, true)
			for i := range f.annotation.Probes {
				probe := &f.annotation.Probes[i]
				probe.Set = fmt.Sprint("set", i/setSize)
				for k, scan := range f.scans {
					if i < 6 || k == 0 && i < 12 || random.IntN(20) == 0 {
						scan.Values[30*probe.PM.Y+probe.PM.X] = math.NaN()
					}
				}
			}
			engine := f.newEngine(t, goengine.ModelNone)
			request := f.withColumn("group", "a b a b a b"[:2*chipCount-1])
			for _, request.Reference = range []*goengine.Reference{nil, f.freezeReference(t, engine).Reference} {
				report := f.runReport(t, engine, request)
				report.requireText(t, false, ">NaN", " NaN", "Inf<", "Inf,")
				if hasNUSE := !math.IsNaN(report.getMetric("nuse_median")[0]); hasNUSE != (chipCount >= 3 && setSize == 6) {
					t.Errorf("%d chips, sets of %d: NUSE = %v", chipCount, setSize, report.getMetric("nuse_median"))
				}
			}
		}
	}
}

func TestInvalidRequests(t *testing.T) {
	f := generateChips(3, 100, 100, true)
	engine, corrected := f.newEngine(t, goengine.ModelRMA), f.newBatch()
	corrected.Corrected = true
	if _, err := engine.Run(t.Context(), goengine.Request{Task: goengine.TaskReport, Batch: corrected}); !errors.Is(err, goengine.ErrOption) {
		t.Errorf("corrected chips: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := engine.Run(ctx, goengine.Request{Task: goengine.TaskReport, Batch: f.newBatch(), Progress: func(stage string, _, _ int) {
		if stage == "images" {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("after cancellation: %v", err)
	}
}
