package quality

import (
	"math"
	"slices"

	"psaa/goengine/internal/stats"
)

const (
	regionTileSide        = 8 // cells
	regionRadius          = 2 // tiles
	minRegionCellFraction = 0.02
	minRegionCellCount    = 4000
)

// addRegions adds the broad areas whose smoothed residual differs by minFoldChange from the chip's median. A severe region
// replaces the weak artefacts inside it, and any region is dropped if a severe artefact explains it. The function overwrites s.labels.
func (s *windowSearch) addRegions(artefacts []Artefact, residuals []float32, columnCount, rowCount int, minFoldChange float64) []Artefact {
	levels, tileColumnCount := smoothTiles(residuals, columnCount, rowCount)
	center, threshold := new(stats.Selector).Quantile(levels, 0.5), math.Log2(minFoldChange)
	for y := range rowCount {
		for x := range columnCount {
			var label int8
			if level := levels[y/regionTileSide*tileColumnCount+x/regionTileSide] - center; math.Abs(level) > threshold {
				label = int8(math.Copysign(1, level))
			}
			s.labels[y*columnCount+x] = label
		}
	}
	for _, sign := range []int8{1, -1} {
		for _, cells := range findComponents(s.labels, sign, columnCount, rowCount) {
			region := fitShape(cells, columnCount, rowCount)
			if region.untruncatedFraction < minRegionCellFraction || region.CellCount < minRegionCellCount {
				continue
			}
			region.Shape, region.Contrast = Region, 1
			region.FoldChange = math.Exp2(computeMedianAt(residuals, cells, &s.scratch) - center)
			slices.Sort(cells)
			isInside := func(a Artefact) bool {
				_, isFound := slices.BinarySearch(cells, a.cells[len(a.cells)/2])
				return isFound && (a.FoldChange > 1) == (sign > 0)
			}
			// Smoothing spreads a sharp artefact over several times its area.
			isExplained := slices.ContainsFunc(artefacts, func(a Artefact) bool {
				return a.IsSevere() && 8*a.CellCount > region.CellCount && isInside(a)
			})
			if !isExplained && float64(sign)*math.Log2(region.FoldChange) > threshold/2 {
				artefacts = append(slices.DeleteFunc(artefacts, func(a Artefact) bool { return region.IsSevere() && !a.IsSevere() && isInside(a) }), region)
			}
		}
	}
	return artefacts
}

// smoothTiles returns the mean of the clipped residuals around each tile, or NaN where there are too few.
// A window that crosses an edge averages the cells that it has.
func smoothTiles(residuals []float32, columnCount, rowCount int) (levels []float64, tileColumnCount int) {
	const maxResidual, minCellCount = 1, 200
	tileColumnCount, tileRowCount := (columnCount-1)/regionTileSide+1, (rowCount-1)/regionTileSide+1
	tiles := make([]stats.Moments, tileColumnCount*tileRowCount)
	for y := range rowCount {
		for x, residual := range residuals[y*columnCount:][:columnCount] {
			if value := float64(residual); !math.IsNaN(value) {
				tiles[y/regionTileSide*tileColumnCount+x/regionTileSide].Add(min(max(value, -maxResidual), maxResidual), 1)
			}
		}
	}
	levels = make([]float64, len(tiles))
	for i := range levels {
		var sum, count float64
		for y := max(i/tileColumnCount-regionRadius, 0); y <= min(i/tileColumnCount+regionRadius, tileRowCount-1); y++ {
			for x := max(i%tileColumnCount-regionRadius, 0); x <= min(i%tileColumnCount+regionRadius, tileColumnCount-1); x++ {
				tile := tiles[y*tileColumnCount+x]
				sum, count = sum+tile.Sum, count+tile.Weight
			}
		}
		if levels[i] = sum / count; count < minCellCount {
			levels[i] = math.NaN()
		}
	}
	return levels, tileColumnCount
}
