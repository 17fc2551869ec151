//go:build linux

// Command bench times each feature through R, Python and the command line, and its
// baselines in the same run. Every measurement is a new process. `make bench` runs it.
package main

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

type benchmark struct {
	Shared  string         `default:"../shared" env:"PSAA_SHARED" type:"existingdir" help:"The directory of real chips."`
	Chips   []int          `default:"1,24,240" help:"Batch sizes."`
	Types   []string       `default:"HG-U95Av2,HG-U133A,Clariom-S" enum:"HG-U95Av2,HG-U133A,Clariom-S" help:"Chip types."`
	Cells   []int          `default:"2000000,8000000" help:"Cell counts of the simulated large chips."`
	Only    *regexp.Regexp `default:"." help:"Run the cases whose 'feature/tool' matches."`
	Repeats int            `default:"3" help:"Keep the fastest of this many runs, for cases that take under ten seconds."`
}

func main() {
	command := kong.Parse(new(benchmark))
	command.FatalIfErrorf(command.Run())
}

func (b *benchmark) Run() error {
	scratchDirectory, err := os.MkdirTemp("", "psaa-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratchDirectory)
	fmt.Println("type\tchips\tfeature\ttool\tcache\tseconds\tpeak_MB\tspeedup")
	for _, chipType := range chipTypes {
		if !slices.Contains(b.Types, chipType.name) {
			continue
		}
		for i, chipCount := range b.Chips {
			batch, err := chipType.createBatch(b.Shared, scratchDirectory, chipCount)
			if err != nil {
				return err
			}
			features := listChipFeatures(batch)
			if i == 0 {
				features = append(features, newFoldingFeature(batch))
			}
			if err := b.compareTools(batch, features); err != nil {
				return err
			}
		}
	}
	for _, cellCount := range b.Cells {
		batch := newSimulatedBatch(scratchDirectory, cellCount)
		if err := b.compareTools(batch, []feature{newLargeChipFeature(batch, cellCount)}); err != nil {
			return err
		}
	}
	return nil
}

// compareTools prints a row for each selected tool and cache state, with its speedup over each baseline.
func (b *benchmark) compareTools(batch batch, features []feature) error {
	for _, feature := range features {
		tools := slices.DeleteFunc(feature.tools, func(t tool) bool { return !b.Only.MatchString(feature.name + "/" + t.name) })
		if len(tools) > 0 && feature.setUp != nil {
			if err := feature.setUp(); err != nil {
				return err
			}
		}
		var baselines []measurement
		for _, tool := range tools {
			measurements, err := tool.measure(b.Repeats, batch.scratchDirectory)
			switch {
			case err != nil && tool.isBaseline: // for example, gcrma fails on a single chip
				fmt.Fprintf(os.Stderr, "skipping %s on %d %s chips: %v\n", tool.name, batch.chipCount, batch.chipType, err)
			case err != nil:
				return err
			case tool.isBaseline:
				printRows(batch, feature, measurements, nil)
				baselines = append(baselines, measurements...)
			default:
				printRows(batch, feature, measurements, baselines)
			}
		}
	}
	return nil
}

func printRows(batch batch, feature feature, measurements, baselines []measurement) {
	for _, m := range measurements {
		var speedups []string
		for _, baseline := range baselines {
			speedups = append(speedups, fmt.Sprintf("%s %.1f", baseline.toolName, baseline.seconds/m.seconds))
		}
		fmt.Printf("%s\t%d\t%s\t%s\t%s\t%.2f\t%d\t%s\n", batch.chipType, batch.chipCount, feature.name, m.toolName,
			m.cacheState, m.seconds, m.peakKB>>10, strings.Join(speedups, ", "))
	}
}
