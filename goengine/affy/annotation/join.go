package annotation

import (
	"cmp"
	"fmt"
	"slices"

	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio"
)

// cellIndex finds the probes of an annotation by their cells.
type cellIndex struct {
	columns, rows int32
	annotation    *chip.Annotation
	rowByCell     []int32 // from 1, counting Ungrouped after Probes; 0 for no probe
}

// indexCells keeps the first probe of each cell, and merges the later ones into it.
func indexCells(a *chip.Annotation) (*cellIndex, error) {
	index := &cellIndex{columns: 1, rows: 1, annotation: a}
	for p := range iterateProbes(a) {
		index.columns, index.rows = max(index.columns, p.PM.X+1), max(index.rows, p.PM.Y+1)
	}
	if err := chip.CheckShape(int(index.columns), int(index.rows)); err != nil {
		return nil, fmt.Errorf("%s: its coordinates are out of range: %w", a.Source, err)
	}
	index.rowByCell = make([]int32, index.columns*index.rows)
	row := int32(0)
	for p := range iterateProbes(a) {
		cell := index.getCell(p.PM)
		if cell < 0 {
			return nil, fmt.Errorf("%s has a probe of %s at x=%d, y=%d; coordinates count from 0", a.Source, fileio.Quote(p.Set), p.PM.X, p.PM.Y)
		}
		if row++; index.rowByCell[cell] == 0 {
			index.rowByCell[cell] = row
		} else if err := mergeProbe(index.getProbe(p.PM), p); err != nil {
			return nil, fmt.Errorf("%s: %w", a.Source, err)
		}
	}
	return index, nil
}

// getCell returns -1 for a position outside the index.
func (c *cellIndex) getCell(p chip.Position) int32 {
	if uint32(p.X) >= uint32(c.columns) || uint32(p.Y) >= uint32(c.rows) {
		return -1
	}
	return p.Y*c.columns + p.X
}

func (c *cellIndex) getProbe(p chip.Position) *chip.Probe {
	cell := c.getCell(p)
	if cell < 0 || c.rowByCell[cell] == 0 {
		return nil
	}
	row, a := int(c.rowByCell[cell]-1), c.annotation
	if row < len(a.Probes) {
		return &a.Probes[row]
	}
	return &a.Ungrouped[row-len(a.Probes)]
}

// joinAnnotations copies to the probes of a the sequences that other has for their cells.
// The remaining probes of other become Ungrouped, so that the grouping does not change the background's training set.
func joinAnnotations(a, other *chip.Annotation) error {
	rightIndex, err := indexCells(other)
	if err != nil {
		return err
	}
	leftIndex, err := indexCells(a)
	if err != nil {
		return err
	}
	if reason := findConflict(a, other, leftIndex, rightIndex); reason != "" {
		return fmt.Errorf("%w: %s and %s are for different chips, since %s; use the files of one chip type",
			chip.ErrChipTypeMismatch, a.Source, other.Source, reason)
	}
	if a.Columns == 0 {
		a.Columns, a.Rows = other.Columns, other.Rows
	}
	if len(a.ChipTypes) == 0 {
		a.ChipTypes = other.ChipTypes
	}
	a.Notes = append(a.Notes, other.Notes...)
	alignDirections(a, other, rightIndex)
	missing, err := copySequences(a, other, rightIndex)
	if err != nil {
		return err
	}
	if len(missing) > 0 {
		addNote(a, "%d probes of %s have no sequence in %s (in the probe sets %s).", len(missing), a.Source, other.Source, fileio.FormatList(slices.Compact(missing)))
	}
	var ungrouped []chip.Probe
	for p := range iterateProbes(other) {
		if p.Sequence != "" && leftIndex.getProbe(p.PM) == nil {
			ungrouped = append(ungrouped, *p)
		}
	}
	addUngroupedNote(a, countCells(ungrouped, rightIndex), other.Source, a.Source)
	reconcileMismatches(a, other, ungrouped, leftIndex, rightIndex)
	recordTargets(a, other, rightIndex)
	a.Ungrouped = append(a.Ungrouped, ungrouped...)
	a.Source += " with " + other.Source
	return nil
}

// recordTargets records the probe sets of other. Probes that are in none of them keep their set in a.
func recordTargets(a, other *chip.Annotation, rightIndex *cellIndex) {
	a.Targets = make([]chip.Target, 0, len(other.Probes))
	for i := range other.Probes {
		if p := &other.Probes[i]; p.Sequence != "" {
			a.Targets = append(a.Targets, chip.Target{Name: p.Set, PM: p.PM})
		}
	}
	for i := range a.Probes {
		p := &a.Probes[i]
		if match := rightIndex.getProbe(p.PM); match == nil || match.Set == "" || match.Sequence == "" {
			a.Targets = append(a.Targets, chip.Target{Name: p.Set, PM: p.PM})
		}
	}
}

func countCells(probes []chip.Probe, index *cellIndex) (count int) {
	seen := make([]bool, len(index.rowByCell))
	for i := range probes {
		if cell := index.getCell(probes[i].PM); !seen[cell] {
			seen[cell] = true
			count++
		}
	}
	return count
}

func addUngroupedNote(a *chip.Annotation, count int, source, grouping string) {
	if count > 0 {
		addNote(a, "%d probes of %s are in no probe set of %s; they still train the background.", count, source, grouping)
	}
}

// copySequences returns the set of each probe that is left without a sequence.
func copySequences(a, other *chip.Annotation, rightIndex *cellIndex) (missing []string, err error) {
	categories := map[string]string{}
	for p := range iterateProbes(other) {
		if p.Category != "" {
			categories[p.Set] = p.Category
		}
	}
	for p := range iterateProbes(a) {
		if match := rightIndex.getProbe(p.PM); match != nil {
			if err := mergeProbe(p, match); err != nil {
				return nil, fmt.Errorf("%s with %s: %w", a.Source, other.Source, err)
			}
			if !p.HasPosition && p.Set == match.Set { // a position is relative to its set's target
				p.InterrogationPosition, p.HasPosition = match.InterrogationPosition, match.HasPosition
			}
		}
		p.Category = cmp.Or(p.Category, categories[p.Set])
		if p.Sequence == "" {
			missing = append(missing, p.Set)
		}
	}
	return missing, nil
}

// mergeProbe fills the unset fields of p from another row of the same cell.
func mergeProbe(p, duplicate *chip.Probe) error {
	if p.Sequence != "" && duplicate.Sequence != "" && p.Sequence != duplicate.Sequence {
		return fmt.Errorf("the cell at x=%d, y=%d has two sequences, %s and %s; a cell has one probe", p.PM.X, p.PM.Y, p.Sequence, duplicate.Sequence)
	}
	p.Sequence, p.Control = cmp.Or(p.Sequence, duplicate.Sequence), p.Control || duplicate.Control
	if !p.HasMM {
		p.MM, p.HasMM = duplicate.MM, duplicate.HasMM
	}
	return nil
}

// reconcileMismatches infers the MMs of the ungrouped probes, if no file lists them.
func reconcileMismatches(a, other *chip.Annotation, ungrouped []chip.Probe, leftIndex, rightIndex *cellIndex) {
	getCellBelow := func(p chip.Position) chip.Position { return chip.Position{X: p.X, Y: p.Y + 1} }
	pairedCount, pairedBelowCount := 0, 0
	for p := range iterateProbes(a) {
		if p.HasMM {
			pairedCount++
			if p.MM == getCellBelow(p.PM) {
				pairedBelowCount++
			}
		}
	}
	// Some custom CDFs list only the PMs of a chip that has MMs. The layout then decides.
	a.MismatchesListed = other.MismatchesListed || a.MismatchesListed && pairedCount > 0
	if other.MismatchesListed || 2*pairedBelowCount <= len(a.Probes) {
		return
	}
	for i := range ungrouped {
		if mm := getCellBelow(ungrouped[i].PM); leftIndex.getProbe(mm) == nil && rightIndex.getProbe(mm) == nil && (a.Rows == 0 || int(mm.Y) < a.Rows) {
			ungrouped[i].MM, ungrouped[i].HasMM = mm, true
		}
	}
}

// findConflict returns the reason why two annotations cannot be of one chip type, or "".
func findConflict(a, other *chip.Annotation, leftIndex, rightIndex *cellIndex) string {
	if a.Columns > 0 && other.Columns > 0 && (a.Columns != other.Columns || a.Rows != other.Rows) {
		return fmt.Sprintf("one has %d columns by %d rows and the other %d by %d", a.Columns, a.Rows, other.Columns, other.Rows)
	}
	columns, rows := max(a.Columns, other.Columns), max(a.Rows, other.Rows)
	if x, y := int(max(leftIndex.columns, rightIndex.columns)), int(max(leftIndex.rows, rightIndex.rows)); columns > 0 && (x > columns || y > rows) {
		return fmt.Sprintf("the probes reach x=%d and y=%d, outside a chip of %d columns by %d rows", x-1, y-1, columns, rows)
	}
	sharedCount, minProbeCount := 0, min(len(a.Probes)+len(a.Ungrouped), len(other.Probes)+len(other.Ungrouped))
	for p := range iterateProbes(a) {
		if rightIndex.getProbe(p.PM) != nil {
			sharedCount++
		}
	}
	if 2*sharedCount < minProbeCount {
		return fmt.Sprintf("they share only %d of %d probe cells", sharedCount, minProbeCount)
	}
	// Chips of one family have the same grid, but two groupings of one chip's probes are correlated.
	const minSampleSize = 500
	isScattered := func(from *chip.Annotation, to *cellIndex) bool {
		cogroupedCount, pairCount := countCogrouped(from, to)
		return pairCount >= max(minSampleSize, sharedCount/2) && 10*cogroupedCount < pairCount
	}
	if isScattered(a, rightIndex) && isScattered(other, leftIndex) {
		return "the probes that share a probe set in one are scattered over the probe sets of the other"
	}
	return ""
}

// countCogrouped counts the probes that follow another of their set, and those
// among them that share the other annotation's set with an earlier one.
func countCogrouped(a *chip.Annotation, other *cellIndex) (cogroupedCount, pairCount int) {
	const windowSize = 32
	var seenSets []string
	for i := range a.Probes {
		if i > 0 && a.Probes[i].Set != a.Probes[i-1].Set {
			seenSets = seenSets[:0]
		}
		match := other.getProbe(a.Probes[i].PM)
		if match == nil {
			continue
		}
		if len(seenSets) > 0 {
			pairCount++
		}
		if slices.Contains(seenSets[max(0, len(seenSets)-windowSize):], match.Set) {
			cogroupedCount++
		} else {
			seenSets = append(seenSets, match.Set)
		}
	}
	return cogroupedCount, pairCount
}
