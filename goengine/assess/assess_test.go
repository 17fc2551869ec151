package assess

import (
	"math"
	"strings"
	"testing"

	"psaa/goengine/table"
)

func newTwoChipTable(sets string, a, b []float64) *table.Table {
	return table.New("", table.Text("probeset", strings.Fields(sets)), table.Floats("a.CEL", a), table.Floats("b.CEL", b))
}

// The sheet lists b first: chips are matched by name.
var concentrations = table.New("", table.Text("filenames", []string{"b.CEL", "a.CEL"}),
	table.Floats("X1_at", []float64{2, 1}), table.Ints("high", []int32{16, 8}), table.Floats("off", []float64{64, 0}))

func requireScores(t *testing.T, request Request, expected map[string]float64) {
	t.Helper()
	scores, err := Score(request)
	if err != nil {
		t.Fatal(err)
	}
	for name, value := range expected {
		column := scores.Column(name)
		actual := column.Floats
		if actual == nil {
			actual = []float64{float64(column.Ints[0])}
		}
		if !(math.Abs(actual[0]-value) < 1e-12) {
			t.Errorf("%s is %v, expected %v", name, actual[0], value)
		}
	}
}

func TestBackgroundScoresOnExamples(t *testing.T) {
	const sets, e = "AFFX-MurFAS_at AFFX-YEL1_at off gene", math.E
	requireScores(t, Request{
		Kind: KindBackground, Concentrations: concentrations,
		Values: newTwoChipTable(sets, []float64{1, 1, 2, 1}, []float64{1, 1, 6, 1}),
		PM:     newTwoChipTable(sets, []float64{e, 1, 2, 99}, []float64{e * e, math.NaN(), 99, 99}),
	}, map[string]float64{"d": (1 + 0 + 0 + 4) / 4.0, "leak": 3, "probes": 4})
}

func TestExpressionScoresOnExamples(t *testing.T) {
	// The nulls change by 0, 0.2 and -0.6; the two-fold spikes by 0.5 (low) and 1.
	requireScores(t, Request{
		Kind: KindExpression, Concentrations: concentrations,
		Values: newTwoChipTable("1_at high off n1 n2 n3 AFFX-x", []float64{0, 2.5, 0, 5, 5, 5, 0}, []float64{0.5, 3.5, 9, 5, 5.2, 4.4, 9}),
	}, map[string]float64{"auc": 5.0 / 6, "low_auc": 2.0 / 3, "null_999": 0.6, "slope": 0.9, "low_slope": 0.5, "ties": 1.0 / 3, "pairs": 1})
}

func TestDetectionAndControlScoresOnExamples(t *testing.T) {
	values := newTwoChipTable("1_at high off none", []float64{0.05, 0, 0.01, 0.5}, []float64{0.03, 0, 0, 0.03})
	requireScores(t, Request{Kind: KindDetection, Values: values, Concentrations: concentrations, AbsentSets: []string{"none"}},
		map[string]float64{"low_detected": 1, "low_spikes": 2, "absent_detected": 2, "absent_sets": 3})
	requireScores(t, Request{Kind: KindControls, Values: values, Positive: []string{"none"}, Negative: []string{"1_at", "off"}},
		map[string]float64{"auc": (1 + 0.75) / 2})
}

func TestInvalidRequestsNameTheCause(t *testing.T) {
	values := newTwoChipTable("1_at n", []float64{1, 2}, []float64{2, 2})
	for cause, request := range map[string]Request{
		"probeset":       {Kind: KindExpression},
		"no score":       {Kind: "unknown", Values: values},
		"PM":             {Kind: KindBackground, Values: values},
		"concentrations": {Kind: KindExpression, Values: values},
		"c.CEL":          {Kind: KindExpression, Values: values, Concentrations: concentrations, Pairs: [][2]string{{"a.CEL", "c.CEL"}}},
		"not a p-value":  {Kind: KindDetection, Values: values},
		"in log2":        {Kind: KindExpression, Values: newTwoChipTable("1_at n", []float64{100, 200}, []float64{200, 200}), Concentrations: concentrations},
		"controls":       {Kind: KindControls, Values: values},
	} {
		if _, err := Score(request); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%v, expected an error about %s", err, cause)
		}
	}
}

func TestSpikeColumnsMatchDespiteCaseAndRNames(t *testing.T) {
	sets := []string{"1708_at", "AFFX-BioB-5_at"}
	for name, expected := range map[string]string{"1708_AT": sets[0], "X1708_at": sets[0], " 1708_at": sets[0], "AFFX.BioB.5_at": sets[1], "1709_at": ""} {
		if actual := findSpikedSet(sets, name); actual != expected {
			t.Errorf("%q matches %q; expected %q", name, actual, expected)
		}
	}
	warnings := ListSpikeWarnings(concentrations, []string{"1_AT", "high"})
	if len(warnings) != 1 || !strings.Contains(warnings[0], `"off"`) {
		t.Errorf("warnings are %q; expected one that names the column off", warnings)
	}
}

func TestReplicateScoreOnExample(t *testing.T) {
	// The variances are 2 and 0.
	requireScores(t, Request{Kind: KindReplicates, Groups: []string{"x", "x"}, Values: newTwoChipTable("a b AFFX-c", []float64{1, 5, 0}, []float64{3, 5, 9})},
		map[string]float64{"rep_sd": 1})
}

func TestHalfScoresOnExample(t *testing.T) {
	// Each set is high on one chip. The halves of the last two sets are swapped.
	values := table.New("", table.Text("probeset", strings.Fields("a b c d a b c d")))
	for chip := range 8 {
		column := make([]float64, 8)
		if chip < 4 {
			column[chip], column[4+[]int{0, 1, 3, 2}[chip]] = 1, 1
		}
		values.Columns = append(values.Columns, table.Floats(string(rune('A'+chip)), column))
	}
	// The fold changes are (1, 0, -1, 0) and (1, 0, 0, -1).
	requireScores(t, Request{Kind: KindHalves, Values: values, Groups: []string{"x", "", "y", "", "", "", "", ""}},
		map[string]float64{"half_match": 0.5, "half_fc_r": 0.5})
}
