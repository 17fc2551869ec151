package combined

import (
	"psaa/goengine/background/combined/internal/network"
	"psaa/goengine/chip"
	"psaa/goengine/internal/stats"
	"psaa/goengine/internal/vec"
)

const (
	// maxDynamicRange limits the ratio of an intensity to the median, so that float32 cannot overflow.
	maxDynamicRange = 1e4
	// blockSize is the number of values that a sequence of vector kernels processes at a time, in the L1 cache.
	blockSize = 512
)

// normalizedScan holds one chip in units of its median.
type normalizedScan struct {
	median       float64
	intensity    []float32 // by cell; 0 if unusable
	lowIntensity float32   // the 2% quantile of the PMs, slightly above the optical floor

	columnCount int
	padded      []float32 // intensity, with a row of zeros before and after it
	scratch     []float64
}

// load normalizes scan. sample lists the probes from which lowIntensity is estimated.
func (s *normalizedScan) load(scan *chip.ValidatedScan, d *chip.Design, sample []int32) {
	s.median, s.columnCount = scan.Median, d.Columns
	s.padded = stats.Resize(s.padded, len(scan.Values)+2*d.Columns)
	s.intensity = s.padded[d.Columns:][:len(scan.Values)]
	scale := 1 / scan.Median
	for start := 0; start < len(s.intensity); start += blockSize {
		block := s.intensity[start:min(start+blockSize, len(s.intensity))]
		for i, value := range scan.Values[start:][:len(block)] {
			block[i] = float32(value * scale)
		}
		vec.Clamp(block, block, 1/maxDynamicRange, maxDynamicRange)
	}
	for cell := range vec.FindFalse(scan.Usable) {
		s.intensity[cell] = 0
	}
	s.scratch = append(s.scratch[:0], 1)
	for _, probe := range sample {
		if intensity := s.intensity[d.PM[probe]]; intensity > 0 {
			s.scratch = append(s.scratch, float64(intensity))
		}
	}
	s.lowIntensity = float32(stats.Select(s.scratch, int(0.02*float64(len(s.scratch)))))
}

// neighborBlock holds, for each direction, the excess intensity adjacent to a block of cells.
type neighborBlock [network.NeighborCount][blockSize]float32

// neighborGates converts a neighbor mask to factors of 0 or 1.
var neighborGates = func() (gates [1 << network.NeighborCount]network.Neighbors) {
	for mask := range gates {
		for i := range gates[mask] {
			gates[mask][i] = float32(mask >> i & 1)
		}
	}
	return gates
}()

// loadNeighbors fills dst for the cells of probes, at most blockSize. Cells of a probe's own group count as 0.
func (s *normalizedScan) loadNeighbors(dst *neighborBlock, l *layout, probes []int32, kind cellType) {
	const saturationLevel = 500
	cells, shift := l.cells[kind], uint(kind*network.NeighborCount)&7
	// Slices of equal length share one bounds check.
	masks, above, columnCount := l.crossSetNeighborMask[:len(cells)], s.padded[:len(s.intensity)], s.columnCount
	left, right, below := s.padded[columnCount-1:][:len(above)], s.padded[columnCount+1:][:len(above)], s.padded[2*columnCount:][:len(above)]
	for i, probe := range probes[:min(len(probes), blockSize)] {
		cell, gates := max(int(cells[probe]), 0), &neighborGates[masks[probe]>>shift&15]
		dst[0][i], dst[1][i] = left[cell]*gates[0], right[cell]*gates[1]
		dst[2][i], dst[3][i] = above[cell]*gates[2], below[cell]*gates[3]
	}
	for direction := range dst {
		values := dst[direction][:vec.PadLength(len(probes))]
		vec.Affine(values, values, 1, -s.lowIntensity)
		vec.Clamp(values, values, 0, saturationLevel)
	}
}
