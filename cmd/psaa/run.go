package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"

	"psaa/goengine"
)

var (
	errSkipped    = errors.New("bad chips were skipped")
	seriesPattern = regexp.MustCompile(`^GSE\d+$`)
)

// chipFlags are shared by the commands that process CEL files.
type chipFlags struct {
	CELs []string `arg:"" name:"cel" help:"CEL files, directories or archives of them, or files that list them."`
	annotationFlags
	modelFlags
}

// job is the part of a run that depends on the command.
type job struct {
	request              goengine.Request
	outputs, otherInputs []string
	// prepare optionally completes the request once the chips and the annotation are known.
	prepare func(*goengine.Engine, *goengine.Request) error
	write   func(*goengine.RunSummary) error
}

// runJob checks the outputs, runs j on the chips, writes its results and prints its messages.
func (f *chipFlags) runJob(ctx context.Context, options goengine.Options, j job) error {
	if err := checkDistinctOutputs(j.outputs); err != nil {
		return err
	}
	bar := newProgressBar()
	defer bar.clear()
	input := goengine.Input{Paths: f.CELs, Annotation: f.getAnnotationInput(), Outputs: j.outputs, OtherInputs: append(slices.Clip(j.otherInputs), f.Energies)}
	engine, batch, err := goengine.Open(ctx, input, options, bar.update)
	if errors.Is(err, fs.ErrNotExist) && len(f.CELs) == 1 && seriesPattern.MatchString(f.CELs[0]) {
		if _, statErr := os.Stat(f.CELs[0]); statErr != nil {
			return fmt.Errorf("%w; to download this GEO series, run: psaa fetch %s", err, f.CELs[0])
		}
	}
	if err != nil {
		return err
	}
	j.request.Batch, j.request.Progress = batch, bar.update
	if j.prepare != nil {
		if err := j.prepare(engine, &j.request); err != nil {
			return err
		}
	}
	summary, err := engine.Run(ctx, j.request)
	if err != nil {
		return err
	}
	bar.clear()
	// The messages are printed even if the write fails, as it does before "| head".
	return cmp.Or(j.write(summary), printSummary(summary, len(batch.Names)))
}

// printSummary prints the messages of a run, and returns errSkipped if it skipped any chip.
func printSummary(summary *goengine.RunSummary, chipCount int) error {
	reasons := summary.Skipped.Column("reason").Text
	printMessages("note", summary.Notes)
	printMessages("warning", summary.Warnings)
	printMessages("skipped", reasons)
	if len(reasons) > 0 {
		return fmt.Errorf("%w: %d of %d", errSkipped, len(reasons), chipCount)
	}
	return nil
}

func printMessages(kind string, messages []string) {
	for _, message := range messages {
		fmt.Fprintf(os.Stderr, "psaa: %s: %s\n", kind, message)
	}
}
