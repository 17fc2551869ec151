package background

import (
	"fmt"

	"psaa/goengine/chip"
)

// AppendAffinities appends affinities, indexed by 4*position + base, as the parameters A1, A2, ... T25.
func AppendAffinities(parameters []Parameter, affinities []float64) []Parameter {
	for base, letter := range chip.Bases {
		for position := range len(affinities) / len(chip.Bases) {
			parameters = append(parameters, Parameter{fmt.Sprintf("%c%d", letter, position+1), affinities[position*len(chip.Bases)+base]})
		}
	}
	return parameters
}
