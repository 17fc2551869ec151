package agreement

import (
	"fmt"

	"psaa/goengine/chip"
	"psaa/goengine/internal/stats"
)

const (
	tilesPerSide   = 8
	tileSampleSize = 300
)

// sampleTiles returns a sample of the PM cells in each tile of the chip. Other cells may be empty by design.
func sampleTiles(design *chip.Design) [][]int32 {
	tiles := make([][]int32, tilesPerSide*tilesPerSide)
	for probe := 0; probe < len(design.PM); probe += len(design.PM)/(len(tiles)*tileSampleSize) | 1 {
		p := design.GetPosition(design.PM[probe])
		tile := int(p.Y)*tilesPerSide/design.Rows*tilesPerSide + int(p.X)*tilesPerSide/design.Columns
		tiles[tile] = append(tiles[tile], design.PM[probe])
	}
	return tiles
}

// CheckCoverage returns an error if much of the scan is blank although other parts have signal, as after a leak or under a large bubble.
func (c *Checker) CheckCoverage(scan *chip.ValidatedScan) error {
	const maxBlankFraction, minTileCellCount = 0.2, 100
	var tileCount, blankCount, signalCount int
	values := make([]float64, 0, 2*tileSampleSize)
	for _, cells := range c.tiles {
		values = values[:0]
		for _, cell := range cells {
			if scan.Usable[cell] {
				values = append(values, scan.Values[cell])
			}
		}
		if len(values) < minTileCellCount {
			continue
		}
		tileCount++
		switch dynamicRange := stats.Select(values, len(values)*99/100) / stats.Select(values, len(values)/2); {
		case dynamicRange < chip.MinDynamicRange:
			blankCount++
		case dynamicRange > maxNoiseRange:
			signalCount++
		}
	}
	const minSignalTileCount = 4 // fewer could be the controls of a uniformly weak chip
	if fraction := float64(blankCount) / float64(tileCount); fraction > maxBlankFraction && signalCount >= minSignalTileCount {
		return fmt.Errorf("%w: %.0f%% of its area is blank, with no hybridization signal", chip.ErrFailedScan, 100*fraction)
	}
	return nil
}
