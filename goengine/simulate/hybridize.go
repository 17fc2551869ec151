package simulate

import (
	"context"
	"math"
	"math/rand/v2"

	"psaa/goengine/chip"
	"psaa/goengine/fold"
)

// The model parameters, in the units of a typical scanner.
const (
	opticalFloor               = 45
	nonSpecificLevel           = 70     // above the floor, for an average sequence
	fullOccupancy              = 20_000 // the signal of a saturated probe
	halfOccupancyConcentration = 700    // pM, for an average sequence
	mismatchAffinity           = 0.25   // of an MM for the target, relative to its PM
	pairEffectSD               = 0.2    // log SD of the non-specific binding that sequence does not explain
	cellEffectSD               = 0.15
	signalEffectSD             = 0.5
	spatialAmplitude           = 0.2
	scanNoiseSD                = 0.07
)

// probe holds the affinities, which all chips share, for the PM and then the MM.
type probe struct {
	transcript  int
	nonSpecific [2]float64
	specific    [2]float64 // occupancy odds per pM
}

func (e *Experiment) drawAffinities(ctx context.Context, random *rand.Rand) error {
	const blockSize = 1 << 16
	energyModel, err := fold.NewModel(fold.GetDefaultParameters(), fold.Standard)
	if err != nil {
		return err
	}
	for start := 0; start < len(e.probes); start += blockSize {
		end := min(start+blockSize, len(e.probes))
		var sequences []string // each PM and then its MM
		for _, p := range e.Annotation.Probes[start:end] {
			sequences = append(sequences, p.Sequence, string(chip.AppendMismatch(nil, p.Sequence)))
		}
		folds, err := energyModel.FoldAll(ctx, sequences, 0, nil)
		if err != nil {
			return err
		}
		for i := range end - start {
			p, pairEffect, signalEffect := &e.probes[start+i], pairEffectSD*random.NormFloat64(), signalEffectSD*random.NormFloat64()
			for cell, relativeAffinity := range []float64{1, mismatchAffinity} {
				affinity := computeLogAffinity(sequences[2*i+cell], folds[2*i+cell])
				p.nonSpecific[cell] = nonSpecificLevel * math.Exp(affinity+pairEffect+cellEffectSD*random.NormFloat64())
				p.specific[cell] = relativeAffinity * math.Exp(affinity/2+signalEffect) / halfOccupancyConcentration
			}
		}
	}
	return nil
}

// computeLogAffinity rises with C and falls with A, most in the middle of the probe, and falls with a stable fold.
func computeLogAffinity(sequence string, folded fold.Result) float64 {
	strength := [...]float64{-0.27, 0.27, 0.1, -0.08} // of A, C, G and T
	const affinityPerKcal = 0.12
	affinity := affinityPerKcal * min(folded.GetDG(), 0)
	for k := range len(sequence) {
		relativePosition := float64(2*k-len(sequence)+1) / float64(len(sequence))
		affinity += strength[chip.BaseCode[sequence[k]]] * (1 - 0.7*relativePosition*relativePosition)
	}
	return affinity
}

// Scan hybridizes chip i. It also returns each probe's true background: its PM without target or scan noise.
func (e *Experiment) Scan(i int) (scan *chip.Intensities, background []float64) {
	a, random := e.Annotation, rand.New(rand.NewPCG(e.options.Seed, uint64(1+i)))
	scan = &chip.Intensities{Type: ChipType, ScanDate: "01/01/00 00:00:00", Columns: a.Columns, Rows: a.Rows, Values: make([]float64, a.Columns*a.Rows)}
	gain, phaseX, phaseY := math.Exp(0.15*random.NormFloat64()), 2*math.Pi*random.Float64(), 2*math.Pi*random.Float64()
	for cell := range scan.Values {
		scan.Values[cell] = opticalFloor
	}
	for row, p := range e.probes {
		annotated := &a.Probes[row]
		x, y := float64(annotated.PM.X)/float64(a.Columns), float64(annotated.PM.Y)/float64(a.Rows)
		trend := math.Exp(spatialAmplitude * math.Sin(3*x+phaseX) * math.Sin(3*y+phaseY))
		background = append(background, gain*(opticalFloor+trend*p.nonSpecific[0]))
		for cell, position := range []chip.Position{annotated.PM, annotated.MM} {
			if cell == 0 || annotated.HasMM {
				odds := p.specific[cell] * e.transcripts[p.transcript].picomolar[i%2]
				scan.Values[int(position.Y)*a.Columns+int(position.X)] += trend*p.nonSpecific[cell] + fullOccupancy*odds/(1+odds)
			}
		}
	}
	for cell, value := range scan.Values {
		scan.Values[cell] = float64(float32(gain * value * math.Exp(scanNoiseSD*random.NormFloat64())))
	}
	return scan, background
}
