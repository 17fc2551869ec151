package annotation

import (
	"fmt"

	"psaa/goengine/chip"
)

// NewGrouping builds an Input.Grouping from 0-based cell indices on a chip of columnCount columns.
// A negative mm means that the probe has no MM. If mm is nil, the MMs are inferred from the layout.
func NewGrouping(source string, sets []string, pm, mm []int32, columnCount int) (*chip.Annotation, error) {
	if len(pm) != len(sets) || mm != nil && len(mm) != len(sets) {
		return nil, fmt.Errorf("%w: a grouping needs the text column probeset, and as many integers in pm and in mm", ErrInvalidInput)
	}
	if columnCount < 1 || columnCount > chip.MaxSide {
		return nil, fmt.Errorf("%w: a grouping needs the chip's column count, from 1 to %d; it is %d", ErrInvalidInput, chip.MaxSide, columnCount)
	}
	getPosition := func(cell int32) chip.Position {
		return chip.Position{X: cell % int32(columnCount), Y: cell / int32(columnCount)}
	}
	grouping := &chip.Annotation{Source: source, Probes: make([]chip.Probe, len(sets)), MismatchesListed: mm != nil}
	for row, set := range sets {
		if pm[row] < 0 {
			return nil, fmt.Errorf("%s: a probe of %q has no PM cell", source, set)
		}
		p := &grouping.Probes[row]
		p.Set, p.PM = set, getPosition(pm[row])
		if p.HasMM = mm != nil && mm[row] >= 0; p.HasMM {
			p.MM = getPosition(mm[row])
		}
	}
	setPositionsByOrder(grouping.Probes)
	return grouping, nil
}
