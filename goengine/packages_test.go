package goengine_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/chip"
	"psaa/goengine/simulate"
	"psaa/internal/shareddata"
)

const brainArrayName = "hgu95av2hsentrezg"

// newPackageInput returns one HG-U95Av2 scan, with a package search that is limited to the shared packages.
func newPackageInput(t *testing.T) goengine.Input {
	return goengine.Input{
		Paths:      listRealChips(t, "binary-u95av2"),
		Annotation: goengine.AnnotationInput{Packages: []string{shareddata.Path(t, "data/packages")}, RLibraries: []string{}},
	}
}

func writeFile(t *testing.T, path, content string) string {
	t.Helper()
	return must(path, os.WriteFile(path, []byte(content), 0o600))(t)
}

func TestChipTypeSelectsAPackageWithTheValuesOfItsProbeTable(t *testing.T) {
	t.Parallel()
	input, options := newPackageInput(t), newOptions(goengine.ModelRMA)
	actual := must(runInput(t.Context(), input, options, goengine.TaskExpression))(t)
	// The shared pd package has a quarter of the sets.
	input.Annotation.Input, input.Annotation.Subset = newRealTableInput(t, u95Table), actual.Column("probeset").Text
	requireClose(t, actual, must(runInput(t.Context(), input, options, goengine.TaskExpression))(t), 0)
}

func TestMissingSequencesErrorNamesTheProbePackage(t *testing.T) {
	t.Setenv("PSAA_CACHE", t.TempDir())
	t.Setenv("PSAA_PACKAGES", "")
	input := newPackageInput(t)
	input.Paths = []string{shareddata.Path(t, "data/hg-focus/sample01.CEL")}
	input.Annotation.Files = map[annotation.Role]annotation.File{annotation.RoleCDF: {Path: shareddata.Path(t, "data/hg-focus/HG-Focus.zip")}}
	_, err := runInput(t.Context(), input, goengine.DefaultOptions(), goengine.TaskFit)
	requireError(t, err, "needs probe sequences", "hgfocusprobe", "`psaa fetch HG-Focus`")
}

func TestSimulatedChipsGetNoFetchAdvice(t *testing.T) {
	input := goengine.AnnotationInput{RLibraries: []string{}}
	_, _, err := goengine.ResolveAnnotation(t.Context(), input, simulate.ChipType, 0, 0, goengine.DefaultOptions())
	requireError(t, err, simulate.ChipType, "probes.tsv")
	requireKind(t, err, goengine.KindMissingAnnotation)
	if strings.Contains(err.Error(), "fetch") {
		t.Errorf("the error advises a download: %v", err)
	}
}

func TestMissingPackageErrorNamesTheFetchCommand(t *testing.T) {
	input := newPackageInput(t)
	input.Annotation.Packages = []string{t.TempDir()}
	t.Setenv("PSAA_CACHE", t.TempDir())
	t.Setenv("PSAA_PACKAGES", "")
	_, err := runInput(t.Context(), input, goengine.DefaultOptions(), goengine.TaskFit)
	requireError(t, err, "HG_U95Av2", "hgu95av2probe", "psaa fetch")
	requireKind(t, err, goengine.KindMissingAnnotation)

	input = newPackageInput(t)
	input.Annotation.DisableLookup = true
	if _, err := runInput(t.Context(), input, goengine.DefaultOptions(), goengine.TaskFit); err == nil {
		t.Error("a package was found with DisableLookup")
	}
}

func TestCDFPackageFindsItsProbePackage(t *testing.T) {
	t.Parallel()
	input, options := newPackageInput(t), newOptions(goengine.ModelNM)
	input.Annotation.CDFName = brainArrayName
	expected := must(runInput(t.Context(), input, options, goengine.TaskExpression))(t)
	input.Annotation.CDFName, input.Annotation.Input = "", newFileInput(annotation.RoleCDF, shareddata.Path(t, "data/packages/"+brainArrayName+"cdf_*"))
	requireClose(t, must(runInput(t.Context(), input, options, goengine.TaskExpression))(t), expected, 0)
}

func TestTargetRequiresAPackage(t *testing.T) {
	input := simulateFiles(t)
	input.Annotation.Target, input.Annotation.DisableLookup = "core", true
	_, err := runInput(t.Context(), input, goengine.DefaultOptions(), goengine.TaskFit)
	requireKind(t, err, goengine.KindBadOption)
}

// simulateFiles writes two chips and their probe table to a new directory.
func simulateFiles(t *testing.T, changes ...func(*simulate.Options)) goengine.Input {
	options, directory := simulate.DefaultOptions(), t.TempDir()
	options.Chips = 2
	for _, change := range changes {
		change(&options)
	}
	return goengine.Input{
		Paths:      must(simulate.Write(t.Context(), directory, options))(t),
		Annotation: goengine.AnnotationInput{Input: newFileInput(annotation.RoleProbes, filepath.Join(directory, "probes.tsv")), RLibraries: []string{}},
	}
}

const geneTable = "ID\tGene symbol\tGene ID\nspike01_at\tB\t2\nspike02_at\tB\t2\nspike03_at\tA\t1\nspike04_at\tA///B\t1///2\n"

func TestGeneLevelPoolsTheProbesOfEachGene(t *testing.T) {
	input, options := simulateFiles(t), goengine.DefaultOptions()
	bySet := must(runInput(t.Context(), input, options, goengine.TaskBackground))(t)
	input.Annotation.Genes, options.Level = annotation.File{Path: "genes.tsv", Data: []byte(geneTable)}, goengine.LevelGene
	byGene := must(runInput(t.Context(), input, options, goengine.TaskBackground))(t)
	name := bySet.summary.Chips[0]
	if !slices.Equal(byGene.Column("gene").Text, slices.Concat(slices.Repeat([]string{"A"}, 11), slices.Repeat([]string{"B"}, 22))) ||
		!slices.Equal(byGene.getValues(name), slices.Concat(bySet.getValues(name)[22:33], bySet.getValues(name)[:22])) {
		t.Errorf("by gene: %v", byGene.Table)
	}
	features, _, err := goengine.ListFeatures(t.Context(), input, options)
	if ids := must(features, err)(t).Column("entrez_id").Text; features.Columns[0].Name != "gene" || !slices.Equal(ids, []string{"1", "2"}) {
		t.Errorf("features %v", features)
	}
}

func TestFeaturesFollowTheExpressionRows(t *testing.T) {
	input := simulateFiles(t)
	input.Paths = nil
	features, notes, err := goengine.ListFeatures(t.Context(), input, goengine.DefaultOptions())
	if must(features, err)(t).Len() != 600 || features.Column("symbol") != nil || !containsMessage(notes, "no genes") {
		t.Errorf("without genes: %d rows, notes %q", features.Len(), notes)
	}

	input = simulateFiles(t)
	input.Annotation.Genes = annotation.File{Path: "genes.tsv", Data: []byte(geneTable)}
	engine, _, err := goengine.Open(t.Context(), input, newOptions(goengine.ModelRMA), nil)
	features = must(must(engine, err)(t).GetFeatures(t.Context()))(t)
	sets := engine.GetLabels(goengine.TaskExpression).Column("probeset").Text
	if !slices.Equal(features.Column("probeset").Text, sets) || features.Column("symbol").Text[slices.Index(sets, "spike03_at")] != "A" {
		t.Errorf("features %v", features.Rows(585, 590))
	}

	input.Annotation.Genes.Data = []byte("ID\tGene symbol\nother_at\tA\n")
	_, _, err = goengine.ListFeatures(t.Context(), input, goengine.DefaultOptions())
	requireKind(t, err, goengine.KindChipTypeMismatch)
}

func TestSubsetKeepsTheBackgroundAndLimitsRMA(t *testing.T) {
	e := simulateChips(t).selectChips(0, 1)
	input := e.newInput()
	for _, probe := range e.annotation.Probes[:1100] {
		input.Annotation.Subset = append(input.Annotation.Subset, probe.Set)
	}
	actual := must(runInput(t.Context(), input, goengine.DefaultOptions(), goengine.TaskBackground))(t).getValues(e.names[0])
	if !slices.Equal(actual, e.run(t, goengine.DefaultOptions(), goengine.TaskBackground).getValues(e.names[0])[:1100]) {
		t.Error("the subset changed the background")
	}
	// affy::rma(subset =) reads only the PMs of the subset.
	reduced, options := e.transformProbes(func(p *chip.Probe) bool { return slices.Contains(input.Annotation.Subset, p.Set) }), newOptions(goengine.ModelRMA)
	requireClose(t, must(runInput(t.Context(), input, options, goengine.TaskExpression))(t), reduced.run(t, options, goengine.TaskExpression), 0)

	input.Annotation.Subset = []string{"spike01_at", "unknown_at"}
	_, err := runInput(t.Context(), input, options, goengine.TaskExpression)
	requireError(t, err, "unknown_at")
	requireKind(t, err, goengine.KindBadOption)
}

func TestChipTypeOptionSelectsFromMixedFiles(t *testing.T) {
	input, options := newPackageInput(t), newOptions(goengine.ModelNone)
	input.Paths = slices.Concat(listRealChips(t, "hg-focus"), input.Paths)
	_, err := goengine.ListChips(t.Context(), input, options)
	requireError(t, err, "HG-Focus", "--chip-type")
	options.ChipType = "hg-u95av2"
	if list := must(goengine.ListChips(t.Context(), input, options))(t); !slices.Equal(list.Names, []string{"GSM242895.CEL"}) || list.ChipType != "HG_U95Av2" {
		t.Errorf("selected %v of type %s", list.Names, list.ChipType)
	}
	options.ChipType = "Other"
	_, err = goengine.ListChips(t.Context(), input, options)
	requireKind(t, err, goengine.KindChipTypeMismatch)
}
