package chip

import "fmt"

// MismatchRule determines the MM cell of each probe.
type MismatchRule string

// The rules.
const (
	MismatchesAuto  MismatchRule = "auto"  // as the annotation lists them, or else as the layout and the intensities indicate
	MismatchesBelow MismatchRule = "below" // in the next row, wherever that cell is not a PM
	MismatchesNone  MismatchRule = "none"
)

// Validate returns an error for an unknown rule.
func (r MismatchRule) Validate() error {
	if r != MismatchesAuto && r != MismatchesBelow && r != MismatchesNone {
		return fmt.Errorf("mismatches is %q; it must be auto, below or none", r)
	}
	return nil
}

func (d *Design) assignMismatches(rule MismatchRule, areListed bool, probeByCell []int32) error {
	if err := rule.Validate(); err != nil {
		return err
	}
	isInferred := rule == MismatchesAuto && !areListed
	if isInferred {
		rule = d.inferMismatchRule(probeByCell)
	}
	pairCount := 0
	for probe, pm := range d.PM {
		if rule != MismatchesAuto {
			d.MM[probe] = NoCell
		}
		if below := int(pm) + d.Columns; rule == MismatchesBelow && below < d.CellCount() && probeByCell[below] == NoCell {
			d.MM[probe] = int32(below)
		}
		if d.MM[probe] != NoCell {
			pairCount++
		}
	}
	d.Paired = 2*pairCount > d.ProbeCount()
	d.IsPairingInferred = isInferred && d.Paired
	return nil
}

// inferMismatchRule detects a PM/MM layout, in which PMs are adjacent horizontally but never vertically.
// A table too sparse to have adjacent PMs counts as paired only if nearly all its rows have one parity.
func (d *Design) inferMismatchRule(probeByCell []int32) MismatchRule {
	var verticalCount, horizontalCount, oddRowCount int
	for _, pm := range d.PM {
		if below := int(pm) + d.Columns; below >= d.CellCount() || probeByCell[below] != NoCell {
			verticalCount++
		}
		if right := int(pm) + 1; right < d.CellCount() && probeByCell[right] != NoCell {
			horizontalCount++
		}
		oddRowCount += int(pm) / d.Columns % 2
	}
	const minSampleSize = 30
	hasOneParity := 10*max(oddRowCount, d.ProbeCount()-oddRowCount) >= 9*d.ProbeCount()
	if 100*verticalCount <= horizontalCount && (horizontalCount >= minSampleSize || hasOneParity) {
		return MismatchesBelow
	}
	return MismatchesNone
}
