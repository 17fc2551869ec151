// Package neighbor estimates the background of a probe pair from the cells around its MM and
// from the MM's dinucleotides (Kroll, Barkema and Carlon 2007, Eq. 2 to 6).
//
// The pair's own PM is one of those cells, so the estimate rises with real signal.
package neighbor

import (
	"context"
	"fmt"

	"psaa/goengine/background"
	"psaa/goengine/chip"
)

type model struct {
	design    *chip.Design
	threshold float64

	sequences     *sequences
	pairs         []int32 // the candidates for training
	gram          *sequenceGram
	training      background.Training
	fallbackCount int
}

// New prepares the model. It trains on the pairs whose PM and MM are both below threshold, in scanner units.
// A threshold of 0 selects for each chip the value that excludes a quarter of its pairs.
func New(ctx context.Context, d *chip.Design, threshold float64, threads int) (background.Model, error) {
	if !d.Paired {
		return nil, fmt.Errorf("%w: neighbor needs MMs, and %s describes a PM-only chip; use the model combined, psaa or nm",
			background.ErrUnsupportedDesign, d.Source)
	}
	if err := background.CheckSequences(d, 2); err != nil {
		return nil, err
	}
	m := &model{design: d, threshold: threshold, training: background.SelectTraining(d, d.HasUserControls)}
	for probe, mm := range d.MM {
		if mm == chip.NoCell || !d.Regular[probe] {
			m.fallbackCount++
		} else if !d.HasUserControls || d.Control[probe] {
			m.pairs = append(m.pairs, int32(probe))
		}
	}
	if err := m.checkTraining(len(m.pairs), ""); err != nil {
		return nil, err
	}
	m.sequences = newSequences(d)
	var err error
	if m.gram, err = m.sequences.computeGramInBlocks(ctx, m.pairs, threads); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *model) checkTraining(pairCount int, condition string) error {
	description := "probe pairs"
	if m.design.HasUserControls {
		description = "pairs of negative controls"
	}
	return background.CheckTrainingSize(pairCount, parameterCount, description+condition)
}

func (m *model) NewFitter() background.Fitter {
	probes := m.design.ProbeCount()
	return &fitter{
		model: m, logs: make([]float64, m.design.CellCount()),
		logPM: make([]float64, probes), logMM: make([]float64, probes), logLevel: make([]float64, probes),
	}
}
