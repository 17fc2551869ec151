package goengine_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/analysis"
	"psaa/goengine/background"
	"psaa/goengine/background/affinity"
	"psaa/goengine/chip"
	"psaa/goengine/fold"
	"psaa/goengine/samplesheet"
	"psaa/goengine/simulate"
	"psaa/goengine/table"
	"psaa/internal/shareddata"
)

func getAnalysisTables(t *testing.T, engine *goengine.Engine, e *experiment, a goengine.Analysis) ([]*table.Table, error) {
	summary, err := engine.Run(t.Context(), goengine.Request{Task: goengine.TaskAnalyse, Batch: e.newBatch(), Analysis: a})
	if err != nil {
		return nil, err
	}
	return summary.Tables, nil
}

func runAnalysis(t *testing.T, engine *goengine.Engine, e *experiment, a goengine.Analysis) map[string]*table.Table {
	t.Helper()
	tables := map[string]*table.Table{}
	for _, result := range must(getAnalysisTables(t, engine, e, a))(t) {
		tables[result.Name] = result
	}
	return tables
}

func checkNumbers(t *testing.T, actual *table.Table, column string, tolerance float64, expected map[int]float64) {
	t.Helper()
	for row, value := range expected {
		if number := actual.Column(column).Floats[row]; !(math.Abs(number-value) <= tolerance) {
			t.Errorf("%s: %s is %v in row %d, expected %v", actual.Name, column, number, row, value)
		}
	}
}

func TestAnalysesHaveTheirColumnsAndIgnoreTheThreadCount(t *testing.T) {
	columns := map[string][]string{
		"linear":    {"linear: chip probe_type predictor scale probes intercept slope r2 p_value"},
		"search":    {"search: chip tb cutoff r2", "search_best: chip tb cutoff r2 r2_psaa r2_nm"},
		"shuffle":   {"shuffle: chip folds varied tb cutoff r2", "shuffle_gain: chip folds r2 r2_nm gain"},
		"gain":      {"gain: chip probe_type probes r2_nm r2_psaa", "gain_summary: probe_type chips probes nm_mean nm_sd psaa_mean psaa_sd v p_value"},
		"affinity":  {"affinity: chip model probe_type position base affinity"},
		"identity":  {"identity: dx dy pairs identity chance", "composition: base share"},
		"profile":   {"profile: chip probeset probe x y series intensity"},
		"deviation": {"deviation: chip method probes d", "deviation_summary: method chips probes d"},
		"stacking": {
			"strengths: chip dinucleotide strength", "weights: chip parameter weight",
			"stacking: dinucleotide dG strength sd", "stacking_fit: chips r intercept slope",
		},
	}
	for _, pmOnly := range []bool{false, true} {
		e := simulateChips(t, func(o *simulate.Options) { o.Sets, o.Chips, o.PMOnly = 200, 2, pmOnly })
		serial := newOptions(goengine.ModelNone)
		serial.Threads = 1
		serialEngine, parallelEngine := e.openEngine(t, serial), e.openEngine(t, newOptions(goengine.ModelNM))
		for _, entry := range goengine.Analyses {
			a := goengine.Analysis{Kind: entry.Kind}
			if a.Kind == "profile" || a.Kind == "deviation" {
				a.Sets = []string{"spike01_at"}
			}
			tables, err := getAnalysisTables(t, serialEngine, e, a)
			if pmOnly && a.Kind == "stacking" && errors.Is(err, background.ErrUnsupportedDesign) {
				continue
			}
			var actual []string
			for i, repeated := range must(getAnalysisTables(t, parallelEngine, e, a))(t) {
				if err != nil || fmt.Sprint(repeated) != fmt.Sprint(tables[i]) {
					t.Fatalf("%s differs between two engines: %v", repeated.Name, err)
				}
				names := []string{repeated.Name + ":"}
				for _, column := range repeated.Columns {
					names = append(names, column.Name)
				}
				actual = append(actual, strings.Join(names, " "))
			}
			if !slices.Equal(actual, columns[a.Kind]) {
				t.Errorf("%s gives %q", a.Kind, actual)
			}
		}
	}
}

func TestProfileFollowsTheBackgroundAndSeedsMatter(t *testing.T) {
	e := simulateChips(t).selectChips(0)
	engine := e.openEngine(t, newOptions(goengine.ModelPSAA))
	profile := runAnalysis(t, engine, e, goengine.Analysis{Kind: "profile", Sets: []string{"spike01_at", "spike01_at"}})["profile"]
	first := slices.Index(profile.Column("series").Text, "psaa")
	expected := e.runEngine(t, engine, goengine.TaskBackground).getValues(e.names[0])[:11]
	if actual := profile.Column("intensity").Floats[first:][:11]; profile.Len() != 7*11 || !slices.Equal(actual, expected) {
		t.Errorf("%d rows, with psaa at %v, expected %v", profile.Len(), actual, expected)
	}
	computeShuffledR2 := func(seed uint64) float64 {
		return runAnalysis(t, engine, e, goengine.Analysis{Kind: "shuffle", Seed: seed})["shuffle_gain"].Column("r2").Floats[1]
	}
	if computeShuffledR2(1) == computeShuffledR2(2) {
		t.Error("two seeds give the same result")
	}
}

func TestShuffleIsCanceledWithinAChip(t *testing.T) {
	e := simulateChips(t).selectChips(0)
	ctx, cancel := context.WithCancel(t.Context())
	prepared, err := analysis.New(ctx, analysis.Request{Kind: "shuffle", Seed: 1}, analysis.Config{
		Design: e.openEngine(t, newOptions(goengine.ModelNone)).GetDesign(), Attenuation: affinity.DefaultAttenuation,
		EnergyModel: must(fold.NewModel(fold.GetDefaultParameters(), fold.Standard))(t),
	})
	cancel()
	var scan chip.ValidatedScan
	if err := errors.Join(err, scan.Validate(&e.scans[0])); err != nil {
		t.Fatal(err)
	}
	if err := prepared.Measure(&scan, new(analysis.Workspace)); !errors.Is(err, context.Canceled) {
		t.Errorf("the chip ended with %v", err)
	}
}

func TestInvalidAnalysesAreRejected(t *testing.T) {
	e := simulateChips(t).selectChips(0)
	engine := e.openEngine(t, newOptions(goengine.ModelNM))
	for message, a := range map[string]goengine.Analysis{
		"one of linear, search": {Kind: "table9"},
		"raw or log":            {Kind: "linear", Scale: "sqrt"},
		"names of the probe":    {Kind: "profile"},
		`no probe set "nil_at"`: {Kind: "deviation", Sets: []string{"nil_at"}},
		"known to be absent":    {Kind: "deviation"},
		"bad option: absent":    {Kind: "deviation", Absent: "("},
		"set one of them":       {Kind: "deviation", Absent: "AFFX", Sets: []string{"spike01_at"}},
		"linear, not gain":      {Kind: "gain", Scale: "log"},
		"deviation, not gain":   {Kind: "gain", Sets: []string{"spike01_at"}},
		"deviation, not linear": {Kind: "linear", Absent: "AFFX"},
	} {
		_, err := getAnalysisTables(t, engine, e, a)
		requireError(t, err, message)
	}
}

func TestThePapersFindingsHoldOnTheU133AChip(t *testing.T) {
	e := loadRealChips(t, "latin-square-u133a", u133Table)
	engine := e.openEngine(t, newOptions(goengine.ModelNM))
	best := runAnalysis(t, engine, e, goengine.Analysis{Kind: "search"})["search_best"]
	checkNumbers(t, best, "tb", 0.1, map[int]float64{0: 0.35})
	checkNumbers(t, best, "cutoff", 0.5, map[int]float64{0: -3.6})

	gains := runAnalysis(t, engine, e, goengine.Analysis{Kind: "shuffle", Seed: 1})["shuffle_gain"].Column("gain").Floats
	if gains[0] < 0.014 || gains[1] > 0 || gains[2] > 0 {
		t.Errorf("true, shuffled and random folds gain %v", gains)
	}
	// The paper's R² for GC count, in PMs and MMs, and its identities at y-1, x+1 and y+1.
	linear := runAnalysis(t, engine, e, goengine.Analysis{Kind: "linear", Scale: "log"})["linear"]
	checkNumbers(t, linear, "r2", 0.01, map[int]float64{0: 0.02, 3: 0.12})
	identity := runAnalysis(t, engine, e, goengine.Analysis{Kind: "identity"})["identity"]
	checkNumbers(t, identity, "identity", 0.01, map[int]float64{1: 0.96, 4: 0.4829, 6: 0.3758})
}

func TestDeviationScoresRMAAsAffyDoes(t *testing.T) {
	e := loadRealChips(t, "latin-square-u95a", u95Table)
	sheet := annotation.File{Path: shareddata.Path(t, "data/latin-square-u95a/concentrations_pM.tsv")}
	a := goengine.Analysis{Kind: "deviation", Concentrations: must(samplesheet.Read(sheet, e.names))(t)}
	summary := runAnalysis(t, e.openEngine(t, newOptions(goengine.ModelNM)), e, a)["deviation_summary"]
	checkNumbers(t, summary, "d", 0.001, map[int]float64{slices.Index(summary.Column("method").Text, "rma"): 0.656})
}

func TestAnalysisReportsFallbackProbes(t *testing.T) {
	e := simulateChips(t).selectChips(0)
	e.annotation.Probes[0].Sequence = "ACGT"
	request := goengine.Request{Task: goengine.TaskAnalyse, Batch: e.newBatch(), Analysis: goengine.Analysis{Kind: "gain"}}
	if notes := must(e.openEngine(t, newOptions(goengine.ModelNM)).Run(t.Context(), request))(t).Notes; !containsMessage(notes, "fallback") {
		t.Errorf("notes %q", notes)
	}
}
