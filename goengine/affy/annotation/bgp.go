package annotation

import (
	"cmp"
	"errors"
	"fmt"

	"psaa/goengine/chip"
	"psaa/goengine/internal/delimited"
	"psaa/goengine/internal/fileio"
)

// parseBGP reads a list of background probes. Without a layout it needs the file to have x and y.
func parseBGP(text delimited.Text, layout *cellLayout) (*chip.Annotation, error) {
	rows, id, err := findColumns(text, "probe_id")
	if err != nil {
		return nil, err
	}
	columns, err := mapColumns(rows.Fields)
	if err != nil {
		return nil, delimited.WrapLineError(rows.Line, err)
	}
	hasCoordinates := columns.hasFields(fieldX, fieldY)
	if !hasCoordinates && layout == nil {
		return nil, errors.New("this BGP file has no probe coordinates; pass the chip's CLF file too")
	}
	a := &chip.Annotation{ChipTypes: readPreamble(text).getChipTypes()}
	var arena stringArena
	return a, rows.ForEach(func() error {
		if rows.IsTotalRow() {
			return nil
		}
		p := chip.Probe{Set: rows.GetField(columns[fieldSet]), Control: true}
		var positionErr, sequenceErr error
		if hasCoordinates {
			p.PM, positionErr = parsePosition(rows.GetField(columns[fieldX]), rows.GetField(columns[fieldY]))
		} else {
			p.PM, positionErr = layout.locateProbe(rows.GetField(id[0]))
		}
		p.Sequence, sequenceErr = parseLibrarySequence(rows.GetField(columns[fieldSequence]), &arena)
		return cmp.Or(rows.CheckComplete(), positionErr, sequenceErr, addProbe(a, p))
	})
}

// addBGP marks the probes of the BGP file as controls, if there is one.
func (r *annotationReader) addBGP(a *chip.Annotation) error {
	if !r.hasRole(RoleBGP) {
		return nil
	}
	layout := r.layout
	if layout == nil && a.Columns > 0 { // the vendor's CLF files number cells from 1
		layout = &cellLayout{source: a.Source, columns: a.Columns, rows: a.Rows, firstID: 1}
	}
	f := r.Files[RoleBGP]
	return fileio.ReadText(f, roleFormats[RoleBGP], func(text delimited.Text) error {
		if err := r.checkAgainstCLF(text); err != nil {
			return err
		}
		controls, err := parseBGP(text, layout)
		if err != nil {
			return err
		}
		controls.Source = f.Path
		return markBackground(a, controls)
	})
}

func markBackground(a, controls *chip.Annotation) error {
	listed := map[chip.Position]string{}
	for p := range iterateProbes(controls) {
		listed[p.PM] = p.Sequence
	}
	if len(listed) == 0 {
		return errors.New("the file has no probes")
	}
	index, err := indexCells(controls)
	if err != nil {
		return err
	}
	controls.IsDirectionKnown = true
	alignDirections(a, controls, index)
	isConsistent := map[chip.Position]bool{}
	for p := range iterateProbes(a) {
		if sequence, ok := listed[p.PM]; ok {
			isConsistent[p.PM] = sequence == "" || p.Sequence == "" || p.Sequence == sequence
			if isConsistent[p.PM] {
				p.Control, p.Sequence = true, cmp.Or(p.Sequence, sequence)
			}
		}
	}
	conflictCount := 0
	for p := range iterateProbes(controls) {
		switch isSame, isPresent := isConsistent[p.PM]; {
		case !isPresent:
			a.Ungrouped = append(a.Ungrouped, *p)
		case !isSame:
			conflictCount++
		}
	}
	if 2*conflictCount > len(isConsistent) {
		return fmt.Errorf("%w: %d of its probes have other sequences in %s; use the library files of one chip type",
			chip.ErrChipTypeMismatch, conflictCount, a.Source)
	}
	if conflictCount > 0 {
		addNote(a, "%d probes of %s have other sequences in %s and are not used as controls.", conflictCount, controls.Source, a.Source)
	}
	return nil
}
