package background

import "psaa/goengine/chip"

// Input is one chip as a Corrector reads it.
type Input struct {
	Scan *chip.ValidatedScan
	// GetSortedPM returns the valid PM intensities in ascending order, sorting them on demand.
	GetSortedPM func() []float64
}

// Corrector removes the background of one chip at a time. It is not safe for concurrent use.
// It may also implement Estimator or OrderPreserver.
type Corrector interface {
	// Fit estimates the parameters that the other methods use.
	Fit(input Input) error
	// Correct replaces each probe's PM intensity by its signal. NaN stays NaN.
	Correct(pm []float64)
	// GetStatistics returns the model-specific statistics of the last Fit.
	GetStatistics() []Parameter
}

// Estimator is a Corrector that estimates a background for each probe.
type Estimator interface {
	Corrector
	// GetEstimate returns the result of the last Fit. The next Fit overwrites it.
	GetEstimate() *Estimate
}

// OrderPreserver is a Corrector that applies one increasing function to all probes,
// so Correct accepts the intensities in any order and keeps sorted values sorted.
type OrderPreserver interface {
	Corrector
	PreservesOrder()
}

// Identity is the OrderPreserver that changes nothing.
type Identity struct{}

// Fit implements Corrector.
func (Identity) Fit(Input) error { return nil }

// Correct implements Corrector.
func (Identity) Correct([]float64) {}

// GetStatistics implements Corrector.
func (Identity) GetStatistics() []Parameter { return nil }

// PreservesOrder implements OrderPreserver.
func (Identity) PreservesOrder() {}

// NewModelCorrector returns an Estimator that fits model and removes its estimate with subtract.
func NewModelCorrector(model Model, probeCount int, subtract func(pm []float64, estimate *Estimate)) Estimator {
	return &modelCorrector{model.NewFitter(), NewEstimate(probeCount), subtract}
}

type modelCorrector struct {
	fitter   Fitter
	estimate *Estimate
	subtract func(pm []float64, estimate *Estimate)
}

func (c *modelCorrector) Fit(input Input) error      { return c.fitter.Fit(input.Scan, c.estimate) }
func (c *modelCorrector) Correct(pm []float64)       { c.subtract(pm, c.estimate) }
func (c *modelCorrector) GetStatistics() []Parameter { return c.estimate.Diagnostics }
func (c *modelCorrector) GetEstimate() *Estimate     { return c.estimate }
