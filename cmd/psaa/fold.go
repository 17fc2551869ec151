package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/fold"
)

type foldCommand struct {
	File string `arg:"" optional:"" default:"-" help:"One sequence per line, FASTA or a probe table; by default, standard input."`
	foldingFlags
	outputFlag
}

func (c *foldCommand) Run(ctx context.Context, options goengine.Options) error {
	input, inputPath := annotation.File{Path: c.File}, c.File
	if c.File == "-" {
		input, inputPath = annotation.File{Path: "standard input", Reader: os.Stdin}, "/dev/stdin"
	}
	if err := goengine.CheckOutput(string(c.Output), inputPath, c.Energies); err != nil {
		return err
	}
	sequences, err := annotation.ReadSequences(input)
	if errors.Is(err, fs.ErrNotExist) && fold.CheckSequence(c.File) == nil {
		return fmt.Errorf("%w; to fold this sequence, run: echo %s | psaa fold", err, c.File)
	} else if err != nil {
		return err
	}
	bar := newProgressBar()
	folds, err := goengine.Fold(ctx, sequences, options, bar.update)
	bar.clear()
	if err != nil {
		return fmt.Errorf("%s: %w", input.Path, err)
	}
	return c.Output.writeTable(ctx, folds)
}
