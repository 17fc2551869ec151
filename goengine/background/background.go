// Package background estimates, for each probe of a chip, the intensity that
// it would show if its target were absent.
package background

import (
	"errors"

	"psaa/goengine/chip"
)

// ErrUnsupportedDesign is returned when the design or the chip lacks the data that a model requires.
var ErrUnsupportedDesign = errors.New("the model cannot be fitted")

// Model holds the state that depends only on the chip type. It is immutable.
type Model interface {
	// NewFitter allocates the buffers for one goroutine.
	NewFitter() Fitter
}

// Cacheable is a Model whose expensive state can be stored. Its package provides the function that restores it.
type Cacheable interface {
	Model
	// AppendState appends the serialized state to buffer.
	AppendState(buffer []byte) []byte
}

// Fitter fits chips sequentially. Each fit is independent of the previous ones.
type Fitter interface {
	// Fit overwrites out, whose Level and LogSD must have one element per probe.
	Fit(scan *chip.ValidatedScan, out *Estimate) error
}

// Parameter is a named result of a fit. A model returns the same names in the same order for every chip.
type Parameter struct {
	Name  string
	Value float64
}

// Coefficients is implemented by each model's own coefficient type.
type Coefficients interface {
	// GetParameters returns the coefficients under their column names.
	GetParameters() []Parameter
}

// Estimate is the background of one chip. Level and LogSD are finite and positive for every probe.
type Estimate struct {
	Level []float64 // in scanner units
	LogSD []float64 // standard deviation of ln PM about ln Level where the target is absent
	Bias  float64   // mean of that error, if the model does not remove it from Level

	Training          Training
	TrainingCellCount int
	FallbackCount     int     // probes without a usable sequence
	R2PM              float64 // fraction of the variance of ln PM that the model explains
	R2MM              float64 // the same for ln MM; NaN without MMs
	// SequenceR2 is the fraction of the training cells' variance that sequence alone explains.
	// A value near 0 indicates the annotation of another chip type.
	SequenceR2 float64
	// Diagnostics are the model's other summary statistics.
	Diagnostics []Parameter
	// GetCoefficients computes the coefficients on demand. It is valid until the fitter's next Fit.
	GetCoefficients func() Coefficients
}

// NewEstimate allocates an Estimate for probeCount probes.
func NewEstimate(probeCount int) *Estimate {
	return &Estimate{Level: make([]float64, probeCount), LogSD: make([]float64, probeCount)}
}
