package main

import (
	"context"
	"os"

	"psaa/goengine"
)

type referenceCommand struct {
	chipFlags
	Output string `short:"o" required:"" placeholder:"FILE" help:"The reference file to write."`
}

// Validate is called by the parser.
func (c *referenceCommand) Validate() error { return rejectTerminal(c.Output) }

func (c *referenceCommand) Run(ctx context.Context, options goengine.Options) error {
	return c.runJob(ctx, options, job{
		request: goengine.Request{Task: goengine.TaskReference, OmitCoefficients: true},
		outputs: []string{c.Output},
		write: func(summary *goengine.RunSummary) error {
			content, err := summary.Reference.MarshalBinary()
			if err != nil {
				return err
			}
			return writeBytes(c.Output, content)
		},
	})
}

// readReference returns nil if path is empty.
func readReference(path string) (*goengine.Reference, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return goengine.ReadReference(path, file)
}
