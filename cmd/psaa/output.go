package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"psaa/cmd/psaa/internal/arrowio"
	"psaa/goengine"
	"psaa/goengine/atomicfile"
	"psaa/goengine/table"
	"psaa/goengine/textio"
)

type writerFactory func(io.Writer) arrowio.TableWriter

func newTextFactory(separator byte, isGzipped bool) writerFactory {
	return func(w io.Writer) arrowio.TableWriter { return textio.NewWriter(w, separator, isGzipped) }
}

var factoryByExtension = map[string]writerFactory{
	"":     newTextFactory('\t', false),
	".tsv": newTextFactory('\t', false), ".tsv.gz": newTextFactory('\t', true),
	".txt": newTextFactory('\t', false), ".txt.gz": newTextFactory('\t', true),
	".csv": newTextFactory(',', false), ".csv.gz": newTextFactory(',', true),
	".arrow": arrowio.NewFileWriter, ".feather": arrowio.NewFileWriter,
	".parquet": arrowio.NewParquetWriter,
}

type outputFlag struct {
	Output tablePath `short:"o" placeholder:"FILE" help:"Write to a .tsv, .csv, .tsv.gz, .csv.gz, .arrow or .parquet file."`
}

// tablePath is an output whose extension selects the format. "" and "-" are standard output.
type tablePath string

func (p tablePath) getExtension() string {
	name, isGzipped := strings.CutSuffix(strings.ToLower(string(p)), ".gz")
	if isGzipped {
		return filepath.Ext(name) + ".gz"
	}
	return filepath.Ext(name)
}

// Validate is called by the parser, so an unknown extension is an error before the run.
func (p tablePath) Validate() error {
	if factoryByExtension[p.getExtension()] == nil {
		return fmt.Errorf("the extension of %s must be one of%s", p, strings.Join(slices.Sorted(maps.Keys(factoryByExtension)), " "))
	}
	return nil
}

func (p tablePath) writeTable(ctx context.Context, content *table.Table) error {
	return p.writeBlocks(ctx, func(visit func(*table.Table) error) error { return visit(content) })
}

// writeBlocks writes a table that forEachBlock supplies as blocks of rows.
func (p tablePath) writeBlocks(ctx context.Context, forEachBlock func(visit func(*table.Table) error) error) error {
	return writeOutput(string(p), func(w io.Writer) error {
		writer := factoryByExtension[p.getExtension()](w)
		err := forEachBlock(func(block *table.Table) error { return errors.Join(writer.Write(block), context.Cause(ctx)) })
		if err != nil {
			return err
		}
		return writer.Close()
	})
}

func isStandardOutput(path string) bool { return path == "" || path == "-" }

func writeOutput(path string, writeContent func(io.Writer) error) error {
	if isStandardOutput(path) {
		return writeContent(os.Stdout)
	}
	return atomicfile.Write(path, writeContent)
}

func writeBytes(path string, content []byte) error {
	return writeOutput(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// rejectTerminal returns an error if path is standard output and that is a terminal.
func rejectTerminal(path string) error {
	if isStandardOutput(path) && term.IsTerminal(int(os.Stdout.Fd())) {
		return errors.New("standard output is a terminal; pass -o FILE")
	}
	return nil
}

// checkDistinctOutputs returns an error if two of paths are standard output or the same file.
func checkDistinctOutputs(paths []string) error {
	for i, path := range paths {
		for _, earlier := range paths[:i] {
			if isStandardOutput(path) && isStandardOutput(earlier) {
				return goengine.NewOptionError("two results would go to standard output; pass different outputs")
			}
			if !isStandardOutput(path) && !isStandardOutput(earlier) && atomicfile.IsSameTarget(path, earlier) {
				return goengine.NewOptionError("%s and %s are the same file; pass different outputs", earlier, path)
			}
		}
	}
	return nil
}
