package fold

// minBranch is the minimum length of a helix with its hairpin.
const minBranch = minSpan + 1

// multiTables holds the minimum energies of the subsequences i..j inside a multiloop, at [j][i].
type multiTables struct {
	singleBranch   [MaxLength + 1][MaxLength]int32 // one helix that, with its dangles, covers i..j
	minOneBranch   [MaxLength][MaxLength]int32     // at least one helix
	minTwoBranches [MaxLength][MaxLength]int32     // at least two
	columnCount    int                             // the first j that is not filled in
}

// reset marks every subsequence as impossible. Those too short for their helices are never written again.
func (t *multiTables) reset() {
	for j := range MaxLength {
		for i := range MaxLength {
			t.singleBranch[j][i], t.minOneBranch[j][i], t.minTwoBranches[j][i] = forbidden, forbidden, forbidden
		}
	}
}

// addColumn fills the subsequences that end at the next j, from the pairs that
// end there. None starts at 0, because a pair must close the loop.
func (t *multiTables) addColumn(m *Model, pairs []pair) {
	j := t.columnCount
	t.columnCount++
	for i := range j {
		t.singleBranch[j+1][i] = forbidden
	}
	for _, p := range pairs {
		if p.i == 0 {
			continue
		}
		for dangleMode := range dangleModeCount {
			five, three := countDangles(dangleMode)
			energy := &t.singleBranch[j+three][int(p.i)-five]
			*energy = min(*energy, p.energy+m.computeBranchEnergy(p.inner, dangleMode))
		}
	}

	singleBranch, minOneBranch, minTwoBranches := &t.singleBranch[j], &t.minOneBranch[j], &t.minTwoBranches[j]
	// Base j is unpaired, or else it ends the last helix, which starts at k.
	for i := 1; i <= j-minSpan; i++ {
		minTwoBranches[i] = t.minTwoBranches[j-1][i] + m.multiUnpaired
	}
	runningMin := forbidden
	for k := j - minSpan; k > 0; k-- {
		last := singleBranch[k]
		runningMin = min(min(runningMin, t.minOneBranch[j-1][k])+m.multiUnpaired, last, minTwoBranches[k])
		minOneBranch[k] = runningMin
		// A helix that does not improve on a shorter subsequence cannot be the best last branch.
		if last == runningMin && last < forbidden/2 {
			for i, before := 1, &t.minOneBranch[k-1]; i <= k-minBranch; i++ {
				minTwoBranches[i] = min(minTwoBranches[i], before[i]+last)
			}
		}
	}
}

// computeClosingEnergy returns the best multiloop that (i,j) closes with one dangle mode.
func (t *multiTables) computeClosingEnergy(m *Model, i, j int, outer key, dangleMode int) int32 {
	five, three := countDangles(dangleMode)
	return m.multiClose + m.computeBranchEnergy(outer, dangleMode) + t.minTwoBranches[j-1-five][i+1+three]
}
