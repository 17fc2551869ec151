package robust

import (
	"context"
	"fmt"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"psaa/goengine/chip"
	"psaa/goengine/expression"
	"psaa/goengine/internal/kmer"
	"psaa/goengine/internal/parallel"
	"psaa/goengine/internal/stats"
	"psaa/goengine/spill"
)

// Batch summarizes chips together, in memory that does not grow with their number. It keeps 4 bytes per member and chip on disk.
type Batch struct {
	design    *chip.Design
	options   Options
	chipCount int
	// matrix holds each chip's codes, which removeBiases replaces by the bits of its float32 log PMs.
	matrix *spill.Matrix[uint32]

	logScaleSum  float64
	quantileSums quantiles
	codeSums     []codeSums

	getSequenceData func() (*sequenceData, error)
}

// codeSums packs four sums of one member into 16 bytes, each with room for maxChipCount codes.
type codeSums struct {
	pm         uint64 // the sum of the PM codes, then their count
	background uint64 // the sum of the level codes, then that of the logSD codes
}

const (
	chipCountBits = 20
	maxChipCount  = 1<<chipCountBits - 1
	logSDSumBits  = logSDBits + chipCountBits
)

// sequenceData is what the summary needs of the probe sequences, by member.
type sequenceData struct {
	sequences      []packedSequence
	overlapWeights []float32
}

// NewBatch returns an empty batch, which the caller must close.
func NewBatch(design *chip.Design, options Options) (*Batch, error) {
	matrix, err := spill.New[uint32](len(design.Members))
	if err != nil {
		return nil, err
	}
	b := &Batch{design: design, options: options, matrix: matrix, codeSums: make([]codeSums, len(design.Members))}
	b.getSequenceData = sync.OnceValues(func() (*sequenceData, error) {
		data := new(sequenceData)
		return data, parallel.CallWithRecover(func() error {
			counter := kmer.NewCounter(design)
			data.sequences, data.overlapWeights = packSequences(design, counter.Sequences), computeOverlapWeights(design, counter)
			return nil
		})
	})
	// This overlaps with the fits, unless the design is so large that they need the memory.
	const maxEarlyMemberCount = 1 << 21
	if len(design.Members) <= maxEarlyMemberCount {
		parallel.Go(func() error { _, err := b.getSequenceData(); return err })
	}
	return b, nil
}

// Close frees the disk space.
func (b *Batch) Close() error { return b.matrix.Close() }

// Add appends a chip.
func (b *Batch) Add(sample *Sample) error {
	if b.chipCount == maxChipCount {
		return fmt.Errorf("a batch can have at most %d chips; use a frozen reference", maxChipCount)
	}
	b.logScaleSum += sample.logScale
	floats.Add(b.quantileSums[:], sample.quantiles[:])
	allSums, logSDCodes := b.codeSums[:len(sample.codes)], sample.logSDCodes[:len(sample.codes)]
	for member, code := range sample.codes {
		sums := &allSums[member]
		sums.background += uint64(code&levelCodeMask)<<logSDSumBits | uint64(logSDCodes[member])
		if pmCode := code >> levelBits; pmCode != missingPMCode {
			sums.pm += uint64(pmCode)<<chipCountBits | 1
		}
	}
	b.chipCount++
	return b.matrix.Write(b.chipCount-1, 0, sample.codes)
}

// Summarize fills results and returns the model that reproduces them. It may be called once.
// beginStage starts a stage of the progress report, and returns the function that advances it.
func (b *Batch) Summarize(ctx context.Context, results *expression.Results,
	beginStage func(stage string, total int) func(count int),
) (*Model, error) {
	model := NewModel(len(b.design.Members), len(b.design.Sets), b.chipCount)
	b.computeMeanChip(&model.mean)
	b.codeSums = nil
	data, err := b.getSequenceData()
	if err != nil {
		return nil, err
	}
	bias, err := newBiasModel(ctx, b.design, &model.mean, data.sequences, b.options)
	if err != nil {
		return nil, err
	}

	var curve *signalCurve
	noises := make([]float64, b.chipCount)
	err = parallel.RunAll(ctx, b.options.Threads,
		func() error {
			curve = newSignalCurve(&model.mean)
			variances := curve.computeVariances(&model.mean)
			for member, weight := range computePriorWeights(bias, variances, data.overlapWeights) {
				model.probes[member] = probeParameters{Weight: weight, Variance: variances[member]}
			}
			return nil
		},
		func() error {
			return b.removeBiases(ctx, model, bias, noises, beginStage("normalization", b.chipCount))
		})
	if err != nil {
		return nil, err
	}
	return model, b.summarizeSets(ctx, model, curve, noises, results, beginStage("sets", len(b.design.Sets)))
}

func (b *Batch) computeMeanChip(mean *meanChip) {
	inverseCount := 1 / float64(b.chipCount)
	mean.logScale[0] = b.logScaleSum * inverseCount
	floats.ScaleTo(mean.quantiles[:], inverseCount, b.quantileSums[:])
	for member, sums := range b.codeSums {
		mean.logLevel[member] = float32(decodeLogLevel(float64(sums.background>>logSDSumBits) * inverseCount))
		mean.logSD[member] = float32(float64(sums.background&(1<<logSDSumBits-1)) * inverseCount * logSDStep)
		mean.logPM[member] = mean.logLevel[member]
		if count := sums.pm & maxChipCount; count > 0 {
			mean.logPM[member] = float32(decodeLogPM(float64(sums.pm>>chipCountBits) / float64(count)))
		}
	}
}

// removeBiases normalizes each chip in place, and fills noises.
func (b *Batch) removeBiases(ctx context.Context, model *Model, bias *biasModel, noises []float64, onProgress func(int)) error {
	workers := make([]struct {
		codes   []uint32
		scratch biasScratch
	}, parallel.ResolveThreadCount(b.options.Threads))
	return parallel.RunBlocks(ctx, b.options.Threads, b.chipCount, 1, func(worker, chipIndex, _ int) error {
		defer onProgress(1)
		w := &workers[worker]
		w.codes = stats.Resize(w.codes, len(b.design.Members))
		if err := b.matrix.Read(chipIndex, 0, w.codes); err != nil {
			return err
		}
		noises[chipIndex] = float64(model.adjustNoise(bias.removeBias(w.codes, &w.scratch)))
		for member, logPM := range w.scratch.logPM {
			w.codes[member] = math.Float32bits(logPM)
		}
		return b.matrix.Write(chipIndex, 0, w.codes)
	})
}

func (b *Batch) summarizeSets(ctx context.Context, model *Model, curve *signalCurve, noises []float64,
	results *expression.Results, onProgress func(int),
) error {
	type scratch struct {
		bits    []uint32
		signals []float32
		chips   []observation
		trainer panelTrainer
	}
	// The correction amplifies the noise of a typical probe.
	const noiseAmplification = 1.2
	priorSD := float32(noiseAmplification * new(stats.Selector).Quantile(noises, 0.5) * math.Log2E)
	return results.Compute(ctx, b.options.Threads, b.chipCount, onProgress, func(block *expression.Block, s *scratch) error {
		s.bits = stats.Resize(s.bits, block.MemberCount*b.chipCount)
		if err := b.matrix.ReadRows(block.FirstMember, block.FirstMember+block.MemberCount, s.bits); err != nil {
			return err
		}
		s.signals, s.chips = stats.Resize(s.signals, len(s.bits)), stats.Resize(s.chips, b.chipCount)
		for i, bits := range s.bits {
			s.signals[i] = math.Float32frombits(bits)
		}
		getSignals := func(chipIndex int) []float32 { return s.signals[chipIndex*block.MemberCount:][:block.MemberCount] }
		for chipIndex := range s.chips {
			curve.convert(getSignals(chipIndex), block.FirstMember)
		}
		for _, p := range model.listPanels(b.design, block.FirstSet, block.SetCount) {
			for chipIndex := range s.chips {
				s.chips[chipIndex].gather(&p, getSignals(chipIndex), block.FirstMember)
			}
			s.trainer.train(&p, s.chips, priorSD*priorSD)
			for lane, set := range p.sets {
				for chipIndex, fit := range s.trainer.getFits(lane) {
					block.SetValue(chipIndex, set.set, model.computeValue(set.setParameters, fit, float32(noises[chipIndex])))
				}
			}
		}
		return nil
	})
}
