package chip

import (
	"fmt"
	"slices"
)

// Revision lists the assumptions about an annotation that a scan contradicts. The zero value changes nothing.
type Revision struct {
	ReverseSequences bool // the annotation lists them from 3' to 5'
	RemoveMismatches bool // the cells below the PMs are not their MMs
}

// Revise returns the design with the revision applied and a note about each change. It does not modify d.
func (d *Design) Revise(revision Revision) *Design {
	if revision == (Revision{}) {
		return d
	}
	revised := *d
	revised.Revision, revised.Notes = revision, slices.Clip(d.Notes)
	if revision.ReverseSequences {
		revised.Sequence = transformSequences(d.Sequence, AppendReverse)
		revised.Notes = append(revised.Notes, fmt.Sprintf("The sequences of %s fit the intensities as 3' to 5', the direction of a PGF file, and were reversed.", d.Source))
	}
	if revision.RemoveMismatches {
		revised.MM, revised.rejectedMM = slices.Repeat([]int32{NoCell}, len(d.MM)), d.MM
		revised.Paired, revised.IsPairingInferred = false, false
		revised.Notes = append(revised.Notes, fmt.Sprintf("The cells below the probes of %s do not correlate with them as MMs do, so the chip is treated as PM-only.", d.Source))
	}
	return &revised
}
