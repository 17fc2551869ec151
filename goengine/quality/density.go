package quality

import "math"

// DensityStep is the spacing of a Density's values, in log2.
const DensityStep = 1.0 / densityStepsPerOctave

const densityStepsPerOctave, densityOctavesBelow, densityOctavesAbove = 8, 4, 11

// Density is the probability density of log2 PM at Start, Start+DensityStep and so on.
type Density struct {
	Start  float64
	Values [(densityOctavesBelow + densityOctavesAbove) * densityStepsPerOctave]float32
}

// estimateDensity uses a triangular kernel, around the chip's median intensity.
func estimateDensity(cells []uint32, pmCells []int32, median float64) Density {
	density := Density{Start: math.Log2(median) - densityOctavesBelow}
	var weights [len(density.Values)]float64
	var presentCount float64
	for _, cell := range pmCells {
		position := (float64(packedCell(cells[cell]).getLogRatio()) + densityOctavesBelow) * densityStepsPerOctave
		if position >= 0 && position < float64(len(weights)-1) {
			index := int(position)
			weights[index] += float64(index+1) - position
			weights[index+1] += position - float64(index)
			presentCount++
		}
	}
	for i, weight := range weights {
		density.Values[i] = float32(weight * densityStepsPerOctave / max(presentCount, 1))
	}
	return density
}
