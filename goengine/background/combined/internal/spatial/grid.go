package spatial

import (
	"cmp"
	"math"
	"slices"

	"psaa/goengine/chip"
)

// MaxSetSize excludes larger sets, which are bins of controls or chromosomes and share no transcript.
const MaxSetSize = 200

const (
	probesPerBin = 8
	maxBinCount  = 1 << 18
	kernelRadius = 6   // in bins
	kernelSD     = 2.5 // in bins
)

var kernel = func() (weights [kernelRadius + 1]float32) {
	for distance := range weights {
		weights[distance] = float32(math.Exp(-float64(distance*distance) / (2 * kernelSD * kernelSD)))
	}
	return weights
}()

// Grid divides a chip into square bins, with a margin of kernelRadius empty bins. It is immutable.
type Grid struct {
	columnCount, rowCount int
	bin                   []int32   // by probe
	kernelWeights         []float32 // by the difference of two bins, with 0 at the center

	set               []int32         // by probe
	contiguousSets    []contiguousSet // those whose probes are adjacent, as on the oldest chips
	isInContiguousSet []bool          // by probe
}

type contiguousSet struct {
	index, firstProbe int32
	probes            []int32
}

// NewGrid bins the PMs of d. set holds each probe's index in d.Targets, or -1.
func NewGrid(d *chip.Design, set []int32) *Grid {
	binCount := min(float64(d.ProbeCount())/probesPerBin, maxBinCount)
	binSize := max(1, int(math.Round(math.Sqrt(float64(d.CellCount())/binCount))))
	g := &Grid{
		columnCount: (d.Columns-1)/binSize + 1 + 2*kernelRadius, rowCount: (d.Rows-1)/binSize + 1 + 2*kernelRadius,
		bin: make([]int32, d.ProbeCount()), set: set, isInContiguousSet: make([]bool, d.ProbeCount()),
	}
	g.kernelWeights = tabulateKernel(g.columnCount)
	binColumns := make([]int32, d.Columns)
	for x := range binColumns {
		binColumns[x] = int32(x/binSize + kernelRadius)
	}
	var rowStart, rowEnd, firstBin int32
	for probe, cell := range d.PM { // ascending
		if cell >= rowEnd {
			y := int(cell) / d.Columns
			rowStart, rowEnd, firstBin = int32(y*d.Columns), int32((y+1)*d.Columns), int32((y/binSize+kernelRadius)*g.columnCount)
		}
		g.bin[probe] = firstBin + binColumns[cell-rowStart]
	}
	memberCount := 0
	for set := range d.Targets.Sets {
		members := d.Targets.GetProbes(set)
		var weightSum float32
		// Ten pairs suffice to tell a contiguous set from a scattered one.
		pairCount := min(len(members)-1, 10)
		for i := 1; i <= pairCount; i++ {
			weightSum += g.getKernelWeight(g.bin[members[i-1]], g.bin[members[i]])
		}
		if len(members) <= MaxSetSize && 5*weightSum > float32(pairCount+1) {
			g.contiguousSets = append(g.contiguousSets, contiguousSet{int32(set), members[0], members})
			memberCount += len(members)
			for _, probe := range members {
				g.isInContiguousSet[probe] = g.isInContiguousSet[probe] || g.set[probe] == int32(set)
			}
		}
	}
	// Fields.Apply requires the order of the first probes.
	slices.SortFunc(g.contiguousSets, func(a, b contiguousSet) int { return cmp.Compare(a.firstProbe, b.firstProbe) })
	// A copy of the members in the same order is read sequentially.
	members := make([]int32, 0, memberCount)
	for i, set := range g.contiguousSets {
		members = append(members, set.probes...)
		g.contiguousSets[i].probes = members[len(members)-len(set.probes):]
	}
	return g
}

// tabulateKernel returns Grid.kernelWeights. Because of the margins, the difference of two bins identifies an offset within kernelRadius.
func tabulateKernel(columnCount int) []float32 {
	center := kernelRadius*columnCount + kernelRadius
	weights := make([]float32, 2*center+1)
	for dy := -kernelRadius; dy <= kernelRadius; dy++ {
		for dx := -kernelRadius; dx <= kernelRadius; dx++ {
			weights[center+dy*columnCount+dx] = kernel[max(dx, -dx)] * kernel[max(dy, -dy)]
		}
	}
	return weights
}

// getKernelWeight returns the weight at bin of an observation in otherBin.
func (g *Grid) getKernelWeight(bin, otherBin int32) float32 {
	if i := uint(len(g.kernelWeights)/2 + int(bin-otherBin)); i < uint(len(g.kernelWeights)) {
		return g.kernelWeights[i]
	}
	return 0
}
