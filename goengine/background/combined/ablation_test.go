package combined

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"psaa/goengine/background"
	"psaa/goengine/background/combined/internal/absent"
	"psaa/goengine/background/combined/internal/motif"
	"psaa/goengine/chip"
	"psaa/goengine/internal/stats"
	"psaa/goengine/internal/vec"
)

// component is a part of the model. The ablation adds them in order.
type component int

const (
	gcBaseline component = iota
	sequenceNetwork
	hairpinFeature
	dimerFeature
	crosstalk
	spatialFields
	motifEffects
	pretraining
	componentCount
)

var componentNames = [componentCount]string{"GC count alone", "Floor and network", "Folding", "Self-pairing", "Crosstalk", "Spatial fields", "Motifs", "Pretrained start, brief training"}

// newAblatedFitter zeroes, in a copy of full, the inputs of the components after last.
func newAblatedFitter(full *model, last component) *fitter {
	m, probeCount := *full, full.design.ProbeCount()
	m.features, m.layout = new(*full.features), new(*full.layout)
	m.starts = newStarts(m.features, nil)
	if last >= pretraining {
		return full.NewFitter().(*fitter)
	}
	m.plan = newTrainingPlan(probeCount, m.training, false)
	_, groups := newLayout(m.design)
	m.split = newSplit(groups, m.plan.maxCandidateCount, m.isNegativeControl)
	if last < hairpinFeature {
		m.features.hairpin = make([]uint8, probeCount)
	}
	if last < dimerFeature {
		m.features.dimer = [2][]uint8{make([]uint8, probeCount), make([]uint8, probeCount)}
	}
	if last < crosstalk {
		m.layout.crossSetNeighborMask = make([]uint8, probeCount)
	}
	return m.NewFitter().(*fitter)
}

// fitAblated is fitStages without the stages after last.
func fitAblated(f *fitter, scan *normalizedScan, selection absent.Selection, last component, out *background.Estimate) {
	fit := &chipFit{model: f.model, scan: scan, selection: selection}
	if last == gcBaseline {
		fitGCBaseline(fit, out)
		return
	}
	fit.sequenceModel, fit.prediction = f.fitNetwork(scan, selection, f.selectStart(scan, selection), f.model.plan.schedule)
	residuals := f.residuals.build(scan, f.model.design.PM, selection, fit.prediction)
	if last >= spatialFields {
		f.smoother.Fit(residuals).Apply(fit.prediction.optical, fit.prediction.binding, residuals)
	}
	if last >= motifEffects {
		fit.prediction.scaleBinding(f.motifs.Fit(motif.Observations(residuals)))
	}
	fit.curves, _ = f.fitCalibration(scan, selection, fit.prediction)
	fit.writeEstimate(out)
}

// fitGCBaseline is the vendor's method: the mean of the controls, or else of the absent PMs, with the same GC count.
func fitGCBaseline(fit *chipFit, out *background.Estimate) {
	m := fit.model
	var bins [vec.MaxBases + 1]stats.Moments
	for _, probe := range fit.selection.Probes {
		if m.training != background.OnControls || m.design.Control[probe] {
			bins[countGC(m.features.codes[probe])].Add(float64(log32(fit.getPM(probe))), float64(fit.selection.Weights[probe]))
		}
	}
	for probe, code := range m.features.codes {
		bin := bins[countGC(code)]
		out.Level[probe] = fit.scan.median * math.Exp(bin.Sum/(bin.Weight+1))
	}
}

// TestAblation prints, with -v, the table in docs/combined-model.md.
func TestAblation(t *testing.T) {
	var rows [componentCount]strings.Builder
	for _, data := range []dataset{latinSquare, u133a, clariom} {
		a, scans := data.read(t, 1)
		d, scan := newDesign(t, a, scans[0], chip.MismatchesAuto), validateScan(t, scans[0])
		full, out, previousError := newFitter(t, d).model, background.NewEstimate(d.ProbeCount()), math.Inf(1)
		for last := range componentCount {
			f := newAblatedFitter(full, last)
			var residuals, observed []float64
			for testFold := range testFoldCount {
				normalized, selection, testProbes := selectWithHoldout(f, scan, testFold)
				fitAblated(f, normalized, selection, last, out)
				for _, probe := range testProbes {
					intensity := scan.Values[d.PM[probe]]
					residuals, observed = append(residuals, math.Log(intensity/out.Level[probe])), append(observed, math.Log(intensity))
				}
			}
			meanSquareError := computeMeanSquare(residuals)
			fmt.Fprintf(&rows[last], " %.4f | %.3f |", meanSquareError, 1-meanSquareError/stat.PopVariance(observed, nil))
			if meanSquareError > 1.01*previousError {
				t.Errorf("%s: %q raises the error from %.4f to %.4f", data.name, componentNames[last], previousError, meanSquareError)
			}
			if previousError = meanSquareError; last == gcBaseline {
				t.Logf("%s: %d probes held out", data.name, len(residuals))
			}
		}
	}
	for i := range rows {
		t.Logf("| %s |%s", componentNames[i], &rows[i])
	}
}
