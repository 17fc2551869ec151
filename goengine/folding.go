package goengine

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"psaa/goengine/fold"
	"psaa/goengine/internal/parallel"
	"psaa/goengine/table"
)

// ReadEnergies returns the content of a valid table of folding energies, for Options.Energies.
func ReadEnergies(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var content strings.Builder
	if _, err := fold.ReadParameters(io.TeeReader(file, &content)); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return content.String(), nil
}

// Fold returns the table sequence, dG, structure, longest_free. dG is +Inf if no pair can form.
// It is an error to change any options but those of folding and Threads.
func Fold(ctx context.Context, sequences []string, options Options, progress Progress) (*table.Table, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	for _, name := range options.listChanged() {
		if name != "threads" && !slices.Contains(foldingOptionNames, name) {
			return nil, NewOptionError("%s does not apply to folding, whose options are %s and threads", name, strings.Join(foldingOptionNames, ", "))
		}
	}
	energyModel, err := options.newEnergyModel()
	if err != nil {
		return nil, err
	}
	results, err := energyModel.FoldAll(ctx, sequences, options.Threads, progress.begin("probes", len(sequences)))
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(results, func(r fold.Result) bool { return !r.IsFolded() }); i >= 0 {
		return nil, fmt.Errorf("sequence %d (%.70q): %w", i+1, sequences[i], fold.CheckSequence(sequences[i]))
	}
	energies, structures, longestFree := make([]float64, len(results)), make([]string, len(results)), make([]int32, len(results))
	const blockSize = 1024
	err = parallel.RunBlocks(ctx, options.Threads, len(results), blockSize, func(_, from, to int) error {
		baseCount := 0
		for _, sequence := range sequences[from:to] {
			baseCount += len(sequence)
		}
		var text strings.Builder // the structures of a block share one string
		text.Grow(baseCount)
		var buffer [fold.MaxLength]byte
		for i := from; i < to; i++ {
			start := text.Len()
			text.Write(results[i].AppendStructure(buffer[:0]))
			energies[i], structures[i], longestFree[i] = results[i].GetDG(), text.String()[start:], int32(results[i].GetLongestUnpairedRun())
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return table.New("folds", table.Text("sequence", sequences), table.Floats("dG", energies),
		table.Text("structure", structures), table.Ints("longest_free", longestFree)), nil
}
