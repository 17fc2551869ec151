package fold

import "math/bits"

// exactSolver folds one probe at a time with the full model. It is the
// reference implementation, and the fallback of the vector kernel.
//
// Only about a fifth of all (i,j) may pair, so pairs are kept in a list, and
// the tables are read only where a pair is allowed.
type exactSolver struct {
	model  *Model
	trace  tracer[int32]
	strand strand

	closed [MaxLength * MaxLength]int32       // at j*MaxLength+i: the best energy of i..j if they pair
	prefix [(MaxLength + 2) * rowLength]int32 // a prefixRow for each number of bases
	multi  multiTables

	pairs     [MaxLength * MaxLength / 2]pair // by 3' base
	firstPair [MaxLength + 1]int              // the first pair whose 3' base is j or later
}

// prefixRow holds the minimum energy of a prefix and then, for each dangle mode,
// the minimum among structures whose last helix, with its dangles, reaches the prefix's end.
type prefixRow [rowLength]int32

const rowLength = 1 + dangleModeCount

func (f *exactSolver) getPrefixRow(n int) *prefixRow { return (*prefixRow)(f.prefix[n*rowLength:]) }

func newExactSolverFactory(m *Model) func() solver { return func() solver { return newExactSolver(m) } }

func newExactSolver(m *Model) *exactSolver {
	f := &exactSolver{model: m}
	f.trace = tracer[int32]{
		model: m, closed: f.closed[:], prefix: f.prefix[:], multi: &f.multi,
		stride: 1, columnStride: MaxLength, prefixStride: rowLength, endingStride: 1,
	}
	f.multi.reset()
	for i := range f.prefix {
		f.prefix[i] = forbidden
	}
	return f
}

func (f *exactSolver) foldEach(sequences []string, results []Result) {
	for i, sequence := range sequences {
		f.strand.encode(sequence)
		results[i] = f.fold(&f.strand)
	}
}

func (f *exactSolver) fold(s *strand) Result {
	f.fill(s)
	if f.getPrefixRow(s.length)[0] == forbidden {
		return Result{length: uint8(s.length)}
	}
	result, complete := f.trace.traceStructure(s)
	if !complete {
		panic("fold: no structure has the energy in the tables")
	}
	return result
}

func (f *exactSolver) fill(s *strand) {
	m, count := f.model, 0
	f.multi.columnCount = minSpan
	// Bounds on the helices of a multiloop up to j: at least one, and at least two.
	var minOneBranch [MaxLength + 1]int32
	for n := range minBranch {
		minOneBranch[n] = forbidden
	}
	minTwoBranches := forbidden
	for j := minSpan; j < s.length; j++ {
		f.firstPair[j], minOneBranch[j+1] = count, minOneBranch[j]
		multiloop := minTwoBranches + m.minMultiloopEnergy
		none, five, three, both := forbidden, forbidden, forbidden, forbidden
		for allowed := s.getAllowedMask(j); allowed != 0; allowed &= allowed - 1 {
			i := bits.TrailingZeros64(allowed) % MaxLength
			outer, inner := s.getClosingKey(i, j), s.getEnclosedKey(i, j)
			energy := f.closeSingle(i, j, outer, m.computeHairpinEnergy(s, i, j))
			if multiloop+m.bestEnd[outer] < energy && j-i > 2*minBranch {
				energy = min(energy, f.closeMultiloop(i, j, outer))
			}
			f.closed[j*MaxLength+i] = energy
			f.pairs[count] = pair{energy, getPairIndex(i, j), inner, uint8(i)}
			count++

			branch := energy + m.multiBranch + m.bestEnd[inner]
			minTwoBranches = min(minTwoBranches, minOneBranch[i]+branch)
			minOneBranch[j+1] = min(minOneBranch[j+1], branch, minTwoBranches)

			end, start := &m.end[inner], min(0, f.getPrefixRow(i)[0])+energy
			none, three = min(none, start+end[dangleNone]), min(three, start+end[dangle3])
			if i > 0 {
				start = min(0, f.getPrefixRow(i - 1)[0]) + energy
				five, both = min(five, start+end[dangle5]), min(both, start+end[dangleBoth])
			}
		}
		here, next := f.getPrefixRow(j+1), f.getPrefixRow(j+2)
		here[1+dangleNone], here[1+dangle5], next[1+dangle3], next[1+dangleBoth] = none, five, three, both
		here[0] = min(f.getPrefixRow(j)[0], none, five, here[1+dangle3], here[1+dangleBoth])
	}
}

// closeSingle improves on best with the loops that lead from (i,j) to a single inner pair.
func (f *exactSolver) closeSingle(i, j int, outer key, best int32) int32 {
	m, index := f.model, getPairIndex(i, j)
	// In descending order of j: a stack, if there is one, prunes nearly all other candidates.
	inside := f.pairs[f.firstPair[min(i+1+minSpan, j)]:f.firstPair[j]]
	for {
		inside = m.pruneCandidates(inside, index, best)
		if len(inside) == 0 {
			return best
		}
		p := inside[len(inside)-1]
		shape := uint(index - p.index)
		best = min(best, p.energy+m.computeLoopEnergy(outer, p.inner, int(shape%indexStride)-1, int(shape/indexStride)-1))
		inside = inside[:len(inside)-1]
	}
}

// closeMultiloop first extends the multiloop tables to j. Most probes never need them.
func (f *exactSolver) closeMultiloop(i, j int, outer key) int32 {
	for f.multi.columnCount < j {
		l := f.multi.columnCount
		f.multi.addColumn(f.model, f.pairs[f.firstPair[l]:f.firstPair[l+1]])
	}
	best := forbidden
	for dangleMode := range dangleModeCount {
		best = min(best, f.multi.computeClosingEnergy(f.model, i, j, outer, dangleMode))
	}
	return best
}
