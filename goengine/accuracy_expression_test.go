package goengine_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"psaa/goengine"
	"psaa/goengine/assess"
	"psaa/goengine/chip"
	"psaa/goengine/internal/stats"
	"psaa/goengine/simulate"
	"psaa/goengine/table"
)

// computeMainExpression returns the default expression values of the main sets. With splitSets, each set has
// a row for each half of its probes, in the annotation's order; the background is that of the complete sets.
func (e *experiment) computeMainExpression(t *testing.T, splitSets bool) *table.Table {
	sizes, indices, isMain := map[string]int{}, map[string]int{}, map[string]bool{}
	var targets []chip.Target
	for _, probe := range e.annotation.Probes {
		sizes[probe.Set]++
		isMain[probe.Set] = probe.Category == "" || probe.Category == "main"
		targets = append(targets, chip.Target{Name: probe.Set, PM: probe.PM})
	}
	if splitSets {
		e = e.transformProbes(func(probe *chip.Probe) bool {
			set := probe.Set
			probe.Set += []string{"\t1", "\t2"}[2*indices[set]/sizes[set]]
			indices[set]++
			return true
		})
		e.annotation.Targets = targets
	}
	all, values := e.run(t, goengine.DefaultOptions(), goengine.TaskExpression), table.New("expression")
	for row, name := range all.Columns[0].Text {
		if set, _, _ := strings.Cut(name, "\t"); isMain[set] {
			fields := []table.Field{table.NewField("probeset", set)}
			for _, chipName := range e.names {
				fields = append(fields, table.NewField(chipName, all.getValues(chipName)[row]))
			}
			values.Append(fields...)
		}
	}
	return values
}

func requireWithin(t *testing.T, name string, value float64, bound [2]float64) {
	t.Helper()
	if t.Logf("%s: %.4f", name, value); !(value >= bound[0] && value <= bound[1]) {
		t.Errorf("%s is outside %v", name, bound)
	}
}

func getProfile(values *table.Table, row int) (profile []float64) {
	for _, column := range values.Columns[1:] {
		profile = append(profile, column.Floats[row])
	}
	return profile
}

func TestBrainExpression(t *testing.T) {
	t.Parallel()
	e := loadRealChips(t, "brain-u95av2", u95Table)
	values, sexes := e.computeMainExpression(t, false), e.readSheet(t, "brain-u95av2/samples.tsv").Column("sex").Text
	var foldChanges, effects []float64
	for _, set := range []string{"38446_at", "37583_at", "35885_at"} {
		bySex := map[string][]float64{}
		for chipIndex, value := range getProfile(values, slices.Index(values.Columns[0].Text, set)) {
			bySex[sexes[chipIndex]] = append(bySex[sexes[chipIndex]], value)
		}
		foldChange := math.Abs(stat.Mean(bySex["M"], nil) - stat.Mean(bySex["F"], nil))
		pooledSD := math.Sqrt((stat.Variance(bySex["M"], nil) + stat.Variance(bySex["F"], nil)) / 2)
		foldChanges, effects = append(foldChanges, foldChange), append(effects, foldChange/pooledSD)
	}
	requireWithin(t, "sex_fc", stat.GeometricMean(foldChanges, nil), atLeast(1.45))
	requireWithin(t, "sex_effect", stat.GeometricMean(effects, nil), atLeast(5.9))
	requireScores(t, assess.Request{Kind: assess.KindHalves, Values: e.computeMainExpression(t, true)}, bounds{"half_match": atLeast(0.044)})

	engine := e.openEngine(t, goengine.DefaultOptions())
	for _, indices := range [][]int{{0, 1, 3}, {0, 1, 3, 4, 6}} {
		values := e.selectChips(indices...).runEngine(t, engine, goengine.TaskExpression)
		tiedCount := 0
		for row := range values.Len() {
			if profile := getProfile(values.Table, row); slices.Max(profile)-slices.Min(profile) < 1e-9 {
				tiedCount++
			}
		}
		requireWithin(t, "tied fraction", float64(tiedCount)/float64(values.Len()), atMost(0.001))
	}
}

var replicateGroups = []string{"K562", "K562", "reference", "reference", "reference"}

func TestReplicateExpression(t *testing.T) {
	t.Parallel()
	e := loadRealChips(t, "replicates-u95av2", u95Table)
	requireScores(t, assess.Request{Kind: assess.KindHalves, Values: e.computeMainExpression(t, true), Groups: replicateGroups}, bounds{"half_fc_r": atLeast(0.90)})
	requireScores(t, assess.Request{Kind: assess.KindReplicates, Values: e.computeMainExpression(t, false), Groups: replicateGroups}, bounds{"rep_sd": atMost(0.105)})

	var values, standardErrors [][]float64
	must(e.openEngine(t, goengine.DefaultOptions()).Run(t.Context(), goengine.Request{
		Task: goengine.TaskExpression, Batch: e.newBatch(), Emit: func(result goengine.Result) error {
			values, standardErrors = append(values, slices.Clone(result.Values)), append(standardErrors, slices.Clone(result.StandardErrors))
			return nil
		},
	}))(t)
	var coverages []float64
	for _, pair := range [][2]int{{0, 1}, {2, 3}, {2, 4}, {3, 4}} {
		coveredCount := 0
		for set, value := range values[pair[0]] {
			if math.Abs(value-values[pair[1]][set]) < 1.96*math.Hypot(standardErrors[pair[0]][set], standardErrors[pair[1]][set]) {
				coveredCount++
			}
		}
		coverages = append(coverages, float64(coveredCount)/float64(len(values[0])))
	}
	t.Logf("coverage by pair: %.3f", coverages)
	requireWithin(t, "coverage", stat.Mean(coverages, nil), [2]float64{0.90, 0.98})
}

func TestClariomSExpression(t *testing.T) {
	t.Parallel()
	e := loadRealChips(t, "clariom-s", clariomTable)
	groups := []string{"control", "control", "control", "knockdown", "knockdown", "knockdown"}
	requireScores(t, assess.Request{Kind: assess.KindHalves, Values: e.computeMainExpression(t, true), Groups: groups}, bounds{"half_fc_r": atLeast(0.57)})
}

// measureSharedChange doubles the signal of one set in period on the chips at changedIndices. It returns how much that
// moves the median log2 fold change of the changed and of the other sets, among those well above the background.
func (e *experiment) measureSharedChange(t *testing.T, model string, period int, changedIndices ...int) (changed, unchanged float64) {
	engine := e.openEngine(t, goengine.DefaultOptions())
	design, backgrounds := engine.GetDesign(), e.runEngine(t, engine, goengine.TaskBackground)
	levels := e.runEngine(t, engine, goengine.TaskExpression).getValues(e.names[0])
	indices := make([]int, len(e.names))
	for i := range indices {
		indices[i] = i
	}
	modified := e.selectChips(indices...)
	for _, chipIndex := range changedIndices {
		values := modified.scans[chipIndex].Values
		for row, level := range backgrounds.getValues(e.names[chipIndex]) {
			if cell := design.PM[design.RowProbe[row]]; int(design.RowSet[row])%period == 0 {
				values[cell] += max(values[cell]-level, 0)
			}
		}
	}
	engine = e.openEngine(t, newOptions(model))
	before, after := e.runEngine(t, engine, goengine.TaskExpression), modified.runEngine(t, engine, goengine.TaskExpression)
	sorted := slices.Sorted(slices.Values(levels))
	var shifts [2][]float64
	for set, level := range levels {
		if level < sorted[len(sorted)*3/4] || level > sorted[len(sorted)*19/20] {
			continue
		}
		var byGroup [2][]float64
		for chipIndex, name := range e.names {
			group := 0
			if slices.Contains(changedIndices, chipIndex) {
				group = 1
			}
			byGroup[group] = append(byGroup[group], after.getValues(name)[set]-before.getValues(name)[set])
		}
		shifts[min(set%period, 1)] = append(shifts[min(set%period, 1)], stat.Mean(byGroup[1], nil)-stat.Mean(byGroup[0], nil))
	}
	return stats.Median(shifts[0]), stats.Median(shifts[1])
}

func TestChangeInAThirdOfTheSetsSurvives(t *testing.T) {
	t.Parallel()
	for name, load := range map[string]func(t *testing.T) *experiment{
		"replicates": func(t *testing.T) *experiment {
			return loadRealChips(t, "replicates-u95av2", u95Table).selectChips(2, 3, 4)
		},
		"simulated": func(t *testing.T) *experiment {
			return simulateChips(t, func(o *simulate.Options) { o.Sets = 3000 }).selectChips(0, 2, 4, 6)
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := load(t)
			changedIndices := []int{1, 3}[:len(e.names)/2]
			// The same change in few sets shows the response that normalization cannot affect.
			rare, _ := e.measureSharedChange(t, goengine.ModelCombined, 30, changedIndices...)
			changed, unchanged := e.measureSharedChange(t, goengine.ModelCombined, 3, changedIndices...)
			rmaChanged, rmaUnchanged := e.measureSharedChange(t, goengine.ModelRMA, 3, changedIndices...)
			t.Logf("in 1 of 30 sets: %.3f; in a third: %.3f; rma: %.3f, and %.3f in the others", rare, changed, rmaChanged, rmaUnchanged)
			requireWithin(t, "retained fraction", changed/rare, [2]float64{0.85, 1.1})
			requireWithin(t, "shift of the other sets", unchanged, [2]float64{-0.12, 0.12})
		})
	}
}

// Lim et al. (2007), Bioinformatics 23:i282, permuted the probe pairs of each array to expose spurious correlations.
func TestPermutedRealChipsCorrelateNoMoreThanTwiceRMA(t *testing.T) {
	t.Parallel()
	e := loadRealChips(t, "brain-u95av2", u95Table).selectChips(0, 1, 2, 3, 4, 5, 6)
	design, random := e.openEngine(t, newOptions(goengine.ModelRMA)).GetDesign(), rand.New(rand.NewPCG(7, 7))
	for _, scan := range e.scans {
		random.Shuffle(design.ProbeCount(), func(i, j int) {
			for _, cells := range [][]int32{design.PM, design.MM} {
				if cells[i] != chip.NoCell && cells[j] != chip.NoCell {
					scan.Values[cells[i]], scan.Values[cells[j]] = scan.Values[cells[j]], scan.Values[cells[i]]
				}
			}
		})
	}
	computeCorrelatedFraction := func(model string) float64 {
		const setCount = 2000
		options := newOptions(model)
		options.TrustAnnotation = true
		values := e.run(t, options, goengine.TaskExpression)
		var profiles [][]float64
		correlatedCount := 0
		for row := range setCount {
			profile := getProfile(values.Table, row*values.Len()/setCount)
			floats.AddConst(-stat.Mean(profile, nil), profile)
			floats.Scale(1/floats.Norm(profile, 2), profile)
			for _, other := range profiles {
				if floats.Dot(profile, other) > 0.9 {
					correlatedCount++
				}
			}
			profiles = append(profiles, profile)
		}
		return float64(correlatedCount) / (setCount * (setCount - 1) / 2)
	}
	rma := computeCorrelatedFraction(goengine.ModelRMA)
	t.Logf("rma: %.4f", rma)
	requireWithin(t, "fraction of pairs with r > 0.9", computeCorrelatedFraction(goengine.ModelCombined), atMost(2*rma))
}
