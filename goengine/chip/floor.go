package chip

import (
	"fmt"
	"math"
	"slices"

	"psaa/goengine/internal/stats"
)

// sampleSize is the number of cells from which a scan's quantiles are estimated.
const sampleSize = 4000

func sampleNonPMCells(probeByCell []int32, probeCount int) (cells []int32) {
	step, count := 1+(len(probeByCell)-probeCount)/sampleSize, 0
	for cell, probe := range probeByCell {
		if probe == NoCell {
			if count%step == 0 {
				cells = append(cells, int32(cell))
			}
			count++
		}
	}
	return cells
}

// CheckFloor returns an error if the PMs of a scan are already background-corrected. Raw cells share one optical
// floor and vary about it. Most corrections change only the PMs, and move many far below the floor or to one value.
func (d *Design) CheckFloor(scan *ValidatedScan) error {
	const minSampleSize = 200
	const hint = "as after background correction; pass the values of the CEL file"
	pm, nonPM := scan.sampleUsable(d.PM), scan.sampleUsable(d.nonPMCells)
	if len(pm) < minSampleSize {
		return nil
	}
	minimum := slices.Min(pm)
	pmDecile1 := stats.Select(pm, len(pm)/10)
	if pmDecile1 == minimum {
		return fmt.Errorf("%w: over a tenth of the PMs are exactly %g, %s", ErrNotRaw, minimum, hint)
	}
	// MAS5 subtracts the floor from all cells. A dark artefact also lowers the lowest quantile, but does not widen the rest.
	if lowQuantile := stats.Select(pm, len(pm)/500); pmDecile1 > 5*lowQuantile && stats.Select(pm, len(pm)/4) > 1.6*pmDecile1 {
		return fmt.Errorf("%w: the PMs extend down to %.3g without an optical floor, %s", ErrNotRaw, lowQuantile, hint)
	}
	if len(nonPM) < minSampleSize {
		return nil
	}
	if floor := stats.Select(nonPM, len(nonPM)/100); pmDecile1 < 0.6*floor || stats.Select(pm, len(pm)/4) < 0.95*floor {
		return fmt.Errorf("%w: a tenth of the PMs are under %.3g, below the other cells' floor of %.3g, %s", ErrNotRaw, pmDecile1, floor, hint)
	}
	// On raw chips this width is at least 0.2, and no smaller than that of the other cells.
	if width := computeLowerQuartileWidth(pm); width < 0.1 && width < 0.4*computeLowerQuartileWidth(nonPM) {
		return fmt.Errorf("%w: a quarter of the PMs lie within %.0f%% of each other, %s", ErrNotRaw, math.Ceil(100*width), hint)
	}
	return nil
}

// computeLowerQuartileWidth returns the relative distance from the 2nd to the 25th percentile.
func computeLowerQuartileWidth(values []float64) float64 {
	return stats.Select(values, len(values)/4)/stats.Select(values, len(values)/50) - 1
}

func (s *ValidatedScan) sampleUsable(cells []int32) []float64 {
	values := make([]float64, 0, sampleSize)
	for i := 0; i < len(cells); i += 1 + len(cells)/sampleSize {
		if s.Usable[cells[i]] {
			values = append(values, s.Values[cells[i]])
		}
	}
	return values
}
