// Command psaa corrects the background of Affymetrix GeneChips and summarizes them.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"psaa/goengine"
)

// Exit codes.
const (
	exitFailed      = 1 // invalid input, or an I/O error
	exitUsage       = 2
	exitSkipped     = 3 // results were written, without the bad chips
	exitInterrupted = 130
	exitPipeClosed  = 141 // as if by SIGPIPE
)

const description = `Background correction, expression values and detection calls for Affymetrix GeneChips.

Tables go to standard output as TSV, or to -o FILE in the format of its extension. For a GEO series:

	psaa fetch GSE12654
	psaa expression GSE12654 --level gene -o genes.tsv

Without a network:

	psaa simulate demo
	psaa expression --probes demo/probes.tsv demo -o expression.tsv

Exit codes: 0 success; 1 invalid input or an I/O error; 2 usage error; 3 success, without the chips that --skip-bad skipped; 130 interrupted.`

type commands struct {
	Fetch      fetchCommand      `cmd:"" help:"Download a GEO series, or the annotation of a chip type."`
	Expression expressionCommand `cmd:"" help:"Compute log2 expression values, by probe set or gene."`
	Calls      callsCommand      `cmd:"" help:"Compute detection p-values. Below 0.04 is present."`
	Features   featuresCommand   `cmd:"" help:"List the category and the gene of each probe set."`
	Report     reportCommand     `cmd:"" help:"Write a QC report as one HTML page."`
	Reference  referenceCommand  `cmd:"" help:"Freeze a batch, so that later chips can be processed independently."`
	Background backgroundCommand `cmd:"" help:"Estimate the background of every PM probe, in raw units."`
	Correct    correctCommand    `cmd:"" help:"Compute the background-corrected intensity of every PM probe."`
	Fit        fitCommand        `cmd:"" help:"List each chip's fit statistics and coefficients."`
	Analyse    analyseCommand    `cmd:"" help:"Repeat one of the papers' analyses on your chips."`
	Inspect    inspectCommand    `cmd:"" help:"Identify files, and check that the annotation fits the chips."`
	Simulate   simulateCommand   `cmd:"" help:"Write simulated chips of a spike-in experiment, with their probe table and true values."`
	Fold       foldCommand       `cmd:"" help:"Compute the minimum-energy structure of DNA probes."`
	Serve      serveCommand      `cmd:"" help:"Serve the engine over gRPC, for Python and other clients."`

	Version kong.VersionFlag `help:"Show the version."`
}

func main() {
	ctx, cancel := context.WithCancel(context.Background())
	var root commands
	parser := kong.Must(&root, kong.Name("psaa"), kong.Description(description), newTagVariables(), fetchTagVariables, signedFloatMapper,
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 120}),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.BindToProvider(decodeOptions))
	arguments := os.Args[1:]
	if runtime.GOOS == "windows" {
		arguments = expandWildcards(arguments)
	}
	if len(arguments) == 0 {
		arguments = []string{"--help"}
	} else if arguments[0] == "help" {
		arguments = append(arguments[1:], "--help")
	}
	command, err := parser.Parse(arguments)
	if err != nil {
		fmt.Fprintf(os.Stderr, "psaa: %v\n%s\n", err, formatUsageHint(err))
		os.Exit(exitUsage)
	}
	timeout := shutdownTimeout
	if command.Command() == "serve" {
		timeout += root.Serve.Grace
	}
	cancelOnSignal(cancel, timeout)
	if err := command.Run(); err != nil {
		if ctx.Err() != nil {
			err = errors.New("interrupted")
		}
		if !errors.Is(err, syscall.EPIPE) {
			fmt.Fprintln(os.Stderr, "psaa:", err)
		}
		os.Exit(getExitCode(ctx, err))
	}
}

// expandWildcards replaces each pattern such as *.CEL by its matches, if there are any. Windows shells leave that to the program.
func expandWildcards(arguments []string) (expanded []string) {
	for _, argument := range arguments {
		if matches, _ := filepath.Glob(argument); len(matches) > 0 && strings.ContainsAny(argument, "*?") {
			expanded = append(expanded, matches...)
		} else {
			expanded = append(expanded, argument)
		}
	}
	return expanded
}

func formatUsageHint(err error) string {
	if parseErr, ok := errors.AsType[*kong.ParseError](err); ok && parseErr.Context.Selected() != nil {
		command := parseErr.Context.Selected()
		return fmt.Sprintf("Usage: psaa %s\nSee psaa %s --help.", command.Summary(), command.Name)
	}
	return "See psaa --help."
}

func getExitCode(ctx context.Context, err error) int {
	switch {
	case ctx.Err() != nil:
		return exitInterrupted
	case errors.Is(err, syscall.EPIPE):
		return exitPipeClosed
	case goengine.GetErrorKind(err) == goengine.KindBadOption:
		return exitUsage
	case errors.Is(err, errSkipped):
		return exitSkipped
	}
	return exitFailed
}
