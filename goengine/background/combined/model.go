// Package combined implements the default background model, which docs/combined-model.md describes:
//
//	background = floor(x, y) + crosstalk from adjacent cells + gain(x, y) · binding(sequence, fold)
//
// The packages under internal are its stages. Intensities are in units of the chip's median throughout.
package combined

import (
	"context"
	"fmt"
	"slices"

	"psaa/goengine/background"
	"psaa/goengine/background/combined/internal/absent"
	"psaa/goengine/background/combined/internal/motif"
	"psaa/goengine/background/combined/internal/spatial"
	"psaa/goengine/chip"
	"psaa/goengine/fold"
	"psaa/goengine/internal/parallel"
	"psaa/goengine/internal/vec"
)

// The minimum numbers of usable cells for a fit.
const (
	minCellCount    = 30
	minControlCount = 10
)

type model struct {
	design   *chip.Design
	training background.Training
	// irregularProbes lack a complete sequence. unknownProbes are those that lack over half of it.
	irregularProbes, unknownProbes []int32

	features *features
	layout   *layout
	split    *split
	plan     trainingPlan
	starts   []start

	selectorDesign absent.Design
	grid           *spatial.Grid
	motifDesign    *motif.Design
}

// New prepares the model for a chip type. A threads of 0 means all cores.
// The result implements background.Cacheable.
func New(ctx context.Context, d *chip.Design, energyModel *fold.Model, threads int) (background.Model, error) {
	m, err := newWithEnsembles(ctx, d, energyModel, getBuiltInEnsembles(), threads)
	if err != nil {
		return nil, err
	}
	return m, nil
}

// newWithEnsembles trains from seeded weights if ensembles is empty, or if the probes are not of pretrainedLength.
func newWithEnsembles(ctx context.Context, d *chip.Design, energyModel *fold.Model, ensembles []Ensemble, threads int) (*model, error) {
	return buildModel(ctx, d, ensembles, threads, func(f *features, starts []start) error {
		if err := f.compute(ctx, d, energyModel, threads); err != nil {
			return err
		}
		for _, s := range starts {
			if err := s.computeCorrections(ctx, threads); err != nil {
				return err
			}
		}
		return nil
	})
}

func buildModel(ctx context.Context, d *chip.Design, ensembles []Ensemble, threads int, fillInputs func(*features, []start) error) (*model, error) {
	m := &model{design: d, training: background.SelectTraining(d, slices.Contains(d.Control, true))}
	m.listIrregularProbes()
	if regularCount := d.ProbeCount() - len(m.irregularProbes); regularCount < minCellCount || d.Length < vec.KmerLength {
		return nil, fmt.Errorf("%w: combined needs at least %d probes with complete sequences of %d bases or more, and %s has %d of %d bases; add the probe sequences, or use the model rma or none",
			background.ErrUnsupportedDesign, minCellCount, vec.KmerLength, d.Source, regularCount, d.Length)
	}
	if d.Length != pretrainedLength {
		ensembles = nil
	}
	m.features, m.plan = newFeatures(d), newTrainingPlan(d.ProbeCount(), m.training, len(ensembles) > 0)
	m.starts = newStarts(m.features, ensembles)
	var frequencies *motif.Frequencies
	err := parallel.RunAll(ctx, threads,
		func() error {
			var groups []int32
			m.layout, groups = newLayout(d)
			m.split = newSplit(groups, m.plan.maxCandidateCount, m.isNegativeControl)
			m.grid = spatial.NewGrid(d, m.layout.set)
			return nil
		},
		func() error {
			if err := fillInputs(m.features, m.starts); err != nil {
				return err
			}
			frequencies = motif.ComputeFrequencies(m.features.codes, m.features.baseCount)
			return nil
		})
	if err != nil {
		return nil, err
	}
	m.motifDesign = motif.NewDesign(frequencies, m.features.codes, m.features.baseCount, m.split.cvFold, m.split.foldProbes)
	m.selectorDesign = m.newSelectorDesign()
	return m, nil
}

func (m *model) listIrregularProbes() {
	for probe, isRegular := range m.design.Regular {
		if isRegular {
			continue
		}
		m.irregularProbes = append(m.irregularProbes, int32(probe))
		if _, isUnknown := encodeIrregular(m.design.Sequence[probe], min(m.design.Length, vec.MaxBases)); isUnknown {
			m.unknownProbes = append(m.unknownProbes, int32(probe))
		}
	}
}

func (m *model) newSelectorDesign() absent.Design {
	design := absent.Design{
		Chip: m.design, Set: m.layout.set, SetSizes: m.layout.setSizes, Stratum: m.features.computeStrata(m.design),
		Sample: slices.DeleteFunc(slices.Clone(m.split.statisticsSample), m.isNegativeControl),
	}
	for probe, isControl := range m.design.Control {
		if isControl && m.isNegativeControl(int32(probe)) {
			design.Controls = append(design.Controls, int32(probe))
		}
	}
	return design
}

// isNegativeControl reports whether probe is a control that defines the level.
func (m *model) isNegativeControl(probe int32) bool {
	return m.training == background.OnControls && m.design.Control[probe]
}
