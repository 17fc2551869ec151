package chip

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// ErrChipTypeMismatch marks chips and annotation that are of different types.
var ErrChipTypeMismatch = errors.New("chips and annotation do not match")

// NoCell is the MM of a probe that has none.
const NoCell = -1

// NoPosition is the interrogation position of a row that has none.
const NoPosition = math.MinInt32

// Design is an annotation indexed for one chip shape. It is immutable and shared by all chips of a type.
//
// A "probe" here is a distinct PM cell. Probes are ordered by cell and sets by
// name, so no calculation can depend on the order of an annotation's rows.
type Design struct {
	Source        string
	ChipTypes     []string
	Columns, Rows int

	// By probe.
	PM, MM   []int32
	Sequence []string
	Control  []bool
	Regular  []bool // the sequence has Length bases, all of them A, C, G or T

	Length int // the most frequent length of a sequence; zero if there are none

	Grouping          // the sets of the results
	Category []string // by set
	SetIDs   []string // by set: the ID in Annotation.SetIDs, or else the name; nil if there are no IDs
	// Targets groups the probes that share a signal. It equals Grouping unless the annotation has Targets.
	Targets Grouping

	// By row of the annotation.
	RowProbe, RowSet []int32
	// RowPosition is the interrogation position, or NoPosition. It is nil if no row has one.
	RowPosition []int32

	Paired bool // most probes have an MM
	// IsPairingInferred reports that only the positions of the PMs indicate MMs.
	IsPairingInferred bool
	IsDirectionKnown  bool // see Annotation
	NormalizesByProbe bool // see Annotation
	HasUserControls   bool
	Revision          Revision // the one that was applied
	Notes             []string

	nonPMCells         []int32 // a sample of the cells that are not PMs
	rejectedMM         []int32 // the inferred MMs that Revise removed
	hasSeparateTargets bool
}

// CellCount is the number of cells on the chip.
func (d *Design) CellCount() int { return d.Columns * d.Rows }

// ProbeCount is the number of distinct PM cells.
func (d *Design) ProbeCount() int { return len(d.PM) }

// GetPosition returns the column and row of a cell.
func (d *Design) GetPosition(cell int32) Position {
	return Position{X: cell % int32(d.Columns), Y: cell / int32(d.Columns)}
}

func (d *Design) getCell(p Position) (cell int32, isOnChip bool) {
	return p.Y*int32(d.Columns) + p.X, p.X >= 0 && p.Y >= 0 && int(p.X) < d.Columns && int(p.Y) < d.Rows
}

// CheckShape returns an error if a shape is empty or exceeds the limits.
func CheckShape(columns, rows int) error {
	if columns < 1 || rows < 1 || columns > MaxSide || rows > MaxSide || columns*rows > MaxCells {
		return fmt.Errorf("a chip of %d columns by %d rows is outside the limits of 1 to %d on a side and %d cells",
			columns, rows, MaxSide, MaxCells)
	}
	return nil
}

// CheckScanShape returns an error if a scan's shape is known, which means columns > 0, and differs from d's.
func (d *Design) CheckScanShape(columns, rows int) error {
	if columns > 0 && (columns != d.Columns || rows != d.Rows) {
		return fmt.Errorf("%w: the chip has %d columns by %d rows, and the design has %d by %d",
			ErrChipTypeMismatch, columns, rows, d.Columns, d.Rows)
	}
	return nil
}

// NewDesign indexes an annotation for a chip of the given shape.
func NewDesign(a *Annotation, columns, rows int, mismatches MismatchRule) (*Design, error) {
	if err := CheckShape(columns, rows); err != nil {
		return nil, err
	}
	if a.Columns > 0 && (a.Columns != columns || a.Rows != rows) {
		return nil, fmt.Errorf("%w: %s is for %d columns by %d rows, and the chips have %d by %d; use the annotation of this chip type",
			ErrChipTypeMismatch, a.Source, a.Columns, a.Rows, columns, rows)
	}
	if n := len(a.Probes); n == 0 || n+len(a.Ungrouped) > MaxProbes {
		return nil, fmt.Errorf("%s lists %d probes; it must list between 1 and %d", a.Source, n, MaxProbes)
	}
	d := &Design{
		Source: a.Source, ChipTypes: a.ChipTypes, Columns: columns, Rows: rows,
		HasUserControls: a.HasUserControls, IsDirectionKnown: a.IsDirectionKnown, NormalizesByProbe: a.NormalizesByProbe, Notes: slices.Clone(a.Notes),
	}
	probeByCell, err := d.indexProbes(a, mismatches)
	if err != nil {
		return nil, err
	}
	if err := d.assignMismatches(mismatches, a.MismatchesListed, probeByCell); err != nil {
		return nil, err
	}
	d.groupProbes(a, probeByCell)
	d.nonPMCells = sampleNonPMCells(probeByCell, d.ProbeCount())
	return d, nil
}

// indexProbes merges rows that share a cell. It returns each cell's probe, or NoCell.
func (d *Design) indexProbes(a *Annotation, mismatches MismatchRule) ([]int32, error) {
	lists := [][]Probe{a.Probes, a.Ungrouped}
	probeByCell := slices.Repeat([]int32{NoCell}, d.CellCount())
	for _, list := range lists {
		for i := range list {
			p := &list[i]
			cell, isOnChip := d.getCell(p.PM)
			if !isOnChip {
				return nil, d.newOffChipError(a, "a probe", p.Set, p.PM)
			}
			// The other rules ignore the MMs that are listed.
			if _, isOnChip := d.getCell(p.MM); p.HasMM && !isOnChip && mismatches == MismatchesAuto {
				return nil, d.newOffChipError(a, "an MM", p.Set, p.MM)
			}
			probeByCell[cell] = 0
		}
	}
	d.PM = make([]int32, 0, len(a.Probes)+len(a.Ungrouped))
	for cell := range probeByCell {
		if probeByCell[cell] != NoCell {
			probeByCell[cell] = int32(len(d.PM))
			d.PM = append(d.PM, int32(cell))
		}
	}
	d.MM = slices.Repeat([]int32{NoCell}, d.ProbeCount())
	d.Sequence = make([]string, d.ProbeCount())
	d.Control = make([]bool, d.ProbeCount())
	for _, list := range lists {
		for i := range list {
			if err := d.mergeRow(&list[i], probeByCell); err != nil {
				return nil, err
			}
		}
	}
	packStrings(d.Sequence, appendString)
	d.markRegular()
	return probeByCell, nil
}

func (d *Design) newOffChipError(a *Annotation, probeType, set string, position Position) error {
	hint := "use the annotation of this chip type"
	isOutsideOneBased := func(p Probe) bool { return int(p.PM.X) > d.Columns || int(p.PM.Y) > d.Rows }
	if (int(position.X) == d.Columns || int(position.Y) == d.Rows) && !slices.ContainsFunc(a.Probes, isOutsideOneBased) {
		hint = "coordinates count from 0, so subtract the offset of 1 if they count from 1, or else " + hint
	}
	return fmt.Errorf("%w: %s puts %s of %q at x=%d, y=%d, off a chip of %d columns by %d rows; %s",
		ErrChipTypeMismatch, d.Source, probeType, set, position.X, position.Y, d.Columns, d.Rows, hint)
}

func (d *Design) mergeRow(p *Probe, probeByCell []int32) error {
	cell, _ := d.getCell(p.PM)
	probe := probeByCell[cell]
	previous := d.Sequence[probe]
	if previous != "" && p.Sequence != "" && previous != p.Sequence {
		return fmt.Errorf("%s assigns two sequences to the cell at x=%d, y=%d, %s and %s (in %q); a cell has one probe",
			d.Source, p.PM.X, p.PM.Y, previous, p.Sequence, p.Set)
	}
	d.Sequence[probe] = cmp.Or(previous, p.Sequence)
	d.Control[probe] = d.Control[probe] || p.Control
	if p.HasMM {
		mm, _ := d.getCell(p.MM)
		d.MM[probe] = max(d.MM[probe], mm)
	}
	return nil
}
