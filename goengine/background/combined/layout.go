package combined

import (
	"slices"

	"psaa/goengine/background/combined/internal/network"
	"psaa/goengine/background/combined/internal/spatial"
	"psaa/goengine/chip"
)

// cellType selects one cell of a probe pair.
type cellType int

const (
	pm cellType = iota
	mm
)

// layout groups the probes that may carry the same signal. No cell of a group may inform the group's background.
// A group is a target set, or a probe that is in no set.
type layout struct {
	set      []int32 // by probe: the largest of its target sets, or -1
	setSizes []int32 // by set: its occurrences in set
	// crossSetNeighborMask has, by probe, a bit for each adjacent cell that is on the chip and outside the group, the PM's first.
	crossSetNeighborMask []uint8
	cells                [2][]int32 // by cellType and probe
}

// newLayout also returns each probe's group, identified by its first probe.
func newLayout(d *chip.Design) (l *layout, groups []int32) {
	l = &layout{
		set: slices.Repeat([]int32{-1}, d.ProbeCount()), setSizes: make([]int32, len(d.Targets.Sets)),
		crossSetNeighborMask: make([]uint8, d.ProbeCount()), cells: [2][]int32{d.PM, d.MM},
	}
	for set := range d.Targets.Sets {
		if members := d.Targets.GetProbes(set); len(members) <= spatial.MaxSetSize {
			l.assignSet(d, int32(set), members)
		}
	}
	groups = make([]int32, d.ProbeCount())
	for probe, set := range l.set {
		groups[probe] = int32(probe)
		if set >= 0 {
			groups[probe] = d.Targets.GetProbes(int(set))[0]
			l.setSizes[set]++
		}
	}
	l.markCrossSetNeighbors(d, groups)
	return l, groups
}

// assignSet assigns to set those of its members that are in no larger set.
func (l *layout) assignSet(d *chip.Design, set int32, members []int32) {
	for _, probe := range members {
		if current := l.set[probe]; current < 0 || len(d.Targets.GetProbes(int(current))) < len(members) {
			l.set[probe] = set
		}
	}
}

// assignUnlistedMMs handles a paired chip that is annotated as PM-only. If most PMs
// have an unlisted cell below them, that cell may be the MM, which carries their signal.
func assignUnlistedMMs(d *chip.Design, groups, groupByCell []int32) {
	hasUnlistedBelow := func(cell int32) bool {
		below := int(cell) + d.Columns
		return below < len(groupByCell) && groupByCell[below] == 0
	}
	count := 0
	for _, cell := range d.PM {
		if hasUnlistedBelow(cell) {
			count++
		}
	}
	if 2*count <= d.ProbeCount() {
		return
	}
	for probe, cell := range d.PM {
		if hasUnlistedBelow(cell) {
			groupByCell[int(cell)+d.Columns] = groups[probe] + 1
		}
	}
}

func (l *layout) markCrossSetNeighbors(d *chip.Design, groups []int32) {
	groupByCell := make([]int32, d.CellCount()) // offset by 1
	for _, cells := range l.cells {
		for probe, cell := range cells {
			if cell != chip.NoCell {
				groupByCell[cell] = groups[probe] + 1
			}
		}
	}
	if !d.Paired {
		assignUnlistedMMs(d, groups, groupByCell)
	}
	columnCount := int32(d.Columns)
	for kind, cells := range l.cells {
		for probe, cell := range cells {
			if cell == chip.NoCell {
				continue
			}
			x, group := cell%columnCount, groups[probe]+1
			var mask uint8
			if x > 0 && groupByCell[cell-1] != group {
				mask |= 1
			}
			if x < columnCount-1 && groupByCell[cell+1] != group {
				mask |= 2
			}
			if cell >= columnCount && groupByCell[cell-columnCount] != group {
				mask |= 4
			}
			if int(cell+columnCount) < len(groupByCell) && groupByCell[cell+columnCount] != group {
				mask |= 8
			}
			l.crossSetNeighborMask[probe] |= mask << (kind * network.NeighborCount)
		}
	}
}
