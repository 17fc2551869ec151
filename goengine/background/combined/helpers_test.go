package combined

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"psaa/goengine/affy/annotation"
	"psaa/goengine/affy/cel"
	"psaa/goengine/background"
	"psaa/goengine/background/combined/internal/absent"
	"psaa/goengine/chip"
	"psaa/goengine/fold"
	"psaa/internal/shareddata"
)

// dataset names real chips of one type.
type dataset struct {
	name, probeFile, directory string
	isReversed                 bool // the probe file lists sequences from 3' to 5'
}

var (
	latinSquare = dataset{"HG-U95A", "HG-U95Av2_probe_tab.gz", "latin-square-u95a", false}
	brain       = dataset{"HG-U95Av2", "HG-U95Av2_probe_tab.gz", "brain-u95av2", false}
	u133a       = dataset{"HG-U133A", "HG-U133A_entrez_probes.tsv.gz", "latin-square-u133a", false}
	clariom     = dataset{"Clariom S", "Clariom_S_Human_probes.tsv.gz", "clariom-s", true}
)

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// skipIfShort skips the tests that take minutes under an emulator.
func skipIfShort(t testing.TB) {
	if testing.Short() {
		t.Skip("skipped with -short")
	}
}

// read returns the annotation and the first maxCount scans.
func (d dataset) read(t testing.TB, maxCount int) (*chip.Annotation, []*chip.Intensities) {
	t.Helper()
	skipIfShort(t)
	files := map[annotation.Role]cel.File{annotation.RoleProbes: {Path: shareddata.Path(t, "data/annotation/"+d.probeFile)}}
	a, err := annotation.Read(annotation.Input{Files: files})
	requireNoError(t, err)
	if d.isReversed {
		for i := range a.Probes {
			a.Probes[i].Sequence = string(chip.AppendReverse(nil, a.Probes[i].Sequence))
		}
	}
	paths := shareddata.Glob(t, "data/"+d.directory+"/*.CEL*")
	scans := make([]*chip.Intensities, min(maxCount, len(paths)))
	for i := range scans {
		scans[i] = new(chip.Intensities)
		requireNoError(t, cel.Read(cel.File{Path: paths[i]}, scans[i]))
	}
	return a, scans
}

func newDesign(t testing.TB, a *chip.Annotation, scan *chip.Intensities, rule chip.MismatchRule) *chip.Design {
	t.Helper()
	d, err := chip.NewDesign(a, scan.Columns, scan.Rows, rule)
	requireNoError(t, err)
	return d
}

func newModel(t testing.TB, d *chip.Design, threads int) (background.Model, error) {
	return New(t.Context(), d, newEnergyModel(t), threads)
}

func newEnergyModel(t testing.TB) *fold.Model {
	energyModel, err := fold.NewModel(fold.GetDefaultParameters(), fold.Standard)
	requireNoError(t, err)
	return energyModel
}

func newFitter(t testing.TB, d *chip.Design) *fitter {
	t.Helper()
	m, err := newModel(t, d, 0)
	requireNoError(t, err)
	return m.NewFitter().(*fitter)
}

func validateScan(t testing.TB, scan *chip.Intensities) *chip.ValidatedScan {
	t.Helper()
	validated := new(chip.ValidatedScan)
	requireNoError(t, validated.Validate(scan))
	return validated
}

func fitScan(t testing.TB, f *fitter, scan *chip.Intensities) *background.Estimate {
	t.Helper()
	out := background.NewEstimate(f.model.design.ProbeCount())
	requireNoError(t, f.Fit(validateScan(t, scan), out))
	for probe := range out.Level {
		if !chip.IsValid(out.Level[probe]) || !chip.IsValid(out.LogSD[probe]) {
			t.Fatalf("probe %d has Level %g and LogSD %g", probe, out.Level[probe], out.LogSD[probe])
		}
	}
	return out
}

// scaleProbes returns a copy of scan with the PMs and MMs of probes multiplied by factor.
func scaleProbes(scan *chip.Intensities, d *chip.Design, probes []int32, factor float64) *chip.Intensities {
	scaled := *scan
	scaled.Values = slices.Clone(scan.Values)
	for _, probe := range probes {
		scaled.Values[d.PM[probe]] *= factor
		if cell := d.MM[probe]; cell != chip.NoCell {
			scaled.Values[cell] *= factor
		}
	}
	return &scaled
}

func findProbes(d *chip.Design, predicate func(set string) bool) (probes []int32) {
	for set, name := range d.Sets {
		if predicate(name) {
			probes = append(probes, d.GetProbes(set)...)
		}
	}
	return probes
}

func getSetProbes(d *chip.Design, names ...string) []int32 {
	return findProbes(d, func(set string) bool { return slices.Contains(names, set) })
}

func getAllProbes(d *chip.Design) []int32 { return findProbes(d, func(string) bool { return true }) }

func computeMeanSquare(values []float64) float64 { return stat.MomentAbout(2, values, 0, nil) }

func computeMeanLogLevel(probes []int32, e *background.Estimate) (mean float64) {
	for _, probe := range probes {
		mean += math.Log(e.Level[probe]) / float64(len(probes))
	}
	return mean
}

// computeLevelRatio returns the geometric mean over probes of after.Level / before.Level.
func computeLevelRatio(probes []int32, before, after *background.Estimate) float64 {
	return math.Exp(computeMeanLogLevel(probes, after) - computeMeanLogLevel(probes, before))
}

const testFoldCount = 5

// selectWithHoldout selects the absent probes outside one fold of the probe sets.
// testProbes are that fold's controls or, without controls, its probes of weight above 0.5.
func selectWithHoldout(f *fitter, validated *chip.ValidatedScan, testFold int) (scan *normalizedScan, selection absent.Selection, testProbes []int32) {
	m := f.model
	_, groups := newLayout(m.design)
	scan, selection = f.selectAbsent(validated)
	selection.Probes = slices.DeleteFunc(selection.Probes, func(probe int32) bool {
		if rand.NewPCG(uint64(groups[probe]), 0).Uint64()%testFoldCount != uint64(testFold) {
			return false
		}
		if selection.Weights[probe] > 0.5 && (m.training != background.OnControls || m.design.Control[probe]) {
			testProbes = append(testProbes, probe)
		}
		selection.Weights[probe] = 0
		return true
	})
	return scan, selection, testProbes
}
