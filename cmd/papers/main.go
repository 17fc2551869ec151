// Command papers regenerates docs/papers.md from the real chips. Run it in the project's root:
//
//	go run ./cmd/papers ../shared
package main

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"text/template"

	"gonum.org/v1/gonum/floats"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/affy/cel"
	"psaa/goengine/atomicfile"
	"psaa/goengine/samplesheet"
)

//go:embed page.md.tmpl
var pageTemplate string

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./cmd/papers SHARED_DIR")
	}
	if err := generatePage(filepath.Join(os.Args[1], "data")); err != nil {
		log.Fatal(err)
	}
}

func generatePage(dataDirectory string) error {
	functions := template.FuncMap{
		"openDataset": func(name, probeTable string) (*dataset, error) {
			return openDataset(filepath.Join(dataDirectory, name), filepath.Join(dataDirectory, "annotation", probeTable))
		},
		"formatPercent": func(fraction float64) string { return fmt.Sprintf("%.1f%%", 100*fraction) },
	}
	parsed, err := template.New("page").Funcs(functions).Option("missingkey=error").Parse(pageTemplate)
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join("docs", "papers.md"), func(w io.Writer) error { return parsed.Execute(w, nil) })
}

// dataset is a directory of CEL files. The template calls its exported methods.
type dataset struct {
	directory string
	batch     goengine.Batch
	engine    *goengine.Engine
}

func openDataset(directory, probeTablePath string) (_ *dataset, err error) {
	const publishedThreshold = 350
	options, input := goengine.DefaultOptions(), goengine.Input{Paths: []string{directory}}
	options.Model, options.Threshold = goengine.ModelNM, publishedThreshold
	input.Annotation.Files = map[annotation.Role]annotation.File{annotation.RoleProbes: {Path: probeTablePath}}
	d := &dataset{directory: directory}
	d.engine, d.batch, err = goengine.Open(context.Background(), input, options, nil)
	return d, err
}

// RunAnalysis returns the tables of one kind of analysis, by name.
func (d *dataset) RunAnalysis(kind string) (map[string]rowList, error) {
	return d.computeTables(goengine.Analysis{Kind: kind, Seed: 1})
}

// ScoreZeroSpikes runs the analysis deviation on the spikes at 0 pM alone, as in the paper.
func (d *dataset) ScoreZeroSpikes(sheetName string) (map[string]rowList, error) {
	concentrations, err := samplesheet.Read(cel.File{Path: filepath.Join(d.directory, sheetName)}, d.batch.Names)
	if err != nil {
		return nil, err
	}
	return d.computeTables(goengine.Analysis{Kind: "deviation", Absent: "^$", Concentrations: concentrations})
}

func (d *dataset) computeTables(a goengine.Analysis) (map[string]rowList, error) {
	summary, err := d.engine.Run(context.Background(), goengine.Request{Task: goengine.TaskAnalyse, Batch: d.batch, Analysis: a})
	if err != nil {
		return nil, err
	}
	byName := map[string]rowList{}
	for _, t := range summary.Tables {
		byName[t.Name] = newRowList(t)
	}
	return byName, nil
}

// ComputeUnfoldedFraction returns the fraction of PMs that have no stable fold.
func (d *dataset) ComputeUnfoldedFraction() (float64, error) {
	folds, err := goengine.Fold(context.Background(), d.engine.GetDesign().Sequence, goengine.DefaultOptions(), nil)
	if err != nil {
		return 0, err
	}
	return float64(floats.Count(func(dG float64) bool { return dG > 0 }, folds.Column("dG").Floats)) / float64(folds.Len()), nil
}
