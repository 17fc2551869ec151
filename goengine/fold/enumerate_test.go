package fold

import (
	"strings"
	"testing"
)

// scorer sums the energy of a given structure, loop by loop. It shares
// only the energies of single loops with the solvers.
type scorer struct {
	*Model
	strand
	sequence string
	partner  []int // -1 if unpaired
}

func newScorer(m *Model, sequence string) *scorer {
	s := &scorer{Model: m, sequence: sequence, partner: make([]int, len(sequence))}
	s.encode(sequence)
	for i := range s.partner {
		s.partner[i] = -1
	}
	return s
}

func (s *scorer) mayPair(i, j int) bool {
	possible := func(i, j int) bool {
		return i >= 0 && j < len(s.sequence) && j-i > 3 && strings.Contains("AT TA CG GC GT TG", s.sequence[i:i+1]+s.sequence[j:j+1])
	}
	return possible(i, j) && (possible(i+1, j-1) || possible(i-1, j+1))
}

// helixEnd is a pair in a loop's orientation: from is 5' of to.
type helixEnd struct{ from, to int }

// scoreLoop returns the energy between i and j, which are paired or just beyond the ends.
func (s *scorer) scoreLoop(i, j int) int64 {
	var ends []helixEnd
	var energy, unpaired int64
	for k := i + 1; k < j; k++ {
		if l := s.partner[k]; l < 0 {
			unpaired++
		} else {
			ends, energy, k = append(ends, helixEnd{k, l}), energy+s.scoreLoop(k, l), l
		}
	}
	switch {
	case i < 0 && len(ends) > 0:
		return energy + s.findBestDangles(ends, 0)
	case i < 0 || !s.mayPair(i, j) || len(ends) == 1 && unpaired > maxLoop:
		return int64(forbidden)
	case len(ends) == 0:
		return int64(s.computeHairpinEnergy(&s.strand, i, j))
	case len(ends) == 1:
		k, l := ends[0].from, ends[0].to
		return energy + int64(s.computeLoopEnergy(s.getClosingKey(i, j), s.getEnclosedKey(k, l), k-i-1, j-l-1))
	}
	ends = append(ends, helixEnd{j, i})
	return energy + s.findBestDangles(ends, 0) +
		int64(s.multiClose) + int64(len(ends))*int64(s.multiBranch) + unpaired*int64(s.multiUnpaired)
}

// findBestDangles evaluates every assignment of the unpaired bases outside usedMask to the helix ends.
func (s *scorer) findBestDangles(ends []helixEnd, usedMask uint64) int64 {
	if len(ends) == 0 {
		return 0
	}
	best, end := int64(forbidden), ends[0]
	for dangleMode, bases := range [][]int{{}, {end.from - 1}, {end.to + 1}, {end.from - 1, end.to + 1}} {
		free, using := true, usedMask
		for _, i := range bases {
			free = free && i >= 0 && i < len(s.partner) && s.partner[i] < 0 && usedMask>>i&1 == 0
			using |= 1 << max(i, 0)
		}
		if free {
			best = min(best, int64(s.end[s.getEnclosedKey(end.from, end.to)][dangleMode])+s.findBestDangles(ends[1:], using))
		}
	}
	return best
}

func (s *scorer) score(structure string) int64 {
	var open []int
	for j, symbol := range structure {
		s.partner[j] = -1
		switch symbol {
		case '(':
			open = append(open, j)
		case ')':
			i := open[len(open)-1]
			open, s.partner[i], s.partner[j] = open[:len(open)-1], j, i
		}
	}
	return s.scoreLoop(-1, len(structure))
}

// enumerate scores every structure that differs from the current one only from i on. It stops when remainingCount reaches 0.
func (s *scorer) enumerate(i int, remainingCount *int) int64 {
	if i == len(s.partner) {
		*remainingCount--
		return s.scoreLoop(-1, i)
	}
	best := s.enumerate(i+1, remainingCount)
	for j := i + 1; s.partner[i] < 0 && j < len(s.partner) && s.partner[j] < 0 && *remainingCount > 0; j++ {
		if s.mayPair(i, j) {
			s.partner[i], s.partner[j] = j, i
			best = min(best, s.enumerate(i+1, remainingCount))
			s.partner[i], s.partner[j] = -1, -1
		}
	}
	return best
}

// generateSparse returns a long sequence with few enough structures to enumerate.
func (r sampler) generateSparse() string {
	text := []byte(strings.Repeat("A", 20+r.IntN(MaxLength-19)))
	for range 4 + r.IntN(4) {
		copy(text[r.IntN(len(text)):], r.drawBases("GC", 2+r.IntN(2)))
	}
	return string(text)
}

func TestEnergyIsMinimumOverAllStructures(t *testing.T) {
	r, long := newSampler(1), 0
	for trial := range max(4, getTrialCount(40)) {
		m := r.generateModel(trial)
		sequences := r.generateSequences(getTrialCount(20), 22)
		for range getTrialCount(30) {
			sequences = append(sequences, r.generateSparse())
		}
		for i, actual := range foldWithAllSolvers(t, m, sequences) {
			remainingCount := 5000
			expected := newScorer(m, sequences[i]).enumerate(0, &remainingCount)
			if remainingCount <= 0 {
				continue
			}
			if structured := expected < int64(forbidden)/2; structured != (actual.GetPairedMask() != 0) || structured && expected != int64(actual.energy) {
				t.Fatalf("trial %d, %s: actual %d %s, expected %d", trial, sequences[i], actual.energy, actual.String(), expected)
			}
			if len(sequences[i]) > 40 {
				long++
			}
		}
	}
	if long == 0 {
		t.Error("no long probe was enumerated in full")
	}
}

func TestStructureHasTheReportedEnergy(t *testing.T) {
	r := newSampler(2)
	for trial := range max(4, getTrialCount(40)) {
		m, sequences := r.generateModel(trial), r.generateSequences(getTrialCount(300), MaxLength)
		for i, actual := range foldWithAllSolvers(t, m, sequences) {
			if expected := newScorer(m, sequences[i]).score(actual.String()); actual.GetPairedMask() != 0 && expected != int64(actual.energy) {
				t.Fatalf("trial %d, %s: %s scores %d, not %d", trial, sequences[i], actual.String(), expected, actual.energy)
			}
		}
	}
}
