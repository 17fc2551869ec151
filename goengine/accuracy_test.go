package goengine_test

import (
	"math"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat"

	"psaa/goengine"
	"psaa/goengine/assess"
	"psaa/goengine/samplesheet"
	"psaa/goengine/table"
	"psaa/internal/shareddata"
)

// The accuracy tests check lower bounds for the default settings. With -v they print the figures of docs/accuracy.md.

type bounds map[string][2]float64

func atLeast(value float64) [2]float64 { return [2]float64{value, math.Inf(1)} }
func atMost(value float64) [2]float64  { return [2]float64{0, value} }

func requireScores(t *testing.T, request assess.Request, expected bounds) map[string]float64 {
	t.Helper()
	scores := map[string]float64{}
	for _, column := range must(assess.Score(request))(t).Columns {
		if column.Ints != nil {
			scores[column.Name] = float64(column.Ints[0])
		} else {
			scores[column.Name] = column.Floats[0]
		}
	}
	t.Log(request.Kind, scores)
	for name, bound := range expected {
		if value, exists := scores[name]; !exists || !(value >= bound[0] && value <= bound[1]) {
			t.Errorf("%s is %v, outside %v", name, value, bound)
		}
	}
	return scores
}

func (e *experiment) readSheet(t *testing.T, name string) *table.Table {
	return must(samplesheet.Read(samplesheet.File{Path: shareddata.Path(t, "data/"+name)}, e.names))(t)
}

func (e *experiment) getRawPM(t *testing.T) *table.Table {
	return e.run(t, newOptions(goengine.ModelNone), goengine.TaskCorrect).Table
}

func TestLatinSquare(t *testing.T) {
	t.Parallel()
	e := loadRealChips(t, "latin-square-u95a", u95Table)
	engine := e.openEngine(t, goengine.DefaultOptions())
	newRequest := func(kind string, values results) assess.Request {
		return assess.Request{Kind: kind, Values: values.Table, PM: e.getRawPM(t), Concentrations: e.readSheet(t, "latin-square-u95a/concentrations_pM.tsv")}
	}
	requireScores(t, newRequest(assess.KindBackground, e.runEngine(t, engine, goengine.TaskBackground)), bounds{"d": atMost(0.066), "leak": atMost(1.2)})
	requireScores(t, newRequest(assess.KindExpression, e.runEngine(t, engine, goengine.TaskExpression)), bounds{
		"auc": atLeast(0.80), "low_auc": atLeast(0.58), "null_999": atMost(0.45), "slope": atLeast(0.75), "low_slope": atLeast(0.55), "ties": atMost(0),
	})
	requireScores(t, newRequest(assess.KindDetection, e.runEngine(t, engine, goengine.TaskCalls)), bounds{
		"low_detected": atLeast(10), "low_spikes": {12, 12}, "absent_detected": atMost(4), "absent_sets": {74, 74},
	})

	// The papers' models score above rma, and their calls keep their false positive rate.
	for _, model := range []string{goengine.ModelPSAA, goengine.ModelNM, goengine.ModelNeighbor} {
		t.Log(model)
		engine := e.openEngine(t, newOptions(model))
		requireScores(t, newRequest(assess.KindExpression, e.runEngine(t, engine, goengine.TaskExpression)), bounds{"auc": atLeast(0.61), "low_slope": atLeast(0.28), "ties": atMost(0)})
		requireScores(t, newRequest(assess.KindDetection, e.runEngine(t, engine, goengine.TaskCalls)), bounds{"absent_detected": atMost(7)})
	}

	// The scorer reproduces the scores that were measured independently on affy's output.
	for model, published := range map[string]map[string]float64{
		goengine.ModelNone: {"auc": 0.783, "low_auc": 0.421, "null_999": 0.270, "slope": 0.531, "low_slope": 0.174, "ties": 0},
		goengine.ModelRMA:  {"auc": 0.609, "low_auc": 0.440, "null_999": 0.578, "slope": 0.627, "low_slope": 0.272, "ties": 0},
	} {
		expected := bounds{}
		for name, value := range published {
			expected[name] = [2]float64{value - 0.0006, value + 0.0006}
		}
		requireScores(t, newRequest(assess.KindExpression, e.run(t, newOptions(model), goengine.TaskExpression)), expected)
	}
}

func TestBrain(t *testing.T) {
	t.Parallel()
	e := loadRealChips(t, "brain-u95av2", u95Table)
	engine := e.openEngine(t, goengine.DefaultOptions())
	background := e.runEngine(t, engine, goengine.TaskBackground)
	requireScores(t, assess.Request{Kind: assess.KindBackground, Values: background.Table, PM: e.getRawPM(t)}, bounds{"d": atMost(0.080)})
	requireScores(t, assess.Request{Kind: assess.KindDetection, Values: e.runEngine(t, engine, goengine.TaskCalls).Table}, bounds{"absent_detected": atMost(11)})

	bySex := map[string][]float64{}
	for chip, sex := range e.readSheet(t, "brain-u95av2/samples.tsv").Column("sex").Text {
		var onY, all []float64
		for row, set := range background.Column("probeset").Text {
			all = append(all, math.Log(background.getValues(e.names[chip])[row]))
			if set == "41214_at" || set == "38355_at" {
				onY = append(onY, all[row])
			}
		}
		bySex[sex] = append(bySex[sex], stat.Mean(onY, nil)-stat.Mean(all, nil))
	}
	ratio := math.Exp(stat.Mean(bySex["M"], nil) - stat.Mean(bySex["F"], nil))
	if t.Logf("background of the Y genes, men over women: %.3f", ratio); !(math.Abs(ratio-1) < 0.1) {
		t.Error("the background depends on the signal")
	}
}

func TestClariomS(t *testing.T) {
	t.Parallel()
	e := loadRealChips(t, "clariom-s", clariomTable)
	controls := assess.Request{Kind: assess.KindControls}
	for _, probe := range e.annotation.Probes {
		switch probe.Category {
		case "normgene->exon":
			controls.Positive = append(controls.Positive, probe.Set)
		case "normgene->intron":
			controls.Negative = append(controls.Negative, probe.Set)
		}
	}
	controls.Values = e.run(t, newOptions(goengine.ModelRMA), goengine.TaskExpression).Table
	rma := requireScores(t, controls, nil)
	controls.Values = e.run(t, goengine.DefaultOptions(), goengine.TaskExpression).Table
	requireScores(t, controls, bounds{"auc": atLeast(rma["auc"])})

	controlCount := 0
	for i := range e.annotation.Probes {
		if probe := &e.annotation.Probes[i]; probe.Control {
			if controlCount++; controlCount%2 == 0 {
				probe.Control, probe.Category, probe.Set = false, "main", "held out "+strconv.Itoa(controlCount/20)
			}
		}
	}
	background := e.run(t, goengine.DefaultOptions(), goengine.TaskBackground)
	requireScores(t, assess.Request{Kind: assess.KindBackground, Values: background.Table, PM: e.getRawPM(t), Absent: "^held out"}, bounds{"r2": atLeast(0.70)})
}
