package quality

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"

	"psaa/goengine/chip"
)

// newExpression returns a design with the sets of levelByName and 100 others at the levels 0 to 9.9, and those levels by set.
func newExpression(t *testing.T, levelByName map[string]float64) (*chip.Design, []float64) {
	for i := range 100 {
		levelByName[fmt.Sprint("gene", i)] = float64(i) / 10
	}
	design := newDesign(t, 1, slices.Collect(maps.Keys(levelByName))...)
	var values []float64
	for _, name := range design.Sets {
		values = append(values, levelByName[name])
	}
	return design, values
}

func TestControlMetrics(t *testing.T) {
	for _, test := range []struct {
		name     string
		levels   map[string]float64
		metric   Metric
		expected float64
	}{
		{"human actin", map[string]float64{"AFFX-HSAC07/X00351_3_at": 12, "AFFX-HSAC07/X00351_5_at": 10, "AFFX-HSAC07/X00351_M_at": 1}, ActinRatio, 4},
		{"two species", map[string]float64{
			"AFFX-GapdhMur/M32599_3_at": 12, "AFFX-GapdhMur/M32599_5_at": 11, "AFFX-HUMGAPDH/M33197_3_at": 3, "AFFX-HUMGAPDH/M33197_5_at": 3,
		}, GAPDHRatio, 2},
		{"no 5' set", map[string]float64{"AFFX_Rat_GAPDH_3_at": 12}, GAPDHRatio, math.NaN()},
		{"one inversion", map[string]float64{"AFFX-BioB-3_at": 9, "AFFX-BioC-5_at": 8, "AFFX-BioDn-3_at": 10, "AFFX-CreX-3_at": 12}, HybridizationOrder, 5.0 / 6},
		{"poly-A", map[string]float64{"AFFX-r2-Bs-lys-3_at": 7, "AFFX-r2-Bs-phe-3_at": 8, "AFFX-r2-Bs-thr-3_s_at": 9, "AFFX-r2-Bs-dap-3_at": 11}, PolyAOrder, 1},
		{"not spiked", map[string]float64{"AFFX-LysX-3_at": 1, "AFFX-PheX-3_at": 2, "AFFX-ThrX-3_at": 3, "AFFX-DapX-3_at": 4}, PolyAOrder, math.NaN()},
	} {
		design, values := newExpression(t, test.levels)
		controls, profile := findControlSets(design), newProfile()
		if controls.measure(&profile, values); !scalar.Same(profile.Metrics[test.metric], test.expected) {
			t.Errorf("%s: metric = %g, expected %g", test.name, profile.Metrics[test.metric], test.expected)
		}
	}
}

func TestChipWithoutTheBatchSpikesIsFlagged(t *testing.T) {
	chips := newPassingChips(4)
	for i := range 3 {
		chips[i].Metrics[HybridizationOrder] = 1
	}
	markAbsentSpikes(chips, nil)
	flagOutliers(chips, nil)
	if !chips[3].IsFlaggedFor(HybridizationOrder) || !math.IsNaN(chips[3].Metrics[PolyAOrder]) {
		t.Errorf("metrics = %v, flags = %v", chips[3].Metrics, chips[3].Flags)
	}
}

func TestAUCCountsTiesAsHalf(t *testing.T) {
	if actual := computeAUC(slices.Repeat([]float64{2, 3}, 5), slices.Repeat([]float64{1, 2}, 5)); math.Abs(actual-0.875) > 1e-12 {
		t.Errorf("AUC = %g, expected 0.875", actual)
	}
}

func TestInferSex(t *testing.T) {
	for _, test := range []struct {
		name     string
		levels   map[string]float64
		symbols  map[string]string
		expected Sex
	}{
		{"male", map[string]float64{humanControlSet: 9, "201909_at": 9, "205000_at": 6}, nil, Male},
		{"female", map[string]float64{humanControlSet: 9, "201909_at": 4, "205000_at": 1}, nil, Female},
		{"mixture", map[string]float64{humanControlSet: 9, "201909_at": 9, "205000_at": 7, "221728_x_at": 9}, nil, ""},
		{"one gene", map[string]float64{humanControlSet: 9, "201909_at": 9}, nil, ""},
		{"yeast", map[string]float64{"6192_at": 9, "8653_at": 9}, nil, ""},
		{"mouse", map[string]float64{"a": 8, "b": 1, "c": 7}, map[string]string{"a": "Ddx3y", "b": "Ddx3y", "c": "Eif2s3y"}, Male},
	} {
		design, values := newExpression(t, test.levels)
		var symbols []string
		for _, name := range design.Sets {
			symbols = append(symbols, test.symbols[name])
		}
		if actual := findSexMarkers(design, symbols).inferSex(values); actual != test.expected {
			t.Errorf("%s: sex = %q, expected %q", test.name, actual, test.expected)
		}
	}
}
