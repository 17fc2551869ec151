package affinity

import (
	"math"

	"psaa/goengine/background"
	"psaa/goengine/chip"
	"psaa/goengine/internal/stats"
)

const (
	absentFraction = 1.0 / 3 // about a third of all transcripts are absent from any one tissue
	// Selecting a smaller set for low intensity would select on its probes' noise.
	minScoredSetSize        = 3
	selectionIterationCount = 2
)

// fitAbsentPMs trains on the sets with the lowest mean residuals.
// Signal biases the first prediction, which is from all PMs, so the selection is iterated.
func (f *fitter) fitAbsentPMs(scan *chip.ValidatedScan, fit Fit) (_ Fit, err error) {
	for range selectionIterationCount {
		f.pm.x.predict(f.logLevel, fit.Affinities, fit.Attenuation)
		if fit, err = f.fitSubset(f.selectAbsentPMs(), scan, fit.Attenuation); err != nil {
			break
		}
	}
	return fit, err
}

// selectAbsentPMs returns all PMs if the sets are too few or too small for a selection.
func (f *fitter) selectAbsentPMs() *Regression {
	d := f.design
	// A probe's score is the maximum over its sets.
	maxSetResidual := make([]float64, d.ProbeCount())
	isScored := make([]bool, d.ProbeCount())
	for set := range d.Targets.Sets {
		sum, count := 0.0, 0
		for _, probe := range d.Targets.GetProbes(set) {
			if y := f.pms.y[probe]; !math.IsNaN(y) {
				sum += y - f.logLevel[probe]
				count++
			}
		}
		if count < minScoredSetSize {
			continue
		}
		for _, probe := range d.Targets.GetProbes(set) {
			if mean := sum / float64(count); !math.IsNaN(f.pms.y[probe]) && (!isScored[probe] || mean > maxSetResidual[probe]) {
				maxSetResidual[probe], isScored[probe] = mean, true
			}
		}
	}
	f.scratch = f.scratch[:0]
	for probe, value := range maxSetResidual {
		if isScored[probe] {
			f.scratch = append(f.scratch, value)
		}
	}
	selectedCount := max(int(absentFraction*float64(len(f.scratch))), background.GetMinCellCount(f.pm.x.getColumnCount()))
	if selectedCount > len(f.scratch) {
		return f.pm
	}
	limit := stats.Select(f.scratch, selectedCount-1)
	for probe, value := range maxSetResidual {
		isScored[probe] = isScored[probe] && value <= limit
	}
	return f.newSubsetRegression(isScored, "absent PMs")
}
