package rpackage

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/internal/sqlite"
)

// readShape sets the annotation's shape. The column count follows from fid = y*columns + x + 1.
// The cell count is that of the package's geometry, or of the chips if the package has none.
func (p *Package) readShape(reader *platformReader, options Options) error {
	rows, columns, err := p.readGeometry()
	if err != nil {
		return err
	}
	if rows < 1 || columns < 1 {
		rows, columns = options.Rows, options.Columns
	}
	if reader.database.HasTable("pmfeature", "x", "y") {
		err = reader.database.Query("SELECT fid, x, y FROM pmfeature WHERE y > 0 LIMIT 1", func(row sqlite.Row) error {
			fid, x, y := row.ColumnInt(0), row.ColumnInt(1), row.ColumnInt(2)
			impliedColumns := (fid - 1 - x) / max(y, 1)
			if impliedColumns <= max(x, 0) || impliedColumns*y+x+1 != fid {
				return fmt.Errorf("fid %d at x=%d, y=%d does not number the cells of an Affymetrix chip", fid, x, y)
			}
			switch {
			case columns == 0:
				columns = impliedColumns
			case impliedColumns == rows:
				rows, columns = columns, rows
			case impliedColumns != columns:
				return fmt.Errorf("%w: the probes of %s are on a chip of %d columns; expected %d columns by %d rows",
					chip.ErrChipTypeMismatch, p.Name, impliedColumns, columns, rows)
			}
			return nil
		})
	}
	if err == nil && rows == 0 {
		err = errors.New("the package does not state the geometry of its chip; pass the complete package")
	}
	reader.annotation.Columns, reader.annotation.Rows = columns, rows
	return cmp.Or(err, chip.CheckShape(columns, rows))
}

var geometryPattern = regexp.MustCompile(`geometry\s*=[^"\n]*"(\d{1,5});(\d{1,5})"`)

// readGeometry reads the geometry slot of the package's object: from the text of R/all.R in a
// source package, and from the code database in an installed one. It returns zeros if there is none.
func (p *Package) readGeometry() (rows, columns int, err error) {
	names := p.findMembers("/all.r", strings.ToLower(p.Name)+".rdx")
	if len(names) == 0 {
		return 0, 0, nil
	}
	if strings.HasSuffix(names[0], ".rdx") {
		objects, err := p.readLazyObjects(names[0], func(name string) bool { return name == p.Name })
		if err != nil || len(objects) == 0 {
			return 0, 0, err
		}
		geometry := objects[0].Value.GetAttribute("geometry")
		return geometry.GetIndex(0), geometry.GetIndex(1), nil
	}
	text, err := readTextPrefix(p.members[names[0]])
	if match := geometryPattern.FindStringSubmatch(text); match != nil {
		rows, _ = strconv.Atoi(match[1])
		columns, _ = strconv.Atoi(match[2])
	}
	return rows, columns, err
}
