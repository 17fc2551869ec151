package combined

import (
	"math"

	"psaa/goengine/background"
	"psaa/goengine/background/combined/internal/absent"
	"psaa/goengine/background/combined/internal/calibration"
	"psaa/goengine/background/combined/internal/shrinkage"
	"psaa/goengine/background/combined/internal/spatial"
	"psaa/goengine/internal/stats"
)

// chipFit holds the results of the stages for one chip.
type chipFit struct {
	model         *model
	scan          *normalizedScan
	selection     absent.Selection
	start         start
	sequenceModel sequenceModel
	fields        *spatial.Fields
	curves        calibration.Curves
	prediction    prediction // by probe, before calibration
	heldOut       calibration.Observations
	sequenceR2    float64
}

func (c *chipFit) getPM(probe int32) float32 { return c.scan.intensity[c.model.design.PM[probe]] }

// getStandardizedResidual returns probe's log residual, rescaled to the typical standard deviation.
func (c *chipFit) getStandardizedResidual(probe int32) float32 {
	const typicalLogSD = 0.25
	predicted := c.prediction.getTotal(probe)
	return typicalLogSD * c.curves.Standardize(predicted, log32(c.getPM(probe)/predicted))
}

// imputeUnknownProbes assigns the typical binding to probes without a sequence,
// and returns the variance of ln background that sequence explains.
func (c *chipFit) imputeUnknownProbes() (sequenceVariance float64) {
	var logLevels stats.Moments
	floor := c.sequenceModel.network.GetFloor()
	for _, probe := range c.model.split.statisticsSample {
		if c.model.design.Regular[probe] {
			logLevels.Add(math.Log(float64(floor+c.prediction.binding[probe])), 1)
		}
	}
	mean, sequenceVariance := shrinkage.ComputeMoments(logLevels, 1, 0, 0.1)
	typicalBinding := max(float32(math.Exp(mean))-floor, 0)
	for _, probe := range c.model.unknownProbes {
		c.prediction.binding[probe] = typicalBinding
	}
	return sequenceVariance
}

// writeEstimate sets out.Level and out.LogSD.
func (c *chipFit) writeEstimate(out *background.Estimate) {
	var sequenceVariance float64
	if len(c.model.irregularProbes) > 0 {
		sequenceVariance = c.imputeUnknownProbes()
	}
	c.curves.Apply(out.Level, out.LogSD, c.prediction.optical, c.prediction.binding, c.scan.median)
	for _, probe := range c.model.irregularProbes {
		out.LogSD[probe] = math.Sqrt(out.LogSD[probe]*out.LogSD[probe] + sequenceVariance)
	}
}

func log32(x float32) float32 { return float32(math.Log(float64(x))) }
