package rpackage

import (
	"fmt"
	"slices"
	"unsafe"

	"psaa/goengine/chip"
	"psaa/goengine/internal/rdata"
	"psaa/goengine/internal/sqlite"
)

// sequenceTable has the sequence of each listed cell.
type sequenceTable struct {
	cellNumbers *rdata.Object
	sequences   []string
}

// readSequenceTables reads pmSequence and bgSequence, each a DataFrame of fid and sequence.
func (p *Package) readSequenceTables(isReversed bool) (tables []sequenceTable, err error) {
	objects, err := p.readObjects(func(name string) bool { return name == "pmSequence" || name == "bgSequence" })
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		frame := object.Value
		if frame.GetType() == rdata.S4 {
			frame = frame.GetAttribute("listData")
		}
		table := sequenceTable{cellNumbers: frame.GetElement("fid")}
		if table.cellNumbers.Len() > chip.MaxProbes {
			return nil, errTooManyProbes
		}
		if table.sequences, err = decodeSequences(frame.GetElement("sequence"), table.cellNumbers.Len(), isReversed); err != nil {
			return nil, fmt.Errorf("%s: %w", object.Name, err)
		}
		tables = append(tables, table)
	}
	return tables, nil
}

// decodeSequences returns the first count sequences of a DNAStringSet or a character vector.
func decodeSequences(column *rdata.Object, count int, isReversed bool) ([]string, error) {
	sequences := make([]string, count)
	if column.GetType() != rdata.S4 {
		for i := range sequences {
			if sequences[i] = column.GetText(i); isReversed {
				bases := []byte(sequences[i])
				slices.Reverse(bases)
				sequences[i] = string(bases)
			}
		}
		return sequences, nil
	}
	// The sequences are ranges of a few pools of bases.
	var pools []string
	decodedPools := map[*rdata.Object]string{} // several pointers can refer to one pool
	for _, pointer := range column.GetAttribute("pool").GetAttribute("xp_list").GetElements() {
		codes := pointer.Value.GetElement("tag")
		if _, isDecoded := decodedPools[codes]; !isDecoded {
			decodedPools[codes] = decodeBases(codes.GetBytes(), isReversed)
		}
		pools = append(pools, decodedPools[codes])
	}
	ranges := column.GetAttribute("ranges")
	groups, starts, widths := ranges.GetAttribute("group"), ranges.GetAttribute("start"), ranges.GetAttribute("width")
	for i := range sequences {
		group, start, width := groups.GetIndex(i)-1, starts.GetIndex(i)-1, widths.GetIndex(i)
		if group < 0 || group >= len(pools) || start < 0 || width < 0 || start+width > len(pools[group]) {
			return nil, fmt.Errorf("sequence %d is outside the bases that the DNAStringSet holds", i+1)
		}
		if isReversed {
			start = len(pools[group]) - start - width
		}
		sequences[i] = pools[group][start : start+width]
	}
	return sequences, nil
}

// decodeBases converts Biostrings' codes, in which the bits 1, 2, 4 and 8 stand for A, C, G and T, to IUPAC letters.
func decodeBases(codes []byte, isReversed bool) string {
	const letters = "NACMGRSVTWYHKDBN"
	bases := make([]byte, len(codes))
	for i, code := range codes {
		bases[i] = letters[code&15]
	}
	if isReversed {
		slices.Reverse(bases)
	}
	return unsafe.String(unsafe.SliceData(bases), len(bases))
}

// addSequences gives each probe the sequence of its cell. Generic packages have the sequences in the database,
// and there they can list cells that are in no set of the level; these become ungrouped probes.
func (r *platformReader) addSequences(tables []sequenceTable) error {
	a := r.annotation
	sequenceByCell := make([]string, r.getCellCount()+1)
	setSequence := func(cellNumber int, sequence string) error {
		err := r.checkCell(cellNumber)
		if err == nil {
			sequenceByCell[cellNumber] = sequence
		}
		return err
	}
	for _, table := range tables {
		for i, sequence := range table.sequences {
			if err := setSequence(table.cellNumbers.GetIndex(i), sequence); err != nil {
				return err
			}
		}
	}
	if len(tables) == 0 && r.database.HasTable("pmfeature", "sequence") {
		a.IsDirectionKnown = false
		err := r.database.Query("SELECT fid, sequence FROM pmfeature", func(row sqlite.Row) error {
			return setSequence(row.ColumnInt(0), row.ColumnText(1))
		})
		if err != nil {
			return err
		}
	}
	isListed := make([]bool, len(sequenceByCell))
	for _, probes := range [][]chip.Probe{a.Probes, a.Ungrouped} {
		for i := range probes {
			cellNumber := r.getCellNumber(probes[i].PM)
			probes[i].Sequence, isListed[cellNumber] = sequenceByCell[cellNumber], true
		}
	}
	for cellNumber, sequence := range sequenceByCell {
		if sequence != "" && !isListed[cellNumber] {
			a.Ungrouped = append(a.Ungrouped, chip.Probe{PM: getPosition(cellNumber, a.Columns), Sequence: sequence})
		}
	}
	return nil
}
