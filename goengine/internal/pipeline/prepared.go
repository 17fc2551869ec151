package pipeline

import (
	"errors"
	"fmt"
	"slices"

	"psaa/goengine/chip"
)

// revisions lists each chip.Revision at the index that encodes it.
var revisions = []chip.Revision{{}, {ReverseSequences: true}, {RemoveMismatches: true}, {ReverseSequences: true, RemoveMismatches: true}}

// AppendRevision completes a prepared vector. The run that reads it has no scan from which to determine the revision.
func AppendRevision(prepared []float64, revision chip.Revision) []float64 {
	return append(prepared, float64(slices.Index(revisions, revision)))
}

// GetRevision returns the revision that AppendRevision encoded.
func GetRevision(prepared []float64) (chip.Revision, error) {
	for code, revision := range revisions {
		if len(prepared) > 0 && prepared[len(prepared)-1] == float64(code) {
			return revision, nil
		}
	}
	return chip.Revision{}, errors.New("its values are not a result of the task prepare")
}

// removeRevision checks and removes the last element of a prepared vector.
func (c *Chip) removeRevision(design *chip.Design) error {
	revision, err := GetRevision(c.Scan.Values)
	if err != nil {
		return err
	}
	if revision != design.Revision {
		return fmt.Errorf("%w: it was prepared with another sequence direction or MM layout (%+v) than the first chip (%+v)",
			chip.ErrChipTypeMismatch, revision, design.Revision)
	}
	c.Scan.Values = c.Scan.Values[:len(c.Scan.Values)-1]
	return nil
}
