package background

import (
	"fmt"

	"psaa/goengine/chip"
)

// Training identifies the kind of cells in a fit's training set.
type Training string

// The kinds of training set.
const (
	OnMismatches Training = "mismatches"
	OnControls   Training = "controls"
	OnAbsentPMs  Training = "quiet_pm"
)

// SelectTraining prefers the user's controls, then MMs, then the design's controls, then absent PMs.
// hasControls reports whether d has enough negative controls for the model.
func SelectTraining(d *chip.Design, hasControls bool) Training {
	switch {
	case hasControls && (d.HasUserControls || !d.Paired):
		return OnControls
	case d.Paired:
		return OnMismatches
	}
	return OnAbsentPMs
}

// CheckTrainingSize returns an error if cellCount is too small to fit parameterCount parameters.
// description names the cells in the message.
func CheckTrainingSize(cellCount, parameterCount int, description string) error {
	if minCount := GetMinCellCount(parameterCount); cellCount < minCount {
		return fmt.Errorf("%w: it needs at least %d usable %s with a full sequence, and there are %d", ErrUnsupportedDesign, minCount, description, cellCount)
	}
	return nil
}

// GetMinCellCount returns the smallest cellCount that CheckTrainingSize accepts.
func GetMinCellCount(parameterCount int) int { return max(parameterCount*3/2, 50) }

// CheckSequences returns an error unless d has sequences of at least minLength bases.
func CheckSequences(d *chip.Design, minLength int) error {
	if d.Length < minLength {
		return fmt.Errorf("%w: it needs probe sequences, and %s has none; add a probe table", ErrUnsupportedDesign, d.Source)
	}
	return nil
}
