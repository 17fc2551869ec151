package expression

import (
	"context"

	"psaa/goengine/chip"
	"psaa/goengine/internal/stats"
	"psaa/goengine/spill"
)

// PolishBatch summarizes corrected chips by median polish, exactly, in memory that does not grow with their number.
type PolishBatch struct {
	design    *chip.Design
	chipCount int
	// With normalization: the sums of the sorted chips, and each chip's half ranks.
	quantileSums []float64
	ranks        *spill.Matrix[uint32]
	// Without it: each chip's log2 values.
	logValues *spill.Matrix[float64]
}

// NewPolishBatch returns an empty batch, which the caller must close.
func NewPolishBatch(design *chip.Design, normalize bool) (*PolishBatch, error) {
	b, memberCount := &PolishBatch{design: design}, len(design.Members)
	var err error
	if normalize {
		b.quantileSums = make([]float64, len(design.GetNormalizedProbes()))
		b.ranks, err = spill.New[uint32](memberCount)
	} else {
		b.logValues, err = spill.New[float64](memberCount)
	}
	return b, err
}

// Close frees the disk space.
func (b *PolishBatch) Close() error {
	if b.ranks == nil {
		return b.logValues.Close()
	}
	return b.ranks.Close()
}

// Add appends a corrected chip.
func (b *PolishBatch) Add(corrected *Ranked) error {
	b.chipCount++
	if b.ranks == nil {
		return b.logValues.Write(b.chipCount-1, 0, corrected.getLogValues(b.design))
	}
	addQuantiles(b.quantileSums, corrected.Sorted)
	return b.ranks.Write(b.chipCount-1, 0, gatherMembers(b.design, corrected.HalfRanks))
}

// Summarize fills results, and returns the model that reproduces their estimates.
func (b *PolishBatch) Summarize(ctx context.Context, results *Results, threads int, onProgress func(setCount int)) (*PolishModel, error) {
	model := NewPolishModel(len(b.design.Members), len(b.quantileSums))
	for i, sum := range b.quantileSums {
		model.Quantiles[i] = sum / float64(b.chipCount)
	}
	target := newTarget(model.Quantiles)
	return model, results.Compute(ctx, threads, b.chipCount, onProgress, func(block *Block, scratch *polishScratch) error {
		if err := b.readBlock(block, target, scratch); err != nil {
			return err
		}
		for set := block.FirstSet; set < block.FirstSet+block.SetCount; set++ {
			from, to, p := int(b.design.SetStart[set]), int(b.design.SetStart[set+1]), &scratch.polisher
			p.reset(to-from, b.chipCount)
			for chipIndex := range b.chipCount {
				p.setChip(chipIndex, scratch.logValues[chipIndex*block.MemberCount+from-block.FirstMember:][:to-from])
			}
			p.fitEffects()
			copy(model.ProbeEffects[from:], p.probeEffects)
			for chipIndex, standardError := range p.computeStandardErrors() {
				block.SetValue(chipIndex, set, Value{p.chipEffects[chipIndex], standardError})
			}
		}
		return nil
	})
}

type polishScratch struct {
	polisher  polisher
	ranks     []uint32
	logValues []float64 // by chip, then member of the block
}

func (b *PolishBatch) readBlock(block *Block, target target, scratch *polishScratch) error {
	from, to := block.FirstMember, block.FirstMember+block.MemberCount
	scratch.logValues = stats.Resize(scratch.logValues, block.MemberCount*b.chipCount)
	if b.ranks == nil {
		return b.logValues.ReadRows(from, to, scratch.logValues)
	}
	scratch.ranks = stats.Resize(scratch.ranks, len(scratch.logValues))
	if err := b.ranks.ReadRows(from, to, scratch.ranks); err != nil {
		return err
	}
	target.normalize(scratch.logValues, scratch.ranks)
	return nil
}
