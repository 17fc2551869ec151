package neighbor

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"psaa/goengine/background"
)

// Coefficients are the 24 parameters of Eq. 2 to 5, for raw log intensities and positions counted in bases.
type Coefficients struct {
	Intercept         float64                    // p0
	NeighborWeights   [neighborCount]float64     // p1 to p5
	Strengths         [dinucleotideCount]float64 // in the order of Stacking
	Linear, Quadratic float64                    // p_l and p_p
}

func newCoefficients(m *moments, s *solution, logMedian, halfLength float64) *Coefficients {
	neighborWeights := s.weights[featureCount:]
	c := &Coefficients{
		Intercept:       m.mean[responseIndex] - floats.Dot(s.weights, m.mean[:responseIndex]) + (1-floats.Sum(neighborWeights))*logMedian,
		NeighborWeights: [neighborCount]float64(neighborWeights),
		Linear:          s.shape[1] / s.shape[0] / halfLength,
		Quadratic:       s.shape[2] / s.shape[0] / (halfLength * halfLength),
	}
	floats.ScaleTo(c.Strengths[:], s.shape[0], s.strength)
	return c
}

// GetParameters implements background.Coefficients.
func (c *Coefficients) GetParameters() []background.Parameter {
	parameters := []background.Parameter{{Name: "p0", Value: c.Intercept}}
	for i, weight := range c.NeighborWeights {
		parameters = append(parameters, background.Parameter{Name: fmt.Sprint("p", i+1), Value: weight})
	}
	for i, strength := range c.Strengths {
		parameters = append(parameters, background.Parameter{Name: "p_" + GetDinucleotide(i), Value: strength})
	}
	return append(parameters, background.Parameter{Name: "p_l", Value: c.Linear}, background.Parameter{Name: "p_p", Value: c.Quadratic})
}
