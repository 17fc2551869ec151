package fold

import (
	"math/bits"
	"testing"
)

// vectorSolver is a laneSolver of any width.
type vectorSolver interface {
	solver
	fill(batch []string)
	verifyTraceback(lane int) (Result, bool)
	getLaneCount() int
	isInRange(lane int) bool
	checkBounds(t *testing.T, lane int)
}

// forEachKernel runs test for every kernel that this processor supports.
func forEachKernel(t *testing.T, test func(t *testing.T, newSolver func(*Model) vectorSolver)) {
	if len(listVectorImplementations()) == 0 {
		t.Skip("this processor has no vector kernel")
	}
	for _, p := range listVectorImplementations() {
		t.Run(p.name, func(t *testing.T) {
			test(t, func(m *Model) vectorSolver { return p.newSolverFactory(m)().(vectorSolver) })
		})
	}
}

func TestVectorSolverMatchesExactSolver(t *testing.T) {
	forEachKernel(t, func(t *testing.T, newSolver func(*Model) vectorSolver) {
		r := newSampler(3)
		for trial := range getTrialCount(80) {
			m := r.generateModel(trial)
			vector, portable := newSolver(m), newExactSolver(m)
			// Short after long, so that stale cells would show; counts leave lanes empty.
			for _, longest := range []int{MaxLength, 30, 4, 12} {
				sequences := r.generateSequences(300+r.IntN(vector.getLaneCount()), longest)
				sequences[r.IntN(len(sequences))] += "N"
				expected := foldWith(portable, sequences)
				for i, actual := range foldWith(vector, sequences) {
					if actual != expected[i] {
						t.Fatalf("trial %d, %s: actual %v %s, expected %v %s", trial, sequences[i], actual.GetDG(), actual.String(), expected[i].GetDG(), expected[i].String())
					}
				}
			}
		}
	})
}

// The correctness of tracer depends on this invariant, and a violation would rarely change a result.
func TestBoundsNeverExceedAnOption(t *testing.T) {
	forEachKernel(t, func(t *testing.T, newSolver func(*Model) vectorSolver) {
		r, checkedCount := newSampler(4), 0
		for trial := range getTrialCount(80) {
			m := r.generateModel(trial)
			f := newSolver(m)
			for range 4 {
				f.fill(r.generateSequences(f.getLaneCount(), MaxLength))
				for lane := range f.getLaneCount() {
					if f.isInRange(lane) {
						checkedCount++
						f.checkBounds(t, lane)
					}
				}
			}
		}
		if checkedCount == 0 {
			t.Error("every lane was out of range")
		}
	})
}

func (f *laneSolver[V]) checkBounds(t *testing.T, lane int) {
	s, bounds, exact := &f.tables.strands[lane], &f.traces[lane], &f.exact.trace
	f.exact.fill(s)
	var seen [][2]int
	for j := range s.length {
		if bound, truth := bounds.getPrefixEnergy(j+1), exact.getPrefixEnergy(j+1); bound > truth {
			t.Fatalf("%s: the first %d bases are bounded by %d but reach %d", decodeBases(s.bases[:s.length]...), j+1, bound, truth)
		}
		for allowed := s.getAllowedMask(j); allowed != 0; allowed &= allowed - 1 {
			i := bits.TrailingZeros64(allowed)
			limit := exact.getClosedEnergy(i, j)
			for _, inner := range seen {
				k, l := inner[0], inner[1]
				if a, b := k-i-1, j-l-1; a >= 0 && b >= 0 && a+b <= maxLoop {
					limit = min(limit, bounds.getClosedEnergy(k, l)+bounds.model.computeLoopEnergy(s.getClosingKey(i, j), s.getEnclosedKey(k, l), a, b))
				}
			}
			if bound := bounds.getClosedEnergy(i, j); bound > limit {
				t.Fatalf("%s: (%d,%d) is bounded by %d but reaches %d", decodeBases(s.bases[:s.length]...), i, j, bound, limit)
			}
			seen = append(seen, [2]int{i, j})
		}
	}
}

// A kernel that always fell back to exactSolver would also return correct results.
func TestKernelVerifiesNearlyAllRealProbes(t *testing.T) {
	forEachKernel(t, func(t *testing.T, newSolver func(*Model) vectorSolver) {
		f, probes := newSolver(getStandardModel()), readRealProbes(t)
		getLaneCount := f.getLaneCount()
		probes = probes[:len(probes)/getLaneCount*getLaneCount]
		fallbackCount := 0
		for i := range probes {
			if i%getLaneCount == 0 {
				f.fill(probes[i : i+getLaneCount])
			}
			if _, isVerified := f.verifyTraceback(i % getLaneCount); !isVerified {
				fallbackCount++
			}
		}
		percent := 100 * float64(fallbackCount) / float64(len(probes))
		t.Logf("%.2f%% fell back to exactSolver", percent)
		if percent > 1 {
			t.Error("expected at most 1%")
		}
	})
}
