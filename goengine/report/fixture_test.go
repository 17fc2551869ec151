package report_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/affy/cel"
	"psaa/goengine/chip"
	"psaa/goengine/simulate"
	"psaa/goengine/table"
	"psaa/internal/shareddata"
)

// fixture is a batch in memory.
type fixture struct {
	annotation *chip.Annotation
	names      []string
	scans      []chip.Intensities
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// dataset is a directory of real chips.
type dataset struct {
	directory, annotation string
	role                  annotation.Role
	model                 string
}

var (
	latinSquare     = dataset{"latin-square-u95a", "annotation/HG-U95Av2_probe_tab.gz", annotation.RoleProbes, goengine.ModelCombined}
	latinSquareU133 = dataset{"latin-square-u133a", "annotation/HG-U133A_entrez_probes.tsv.gz", annotation.RoleProbes, goengine.ModelCombined}
	brain           = dataset{"brain-u95av2", latinSquare.annotation, annotation.RoleProbes, goengine.ModelCombined}
	replicates      = dataset{"replicates-u95av2", latinSquare.annotation, annotation.RoleProbes, goengine.ModelCombined}
	clariom         = dataset{"clariom-s", "annotation/Clariom_S_Human_probes.tsv.gz", annotation.RoleProbes, goengine.ModelCombined}
	focus           = dataset{"hg-focus", "hg-focus/HG-Focus.zip", annotation.RoleCDF, goengine.ModelRMA}
	datasets        = []dataset{latinSquare, latinSquareU133, brain, replicates, clariom, focus}
)

var fixtureByDataset = map[dataset]fixture{}

// readChips returns chips that tests share. Those of selectChips may be modified.
func (d dataset) readChips(t testing.TB) fixture {
	t.Helper()
	if f, isCached := fixtureByDataset[d]; isCached {
		return f
	}
	files := map[annotation.Role]annotation.File{d.role: {Path: shareddata.Path(t, "data/"+d.annotation)}}
	f := fixture{annotation: must(annotation.Read(annotation.Input{Files: files}))(t)}
	paths := shareddata.Glob(t, "data/"+d.directory+"/*.CEL*")
	f.names, f.scans = cel.GetChipNames(paths), make([]chip.Intensities, len(paths))
	for i, path := range paths {
		must(path, cel.Read(cel.File{Path: path}, &f.scans[i]))(t)
	}
	fixtureByDataset[d] = f
	return f
}

// readPassingChips returns four real chips that pass QC.
func readPassingChips(t testing.TB) fixture { return brain.readChips(t).selectChips(0, 2, 3, 4) }

// generateChips returns PM-only chips without sequences. A fifth of the sets differ fourfold between odd and even chips.
func generateChips(chipCount, columnCount, rowCount int, isScattered bool) fixture {
	const setSize = 12
	random := rand.New(rand.NewPCG(7, 7))
	cells := random.Perm(columnCount * rowCount)
	if !isScattered {
		slices.Sort(cells)
	}
	f := fixture{annotation: &chip.Annotation{Source: "generated probes", Columns: columnCount, Rows: rowCount}}
	for i := range chipCount {
		f.names = append(f.names, fmt.Sprint("chip", i+1))
		f.scans = append(f.scans, chip.Intensities{Columns: columnCount, Rows: rowCount, Values: make([]float64, len(cells))})
	}
	var level, change float64
	for i, cell := range cells {
		if i%setSize == 0 {
			level, change = 5+1.5*random.NormFloat64(), []float64{-0.7, 0.7, 0, 0, 0, 0, 0, 0, 0, 0}[random.IntN(10)]
		}
		f.annotation.Probes = append(f.annotation.Probes, chip.Probe{
			Set: fmt.Sprint("set", i/setSize), PM: chip.Position{X: int32(cell % columnCount), Y: int32(cell / columnCount)},
			InterrogationPosition: int32(i), HasPosition: true,
		})
		affinity := 0.3 * random.NormFloat64()
		for k := range f.scans {
			signal := math.Exp(level + change*float64(k%2*2-1))
			f.scans[k].Values[cell] = (1 + 0.05*float64(k%7)) * (80 + signal) * math.Exp(affinity+0.1*random.NormFloat64())
		}
	}
	return f
}

func simulateChips(t testing.TB, options simulate.Options) fixture {
	experiment := must(simulate.New(t.Context(), options))(t)
	f := fixture{annotation: experiment.Annotation, names: experiment.Names}
	for i := range f.names {
		scan, _ := experiment.Scan(i)
		f.scans = append(f.scans, *scan)
	}
	return f
}

// selectChips returns a batch with copies of the chips at indices.
func (f fixture) selectChips(indices ...int) fixture {
	selected := fixture{annotation: f.annotation}
	for _, i := range indices {
		scan := f.scans[i]
		scan.Values = slices.Clone(scan.Values)
		selected.names, selected.scans = append(selected.names, f.names[i]), append(selected.scans, scan)
	}
	return selected
}

func (f fixture) newBatch() goengine.Batch {
	return goengine.Batch{Names: f.names, Open: func(_ context.Context, i int) (goengine.Loader, error) {
		return func(scan *chip.Intensities) error { *scan = f.scans[i]; return nil }, nil
	}}
}

// newRepeatedBatch cycles through the chips with new noise each time, and adds a patch to every tenth.
func (f fixture) newRepeatedBatch(chipCount int) goengine.Batch {
	batch := goengine.Batch{Open: func(_ context.Context, i int) (goengine.Loader, error) {
		return func(scan *chip.Intensities) error {
			*scan = f.selectChips(i % len(f.scans)).scans[0]
			random := rand.New(rand.NewPCG(uint64(i), 0))
			for cell := range scan.Values {
				scan.Values[cell] *= 0.9 + 0.2*random.Float64()
			}
			if i%10 == 0 {
				injectedArtefact{x: float64(i % scan.Columns), y: float64(scan.Rows / 2), width: 40, foldChange: 3}.applyTo(*scan)
			}
			return nil
		}, nil
	}}
	for i := range chipCount {
		batch.Names = append(batch.Names, fmt.Sprint("chip", i+1))
	}
	return batch
}

func (f fixture) newEngine(t testing.TB, model string, modifiers ...func(*goengine.Options)) *goengine.Engine {
	t.Helper()
	options := goengine.DefaultOptions()
	options.Model = model
	for _, modify := range modifiers {
		modify(&options)
	}
	input := goengine.Input{Batch: f.newBatch(), Annotation: goengine.AnnotationInput{Parsed: f.annotation}}
	engine, _, err := goengine.Open(t.Context(), input, options, nil)
	return must(engine, err)(t)
}

// result is the summary of a report.
type result struct{ *goengine.RunSummary }

// runReport passes the first of requests, if there is one, with the fixture's batch.
func (f fixture) runReport(t testing.TB, engine *goengine.Engine, requests ...goengine.Request) result {
	t.Helper()
	request := append(requests, goengine.Request{})[0]
	request.Task, request.Batch = goengine.TaskReport, f.newBatch()
	return result{must(engine.Run(t.Context(), request))(t)}
}

// withColumn returns a request with a sample sheet of one column. labels has a value for each chip, separated by spaces.
func (f fixture) withColumn(name, labels string) goengine.Request {
	return goengine.Request{Samples: table.New("samples", table.Text("chip", f.names), table.Text(name, strings.Fields(labels)))}
}

func (r result) getMetric(name string) []float64 { return r.Tables[0].Column(name).Floats }

func (r result) getText(name string) []string { return r.Tables[0].Column(name).Text }

func (r result) getReasons(index int) string { return r.getText("reasons")[index] }

// requirePassed checks that no chip from firstIndex on is flagged.
func (r result) requirePassed(t *testing.T, firstIndex int) {
	t.Helper()
	for i := firstIndex; i < len(r.Chips); i++ {
		if r.Tables[0].Column("flagged").Ints[i] != 0 || r.getReasons(i) != "" {
			t.Errorf("%s is flagged: %s", r.Chips[i], r.getReasons(i))
		}
	}
}

// requireReason checks that the chips at indices, and no others, have a reason that contains text.
func (r result) requireReason(t *testing.T, text string, indices ...int) {
	t.Helper()
	for i, name := range r.Chips {
		if isExpected := slices.Contains(indices, i); strings.Contains(r.getReasons(i), text) != isExpected {
			t.Errorf("%s has the reasons %q; expected to contain %q: %v", name, r.getReasons(i), text, isExpected)
		}
	}
}

// requireText checks whether the page, apart from its scripts, contains each of texts.
func (r result) requireText(t *testing.T, isExpected bool, texts ...string) {
	t.Helper()
	body, _, _ := bytes.Cut(r.HTML, []byte("<script"))
	for _, text := range texts {
		if bytes.Contains(body, []byte(text)) != isExpected {
			t.Errorf("the page contains %q: %v, expected %v", text, !isExpected, isExpected)
		}
	}
}
