package rpackage

import (
	"fmt"
	"slices"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio"
	"psaa/goengine/internal/rdata"
)

// findColumn returns the first column of frame with one of the lower-case names, or nil.
func findColumn(frame *rdata.Object, names ...string) *rdata.Object {
	for _, column := range frame.GetElements() {
		if slices.Contains(names, strings.ToLower(column.Name)) {
			return column.Value
		}
	}
	return nil
}

// addProbeFrame adds the rows of a probe package's data frame.
func addProbeFrame(annotation *chip.Annotation, frame *rdata.Object) error {
	sequences, sets := findColumn(frame, "sequence"), findColumn(frame, "probe.set.name", "probeset")
	xs, ys := findColumn(frame, "x"), findColumn(frame, "y")
	positions, categories := findColumn(frame, "probe.interrogation.position"), findColumn(frame, "category")
	rowCount := sequences.Len()
	switch {
	case rowCount == 0 || xs.Len() != rowCount || ys.Len() != rowCount || !xs.IsNumeric() || !ys.IsNumeric():
		return fmt.Errorf("the data frame %s must have rows, and the columns sequence, x, y (both numeric) and Probe.Set.Name", annotation.Source)
	case rowCount > chip.MaxProbes:
		return errTooManyProbes
	}
	// This column comes from the vendor's probe_tab files, which list sequences from 5' to 3'.
	annotation.IsDirectionKnown = findColumn(frame, "target.strandedness") != nil
	annotation.Probes = make([]chip.Probe, 0, rowCount)
	var probe chip.Probe
	for row := range rowCount {
		if set := sets.GetText(row); set != probe.Set {
			probe.Set = cloneName(set)
		}
		if category := categories.GetText(row); category != probe.Category {
			probe.Category, probe.Control = cloneName(category), isAntigenomic(category)
		}
		x, y := xs.GetIndex(row), ys.GetIndex(row)
		if min(x, y) < 0 || max(x, y) >= chip.MaxSide {
			return fmt.Errorf("row %d (set %s) has x=%v and y=%v; both must be integers from 0 to %d",
				row+1, fileio.Quote(probe.Set), xs.GetNumber(row), ys.GetNumber(row), chip.MaxSide-1)
		}
		probe.PM, probe.Sequence = chip.Position{X: int32(x), Y: int32(y)}, sequences.GetText(row)
		// BrainArray writes 0 for every position.
		probe.InterrogationPosition = int32(max(0, positions.GetIndex(row)))
		probe.HasPosition = probe.InterrogationPosition > 0
		if probe.Set == "" {
			annotation.Ungrouped = append(annotation.Ungrouped, probe)
		} else {
			annotation.Probes = append(annotation.Probes, probe)
		}
	}
	return nil
}

func isAntigenomic(category string) bool { return strings.Contains(category, "antigenomic") }
