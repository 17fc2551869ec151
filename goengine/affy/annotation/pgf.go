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

// pgfReader reads a table with three levels of indentation: probe sets, their atoms, and the atoms' probes.
type pgfReader struct {
	chip.Annotation
	rows    *delimited.Scanner
	layout  *cellLayout
	setByID map[string]string

	idColumn, nameColumn, categoryColumn    int
	probeColumn, typeColumn, sequenceColumn int

	set, category  string
	atom           int
	previousLength int // of the previous probe's sequence
	cells          []atomCell
	names          map[string]bool
	arena          stringArena
}

// parsePGF names each probe set by its probeset_name or else its ID, and records in setByID where the two differ.
func parsePGF(text delimited.Text, layout *cellLayout, setByID map[string]string) (*chip.Annotation, error) {
	settings := readPreamble(text)
	setNames, probeNames := strings.Split(settings.getFirst("header0"), "\t"), strings.Split(settings.getFirst("header2"), "\t")
	r := &pgfReader{
		ChipTypes: settings.getChipTypes(), Columns: layout.columns, Rows: layout.rows, MismatchesListed: true, IsDirectionKnown: true,
		Probes: allocateProbes(text, strings.Count(text.Head, "pm:")),
		rows:   text.Scan('\t'), layout: layout, setByID: setByID, names: map[string]bool{},
		idColumn: findColumn(setNames, "probeset_id"), nameColumn: findColumn(setNames, "probeset_name"), categoryColumn: findColumn(setNames, "type"),
		probeColumn: findColumn(probeNames, "probe_id"), typeColumn: findColumn(probeNames, "type"), sequenceColumn: findColumn(probeNames, "probe_sequence"),
	}
	if min(r.idColumn, r.probeColumn, r.typeColumn) == noIndex {
		return nil, errors.New("#%header0 must name probeset_id, and #%header2 probe_id and type, between tabs; use the vendor's unmodified file")
	}
	if strings.Contains(settings.getFirst("header1")+settings.getFirst("header2"), "allele") {
		return nil, newUnsupportedDesignError(snpArray)
	}
	if err := checkChipTypes(r.ChipTypes, layout.chipTypes, layout.source); err != nil {
		return nil, err
	}
	if err := r.rows.ForEach(r.readRow); err != nil {
		return nil, err
	}
	return &r.Annotation, r.endSet()
}

func (r *pgfReader) readRow() error {
	switch level := slices.IndexFunc(r.rows.Fields, func(field string) bool { return field != "" }); {
	case level < 2 && r.rows.IsUnterminated():
		return delimited.ErrTruncated
	case level == 0:
		return r.startSet()
	case r.set == "":
		return errors.New("a probe comes before any probe set")
	case level == 1:
		r.atom++
		return nil
	}
	return r.readProbe()
}

func (r *pgfReader) startSet() error {
	if err := r.endSet(); err != nil {
		return err
	}
	id, name := r.arena.copyString(r.rows.GetField(r.idColumn)), r.arena.copyString(r.rows.GetField(r.nameColumn))
	if _, ok := fileio.ParseUint(id); !ok {
		return fmt.Errorf("the probeset_id is %s; it must be an integer, and the rows of atoms and probes must start with tabs", fileio.Quote(id))
	}
	r.category = r.arena.copyUnlessEqual(r.rows.GetField(r.categoryColumn), r.category)
	if r.set = id; name != "" && !r.names[name] {
		r.set, r.names[name], r.setByID[id] = name, true, name
	}
	return nil
}

func (r *pgfReader) endSet() error {
	cells := r.cells
	r.cells = r.cells[:0]
	return addAtoms(&r.Annotation, r.set, r.category, cells)
}

func (r *pgfReader) readProbe() (err error) {
	probeType := r.rows.GetField(r.typeColumn)
	if len(probeType) < len("pm") || len(r.rows.Fields) < r.sequenceColumn-1 {
		return errors.New("the probe's row is truncated; copy or download the file again")
	}
	cell, mm := atomCell{atom: r.atom}, false
	for part := range strings.SplitSeq(probeType, ":") {
		cell.pm, mm = cell.pm || part == "pm", mm || part == "mm"
	}
	if !cell.pm && !mm {
		return nil // a blank or grid alignment cell
	}
	if len(r.cells) == chip.MaxCells {
		return errTooManyProbes
	}
	if cell.position, err = r.layout.locateProbe(r.rows.GetField(r.probeColumn)); err != nil {
		return err
	}
	if cell.sequence, err = parseLibrarySequence(r.rows.GetField(r.sequenceColumn), &r.arena); err != nil {
		return fmt.Errorf("the probe %s of %s: %w", r.rows.GetField(r.probeColumn), fileio.Quote(r.set), err)
	}
	if r.rows.IsUnterminated() && len(cell.sequence) < r.previousLength {
		return delimited.ErrTruncated
	}
	r.cells, r.previousLength = append(r.cells, cell), len(cell.sequence)
	return nil
}

// parseLibrarySequence returns a PGF or BGP sequence 5' to 3'. These files write it 3' to 5', from the chip's surface.
func parseLibrarySequence(text string, arena *stringArena) (string, error) {
	sequence, err := normalizeSequence(blankIfMissing(text))
	return arena.copyReversed(sequence), err
}
