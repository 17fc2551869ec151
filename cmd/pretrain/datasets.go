package main

import (
	"context"
	"path/filepath"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/affy/cel"
	"psaa/goengine/background/combined"
	"psaa/goengine/chip"
)

// dataset is one laboratory's chips.
type dataset struct {
	directory, probeFile string
	chemistry            string // the ensemble that it trains; "" if it is only for evaluation
	chips                combined.Dataset
}

func readDatasets(ctx context.Context, dataDirectory string) ([]dataset, error) {
	const u95Probes = "HG-U95Av2_probe_tab.gz"
	datasets := []dataset{
		// The published accuracy scores come from the first two.
		{directory: "latin-square-u95a", probeFile: u95Probes},
		{directory: "brain-u95av2", probeFile: u95Probes},
		{directory: "replicates-u95av2", probeFile: u95Probes, chemistry: "rna"},
		{directory: "binary-u95av2", probeFile: u95Probes, chemistry: "rna"},
		{directory: "latin-square-u133a", probeFile: "HG-U133A_entrez_probes.tsv.gz", chemistry: "rna"},
		{directory: "clariom-s", probeFile: "Clariom_S_Human_probes.tsv.gz", chemistry: "dna"},
	}
	for i, d := range datasets {
		var err error
		datasets[i].chips, err = readChips(ctx, filepath.Join(dataDirectory, d.directory), filepath.Join(dataDirectory, "annotation", d.probeFile))
		if err != nil {
			return nil, err
		}
	}
	return datasets, nil
}

func readChips(ctx context.Context, directory, probePath string) (chips combined.Dataset, err error) {
	paths, err := filepath.Glob(filepath.Join(directory, "*.CEL*"))
	if err != nil {
		return chips, err
	}
	// Open determines the direction of the sequences from the first chip.
	input := goengine.Input{Paths: []string{directory}}
	input.Annotation.Files, input.Annotation.DisableLookup = map[annotation.Role]cel.File{annotation.RoleProbes: {Path: probePath}}, true
	engine, _, err := goengine.Open(ctx, input, goengine.DefaultOptions(), nil)
	if err != nil {
		return chips, err
	}
	chips.Design = engine.GetDesign()
	for _, path := range paths {
		scan, validated := new(chip.Intensities), new(chip.ValidatedScan)
		if err := cel.Read(cel.File{Path: path}, scan); err != nil {
			return chips, err
		}
		if err := validated.Validate(scan); err != nil {
			return chips, err
		}
		chips.Scans = append(chips.Scans, validated)
	}
	return chips, nil
}
