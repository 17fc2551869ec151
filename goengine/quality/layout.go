package quality

import (
	"image"
	"iter"
	"slices"
	"strings"
	"sync"

	"psaa/goengine/chip"
)

// layout lists the cells in which artefacts are detected: the PMs and MMs of the annotation.
// Borders and lettering are excluded, since they depend on the controls added to a sample.
type layout struct {
	design      *chip.Design
	isProbeCell []bool

	// The PMs of each set, and separately its MMs, share the set's expression level.
	scatteredSets  [][]int32
	contiguousSets [][]int32 // sets whose probes are adjacent, as in the earliest designs

	// getStrata returns the value of each of sequenceFeatures, by probe.
	getStrata func() [][]uint8
}

func newLayout(design *chip.Design) *layout {
	const minSetSize = 4
	l := &layout{design: design, isProbeCell: make([]bool, design.CellCount())}
	l.getStrata = sync.OnceValue(l.computeStrata)
	cellCount := 0
	for _, cellByProbe := range [][]int32{design.PM, design.MM} {
		for _, cell := range cellByProbe {
			if cell != chip.NoCell {
				l.isProbeCell[cell] = true
				cellCount++
			}
		}
	}
	isAssigned, storage := make([]bool, design.ProbeCount()), make([]int32, 0, cellCount)
	l.scatteredSets = make([][]int32, 0, len(design.Targets.Sets)*cellCount/design.ProbeCount())
	var probes []int32
	contiguousProbeCount := 0
	for members := range iterateSets(design) {
		probes = probes[:0]
		for _, probe := range members {
			if !isAssigned[probe] {
				isAssigned[probe], probes = true, append(probes, probe)
			}
		}
		if len(probes) < minSetSize {
			continue
		}
		pm := appendCells(storage, design.PM, probes)
		mm := appendCells(pm[len(pm):], design.MM, probes)
		storage = mm[len(mm):]
		groups := &l.scatteredSets
		if isContiguous(pm) {
			groups, contiguousProbeCount = &l.contiguousSets, contiguousProbeCount+len(probes)
		}
		if *groups = append(*groups, pm); len(mm) > 0 {
			*groups = append(*groups, mm)
		}
	}
	// A few contiguous sets among scattered ones are blocks of spiked controls, which would be detected as patches.
	if 10*contiguousProbeCount < design.ProbeCount() {
		for _, cell := range slices.Concat(l.contiguousSets...) {
			l.isProbeCell[cell] = false
		}
		l.contiguousSets = nil
	}
	return l
}

// iterateSets yields the probes of each target, which include those that a regrouping drops, and then of each set.
func iterateSets(design *chip.Design) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		for _, grouping := range []*chip.Grouping{&design.Targets, &design.Grouping} {
			for set := range grouping.Sets {
				if !yield(grouping.GetProbes(set)) {
					return
				}
			}
		}
	}
}

// isContiguous reports whether most cells, which are in ascending order, directly follow their predecessor.
func isContiguous(cells []int32) bool {
	adjacentCount := 0
	for i := 1; i < len(cells); i++ {
		if cells[i]-cells[i-1] == 1 {
			adjacentCount++
		}
	}
	return 2*adjacentCount > len(cells)
}

// appendNeighborhood appends a sample of the cells of about twenty contiguous sets, centered on setCells.
func (l *layout) appendNeighborhood(dst, setCells []int32) []int32 {
	const radiusX, radiusY, strideX = 28, 7, 4
	center := l.design.GetPosition(setCells[len(setCells)/2])
	area := image.Rect(-radiusX, -radiusY, radiusX+1, radiusY+1).Add(image.Pt(int(center.X), int(center.Y))).
		Intersect(image.Rect(0, 0, l.design.Columns, l.design.Rows))
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x += strideX {
			dst = append(dst, int32(y*l.design.Columns+x))
		}
	}
	return dst
}

// sequenceFeatures affect a probe's intensity. Designs cluster similar sequences, which would be detected as patches.
var sequenceFeatures = []func(string) int{
	func(s string) int { return strings.Count(s, "G") + strings.Count(s, "C") },
	func(s string) int { return strings.Count(s, "A") },
	func(s string) int { return strings.Count(s, "C") },
	func(s string) int { return strings.Count(s, "GGG") + strings.Count(s, "GGGG") },
	func(s string) int { return strings.Count(s[:len(s)/4], "GGG") },
	func(s string) int { return strings.Count(s, "CC") + strings.Count(s, "CT") + strings.Count(s, "TC") },
	func(s string) int { return strings.Count(s, "CG") + strings.Count(s, "GC") },
}

func (l *layout) computeStrata() [][]uint8 {
	strata := make([][]uint8, len(sequenceFeatures))
	for i, computeFeature := range sequenceFeatures {
		strata[i] = make([]uint8, l.design.ProbeCount())
		for probe, sequence := range l.design.Sequence {
			strata[i][probe] = uint8(computeFeature(sequence))
		}
	}
	return strata
}

// appendCells appends cellByProbe[probe] for each probe that has such a cell.
func appendCells(dst, cellByProbe, probes []int32) []int32 {
	for _, probe := range probes {
		if cellByProbe[probe] != chip.NoCell {
			dst = append(dst, cellByProbe[probe])
		}
	}
	return dst
}
