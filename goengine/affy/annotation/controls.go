package annotation

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/internal/delimited"
	"psaa/goengine/internal/fileio"
)

// findUserControls finds the cells that the user named as controls. It returns nil if none were named.
func (r *annotationReader) findUserControls() (map[chip.Position]bool, error) {
	if len(r.ControlSets) == 0 && !r.hasRole(RoleControls) {
		return nil, nil
	}
	selected := map[chip.Position]bool{}
	if err := r.selectControls(selected, r.ControlSets, nil); err != nil || !r.hasRole(RoleControls) {
		return selected, err
	}
	return selected, fileio.ReadText(r.Files[RoleControls], roleFormats[RoleControls], func(text delimited.Text) error {
		sets, cells, err := parseControls(text)
		if err != nil {
			return err
		}
		if len(sets)+len(cells) == 0 {
			return errors.New("the file has no controls")
		}
		return r.selectControls(selected, sets, cells)
	})
}

// parseControls reads a table of x and y, a table of sets, or bare set names.
func parseControls(text delimited.Text) (sets []string, cells []chip.Position, err error) {
	rows := text.Find(func(names []string) bool {
		columns, _ := mapColumns(names)
		return columns.hasFields(fieldX, fieldY) || columns.hasFields(fieldSet)
	})
	if rows == nil {
		rows = text.Scan('\t')
		err = rows.ForEach(func() error {
			sets = append(sets, strings.Trim(strings.Join(rows.Fields, " "), ",; "))
			return checkControlCount(len(sets))
		})
		return slices.DeleteFunc(sets, func(set string) bool { return set == "" }), nil, err
	}
	err = forEachProbeRow(rows, func(columns *columnMap, row *probeRow) error {
		if !columns.hasFields(fieldX, fieldY) {
			sets = append(sets, row[fieldSet])
			return checkControlCount(len(sets))
		}
		cell, err := parsePosition(row[fieldX], row[fieldY])
		if err != nil {
			return err
		}
		cells = append(cells, cell)
		return checkControlCount(len(cells))
	})
	return sets, cells, err
}

func checkControlCount(n int) error {
	if n > chip.MaxProbes {
		return errTooManyProbes
	}
	return nil
}

// selectControls adds cells, and the cells of sets, to selected. A name without an exact match is matched case-insensitively.
func (r *annotationReader) selectControls(selected map[chip.Position]bool, sets []string, cells []chip.Position) error {
	found := map[chip.Position]bool{}
	for _, cell := range cells {
		found[cell] = false
	}
	r.forEachProbe(func(p *chip.Probe) {
		if _, isListed := found[p.PM]; isListed {
			found[p.PM], selected[p.PM] = true, true
		}
	})
	for _, cell := range cells {
		if !found[cell] {
			return fmt.Errorf("the control at x=%d, y=%d is not a PM probe of %s; coordinates count from 0", cell.X, cell.Y, r.parts[0].Source)
		}
	}
	unknown := r.selectSets(selected, sets, func(name string) string { return name })
	if unknown = r.selectSets(selected, unknown, strings.ToLower); len(unknown) > 0 {
		for i, name := range unknown {
			unknown[i] = fileio.Quote(name)
		}
		return fmt.Errorf("%s has no probe set named %s; check the names of the controls", r.parts[0].Source, fileio.FormatList(unknown))
	}
	return nil
}

func (r *annotationReader) selectSets(selected map[chip.Position]bool, sets []string, key func(string) string) (unknown []string) {
	if len(sets) == 0 {
		return nil
	}
	found := map[string]bool{}
	for _, set := range sets {
		found[key(set)] = false
	}
	r.forEachProbe(func(p *chip.Probe) {
		if _, isListed := found[key(p.Set)]; isListed && p.Set != "" {
			found[key(p.Set)], selected[p.PM] = true, true
		}
	})
	return slices.DeleteFunc(slices.Clone(sets), func(set string) bool { return found[key(set)] })
}

func (r *annotationReader) forEachProbe(visit func(*chip.Probe)) {
	for _, part := range r.parts {
		for p := range iterateProbes(part) {
			visit(p)
		}
	}
}

// selectControlRows makes the selected rows of a.Probes the only negative controls.
func selectControlRows(a *chip.Annotation, rows []int32, mask []bool) error {
	if rows == nil && mask == nil {
		return nil
	}
	if mask != nil && len(mask) != len(a.Probes) {
		return fmt.Errorf("%w: controls has %d values, and there are %d PM probes", ErrInvalidInput, len(mask), len(a.Probes))
	}
	for i := range a.Ungrouped {
		a.Ungrouped[i].Control = false
	}
	for i := range a.Probes {
		a.Probes[i].Control = mask != nil && mask[i]
	}
	for _, row := range rows {
		if row < 0 || int(row) >= len(a.Probes) {
			return fmt.Errorf("%w: controls has a row outside the %d PM probes", ErrInvalidInput, len(a.Probes))
		}
		a.Probes[row].Control = true
	}
	a.HasUserControls = true
	return nil
}
