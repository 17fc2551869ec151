package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"psaa/goengine"
	"psaa/goengine/samplesheet"
	"psaa/goengine/table"
)

type reportCommand struct {
	chipFlags
	Output    string    `short:"o" placeholder:"FILE" help:"The HTML file to write."`
	Table     tablePath `placeholder:"FILE" help:"Also write the QC table, in the format of this file's extension."`
	MultiQC   string    `name:"multiqc" placeholder:"FILE" help:"Also write MultiQC's custom content. MultiQC finds only names that end in _mqc.json."`
	Samples   string    `placeholder:"FILE" help:"A sample sheet, whose columns color the plots and are checked against the chips."`
	Reference string    `placeholder:"FILE" help:"Compare each chip with the batch of this frozen reference."`
	Title     string    `help:"The page's title."`
}

// Validate is called by the parser.
func (c *reportCommand) Validate() error {
	if !slices.Contains([]string{"", ".html", ".htm"}, strings.ToLower(filepath.Ext(c.Output))) {
		return fmt.Errorf("the extension of %s must be .html; --table writes the QC table", c.Output)
	}
	return rejectTerminal(c.Output)
}

func (c *reportCommand) Run(ctx context.Context, options goengine.Options) error {
	reference, err := readReference(c.Reference)
	if err != nil {
		return err
	}
	optionalOutputs := slices.DeleteFunc([]string{string(c.Table), c.MultiQC}, func(path string) bool { return path == "" })
	return c.runJob(ctx, options, job{
		request:     goengine.Request{Task: goengine.TaskReport, Title: c.Title, Reference: reference},
		outputs:     append(optionalOutputs, c.Output),
		otherInputs: []string{c.Samples, c.Reference},
		prepare: func(_ *goengine.Engine, request *goengine.Request) (err error) {
			request.Samples, err = readSampleSheet(c.Samples, request.Batch)
			return err
		},
		write: func(summary *goengine.RunSummary) error {
			err := writeBytes(c.Output, summary.HTML)
			if err == nil && c.MultiQC != "" {
				err = writeBytes(c.MultiQC, summary.MultiQC)
			}
			if err == nil && c.Table != "" {
				err = c.Table.writeTable(ctx, summary.Tables[0])
			}
			return err
		},
	})
}

// readSampleSheet returns nil if path is empty.
func readSampleSheet(path string, batch goengine.Batch) (*table.Table, error) {
	if path == "" {
		return nil, nil
	}
	return samplesheet.Read(samplesheet.File{Path: path}, batch.Names)
}
