package annotation

import (
	"cmp"
	"fmt"
	"slices"

	"psaa/goengine/chip"
	"psaa/goengine/internal/delimited"
	"psaa/goengine/internal/fileio"
)

// cellLayout maps probe IDs to cells.
type cellLayout struct {
	source        string
	chipTypes     []string
	columns, rows int // zero if not stated

	// IDs are either sequential from firstID, x fastest, or listed.
	firstID  int
	isListed bool
	listed   []listedCell // sorted by ID
}

type listedCell struct {
	id   int32
	x, y int16
}

func compareIDs(a, b listedCell) int { return cmp.Compare(a.id, b.id) }

// parseCLF gives a file's rows priority over its preamble, whose "order" key the vendor has used inconsistently.
func parseCLF(text delimited.Text) (*cellLayout, error) {
	settings := readPreamble(text)
	l := &cellLayout{chipTypes: settings.getChipTypes()}
	if settings["cols"] != nil || settings["rows"] != nil {
		l.columns, _ = fileio.ParseUint(settings.getFirst("cols"))
		l.rows, _ = fileio.ParseUint(settings.getFirst("rows"))
		if err := chip.CheckShape(l.columns, l.rows); err != nil {
			return nil, err
		}
	}
	var isSequential bool
	l.firstID, isSequential = fileio.ParseUint(settings.getFirst("sequential"))
	l.isListed = !isSequential || l.columns == 0
	if err := l.readRows(text); err != nil {
		return nil, err
	}
	if !l.isListed {
		l.listed = nil
	}
	slices.SortFunc(l.listed, compareIDs)
	for i := 1; i < len(l.listed); i++ {
		if cell := l.listed[i]; cell.id == l.listed[i-1].id && cell != l.listed[i-1] {
			return nil, fmt.Errorf("the probe_id %d has a second cell", cell.id)
		}
	}
	return l, nil
}

func (l *cellLayout) readRows(text delimited.Text) error {
	rows, columns, err := findColumns(text, "probe_id", "x", "y")
	if err != nil {
		return err
	}
	return rows.ForEach(func() error {
		id, idErr := parseProbeID(rows.GetField(columns[0]))
		position, positionErr := parsePosition(rows.GetField(columns[1]), rows.GetField(columns[2]))
		if err := cmp.Or(rows.CheckComplete(), idErr, positionErr); err != nil {
			return err
		}
		if len(l.listed) == chip.MaxCells {
			return errTooManyProbes
		}
		l.listed = append(l.listed, listedCell{int32(id), int16(position.X), int16(position.Y)})
		if !l.isListed {
			expected, isOnChip := l.getSequentialPosition(id)
			l.isListed = isOnChip && position != expected
		}
		return nil
	})
}

func (l *cellLayout) getSequentialPosition(id int) (chip.Position, bool) {
	cell := id - l.firstID
	return chip.Position{X: int32(cell % l.columns), Y: int32(cell / l.columns)}, cell >= 0 && cell < l.columns*l.rows
}

func (l *cellLayout) getPosition(id int) (chip.Position, bool) {
	if !l.isListed {
		return l.getSequentialPosition(id)
	}
	index, isFound := slices.BinarySearchFunc(l.listed, listedCell{id: int32(id)}, compareIDs)
	if !isFound {
		return chip.Position{}, false
	}
	return chip.Position{X: int32(l.listed[index].x), Y: int32(l.listed[index].y)}, true
}

func (l *cellLayout) locateProbe(idText string) (chip.Position, error) {
	id, err := parseProbeID(idText)
	if err != nil {
		return chip.Position{}, err
	}
	position, isFound := l.getPosition(id)
	if !isFound {
		return position, fmt.Errorf("%w: %s has no cell for the probe_id %d; use the library files of one chip type",
			chip.ErrChipTypeMismatch, l.source, id)
	}
	return position, nil
}
