package robust

import "math"

const (
	quantileCount = 32
	// The histogram of a chip is indexed by the leading bits of the codes.
	binBits  = 12
	binWidth = 2.0 * maxLogPM / (1 << binBits)
)

// quantiles are those of a chip's log PMs, at probabilities that are equally spaced on the logit scale.
type quantiles [quantileCount]float64

// computeQuantiles interpolates a histogram, so its results increase strictly even where intensities are tied.
func computeQuantiles(codes []uint32) (result quantiles) {
	const minProbability, minTailCount = 0.001, 20
	var counts [1 << binBits]int32
	validCount := 0
	for _, code := range codes {
		if code>>levelBits != missingPMCode {
			counts[code>>(32-binBits)]++
			validCount++
		}
	}
	tail := min(max(minProbability, minTailCount/float64(len(codes))), 0.25)
	bin, countBelow := 0, 0.0
	for i := range result {
		logit := math.Log(tail/(1-tail)) * (1 - 2*float64(i)/(quantileCount-1))
		rank := float64(validCount) / (1 + math.Exp(-logit))
		for ; countBelow+float64(counts[bin]) < rank; bin++ {
			countBelow += float64(counts[bin])
		}
		result[i] = (float64(bin)+(rank-countBelow)/float64(counts[bin]))*binWidth - maxLogPM
	}
	return result
}

// quantileMap is a piecewise linear function from one chip's quantiles to the target's, with slope 1 beyond them.
type quantileMap struct {
	byBin       [1<<binBits + 1]float32 // at the bin edges
	byLevelCode [1 << levelBits]float32
}

func (m *quantileMap) fit(source, target *quantiles) {
	knot := 0
	for bin := range m.byBin {
		x := float64(bin)*binWidth - maxLogPM
		for knot < quantileCount-2 && source[knot+1] < x {
			knot++
		}
		fraction := min(max((x-source[knot])/(source[knot+1]-source[knot]), 0), 1)
		m.byBin[bin] = float32(x + (1-fraction)*(target[knot]-source[knot]) + fraction*(target[knot+1]-source[knot+1]))
	}
	const pmCodeOffset, pmStepsPerLevelStep = (maxLogPM - maxLogLevel) / pmStep, levelStep / pmStep
	for code := range m.byLevelCode {
		m.byLevelCode[code] = m.mapPM(uint32(code*pmStepsPerLevelStep+pmCodeOffset) << levelBits)
	}
}

// mapPM returns the normalized log PM of a code whose PM is not missing.
func (m *quantileMap) mapPM(code uint32) float32 {
	const fractionBits = 32 - binBits - levelBits
	bin, fraction := code>>(32-binBits), float32(int32(code>>levelBits&(1<<fractionBits-1)))*(1.0/(1<<fractionBits))
	return m.byBin[bin] + fraction*(m.byBin[bin+1]-m.byBin[bin])
}

// apply decodes and normalizes codes. It appends the members without a PM to missingMembers.
func (m *quantileMap) apply(logPM, logLevel []float32, codes []uint32, missingMembers []int32) []int32 {
	logPM, logLevel = logPM[:len(codes)], logLevel[:len(codes)]
	for member, code := range codes {
		logPM[member], logLevel[member] = m.mapPM(code), m.byLevelCode[code&levelCodeMask]
		if code>>levelBits == missingPMCode {
			missingMembers = append(missingMembers, int32(member))
		}
	}
	return missingMembers
}
