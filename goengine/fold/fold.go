// Package fold finds the minimum-energy secondary structure of DNA probes, in
// the nearest-neighbor model that docs/folding.md describes.
//
// Positions are 0-based from the 5' end. Energies are integers in cal/mol,
// so ties are exact and results are identical on every machine.
package fold

import (
	"context"

	"psaa/goengine/internal/parallel"
)

// blockSize is the number of probes between checks for cancellation.
const blockSize = 1024

// solver holds the tables of one worker.
type solver interface {
	foldEach(sequences []string, results []Result)
}

// implementation is one folding algorithm. All return identical results.
type implementation struct {
	name             string
	newSolverFactory func(*Model) func() solver // precomputes the shared tables
}

// implementations lists those that this processor supports, the fastest last.
var implementations = append([]implementation{{"reference", newExactSolverFactory}}, listVectorImplementations()...)

// FoldAll folds every sequence. A threads of 0 means all cores. A sequence that
// cannot be folded is flagged in its Result, and CheckSequence returns the reason.
// progress, if not nil, is called from any goroutine with the size of each finished block.
func (m *Model) FoldAll(ctx context.Context, sequences []string, threads int, progress func(done int)) ([]Result, error) {
	results := make([]Result, len(sequences))
	err := parallel.RunBlocks(ctx, threads, len(sequences), blockSize, func(_, from, to int) error {
		f := m.solvers.Get().(solver)
		f.foldEach(sequences[from:to], results[from:to])
		m.solvers.Put(f)
		if progress != nil {
			progress(to - from)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}
