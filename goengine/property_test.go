package goengine_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/chip"
	"psaa/goengine/simulate"
)

func listTasks(model string) []goengine.Task {
	if model == goengine.ModelRMA || model == goengine.ModelNone {
		return []goengine.Task{goengine.TaskCorrect, goengine.TaskExpression}
	}
	return []goengine.Task{goengine.TaskBackground, goengine.TaskCorrect, goengine.TaskExpression, goengine.TaskCalls}
}

// checkEveryTask runs check for every model and task, on paired and on PM-only chips.
func checkEveryTask(t *testing.T, check func(t *testing.T, e *experiment, options goengine.Options, task goengine.Task)) {
	for layout, pmOnly := range map[string]bool{"paired": false, "PM-only": true} {
		e := simulateChips(t, func(o *simulate.Options) { o.PMOnly = pmOnly }).selectChips(0, 1, 2, 3)
		for _, model := range goengine.Models {
			if pmOnly && model == goengine.ModelNeighbor {
				continue
			}
			for _, task := range listTasks(model) {
				t.Run(layout+"/"+model+"/"+string(task), func(t *testing.T) {
					t.Parallel()
					check(t, e, newOptions(model), task)
				})
			}
		}
	}
}

func TestThreadCountChangesNothing(t *testing.T) {
	checkEveryTask(t, func(t *testing.T, e *experiment, options goengine.Options, task goengine.Task) {
		options.Threads = 1
		expected := e.run(t, options, task)
		options.Threads = 5
		requireClose(t, e.run(t, options, task), expected, 0)
	})
}

func TestChipOrderAndBatchCompositionChangeNothing(t *testing.T) {
	checkEveryTask(t, func(t *testing.T, e *experiment, options goengine.Options, task goengine.Task) {
		engine := e.openEngine(t, options)
		expected := e.runEngine(t, engine, task)
		if task == goengine.TaskExpression {
			// Sums over chips are in single precision, and their rounding depends on the order.
			requireClose(t, e.selectChips(2, 0, 3, 1).runEngine(t, engine, task), expected, 1e-5)
			return
		}
		requireClose(t, e.selectChips(3, 1).runEngine(t, engine, task), expected, 0)
		requireClose(t, e.selectChips(2).runEngine(t, engine, task), expected, 0)
	})
}

func TestProbeOrderChangesNothing(t *testing.T) {
	checkEveryTask(t, func(t *testing.T, e *experiment, options goengine.Options, task goengine.Task) {
		expected := e.run(t, options, task)
		order := rand.New(rand.NewPCG(7, 7)).Perm(len(e.annotation.Probes))
		shuffled := e.transformProbes(func(*chip.Probe) bool { return true })
		shuffled.annotation.Probes = permute(e.annotation.Probes, order)
		if task == goengine.TaskBackground || task == goengine.TaskCorrect {
			for _, name := range e.names {
				copy(expected.getValues(name), permute(expected.getValues(name), order))
			}
		}
		requireClose(t, shuffled.run(t, options, task), expected, 0)
	})
}

func permute[T any](values []T, order []int) []T {
	result := make([]T, len(values))
	for i, from := range order {
		result[i] = values[from]
	}
	return result
}

func TestScannerUnitsOnlyRescale(t *testing.T) {
	checkEveryTask(t, func(t *testing.T, e *experiment, options goengine.Options, task goengine.Task) {
		engine := e.openEngine(t, options)
		expected := e.runEngine(t, engine, task)
		for _, factor := range []float64{0.037, 1234.5} {
			scaled := e.selectChips(0, 1, 2, 3)
			for _, scan := range scaled.scans {
				for cell := range scan.Values {
					scan.Values[cell] *= factor
				}
			}
			actual := scaled.runEngine(t, engine, task)
			for _, name := range e.names {
				for row := range actual.getValues(name) {
					switch task {
					case goengine.TaskBackground, goengine.TaskCorrect:
						actual.getValues(name)[row] /= factor
					case goengine.TaskExpression:
						actual.getValues(name)[row] -= math.Log2(factor)
					}
				}
			}
			requireClose(t, actual, expected, 1e-3)
		}
	})
}

func TestResultsAreFiniteAndInRange(t *testing.T) {
	checkEveryTask(t, func(t *testing.T, e *experiment, options goengine.Options, task goengine.Task) {
		values := e.selectChips(0).run(t, options, task).getValues(e.names[0])
		minimum, maximum := slices.Min(values), slices.Max(values)
		ok := minimum < maximum && !math.IsInf(maximum-minimum, 0)
		switch task {
		case goengine.TaskBackground, goengine.TaskCorrect:
			ok = ok && minimum > 0
		case goengine.TaskCalls:
			ok = ok && minimum >= 0 && maximum <= 1
		}
		if !ok {
			t.Errorf("one chip alone gives values from %v to %v", minimum, maximum)
		}
	})
}

func TestCustomGroupingPreservesTheBackground(t *testing.T) {
	directory := t.TempDir()
	paths := must(simulate.Write(t.Context(), directory, simulate.DefaultOptions()))(t)[:1]
	probes := annotation.File{Path: filepath.Join(directory, "probes.tsv")}
	original := loadChips(t, newFileInput(annotation.RoleProbes, probes.Path), paths)

	const omittedCount = 1500
	custom := &chip.Annotation{}
	for row, probe := range original.annotation.Probes[omittedCount:] {
		custom.Probes = append(custom.Probes, chip.Probe{Set: fmt.Sprint("gene", row/27), PM: probe.PM})
	}
	regrouped := original.selectChips(0)
	regrouped.annotation = must(annotation.Read(annotation.Input{Files: map[annotation.Role]annotation.File{annotation.RoleProbes: probes}, Grouping: custom}))(t)
	for _, model := range []string{goengine.ModelCombined, goengine.ModelPSAA, goengine.ModelNM, goengine.ModelNeighbor} {
		expected := original.run(t, newOptions(model), goengine.TaskBackground).getValues(original.names[0])[omittedCount:]
		if actual := regrouped.run(t, newOptions(model), goengine.TaskBackground).getValues(original.names[0]); !slices.Equal(actual, expected) {
			t.Errorf("the background of %s changed", model)
		}
	}
}

// Lim et al. (2007) found that gcrma made probe sets correlate on arrays whose probes had been shuffled.
func TestPermutedArraysGiveNoCorrelation(t *testing.T) {
	const chipCount, pairCount = 20, 4000
	e := loadRealChips(t, "binary-u95av2", u95Table).selectChips(make([]int, chipCount)...)
	random := rand.New(rand.NewPCG(2007, 1))
	design := e.openEngine(t, newOptions(goengine.ModelNone)).GetDesign()
	for i, scan := range e.scans {
		e.names[i] += string(rune('a' + i))
		random.Shuffle(design.ProbeCount(), func(a, b int) {
			for _, kind := range [][]int32{design.PM, design.MM} {
				scan.Values[kind[a]], scan.Values[kind[b]] = scan.Values[kind[b]], scan.Values[kind[a]]
			}
		})
	}
	options := goengine.DefaultOptions()
	options.TrustAnnotation = true
	actual := e.run(t, options, goengine.TaskExpression)
	getProfile := func(set int) (values []float64) {
		for _, name := range e.names {
			values = append(values, actual.getValues(name)[set])
		}
		return values
	}
	var correlations []float64
	for _, set := range random.Perm(actual.Len() - 1)[:pairCount] {
		correlations = append(correlations, stat.Correlation(getProfile(set), getProfile(set+1), nil))
	}
	mean, sd := stat.MeanStdDev(correlations, nil)
	if nullSD := 1 / math.Sqrt(chipCount-1); !(math.Abs(mean) < 0.02 && sd < 1.1*nullSD) {
		t.Errorf("correlations have mean %v and SD %v; by chance they have 0 and %v", mean, sd, nullSD)
	}
}
