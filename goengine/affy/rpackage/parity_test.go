package rpackage_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/affy/rpackage"
	"psaa/goengine/chip"
	"psaa/goengine/fetch"
	"psaa/goengine/fetch/fetchtest"
	"psaa/goengine/internal/fileio/filetest"
	"psaa/internal/shareddata"
)

type annotationFiles = map[annotation.Role]annotation.File

func readSharedTable(t *testing.T, name string) []chip.Probe {
	files := annotationFiles{annotation.RoleProbes: {Path: shareddata.Path(t, "data/annotation/"+name)}}
	return filetest.Must(annotation.Read(annotation.Input{Files: files})).Probes
}

// encodeTable returns a probe table in which getSet has renamed the sets. An empty name leaves a probe in no set.
func encodeTable(probes []chip.Probe, getSet func(chip.Probe) string) annotationFiles {
	text := []byte("probeset\tx\ty\tsequence\tcategory\n")
	for _, probe := range probes {
		text = fmt.Appendf(text, "%s\t%d\t%d\t%s\t%s\n", getSet(probe), probe.PM.X, probe.PM.Y, probe.Sequence, probe.Category)
	}
	return annotationFiles{annotation.RoleProbes: filetest.NewFile("table", text)}
}

func computeExpression(t *testing.T, scanPath string, files annotationFiles, target string) (design *chip.Design, values []float64) {
	t.Helper()
	options := goengine.DefaultOptions()
	options.Model = goengine.ModelNM // the fastest that depends on the sequences and their direction
	input := goengine.Input{Paths: []string{scanPath}, Annotation: goengine.AnnotationInput{Target: target}}
	input.Annotation.Files = files
	engine, batch, err := goengine.Open(t.Context(), input, options, nil)
	if err != nil {
		t.Fatal(err)
	}
	filetest.Must(engine.Run(t.Context(), goengine.Request{Task: goengine.TaskExpression, Batch: batch, Emit: func(result goengine.Result) error {
		values = slices.Clone(result.Values)
		return nil
	}}))
	return engine.GetDesign(), values
}

// requireParity compares the values of one model, and all of the design on which the values of the others depend.
func requireParity(t *testing.T, scanPath string, packages, table annotationFiles, target string) {
	t.Helper()
	actual, actualValues := computeExpression(t, scanPath, packages, target)
	expected, expectedValues := computeExpression(t, scanPath, table, "")
	for name, isEqual := range map[string]bool{
		"sets":      slices.Equal(actual.Sets, expected.Sets) && slices.Equal(actual.Members, expected.Members),
		"targets":   slices.Equal(actual.Targets.SetStart, expected.Targets.SetStart) && slices.Equal(actual.Targets.Members, expected.Targets.Members),
		"cells":     slices.Equal(actual.PM, expected.PM) && slices.Equal(actual.MM, expected.MM),
		"sequences": slices.Equal(actual.Sequence, expected.Sequence),
		"controls":  slices.Equal(actual.Control, expected.Control),
		"values":    len(actualValues) > 1000 && slices.Equal(actualValues, expectedValues),
	} {
		if !isEqual {
			t.Errorf("the %s of %s differ from those of the probe table", name, actual.Source)
		}
	}
}

func getOwnSet(probe chip.Probe) string { return probe.Set }

func TestParityOfExpressionArrayPackages(t *testing.T) {
	scanPath, probes := shareddata.Path(t, "data/brain-u95av2/GSM317649.CEL.gz"), readSharedTable(t, "HG-U95Av2_probe_tab.gz")
	t.Run("fetched cdf and probe", func(t *testing.T) {
		fetchtest.NewServer(t).SetEnvironment(t)
		items := filetest.Must(fetch.Fetch(t.Context(), []string{scanPath}, fetch.Options{}, nil)).Items
		packages := annotationFiles{annotation.RoleProbes: {Path: items[0].Path}, annotation.RoleCDF: {Path: items[1].Path}}
		requireParity(t, scanPath, packages, encodeTable(probes, getOwnSet), "")
	})
	t.Run("pd", func(t *testing.T) {
		file, isInPackage := getSharedPackage(t, "pd.hg.u95av2"), map[string]bool{} // it has a quarter of the sets
		for _, probe := range filetest.Must(rpackage.Read(file, rpackage.Options{})).Probes {
			isInPackage[probe.Set] = true
		}
		subset := slices.DeleteFunc(slices.Clone(probes), func(probe chip.Probe) bool { return !isInPackage[probe.Set] })
		requireParity(t, scanPath, annotationFiles{annotation.RoleProbes: file}, encodeTable(subset, getOwnSet), "")
	})
	t.Run("BrainArray", func(t *testing.T) {
		packages := annotationFiles{
			annotation.RoleCDF:    {Path: shareddata.Path(t, "data/annotation/hgu133ahsentrezgcdf.rda")},
			annotation.RoleProbes: {Path: shareddata.Path(t, "data/annotation/hgu133ahsentrezgprobe.rda")},
		}
		table := encodeTable(readSharedTable(t, "HG-U133A_entrez_probes.tsv.gz"), getOwnSet)
		requireParity(t, shareddata.Path(t, "data/latin-square-u133a/*.gz"), packages, table, "")
	})
}

func TestParityOfWholeTranscriptPackages(t *testing.T) {
	scanPath, probes := shareddata.Path(t, "data/clariom-s/GSM3801054*"), readSharedTable(t, "Clariom_S_Human_probes.tsv.gz")
	var sets []string
	for _, probe := range probes {
		sets = append(sets, probe.Set)
	}
	slices.Sort(sets)
	sets = slices.Compact(sets)
	// The package in the gene schema numbers the sets in the order of their names.
	getNumberedSet := func(firstNumber int) func(chip.Probe) string {
		return func(probe chip.Probe) string {
			index, _ := slices.BinarySearch(sets, probe.Set)
			return strconv.Itoa(firstNumber + index)
		}
	}
	restrictToCore := func(getSet func(chip.Probe) string) func(chip.Probe) string {
		return func(probe chip.Probe) string {
			if probe.Category != "main" {
				return ""
			}
			return getSet(probe)
		}
	}
	corner := chip.Probe{Set: "corner", Sequence: strings.Repeat("A", 25)}
	oppositeCorner := corner
	oppositeCorner.PM = chip.Position{X: 547, Y: 547}
	for _, test := range []struct {
		name, target string
		table        annotationFiles
	}{
		{"pd.clariom.s.human", "", encodeTable(probes, getOwnSet)},
		{"pd.testgene.1.0.st", "", encodeTable(probes, restrictToCore(getNumberedSet(24000001)))},
		{"pd.testgene.1.0.st", "probeset", encodeTable(probes, getNumberedSet(23000001))},
		{"pd.testhta.2.0", "", encodeTable(probes, restrictToCore(getOwnSet))},
		{"pd.testgeneric", "", encodeTable(append(slices.Clip(probes), corner, oppositeCorner), getOwnSet)},
	} {
		t.Run(test.name+test.target, func(t *testing.T) {
			requireParity(t, scanPath, annotationFiles{annotation.RoleProbes: getSharedPackage(t, test.name)}, test.table, test.target)
		})
	}
}

// For a generic package, oligo::rma corrects and normalizes each cell once, however many sets it is in.
func TestGenericPackageNormalizesByProbe(t *testing.T) {
	options := goengine.DefaultOptions()
	options.Model = goengine.ModelRMA
	runTask := func(name string, request goengine.Request) (summary *goengine.RunSummary, values []float64, err error) {
		input := goengine.Input{Paths: shareddata.Glob(t, "data/clariom-s/GSM380105[47]*")}
		input.Annotation.Files = annotationFiles{annotation.RoleProbes: getSharedPackage(t, name)}
		engine, batch, err := goengine.Open(t.Context(), input, options, nil)
		if err != nil {
			t.Fatal(err)
		}
		if expected := name == "pd.testgeneric"; engine.GetDesign().NormalizesByProbe != expected {
			t.Errorf("NormalizesByProbe of %s is not %t", name, expected)
		}
		request.Batch, request.Emit = batch, func(result goengine.Result) error {
			values = append(values, result.Values...)
			return nil
		}
		summary, err = engine.Run(t.Context(), request)
		return summary, values, err
	}
	summary, expected, err := runTask("pd.testgeneric", goengine.Request{Task: goengine.TaskReference})
	if err != nil {
		t.Fatal(err)
	}
	file := bytes.NewReader(filetest.Must(summary.Reference.MarshalBinary()))
	request := goengine.Request{Task: goengine.TaskExpression, Reference: filetest.Must(goengine.ReadReference("reference", file))}
	if _, actual, err := runTask("pd.testgeneric", request); err != nil || !floats.EqualApprox(actual, expected, 1e-9) {
		t.Errorf("the stored reference does not reproduce the batch (error %v)", err)
	}
	if _, _, err := runTask("pd.clariom.s.human", request); !errors.Is(err, goengine.ErrReference) {
		t.Errorf("the error for another package is %v", err)
	}
}
