package expression

import (
	"context"
	"slices"

	"psaa/goengine/chip"
	"psaa/goengine/internal/parallel"
	"psaa/goengine/internal/stats"
	"psaa/goengine/spill"
)

// Value is the expression of one set on one chip, in log2.
type Value struct{ Estimate, StandardError float64 }

// Block is a range of sets on all chips of a batch.
type Block struct {
	FirstSet, SetCount       int
	FirstMember, MemberCount int
	ChipCount                int

	values []float64 // by chip, then set: the estimate and the standard error
}

// SetValue stores the result for set, an index into the design's sets.
func (b *Block) SetValue(chipIndex, set int, value Value) {
	pair := b.values[2*(chipIndex*b.SetCount+set-b.FirstSet):]
	pair[0], pair[1] = value.Estimate, value.StandardError
}

// Results holds the Values of a batch in a temporary file.
type Results struct {
	design *chip.Design
	matrix *spill.Matrix[float64]
	column []float64
}

// NewResults returns empty Results, which the caller must close.
func NewResults(design *chip.Design) (*Results, error) {
	matrix, err := spill.New[float64](2 * len(design.Sets))
	return &Results{design: design, matrix: matrix, column: make([]float64, 2*len(design.Sets))}, err
}

// Close frees the disk space.
func (r *Results) Close() error { return r.matrix.Close() }

// Read fills estimates and standardErrors, by set, for one chip.
func (r *Results) Read(chipIndex int, estimates, standardErrors []float64) error {
	if err := r.matrix.Read(chipIndex, 0, r.column); err != nil {
		return err
	}
	for set := range estimates {
		estimates[set], standardErrors[set] = r.column[2*set], r.column[2*set+1]
	}
	return nil
}

// Compute calls summarize concurrently on blocks that cover all sets, and onProgress with the size of each finished block.
// Each worker has one Scratch.
func (r *Results) Compute[Scratch any](ctx context.Context, threads, chipCount int, onProgress func(setCount int),
	summarize func(block *Block, scratch *Scratch) error,
) error {
	workers := make([]struct {
		block   Block
		scratch Scratch
	}, parallel.ResolveThreadCount(threads))
	bounds, starts := r.splitSets(chipCount, len(workers)), r.design.SetStart
	return parallel.RunBlocks(ctx, threads, len(bounds)-1, 1, func(worker, index, _ int) error {
		from, to, block := bounds[index], bounds[index+1], &workers[worker].block
		defer onProgress(to - from)
		*block = Block{
			FirstSet: from, SetCount: to - from, FirstMember: int(starts[from]), MemberCount: int(starts[to] - starts[from]),
			ChipCount: chipCount, values: stats.Resize(block.values, 2*(to-from)*chipCount),
		}
		if err := summarize(block, &workers[worker].scratch); err != nil {
			return err
		}
		for chipIndex := range chipCount {
			if err := r.matrix.Write(chipIndex, 2*from, block.values[2*chipIndex*block.SetCount:][:2*block.SetCount]); err != nil {
				return err
			}
		}
		return nil
	})
}

// splitSets returns the bounds of blocks that are small in memory and numerous enough to occupy all workers.
func (r *Results) splitSets(chipCount, workerCount int) []int {
	const maxValueCount, blocksPerWorker = 1 << 22, 32
	memberCount := min(maxValueCount/chipCount, len(r.design.Members)/blocksPerWorker) / workerCount
	starts := r.design.SetStart
	bounds := []int{0}
	for from := 0; from < len(starts)-1; bounds = append(bounds, from) {
		to, _ := slices.BinarySearch(starts, starts[from]+int32(memberCount))
		from = min(max(to, from+1), len(starts)-1)
	}
	return bounds
}
