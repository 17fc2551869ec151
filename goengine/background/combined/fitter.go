package combined

import (
	"fmt"

	"psaa/goengine/background"
	"psaa/goengine/background/combined/internal/absent"
	"psaa/goengine/background/combined/internal/calibration"
	"psaa/goengine/background/combined/internal/motif"
	"psaa/goengine/background/combined/internal/network"
	"psaa/goengine/background/combined/internal/spatial"
	"psaa/goengine/chip"
)

// fitter runs the stages in order. Its fields are only buffers: no value passes between stages through them.
type fitter struct {
	model *model

	selector  *absent.Selector
	trainer   *network.Trainer
	predictor *predictor
	smoother  *spatial.Smoother
	motifs    *motif.Fitter

	scan        normalizedScan
	prediction  prediction
	trainingSet *trainingSetBuilder
	residuals   *residualBuilder
	samples     [3]sampleBuilder
	correlator  correlator
}

func (m *model) NewFitter() background.Fitter { return m.newFitter() }

func (m *model) newFitter() *fitter {
	return &fitter{
		model: m, selector: absent.NewSelector(m.selectorDesign), trainer: network.NewTrainer(m.features.baseCount),
		predictor: &predictor{layout: m.layout}, smoother: spatial.NewSmoother(m.grid), motifs: motif.NewFitter(m.motifDesign),
		prediction: newPrediction(m.design.ProbeCount()), trainingSet: new(trainingSetBuilder), residuals: new(residualBuilder),
	}
}

func (f *fitter) Fit(validated *chip.ValidatedScan, out *background.Estimate) error {
	scan, selection := f.selectAbsent(validated)
	fit, err := f.fitStages(scan, selection, f.selectStart(scan, selection), f.model.plan.schedule)
	if err == nil && selection.HasSingletons {
		fit, err = f.refit(fit)
	}
	if err != nil {
		return err
	}
	fit.writeEstimate(out)
	fit.writeStatistics(out, f.predictor, &f.correlator)
	return nil
}

func (f *fitter) selectAbsent(validated *chip.ValidatedScan) (*normalizedScan, absent.Selection) {
	f.scan.load(validated, f.model.design, f.model.split.statisticsSample)
	return &f.scan, f.selector.Select(f.scan.intensity, f.scan.lowIntensity)
}

// refit repeats a fit on the probes that it explains. It keeps the crosstalk, because the second selection admits
// some probes with signal, whose neighbors often have signal too.
func (f *fitter) refit(first *chipFit) (*chipFit, error) {
	start, schedule := first.start, f.model.plan.schedule
	start.weights = new(*start.weights)
	start.weights.Scalars.LogCrosstalk, schedule.IsCrosstalkFixed = first.sequenceModel.network.GetWeights().Scalars.LogCrosstalk, true
	return f.fitStages(first.scan, f.selector.Reselect(first.scan.intensity, first.getStandardizedResidual), start, schedule)
}

func (f *fitter) fitStages(scan *normalizedScan, selection absent.Selection, start start, schedule network.Schedule) (*chipFit, error) {
	if err := f.model.checkSelection(selection); err != nil {
		return nil, err
	}
	fit := &chipFit{model: f.model, scan: scan, selection: selection, start: start}
	fit.sequenceModel, fit.prediction = f.fitNetwork(scan, selection, start, schedule)
	fit.sequenceR2 = fit.computeSequenceR2(&f.correlator)

	residuals := f.residuals.build(scan, f.model.design.PM, selection, fit.prediction)
	fit.fields = f.smoother.Fit(residuals)
	fit.fields.Apply(fit.prediction.optical, fit.prediction.binding, residuals)
	fit.prediction.scaleBinding(f.motifs.Fit(motif.Observations(residuals)))

	fit.curves, fit.heldOut = f.fitCalibration(scan, selection, fit.prediction)
	return fit, nil
}

// selectStart returns the start whose predictions correlate best with the chip before training.
func (f *fitter) selectStart(scan *normalizedScan, selection absent.Selection) start {
	const sampleSize = 512
	m := f.model
	if len(m.starts) == 1 {
		return m.starts[0]
	}
	probes := f.correlator.selectProbes(selection, m.split.statisticsSample)
	stride := 1 + len(probes)/sampleSize
	for i := range len(probes) / stride {
		probes[i] = probes[i*stride]
	}
	best, maxR2 := m.starts[0], 0.0
	for _, s := range m.starts {
		candidate := sequenceModel{f.trainer.GetNetwork(), s.inputs}
		candidate.network.Load(s.weights, scan.lowIntensity)
		if r2 := f.correlator.correlatePrediction(f.predictor, candidate, scan, nil, probes[:len(probes)/stride], pm); r2 > maxR2 {
			best, maxR2 = s, r2
		}
	}
	return best
}

// fitNetwork returns the last network trained, and the predictions of all.
func (f *fitter) fitNetwork(scan *normalizedScan, selection absent.Selection, start start, schedule network.Schedule) (sequenceModel, prediction) {
	m := f.model
	b := sequenceModel{inputs: start.inputs}
	for cvFold, candidates := range m.split.candidates {
		b.network = f.trainer.Fit(start.weights, scan.lowIntensity, f.trainingSet.build(m, scan, selection, candidates, start.inputs), schedule)
		if len(m.split.candidates) == 1 {
			f.predictor.predictAll(f.prediction, b, scan)
		} else {
			f.predictor.predictSubset(f.prediction, b, scan, m.split.foldProbes[cvFold])
		}
	}
	return b, f.prediction
}

func (f *fitter) fitCalibration(scan *normalizedScan, selection absent.Selection, p prediction) (curves calibration.Curves, heldOut calibration.Observations) {
	m, cells := f.model, f.model.design.PM
	heldOut = f.samples[1].build(scan, cells, selection, p, m.split.heldOut)
	return calibration.Fit(calibration.Input{
		Sample:       f.samples[0].build(scan, cells, selection, p, m.split.calibrationSample),
		HeldOut:      heldOut,
		Controls:     f.samples[2].build(scan, cells, selection, p, m.selectorDesign.Controls),
		LowIntensity: scan.lowIntensity, MaxLevel: findMaxLevel(scan, cells, selection, p),
	}), heldOut
}

// checkSelection returns an error if selection has too few cells or controls.
func (m *model) checkSelection(selection absent.Selection) error {
	if cellCount := m.countCells(selection); cellCount < minCellCount {
		return fmt.Errorf("%w: combined needs %d usable cells that show no signal, and this chip has %d; use an annotation with more probes, or the model rma or none",
			background.ErrUnsupportedDesign, minCellCount, cellCount)
	}
	controlCount := 0
	for _, probe := range m.selectorDesign.Controls {
		if selection.Weights[probe] > 0 {
			controlCount++
		}
	}
	if m.training == background.OnControls && controlCount < minControlCount {
		return fmt.Errorf("%w: combined needs %d negative controls with a sequence and a usable intensity, and this chip has %d; specify more controls, or none",
			background.ErrUnsupportedDesign, minControlCount, controlCount)
	}
	return nil
}

// countCells returns the number of selected cells, including the MMs if they determine the selection.
func (m *model) countCells(selection absent.Selection) int {
	if m.training == background.OnMismatches {
		return 2 * len(selection.Probes)
	}
	return len(selection.Probes)
}
