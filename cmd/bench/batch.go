//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"psaa/goengine/affy/annotation"
	"psaa/goengine/affy/cel"
)

type chipType struct {
	name, directory, probeTable string
	usesOligo                   bool // its baseline is oligo, not affy and gcrma
}

var chipTypes = []chipType{
	{"HG-U95Av2", "brain-u95av2", "HG-U95Av2_probe_tab.gz", false},
	{"HG-U133A", "latin-square-u133a", "HG-U133A_entrez_probes.tsv.gz", false},
	{"Clariom-S", "clariom-s", "Clariom_S_Human_probes.tsv.gz", true},
}

// batch is the input of a benchmark case on disk.
type batch struct {
	chipType                                string
	usesOligo                               bool
	chipCount                               int
	directory, probeTable, scratchDirectory string
	celPaths                                []string
}

// createBatch links to the real chips cyclically until there are chipCount.
func (t chipType) createBatch(sharedDirectory, scratchDirectory string, chipCount int) (batch, error) {
	dataDirectory := filepath.Join(sharedDirectory, "data")
	b := batch{
		chipType: t.name, usesOligo: t.usesOligo, chipCount: chipCount, scratchDirectory: scratchDirectory,
		directory:  filepath.Join(scratchDirectory, fmt.Sprint(t.name, "-", chipCount)),
		probeTable: filepath.Join(dataDirectory, "annotation", t.probeTable),
	}
	sources, _, err := cel.List([]string{filepath.Join(dataDirectory, t.directory)})
	if err != nil {
		return b, err
	}
	if err := os.Mkdir(b.directory, 0o700); err != nil {
		return b, err
	}
	for i := range chipCount {
		b.celPaths = append(b.celPaths, filepath.Join(b.directory, fmt.Sprintf("chip%05d.CEL.gz", i)))
		if err := os.Symlink(sources[i%len(sources)], b.celPaths[i]); err != nil {
			return b, err
		}
	}
	return b, nil
}

func (b batch) getSequencePath() string { return filepath.Join(b.scratchDirectory, "sequences.txt") }

func (b batch) writeSequences() error {
	const sequenceCount = 100_000 // ntthal folds these in a few seconds
	sequences, err := annotation.ReadSequences(annotation.File{Path: b.probeTable})
	if err != nil {
		return err
	}
	return os.WriteFile(b.getSequencePath(), []byte(strings.Join(sequences[:sequenceCount], "\n")+"\n"), 0o600)
}

// newSimulatedBatch describes the files that simulateChips writes.
func newSimulatedBatch(scratchDirectory string, cellCount int) batch {
	name := fmt.Sprint("simulated-", cellCount)
	directory := filepath.Join(scratchDirectory, name)
	return batch{
		chipType: name, chipCount: 2, scratchDirectory: scratchDirectory,
		directory: directory, probeTable: filepath.Join(directory, "probes.tsv"), celPaths: []string{directory},
	}
}

// simulateChips writes PM-only chips of about cellCount cells.
// It uses a child process, because children inherit the peak memory of this one.
func (b batch) simulateChips(cellCount int) error {
	const probesPerSet = 11
	setCount := cellCount / probesPerSet * 4 / 5 // simulate adds one set of controls for every four
	_, err := tool{command: []string{
		binaryPath, "simulate", b.directory, "--pm-only", "--chips", fmt.Sprint(b.chipCount),
		"--sets", fmt.Sprint(setCount), "--probes-per-set", fmt.Sprint(probesPerSet),
	}}.runOnce(b.scratchDirectory)
	return err
}
