// Package simulate generates a spike-in experiment with known truth, so that
// demos and examples need no download. Its chips follow simple formulas, and
// results on them are no evidence of accuracy on real ones.
package simulate

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"psaa/goengine/chip"
)

// ChipType labels every simulated chip.
const ChipType = "Simulated"

// Options describe the experiment. The same options give the same chips.
type Options struct {
	Sets         int    `json:"sets"`
	ProbesPerSet int    `json:"probes_per_set"`
	Chips        int    `json:"chips"` // alternately in groups a and b; b has twice a's spikes
	Seed         uint64 `json:"seed"`
	PMOnly       bool   `json:"pm_only"` // antigenomic controls in place of MMs
	Columns      int    `json:"columns"` // zero for a square chip
}

// DefaultOptions returns a small experiment.
func DefaultOptions() Options { return Options{Sets: 600, ProbesPerSet: 11, Chips: 8, Seed: 1} }

const (
	minSetCount, maxProbeCount = 50, 8_000_000
	maxChipCount               = 10_000
)

// Validate returns an error for options that are out of range.
func (o Options) Validate() error {
	switch {
	case o.Sets < minSetCount || o.ProbesPerSet < 1 || o.ProbesPerSet > maxProbeCount/o.Sets:
		return fmt.Errorf("cannot simulate %d sets of %d probes; there must be at least %d sets and at most %d probes",
			o.Sets, o.ProbesPerSet, minSetCount, maxProbeCount)
	case o.Chips < 1 || o.Chips > maxChipCount:
		return fmt.Errorf("cannot simulate %d chips; there must be between 1 and %d", o.Chips, maxChipCount)
	case o.Columns < 0:
		return fmt.Errorf("cannot simulate a chip of %d columns", o.Columns)
	}
	return nil
}

// Experiment is a chip type and the samples to be hybridized to it.
type Experiment struct {
	Annotation *chip.Annotation
	Names      []string // of the chips' files

	options     Options
	transcripts []transcript
	probes      []probe // as in Annotation.Probes
}

// New draws the transcripts, designs their probes and assigns their cells.
func New(ctx context.Context, o Options) (*Experiment, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(o.Seed, 0))
	e := &Experiment{options: o, Annotation: &chip.Annotation{Source: "the simulated probes", ChipTypes: []string{ChipType}}}
	e.drawTranscripts(random)
	e.designProbes(random)
	if err := e.assignCells(random); err != nil {
		return nil, err
	}
	for i := range o.Chips {
		e.Names = append(e.Names, fmt.Sprintf("simulated_%0*d%s.CEL", len(fmt.Sprint((o.Chips+1)/2)), i/2+1, getGroup(i)))
	}
	return e, e.drawAffinities(ctx, random)
}

func getGroup(chipIndex int) string { return []string{"a", "b"}[chipIndex%2] }

// spikeLevels are one column of a Latin square, in pM. Group b has the level after group a's.
var spikeLevels = []float64{0, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024}

type transcript struct {
	name, category string
	picomolar      [2]float64 // by group
}

func (t *transcript) isAbsent() bool { return t.picomolar == [2]float64{} }

const antigenomic = "control->bgp->antigenomic"

func (e *Experiment) drawTranscripts(random *rand.Rand) {
	const absentFraction, medianPicomolar, logSD = 0.45, 6, 1.4
	for i := range e.options.Sets {
		t := transcript{name: fmt.Sprintf("gene%04d_at", i+1), category: "main"}
		if i < len(spikeLevels) {
			t.name = fmt.Sprintf("spike%02d_at", i+1)
			t.picomolar = [2]float64{spikeLevels[i], spikeLevels[(i+1)%len(spikeLevels)]}
		} else if random.Float64() > absentFraction {
			level := medianPicomolar * math.Exp(logSD*random.NormFloat64())
			t.picomolar = [2]float64{level, level}
		}
		e.transcripts = append(e.transcripts, t)
	}
	if e.options.PMOnly {
		for i := range e.options.Sets / 4 {
			e.transcripts = append(e.transcripts, transcript{name: fmt.Sprintf("antigenomic%04d", i+1), category: antigenomic})
		}
	}
}
