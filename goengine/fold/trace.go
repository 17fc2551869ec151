package fold

import "math/bits"

// tracer recovers a structure from filled tables. At each step it selects the first
// option whose true loop energy reproduces the tabulated energy.
// The order of the options is the tie-breaking rule.
//
// The tables may be lower bounds, so long as no entry exceeds any option's true
// loop energy plus the entries that the option uses. A trace that completes has
// then found a structure whose energy equals a lower bound, which is optimal;
// and any earlier option that is optimal too would have matched first.
type tracer[Energy int16 | int32] struct {
	model *Model
	multi *multiTables // nil if multiloops cannot be traced

	closed               []Energy // at j*columnStep + i*step: i..j if they pair
	stride, columnStride int

	prefix                     []Energy // at n*prefixStep: the prefixRow of the first n bases
	prefixStride, endingStride int      // endingStride separates the elements of a row

	strand *strand
	result Result
}

func (t *tracer[Energy]) getClosedEnergy(i, j int) int32 {
	return int32(t.closed[j*t.columnStride+i*t.stride])
}
func (t *tracer[Energy]) getPrefixEnergy(n int) int32 { return int32(t.prefix[n*t.prefixStride]) }

// traceStructure reports whether the traceback is complete.
func (t *tracer[Energy]) traceStructure(s *strand) (Result, bool) {
	t.strand = s
	t.result = Result{energy: t.getPrefixEnergy(s.length), length: uint8(s.length)}
	for n := s.length; ; {
		energy := t.getPrefixEnergy(n)
		for n > 0 && t.getPrefixEnergy(n-1) == energy {
			n--
		}
		i, j, start, found := t.findLastHelix(n, energy)
		if !found || !t.traceHelix(i, j) {
			return Result{}, false
		}
		if t.getPrefixEnergy(start) >= 0 {
			return t.result, true
		}
		n = start
	}
}

// findLastHelix finds the exterior helix (i,j) that, with its dangles, covers the bases from start to n-1.
func (t *tracer[Energy]) findLastHelix(n int, energy int32) (i, j, start int, found bool) {
	s := t.strand
	dangleMode := dangleBoth
	for earlier := dangleBoth - 1; earlier >= 0; earlier-- {
		if int32(t.prefix[n*t.prefixStride+(1+earlier)*t.endingStride]) == energy {
			dangleMode = earlier
		}
	}
	five, three := countDangles(dangleMode)
	j = n - 1 - three
	for allowed := s.getAllowedMask(j) &^ uint64(five); allowed != 0; allowed &= allowed - 1 {
		i = bits.TrailingZeros64(allowed)
		if min(0, t.getPrefixEnergy(i-five))+t.getClosedEnergy(i, j)+t.model.end[s.getEnclosedKey(i, j)][dangleMode] == energy {
			return i, j, i - five, true
		}
	}
	return 0, 0, 0, false
}

// traceHelix traces the pair (i,j) and everything that it encloses.
func (t *tracer[Energy]) traceHelix(i, j int) bool {
	m, s := t.model, t.strand
	for {
		t.result.opening |= 1 << (i & 63)
		t.result.closing |= 1 << (j & 63)
		energy, outer := t.getClosedEnergy(i, j), s.getClosingKey(i, j)
		// Next to (i,j), a possible pair is an allowed one.
		if j-i-2 >= minSpan && m.stack[outer]+t.getClosedEnergy(i+1, j-1) == energy {
			i, j = i+1, j-1
			continue
		}
		if m.computeHairpinEnergy(s, i, j) == energy {
			return true
		}
		k, l, found := t.findInnerPair(i, j, energy)
		if !found {
			return t.multi != nil && t.traceMultiloop(i, j, energy)
		}
		i, j = k, l
	}
}

// findInnerPair finds the inner pair of the bulge or internal loop that (i,j) closes.
func (t *tracer[Energy]) findInnerPair(i, j int, energy int32) (k, l int, found bool) {
	m, s := t.model, t.strand
	outer := s.getClosingKey(i, j)
	for size := 1; size <= min(maxLoop, j-i-2-minSpan); size++ {
		for a := 0; a <= size; a++ {
			k, l = i+1+a, j-1-(size-a)
			inside := t.getClosedEnergy(k, l)
			if inside+m.minLoopEnergy[getShapeIndex(a, size-a)] <= energy && s.getAllowedMask(l)>>k&1 != 0 &&
				inside+m.computeLoopEnergy(outer, s.getEnclosedKey(k, l), a, size-a) == energy {
				return k, l, true
			}
		}
	}
	return 0, 0, false
}

func (t *tracer[Energy]) traceMultiloop(i, j int, energy int32) bool {
	for dangleMode := range dangleModeCount {
		if t.multi.computeClosingEnergy(t.model, i, j, t.strand.getClosingKey(i, j), dangleMode) == energy {
			five, three := countDangles(dangleMode)
			return t.traceSplit(i+1+three, j-1-five)
		}
	}
	return false
}

// traceSplit traces a subsequence of a multiloop that contains at least two helices.
func (t *tracer[Energy]) traceSplit(i, j int) bool {
	for k := i + minBranch; k <= j-minSpan; k++ {
		if t.multi.minOneBranch[k-1][i]+t.multi.minOneBranch[j][k] == t.multi.minTwoBranches[j][i] {
			return t.traceBranches(i, k-1) && t.traceBranches(k, j)
		}
	}
	return false
}

// traceBranches traces a subsequence of a multiloop that contains at least one helix.
func (t *tracer[Energy]) traceBranches(i, j int) bool {
	m, s, minOneBranch := t.model, t.strand, &t.multi.minOneBranch
	switch minOneBranch[j][i] - m.multiUnpaired {
	case minOneBranch[j][i+1]:
		return t.traceBranches(i+1, j)
	case minOneBranch[j-1][i]:
		return t.traceBranches(i, j-1)
	}
	for dangleMode := range dangleModeCount {
		five, three := countDangles(dangleMode)
		k, l := i+five, j-three
		if s.getAllowedMask(l)>>k&1 != 0 && t.getClosedEnergy(k, l)+m.computeBranchEnergy(s.getEnclosedKey(k, l), dangleMode) == minOneBranch[j][i] {
			return t.traceHelix(k, l)
		}
	}
	return t.traceSplit(i, j)
}
