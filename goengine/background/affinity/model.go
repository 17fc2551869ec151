// Package affinity implements the two models in which each base adds a position-dependent affinity:
// nm (Naef and Magnasco 2003) and psaa, which attenuates the bases that are paired in the probe's own
// structure (Gharaibeh, Fodor and Gibas 2007). Equation numbers refer to the second paper.
//
// The paper only fits PMs and MMs separately. A fit to PMs includes their signal, so here the
// background of a PM is the fit to cells without a target, applied to the PM's sequence and structure.
package affinity

import (
	"context"
	"fmt"
	"slices"

	"psaa/goengine/background"
	"psaa/goengine/chip"
	"psaa/goengine/fold"
	"psaa/goengine/internal/parallel"
)

type model struct {
	design      *chip.Design
	attenuation Attenuation
	usesFolding bool
	tune        bool

	training         background.Training
	pm, mm, controls *Regression // the last two may be nil
	irregular        []int32
}

// NewNM prepares the model of Eq. 5.
func NewNM(ctx context.Context, d *chip.Design, threads int) (background.Model, error) {
	return buildModel(ctx, &model{design: d, attenuation: None}, threads, func([]string) ([]fold.Result, error) { return nil, nil })
}

// NewPSAA prepares the model of Eq. 6. If tune is set, a is replaced for each chip by the point of ListGrid that fits its PMs best.
func NewPSAA(ctx context.Context, d *chip.Design, energyModel *fold.Model, a Attenuation, tune bool, threads int) (background.Model, error) {
	return buildModel(ctx, &model{design: d, attenuation: a, usesFolding: true, tune: tune}, threads,
		func(sequences []string) ([]fold.Result, error) {
			return energyModel.FoldAll(ctx, sequences, threads, nil)
		})
}

func buildModel(ctx context.Context, m *model, threads int, foldAll func([]string) ([]fold.Result, error)) (background.Model, error) {
	d := m.design
	if err := background.CheckSequences(d, 1); err != nil {
		return nil, err
	}
	for probe, regular := range d.Regular {
		if !regular {
			m.irregular = append(m.irregular, int32(probe))
		}
	}
	pmFolds, err := foldAll(d.Sequence)
	if err != nil {
		return nil, err
	}
	tasks := []func() error{func() error {
		m.pm = NewPMRegression(d, pmFolds)
		return m.pm.prepare(m.attenuation)
	}}
	if d.Paired {
		sequences := d.ComputeMismatchSequences()
		mmFolds, err := foldAll(sequences)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, func() error {
			m.mm = NewMMRegression(d, sequences, mmFolds)
			return m.mm.prepare(m.attenuation)
		})
	}
	if err := parallel.RunAll(ctx, threads, tasks...); err != nil {
		return nil, err
	}
	if err := m.prepareTraining(); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *model) prepareTraining() error {
	controls := m.newSubsetRegression(m.design.Control, "negative controls")
	err := controls.checkSize()
	if err != nil && m.design.HasUserControls {
		return fmt.Errorf("%w; specify more controls, or none", err)
	}
	switch m.training = background.SelectTraining(m.design, err == nil); m.training {
	case background.OnControls:
		m.controls = controls
		return controls.prepare(m.attenuation)
	case background.OnMismatches:
		return m.mm.checkSize()
	default:
		return m.pm.checkSize()
	}
}

// newSubsetRegression restricts the PM regression to the probes marked in isSelected.
func (m *model) newSubsetRegression(isSelected []bool, description string) *Regression {
	cells := slices.Clone(m.design.PM)
	for probe := range cells {
		if !isSelected[probe] {
			cells[probe] = chip.NoCell
		}
	}
	return newRegression(m.design, m.pm.x, description, cells)
}

func (m *model) NewFitter() background.Fitter {
	return &fitter{model: m, logLevel: make([]float64, m.design.ProbeCount())}
}
