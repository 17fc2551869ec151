package quality

import (
	"math"

	"psaa/goengine/chip"
	"psaa/goengine/internal/stats"
)

// artefactDetector computes the residuals, artefacts and maps of one chip at a time.
type artefactDetector struct {
	collector    *Collector
	cells        []uint32  // packedCell values
	partnerRanks []uint16  // of the other chip of a pair
	residuals    []float32 // log2, by cell; NaN outside the probe cells
	scratch      []float64
	search       windowSearch
}

// inspectChip sets the artefacts and maps of the chip at index. medianRanks is nil for one or two chips without a baseline.
func (d *artefactDetector) inspectChip(index int, medianRanks []uint16, mapSide int) error {
	l, c := d.collector.layout, &d.collector.chips[index]
	columnCount, rowCount := l.design.Columns, l.design.Rows
	isPair := medianRanks == nil && len(d.collector.chips) == 2
	if isPair { // the median of two is their mean, which would halve every difference
		if err := d.loadChip(1 - index); err != nil {
			return err
		}
		d.partnerRanks = stats.Resize(d.partnerRanks, len(d.cells))
		for cell, packed := range d.cells {
			d.partnerRanks[cell] = uint16(packedCell(packed).getRank())
		}
		medianRanks = d.partnerRanks
	}
	if err := d.loadChip(index); err != nil {
		return err
	}
	for cell, packed := range d.cells {
		d.residuals[cell] = packedCell(packed).getLogRatio()
	}
	c.Maps = Maps{Intensity: newMap(d.residuals, columnCount, rowCount, mapSide), IsFullSize: mapSide == maxMapSide}

	limits := limitsInBatch
	if medianRanks == nil {
		if limits = limitsSingleChip; l.design.Length == 0 {
			limits = limitsWithoutSequences
		}
		d.computeWithinChipResiduals()
	} else {
		d.computeBatchResiduals(medianRanks)
	}
	c.Maps.Residual = newMap(d.residuals, columnCount, rowCount, mapSide)
	artefacts := d.search.findArtefacts(d.residuals, columnCount, rowCount, limits.regionFoldChange)
	if isPair && len(artefacts) > 0 {
		var err error
		if artefacts, err = d.dropPartnerArtefacts(index, artefacts); err != nil {
			return err
		}
	}
	c.Metrics[ArtefactFraction], c.Artefacts = 0, nil
	for _, artefact := range artefacts {
		if artefact.Shape != Region || artefact.IsSevere() {
			c.Metrics[ArtefactFraction] += artefact.CellFraction
		}
		if artefact.cells = nil; artefact.hasMinSize(limits) {
			c.Artefacts = append(c.Artefacts, artefact)
		}
	}
	return nil
}

func (d *artefactDetector) loadChip(index int) error {
	cellCount := d.collector.layout.design.CellCount()
	d.cells, d.residuals = stats.Resize(d.cells, cellCount), stats.Resize(d.residuals, cellCount)
	return d.collector.cells.Read(index, 0, d.cells)
}

// computeBatchResiduals subtracts from each cell the chip's quantile at the cell's median rank, which is quantile
// normalization on the chip's own scale. Subtracting each set's median then removes differential expression.
func (d *artefactDetector) computeBatchResiduals(medianRanks []uint16) {
	l := d.collector.layout
	quantiles := tabulateQuantiles(d.cells)
	for cell, packed := range d.cells {
		if d.residuals[cell] = float32(math.NaN()); medianRanks[cell] > 0 {
			d.residuals[cell] = packedCell(packed).getLogRatio() - quantiles[medianRanks[cell]]
		}
	}
	d.centerGroups(l.scatteredSets...)
	// A patch covers whole contiguous sets, so these keep the level that they share with their neighbors.
	neighborhoodLevels := make([]float32, len(l.contiguousSets))
	var neighborhood []int32
	for set, cells := range l.contiguousSets {
		neighborhood = l.appendNeighborhood(neighborhood[:0], cells)
		neighborhoodLevels[set] = float32(computeMedianAt(d.residuals, neighborhood, &d.scratch))
	}
	d.centerGroups(l.contiguousSets...)
	for set, cells := range l.contiguousSets {
		for _, cell := range cells {
			d.residuals[cell] += neighborhoodLevels[set]
		}
	}
}

// computeWithinChipResiduals subtracts the effects of each sequence feature and of each set.
func (d *artefactDetector) computeWithinChipResiduals() {
	l := d.collector.layout
	for cell, packed := range d.cells {
		if d.residuals[cell] = float32(math.NaN()); l.isProbeCell[cell] {
			d.residuals[cell] = packedCell(packed).getLogRatio()
		}
	}
	for _, strata := range l.getStrata() {
		d.centerStrata(l.design.PM, strata)
		d.centerStrata(l.design.MM, strata)
	}
	d.centerGroups(l.scatteredSets...)
	d.centerGroups(l.contiguousSets...)
}

// centerStrata subtracts from the cell of each probe the median of the probe's stratum.
func (d *artefactDetector) centerStrata(cellByProbe []int32, strata []uint8) {
	const maxSampleSize = 1 << 18
	var samples [math.MaxUint8 + 1][]int32
	for _, probe := range SampleEvenly(len(strata), maxSampleSize) {
		if cell := cellByProbe[probe]; cell != chip.NoCell {
			samples[strata[probe]] = append(samples[strata[probe]], cell)
		}
	}
	var medians [len(samples)]float32
	for stratum, cells := range samples {
		medians[stratum] = float32(computeMedianAt(d.residuals, cells, &d.scratch))
	}
	for probe, cell := range cellByProbe {
		if cell != chip.NoCell {
			d.residuals[cell] -= medians[strata[probe]]
		}
	}
}

// centerGroups subtracts each group's median from the residuals of its cells.
func (d *artefactDetector) centerGroups(groups ...[]int32) {
	for _, cells := range groups {
		median := float32(computeMedianAt(d.residuals, cells, &d.scratch))
		for _, cell := range cells {
			d.residuals[cell] -= median
		}
	}
}

// computeMedianAt returns the median of values at cells, ignoring NaN, or zero if there is none.
func computeMedianAt(values []float32, cells []int32, scratch *[]float64) float64 {
	present := (*scratch)[:0]
	for _, cell := range cells {
		if value := float64(values[cell]); !math.IsNaN(value) {
			present = append(present, value)
		}
	}
	if *scratch = present; len(present) == 0 {
		return 0
	}
	return stats.Median(present)
}

// dropPartnerArtefacts assigns each difference between two chips to the chip with the larger within-chip residual there.
func (d *artefactDetector) dropPartnerArtefacts(index int, artefacts []Artefact) ([]Artefact, error) {
	residualSums := make([]float64, len(artefacts))
	for _, chipIndex := range []int{index, 1 - index} {
		if err := d.loadChip(chipIndex); err != nil {
			return nil, err
		}
		d.computeWithinChipResiduals()
		for i := range artefacts {
			residualSums[i] += computeMedianAt(d.residuals, artefacts[i].cells, &d.scratch)
		}
	}
	var retained []Artefact
	for i, artefact := range artefacts {
		if (residualSums[i] > 0) == (artefact.FoldChange > 1) {
			retained = append(retained, artefact)
		}
	}
	return retained, nil
}
