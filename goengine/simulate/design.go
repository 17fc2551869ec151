package simulate

import (
	"cmp"
	"math"
	"math/rand/v2"

	"psaa/goengine/chip"
)

const probeLength = 25

// designProbes tiles each transcript at uneven steps, so that some probes overlap as real ones do.
func (e *Experiment) designProbes(random *rand.Rand) {
	const maxStep = 60
	probeCount := len(e.transcripts) * e.options.ProbesPerSet
	e.Annotation.Probes, e.probes = make([]chip.Probe, 0, probeCount), make([]probe, 0, probeCount)
	for i, t := range e.transcripts {
		gcFraction := 0.36 + 0.24*random.Float64()
		var bases []byte
		for start, count := 0, 0; count < e.options.ProbesPerSet; start, count = start+3+random.IntN(maxStep), count+1 {
			for len(bases) < start+probeLength {
				letters := "AT"
				if random.Float64() < gcFraction {
					letters = "CG"
				}
				bases = append(bases, letters[random.IntN(2)])
			}
			e.Annotation.Probes = append(e.Annotation.Probes, chip.Probe{
				Set: t.name, Sequence: string(bases[start:][:probeLength]), Category: t.category, Control: t.category == antigenomic,
				InterrogationPosition: int32(start + probeLength/2 + 1), HasPosition: true,
			})
			e.probes = append(e.probes, probe{transcript: i})
		}
	}
}

// assignCells places the probes at random. As on real chips, a PM is on an odd row with its MM below.
func (e *Experiment) assignCells(random *rand.Rand) error {
	a, cellsPerProbe := e.Annotation, 2
	if e.options.PMOnly {
		cellsPerProbe = 1
	}
	a.Columns = cmp.Or(e.options.Columns, int(math.Sqrt(float64(cellsPerProbe*len(a.Probes))))+3)
	probeRowCount := (len(a.Probes) + a.Columns - 1) / a.Columns
	a.Rows = 1 + cellsPerProbe*probeRowCount
	if e.options.Columns == 0 {
		a.Rows = a.Columns
	}
	if err := chip.CheckShape(a.Columns, a.Rows); err != nil {
		return err
	}
	a.MismatchesListed = true
	for i, slot := range random.Perm(probeRowCount * a.Columns)[:len(a.Probes)] {
		p := &a.Probes[i]
		p.PM = chip.Position{X: int32(slot % a.Columns), Y: int32(1 + cellsPerProbe*(slot/a.Columns))}
		p.MM, p.HasMM = chip.Position{X: p.PM.X, Y: p.PM.Y + 1}, !e.options.PMOnly
	}
	return nil
}
