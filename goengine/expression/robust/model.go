package robust

import (
	"context"
	"math"

	"psaa/goengine/chip"
	"psaa/goengine/internal/kmer"
)

// Options configure a Batch or a Summarizer.
type Options struct {
	Threads int
	// LevelUsesOwnPM reports that a probe's background rises with its own signal, so it cannot explain bias.
	LevelUsesOwnPM bool
}

// meanChip is the mean of a batch's Samples.
type meanChip struct {
	logScale               [1]float64
	quantiles              quantiles
	logPM, logLevel, logSD []float32
}

// Model holds the parameters of a Batch.
type Model struct {
	chipCount int
	mean      meanChip
	probes    []probeParameters
	sets      []setParameters
}

// NewModel allocates a Model.
func NewModel(memberCount, setCount, chipCount int) *Model {
	return &Model{
		chipCount: chipCount, probes: make([]probeParameters, memberCount), sets: make([]setParameters, setCount),
		mean: meanChip{logPM: make([]float32, memberCount), logLevel: make([]float32, memberCount), logSD: make([]float32, memberCount)},
	}
}

// ListVectors returns the model's storage, in the order of a reference file.
func (m *Model) ListVectors() []any {
	return []any{m.mean.logScale[:], m.mean.quantiles[:], m.mean.logPM, m.mean.logLevel, m.mean.logSD, m.probes, m.sets}
}

// listPanels returns panels for the sets from firstSet on.
func (m *Model) listPanels(design *chip.Design, firstSet, setCount int) []panel {
	sets := make([]setModel, setCount)
	for i := range sets {
		set := firstSet + i
		from, to := design.SetStart[set], design.SetStart[set+1]
		sets[i] = setModel{setParameters: &m.sets[set], probes: m.probes[from:to], set: set, firstMember: int(from)}
	}
	return splitPanels(sets)
}

// Summarizer summarizes single chips on the scale of a Model. It is immutable.
type Summarizer struct {
	model  *Model
	bias   *biasModel
	curve  *signalCurve
	panels []panel
}

// NewSummarizer requires the design with which model was fitted.
func NewSummarizer(ctx context.Context, design *chip.Design, model *Model, options Options) (*Summarizer, error) {
	bias, err := newBiasModel(ctx, design, &model.mean, packSequences(design, kmer.NewCounter(design).Sequences), options)
	return &Summarizer{model: model, bias: bias, curve: newSignalCurve(&model.mean), panels: model.listPanels(design, 0, len(design.Sets))}, err
}

// Scratch holds the buffers of one goroutine that calls Summarize.
type Scratch struct {
	bias        biasScratch
	observation observation
	fitter      panelFitter
}

// Summarize fills estimates and standardErrors, by set. A chip of the model's batch gets the values that it had there.
func (s *Summarizer) Summarize(sample *Sample, scratch *Scratch, estimates, standardErrors []float64) {
	noise := s.model.adjustNoise(s.bias.removeBias(sample.codes, &scratch.bias))
	s.curve.convert(scratch.bias.logPM, 0)
	for i := range s.panels {
		p := &s.panels[i]
		scratch.observation.gather(p, scratch.bias.logPM, 0)
		scratch.fitter.setPanel(p)
		scratch.fitter.fitRobust(&scratch.observation)
		for lane, set := range p.sets {
			value := s.model.computeValue(set.setParameters, scratch.fitter.getFit(lane), noise)
			estimates[set.set], standardErrors[set.set] = value.Estimate, value.StandardError
		}
	}
}

// adjustNoise corrects the standard deviation of a chip about the mean chip for the chip's own part in that mean.
// A single chip has no deviation, so a typical fraction of its LogSD replaces it.
func (m *Model) adjustNoise(noise float32) float32 {
	const replicateFraction = 0.5
	if m.chipCount == 1 {
		return max(noise, replicateFraction*estimateQuantile(m.mean.logSD, 0.5))
	}
	return noise * float32(math.Sqrt(float64(m.chipCount)/float64(m.chipCount-1)))
}
