package robust

import (
	"psaa/goengine/chip"
	"psaa/goengine/internal/stats"
	"psaa/goengine/internal/vec"
)

// The local means cover (2·windowRadius + 1)² tiles of tileSize² cells.
const (
	tileSize     = 4
	windowRadius = 2
)

// spatialBias is the part of a chip's bias that neighboring probes share. It is a regression on two local means
// of the residuals, each without the probe itself: one of a factor on the intensity, and one of a factor on the background.
type spatialBias struct {
	backgroundFractions []float32
	columnCount         int     // of tiles, with windowRadius empty ones on each side
	tiles               []int32 // by member
	inverseWeights      []pair  // by tile: of the sums of 1 and of the squared background fractions over its window
}

// pair holds a value for the factor on the intensity and one for the factor on the background.
type pair struct{ common, background float32 }

type spatialScratch struct {
	sums, temporary []pair
	columns         [3][]float32
	response        []float32
}

func newSpatialBias(design *chip.Design, backgroundFractions []float32) *spatialBias {
	countTiles := func(cellCount int) int { return (cellCount+tileSize-1)/tileSize + 2*windowRadius }
	b := &spatialBias{backgroundFractions: backgroundFractions, tiles: make([]int32, len(design.Members)), columnCount: countTiles(design.Columns)}
	weights := make([]pair, b.columnCount*countTiles(design.Rows))
	for member, probe := range design.Members {
		position, fraction := design.GetPosition(design.PM[probe]), backgroundFractions[member]
		tile := (position.Y/tileSize+windowRadius)*int32(b.columnCount) + position.X/tileSize + windowRadius
		b.tiles[member] = tile
		weights[tile].common++
		weights[tile].background += fraction * fraction
	}
	b.sumWindows(weights, make([]pair, len(weights)))
	for tile, weight := range weights {
		weights[tile] = pair{1 / (weight.common + 1), 1 / (weight.background + 1)}
	}
	b.inverseWeights = weights
	return b
}

// sumWindows replaces each tile's values by their sums over its window.
func (b *spatialBias) sumWindows(values, temporary []pair) {
	sumShifted(temporary, values, 1)
	sumShifted(values, temporary, b.columnCount)
}

func sumShifted(dst, src []pair, stride int) {
	copy(dst, src)
	for shift := stride; shift <= windowRadius*stride; shift += stride {
		length := len(src) - shift
		vec.AddScaled(vec.Flatten(dst[:length]), vec.Flatten(src[shift:]), 1)
		vec.AddScaled(vec.Flatten(dst[shift:]), vec.Flatten(src[:length]), 1)
	}
}

// subtract fits the bias to withinResiduals and removes it from residuals.
func (b *spatialBias) subtract(residuals, withinResiduals []float32, s *spatialScratch) {
	const sampleSize, blockSize = 16_384, 1024
	s.sums, s.temporary = stats.Resize(s.sums, len(b.inverseWeights)), stats.Resize(s.temporary, len(b.inverseWeights))
	clear(s.sums)
	sums, fractions := s.sums, b.backgroundFractions[:len(b.tiles)]
	for member, tile := range b.tiles {
		sum, residual := &sums[tile], withinResiduals[member]
		*sum = pair{sum.common + residual, sum.background + residual*fractions[member]}
	}
	b.sumWindows(sums, s.temporary)

	// The sample consists of evenly spaced blocks.
	var columns [3][blockSize]float32
	s.response, s.columns = s.response[:0], [3][]float32{s.columns[0][:0], s.columns[1][:0], s.columns[2][:0]}
	for from := 0; from < len(residuals); from += blockSize * (1 + len(residuals)/sampleSize) {
		to := min(from+blockSize, len(residuals))
		b.computeColumns(columns[0][:to-from], columns[1][:to-from], columns[2][:to-from], sums, withinResiduals, from)
		for i := range columns {
			s.columns[i] = append(s.columns[i], columns[i][:to-from]...)
		}
		s.response = append(s.response, withinResiduals[from:to]...)
	}
	slopes := newRegression(s.columns[:]).newSolver()(s.response)
	for from := 0; from < len(residuals); from += blockSize {
		to := min(from+blockSize, len(residuals))
		b.computeColumns(columns[0][:to-from], columns[1][:to-from], columns[2][:to-from], sums, withinResiduals, from)
		for i, slope := range slopes {
			vec.AddScaled(residuals[from:to], columns[i][:to-from], -slope)
		}
	}
}

// computeColumns fills the regressors of the members from firstMember on.
func (b *spatialBias) computeColumns(common, scaledCommon, background []float32, sums []pair, withinResiduals []float32, firstMember int) {
	count, inverseWeights := len(common), b.inverseWeights[:len(sums)]
	own, fractions, background := withinResiduals[firstMember:][:count], b.backgroundFractions[firstMember:][:count], background[:count]
	for i, tile := range b.tiles[firstMember:][:count] {
		sum, inverseWeight := sums[tile], inverseWeights[tile]
		common[i] = (sum.common - own[i]) * inverseWeight.common
		background[i] = (sum.background - own[i]*fractions[i]) * inverseWeight.background
	}
	vec.Mul(scaledCommon, common, fractions)
	vec.Mul(background, background, fractions)
}
