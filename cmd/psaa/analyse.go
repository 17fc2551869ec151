package main

import (
	"context"
	"fmt"
	"strings"

	"psaa/goengine"
	"psaa/goengine/table"
)

type analyseCommand struct {
	Kind string `arg:"" help:"One of the kinds above."`
	chipFlags
	outputFlag

	Table          string   `group:"Analysis" placeholder:"NAME" help:"The table to write; by default, the first."`
	Scale          string   `group:"Analysis" placeholder:"raw|log" help:"linear: one scale instead of both."`
	Seed           uint64   `group:"Analysis" placeholder:"N" help:"shuffle: the random seed of the controls."`
	Sets           []string `group:"Analysis" placeholder:"SET" help:"profile: the probe sets to list. deviation: the absent probe sets."`
	Absent         string   `group:"Analysis" placeholder:"REGEXP" help:"deviation: a pattern instead of --sets; by default, the AFFX controls."`
	Concentrations string   `group:"Analysis" placeholder:"FILE" help:"deviation: spike concentrations by chip; spikes at 0 count as absent."`
}

// Help is shown under the command's summary.
func (*analyseCommand) Help() string {
	lines := []string{"The kinds are:\n"}
	for _, analysis := range goengine.Analyses {
		lines = append(lines, fmt.Sprintf("\t%-10s %s", analysis.Kind, analysis.Help))
	}
	return strings.Join(lines, "\n")
}

func (c *analyseCommand) Run(ctx context.Context, options goengine.Options) error {
	analysis := goengine.Analysis{Kind: c.Kind, Scale: c.Scale, Seed: c.Seed, Sets: c.Sets, Absent: c.Absent}
	if err := analysis.Validate(); err != nil {
		return err
	}
	return c.runJob(ctx, options, job{
		request:     goengine.Request{Task: goengine.TaskAnalyse, Analysis: analysis},
		outputs:     []string{string(c.Output)},
		otherInputs: []string{c.Concentrations},
		prepare: func(_ *goengine.Engine, request *goengine.Request) (err error) {
			request.Analysis.Concentrations, err = readSampleSheet(c.Concentrations, request.Batch)
			return err
		},
		write: func(summary *goengine.RunSummary) error {
			return c.writeSelectedTable(ctx, append(summary.Tables, summary.Skipped))
		},
	})
}

func (c *analyseCommand) writeSelectedTable(ctx context.Context, tables []*table.Table) error {
	var names []string
	for _, candidate := range tables {
		if c.Table == "" || c.Table == candidate.Name {
			return c.Output.writeTable(ctx, candidate)
		}
		names = append(names, candidate.Name)
	}
	return goengine.NewOptionError("--table is %q; the tables of %s are %s", c.Table, c.Kind, strings.Join(names, ", "))
}
