package combined

import (
	"psaa/goengine/background"
	"psaa/goengine/background/combined/internal/network"
	"psaa/goengine/chip"
)

// Coefficients summarize one chip's network.
type Coefficients struct {
	// Crosstalk is the fraction of intensity received from the cells to the left, right, above and below.
	Crosstalk [network.NeighborCount]float64
	// Affinities holds, at index 4*position + base, the mean change in log binding when base is
	// substituted at that position of real probes, centered within each position.
	Affinities []float64
}

// GetParameters implements background.Coefficients.
func (c *Coefficients) GetParameters() (parameters []background.Parameter) {
	for i, name := range [...]string{"bleed_left", "bleed_right", "bleed_above", "bleed_below"} {
		parameters = append(parameters, background.Parameter{Name: name, Value: c.Crosstalk[i]})
	}
	return background.AppendAffinities(parameters, c.Affinities)
}

func (c *chipFit) computeCoefficients() background.Coefficients {
	coefficients := new(Coefficients)
	for i, fraction := range c.sequenceModel.network.GetCrosstalk() {
		coefficients.Crosstalk[i] = float64(fraction)
	}
	for position := range c.model.features.baseCount {
		var affinities [len(chip.Bases)]float64
		var mean float64
		for base := range affinities {
			affinities[base] = c.computeMeanLogBinding(position, uint64(base))
			mean += affinities[base] / float64(len(affinities))
		}
		for _, affinity := range affinities {
			coefficients.Affinities = append(coefficients.Affinities, affinity-mean)
		}
	}
	return coefficients
}

// computeMeanLogBinding substitutes base at position in evenly spaced absent probes.
func (c *chipFit) computeMeanLogBinding(position int, base uint64) (mean float64) {
	const templateProbeCount = network.BatchSize
	probes := c.selection.Probes
	for i := range templateProbeCount {
		input := c.sequenceModel.inputs.get(probes[i*len(probes)/templateProbeCount], pm)
		input.Code = input.Code&^(3<<(2*position)) | base<<(2*position)
		c.sequenceModel.network.SetInput(i, input)
	}
	_, logBinding := c.sequenceModel.network.PredictBinding(templateProbeCount)
	for _, value := range logBinding {
		mean += float64(value) / templateProbeCount
	}
	return mean
}
