package expression

import (
	"math"

	"psaa/goengine/chip"
	"psaa/goengine/internal/stats"
)

// PolishModel holds the parameters of a PolishBatch.
type PolishModel struct {
	Quantiles    []float64 // the normalization target; empty without normalization
	ProbeEffects []float64 // log2, by member
}

// NewPolishModel allocates a model. quantileCount is 0 without normalization.
func NewPolishModel(memberCount, quantileCount int) *PolishModel {
	return &PolishModel{Quantiles: make([]float64, quantileCount), ProbeEffects: make([]float64, memberCount)}
}

// ListVectors returns the model's storage, in the order of a reference file.
func (m *PolishModel) ListVectors() []any { return []any{m.Quantiles, m.ProbeEffects} }

// PolishSummarizer summarizes single chips on the scale of a PolishModel. It is immutable.
type PolishSummarizer struct {
	design       *chip.Design
	target       target
	probeEffects []float64
}

// NewPolishSummarizer requires the design with which model was fitted.
func NewPolishSummarizer(design *chip.Design, model *PolishModel) *PolishSummarizer {
	return &PolishSummarizer{design: design, target: newTarget(model.Quantiles), probeEffects: model.ProbeEffects}
}

// Summarize fills estimates and standardErrors, by set. It is the last sweep of the median polish,
// so a chip of the model's batch gets the estimates that it had there.
func (s *PolishSummarizer) Summarize(corrected *Ranked, estimates, standardErrors []float64) {
	var logValues []float64
	if s.target == nil {
		logValues = corrected.getLogValues(s.design)
	} else {
		logValues = make([]float64, len(s.probeEffects))
		s.target.normalize(logValues, gatherMembers(s.design, corrected.HalfRanks))
	}
	var medians medianFinder
	for set := range estimates {
		from, to := s.design.SetStart[set], s.design.SetStart[set+1]
		estimates[set] = medians.findMedian(logValues[from:to], 1, s.probeEffects[from:to])
		residuals := sumResiduals(logValues[from:to], s.probeEffects[from:to], estimates[set])
		standardErrors[set] = computeMedianError(residuals.SumSquares/(residuals.Weight-1), residuals.Weight)
	}
}

// sumResiduals returns the moments of the residuals that are not missing.
func sumResiduals(logValues, probeEffects []float64, chipEffect float64) (residuals stats.Moments) {
	for probe, probeEffect := range probeEffects {
		if residual := logValues[probe] - probeEffect - chipEffect; !math.IsNaN(residual) {
			residuals.Add(residual, 1)
		}
	}
	return residuals
}
