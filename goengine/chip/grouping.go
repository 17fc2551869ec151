package chip

import (
	"cmp"
	"slices"

	"psaa/goengine/internal/stats"
)

// Grouping divides probes into sets, in the order of their names. Set s has the probes
// Members[SetStart[s]:SetStart[s+1]], in ascending order. A probe may be in several sets, or in none.
type Grouping struct {
	Sets     []string
	SetStart []int32
	Members  []int32
}

// GetProbes lists the probes of set s.
func (g *Grouping) GetProbes(s int) []int32 { return g.Members[g.SetStart[s]:g.SetStart[s+1]] }

// newGrouping puts the probe of each row into the set that the row names, and returns the sets by row.
func newGrouping(probes []int32, getName func(row int) string) (g Grouping, sets []int32) {
	sets = make([]int32, len(probes))
	indexByName := map[string]int32{}
	for row := range probes {
		name := getName(row)
		if row > 0 && name == g.Sets[sets[row-1]] {
			sets[row] = sets[row-1]
			continue
		}
		set, exists := indexByName[name]
		if !exists {
			set = int32(len(g.Sets))
			indexByName[name] = set
			g.Sets = append(g.Sets, name)
		}
		sets[row] = set
	}
	slices.Sort(g.Sets)
	sortedIndex := make([]int32, len(g.Sets))
	for set, name := range g.Sets {
		sortedIndex[indexByName[name]] = int32(set)
	}

	packStrings(g.Sets, appendString)

	g.SetStart = make([]int32, len(g.Sets)+1)
	for row := range sets {
		sets[row] = sortedIndex[sets[row]]
		g.SetStart[sets[row]+1]++
	}
	for set := range g.Sets {
		g.SetStart[set+1] += g.SetStart[set]
	}
	g.Members = make([]int32, len(probes))
	next := slices.Clone(g.SetStart)
	for row, set := range sets {
		g.Members[next[set]] = probes[row]
		next[set]++
	}
	for set := range g.Sets {
		slices.Sort(g.GetProbes(set))
	}
	return g, sets
}

func (d *Design) groupProbes(a *Annotation, probeByCell []int32) {
	getProbe := func(p Position) int32 {
		cell, _ := d.getCell(p)
		return probeByCell[cell]
	}
	d.RowProbe = make([]int32, len(a.Probes))
	for row := range a.Probes {
		d.RowProbe[row] = getProbe(a.Probes[row].PM)
	}
	d.Grouping, d.RowSet = newGrouping(d.RowProbe, func(row int) string { return a.Probes[row].Set })
	d.Category = make([]string, len(d.Sets))
	for row, set := range d.RowSet {
		d.Category[set] = max(d.Category[set], a.Probes[row].Category)
		if a.Probes[row].HasPosition {
			if d.RowPosition == nil {
				d.RowPosition = slices.Repeat([]int32{NoPosition}, len(a.Probes))
			}
			d.RowPosition[row] = a.Probes[row].InterrogationPosition
		}
	}
	packStrings(d.Category, appendString)
	if a.SetIDs != nil {
		for _, name := range d.Sets {
			d.SetIDs = append(d.SetIDs, cmp.Or(a.SetIDs[name], name))
		}
		packStrings(d.SetIDs, appendString)
	}

	d.Targets, d.hasSeparateTargets = d.Grouping, len(a.Targets) > 0
	if d.hasSeparateTargets {
		probes := make([]int32, len(a.Targets))
		for row, target := range a.Targets {
			probes[row] = getProbe(target.PM)
		}
		d.Targets, _ = newGrouping(probes, func(row int) string { return a.Targets[row].Name })
	}
}

// GetNormalizedProbes returns the probes whose intensities make up a chip's distribution: Members, or all if NormalizesByProbe.
func (d *Design) GetNormalizedProbes() []int32 {
	if !d.NormalizesByProbe {
		return d.Members
	}
	probes := make([]int32, d.ProbeCount())
	for probe := range probes {
		probes[probe] = int32(probe)
	}
	return probes
}

// ListRowSets returns the set name of each annotation row.
func (d *Design) ListRowSets() []string {
	names := make([]string, len(d.RowSet))
	for row, set := range d.RowSet {
		names[row] = d.Sets[set]
	}
	return names
}

// GatherRows returns the element of byProbe for each annotation row. It reuses buffer, which may be nil.
func (d *Design) GatherRows[T any](buffer, byProbe []T) []T {
	buffer = stats.Resize(buffer, len(d.RowProbe))
	for row, probe := range d.RowProbe {
		buffer[row] = byProbe[probe]
	}
	return buffer
}
