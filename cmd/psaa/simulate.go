package main

import (
	"context"
	"fmt"

	"psaa/goengine/simulate"
)

type simulateCommand struct {
	Directory    string `arg:"" help:"The output directory. Existing files are never replaced."`
	Sets         int    `default:"${sets}" help:"Number of probe sets."`
	ProbesPerSet int    `default:"${probes_per_set}" help:"Number of probes per set."`
	Chips        int    `default:"${chips}" help:"Number of chips, in two groups."`
	Seed         uint64 `default:"${seed}" help:"The random seed."`
	PMOnly       bool   `name:"pm-only" help:"Use antigenomic controls instead of MM probes."`
	Columns      int    `placeholder:"N" help:"Width of the chip in cells; by default, it is square."`
}

func (c *simulateCommand) getOptions() simulate.Options {
	return simulate.Options{Sets: c.Sets, ProbesPerSet: c.ProbesPerSet, Chips: c.Chips, Seed: c.Seed, PMOnly: c.PMOnly, Columns: c.Columns}
}

// Validate is called by the parser.
func (c *simulateCommand) Validate() error { return c.getOptions().Validate() }

func (c *simulateCommand) Run(ctx context.Context) error {
	paths, err := simulate.Write(ctx, c.Directory, c.getOptions())
	if err != nil {
		return err
	}
	_, err = fmt.Printf("Wrote %d simulated chips to %s; README.txt there lists the files. They are no evidence of accuracy.\n", len(paths), c.Directory)
	return err
}
