package main

import (
	"context"
	"errors"

	"psaa/goengine"
)

type featuresCommand struct {
	CELs []string `arg:"" optional:"" name:"cel" help:"CEL files, directories or archives, whose chip type selects the annotation; or pass --chip-type."`
	annotationFlags
	levelFlag
	chipTypeFlag
	outputFlag
}

// Validate is called by the parser.
func (c *featuresCommand) Validate() error {
	if len(c.CELs) == 0 && c.ChipType+c.CDFName+c.Genes == "" && len(c.getFilesByRole()) == 0 {
		return errors.New("pass CEL files, --chip-type, --cdfname or annotation files")
	}
	return nil
}

func (c *featuresCommand) Run(ctx context.Context, options goengine.Options) error {
	input := goengine.Input{Paths: c.CELs, Annotation: c.getAnnotationInput(), Outputs: []string{string(c.Output)}}
	features, notes, err := goengine.ListFeatures(ctx, input, options)
	if err != nil {
		return err
	}
	printMessages("note", notes)
	return c.Output.writeTable(ctx, features)
}
