package sidecar

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"slices"

	"psaa/cmd/psaa/internal/arrowio"
	"psaa/goengine/chip"
	"psaa/goengine/table"
)

// The design part "parsed" is a line of JSON, which is the annotation without its probes,
// targets and set IDs, followed by an Arrow stream with a row for each of those.

// The bits of the column flags.
const (
	flagHasMM = 1 << iota
	flagHasPosition
	flagControl
	flagUngrouped
	flagTarget
	flagSetID // the column category has the ID
)

var (
	textColumnNames    = []string{"set", "sequence", "category"}
	integerColumnNames = []string{"x", "y", "mm_x", "mm_y", "position", "flags"}
)

func encodeAnnotation(a *chip.Annotation) ([]byte, error) {
	texts, integers := make([][]string, len(textColumnNames)), make([][]int32, len(integerColumnNames))
	appendRow := func(probe chip.Probe, flags int32) {
		for flag, isSet := range [...]bool{probe.HasMM, probe.HasPosition, probe.Control} {
			if isSet {
				flags |= 1 << flag
			}
		}
		for i, value := range [...]string{probe.Set, probe.Sequence, probe.Category} {
			texts[i] = append(texts[i], value)
		}
		for i, value := range [...]int32{probe.PM.X, probe.PM.Y, probe.MM.X, probe.MM.Y, probe.InterrogationPosition, flags} {
			integers[i] = append(integers[i], value)
		}
	}
	for _, probe := range a.Probes {
		appendRow(probe, 0)
	}
	for _, probe := range a.Ungrouped {
		appendRow(probe, flagUngrouped)
	}
	for _, target := range a.Targets {
		appendRow(chip.Probe{Set: target.Name, PM: target.PM}, flagTarget)
	}
	for _, set := range slices.Sorted(maps.Keys(a.SetIDs)) {
		appendRow(chip.Probe{Set: set, Category: a.SetIDs[set]}, flagSetID)
	}
	rows := table.New("")
	for i, name := range textColumnNames {
		rows.Columns = append(rows.Columns, table.Text(name, texts[i]))
	}
	for i, name := range integerColumnNames {
		rows.Columns = append(rows.Columns, table.Ints(name, integers[i]))
	}
	header := *a
	header.Probes, header.Ungrouped, header.Targets, header.SetIDs = nil, nil, nil, nil
	line, err := json.Marshal(header, json.FormatNilSliceAsNull(true), jsontext.AllowInvalidUTF8(true))
	content := bytes.NewBuffer(append(line, '\n'))
	writer := arrowio.NewStreamWriter(content)
	err = errors.Join(err, writer.Write(rows), writer.Close())
	return content.Bytes(), err
}

func decodeAnnotation(content []byte) (*chip.Annotation, error) {
	const maxHeaderBytes = 1 << 20
	errFormat := errors.New("unsupported format of a parsed annotation; use the same version of psaa on the client and the server")
	line, stream, _ := bytes.Cut(content, []byte("\n"))
	a := new(chip.Annotation)
	if len(line) > maxHeaderBytes || json.Unmarshal(line, a, json.RejectUnknownMembers(true)) != nil {
		return nil, errFormat
	}
	rows, err := arrowio.ReadTable("", stream, 2*chip.MaxProbes)
	if err != nil {
		return nil, err
	}
	if !slices.EqualFunc(rows.Columns, slices.Concat(textColumnNames, integerColumnNames), func(column table.Column, name string) bool {
		return column.Name == name && (column.Text != nil) == slices.Contains(textColumnNames, name)
	}) {
		return nil, errFormat
	}
	texts, integers := rows.Columns, rows.Columns[len(textColumnNames):]
	a.Probes, a.Ungrouped, a.Targets, a.SetIDs = nil, nil, nil, nil
	probeCells := map[chip.Position]bool{}
	for row := range rows.Len() {
		getInteger := func(column int) int32 { return int32(integers[column].Floats[row]) }
		flags := getInteger(5)
		probe := chip.Probe{
			Set: texts[0].Text[row], Sequence: texts[1].Text[row], Category: texts[2].Text[row],
			PM: chip.Position{X: getInteger(0), Y: getInteger(1)}, MM: chip.Position{X: getInteger(2), Y: getInteger(3)}, InterrogationPosition: getInteger(4),
			HasMM: flags&flagHasMM != 0, HasPosition: flags&flagHasPosition != 0, Control: flags&flagControl != 0,
		}
		switch {
		case flags&flagSetID != 0:
			if a.SetIDs == nil {
				a.SetIDs = map[string]string{}
			}
			a.SetIDs[probe.Set] = probe.Category
		case flags&flagTarget != 0:
			if !probeCells[probe.PM] {
				return nil, fmt.Errorf("the target in row %d is not the cell of a probe", row+1)
			}
			a.Targets = append(a.Targets, chip.Target{Name: probe.Set, PM: probe.PM})
		case flags&flagUngrouped != 0:
			a.Ungrouped, probeCells[probe.PM] = append(a.Ungrouped, probe), true
		default:
			a.Probes, probeCells[probe.PM] = append(a.Probes, probe), true
		}
	}
	return a, nil
}
