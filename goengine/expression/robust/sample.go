package robust

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"psaa/goengine/background"
	"psaa/goengine/chip"
	"psaa/goengine/internal/stats"
	"psaa/goengine/internal/vec"
)

// A member's log PM and log background share a 32-bit fixed-point code. Sums of codes are exact, so they
// do not depend on the order of the chips. The rounding errors are under 1% of the measurement noise.
const (
	levelBits      = 13
	maxLogPM       = 16
	maxLogLevel    = 8
	pmStep         = 2.0 * maxLogPM / (1 << (32 - levelBits))
	levelStep      = 2.0 * maxLogLevel / (1 << levelBits)
	logSDStep      = 1.0 / (1 << 10)
	logSDBits      = 11
	missingPMCode  = 0
	levelCodeMask  = 1<<levelBits - 1
	maxPreparedInt = 1<<(32+logSDBits) - 1
)

// Sample is one chip with its background. Its methods reuse its buffers.
type Sample struct {
	logScale   float64 // ln of the mean background, in scanner units
	codes      []uint32
	logSDCodes []uint16
	quantiles  quantiles
}

// Encode sets s from the raw pm and its estimate, which are by probe. It overwrites pm.
func (s *Sample) Encode(design *chip.Design, pm []float64, estimate *background.Estimate) {
	const blockSize = 1024
	meanLevel := floats.Sum(estimate.Level) / float64(len(pm))
	s.logScale = math.Log(meanLevel)
	for from := 0; from < len(pm); from += blockSize {
		to := min(from+blockSize, len(pm))
		encodeProbes(pm[from:to], estimate.Level[from:to], estimate.LogSD[from:to], 1/meanLevel)
	}
	s.resize(len(design.Members))
	codes, logSDCodes := s.codes[:len(design.Members)], s.logSDCodes[:len(design.Members)]
	for member, probe := range design.Members {
		bits := math.Float64bits(pm[probe])
		codes[member], logSDCodes[member] = uint32(bits), uint16(bits>>32)
	}
	s.quantiles = computeQuantiles(s.codes)
}

// encodeProbes replaces the bits of each of up to 1024 PMs by its codes, so that one gather puts them in the order of the members.
func encodeProbes(pm, levels, logSDs []float64, inverseScale float64) {
	var buffers [3][1024]float32
	pmCodes, levelCodes, logSDCodes := buffers[0][:len(pm)], buffers[1][:len(pm)], buffers[2][:len(pm)]
	levels, logSDs = levels[:len(pm)], logSDs[:len(pm)]
	for i, value := range pm {
		if math.IsNaN(value) {
			value = 0
		}
		pmCodes[i], levelCodes[i], logSDCodes[i] = float32(value*inverseScale), float32(levels[i]*inverseScale), float32(logSDs[i])
	}
	for _, ratios := range [][]float32{pmCodes, levelCodes} {
		const maxRatio = 1e30 // within the domain of vec.Log
		vec.Clamp(ratios, ratios, 1/maxRatio, maxRatio)
		vec.Log(ratios, ratios)
	}
	quantize(pmCodes, -maxLogPM, pmStep, math.MaxUint32>>levelBits)
	quantize(levelCodes, -maxLogLevel, levelStep, levelCodeMask)
	quantize(logSDCodes, 0, logSDStep, 1<<logSDBits-1)
	for i, value := range pm {
		pmCode := uint64(int32(pmCodes[i]))
		if math.IsNaN(value) {
			pmCode = missingPMCode
		}
		pm[i] = math.Float64frombits(uint64(int32(logSDCodes[i]))<<32 | pmCode<<levelBits | uint64(int32(levelCodes[i])))
	}
}

func (s *Sample) resize(memberCount int) {
	s.codes, s.logSDCodes = stats.Resize(s.codes, memberCount), stats.Resize(s.logSDCodes, memberCount)
}

// quantize scales values so that truncation rounds them to codes from 1 to maxCode.
func quantize(values []float32, origin, step, maxCode float32) {
	vec.Affine(values, values, 1/step, 0.5-origin/step)
	vec.Clamp(values, values, 1, maxCode)
}

func decodeLogPM(pmCode float64) float64       { return pmCode*pmStep - maxLogPM }
func decodeLogLevel(levelCode float64) float64 { return levelCode*levelStep - maxLogLevel }

// GetPreparedLength returns the length of a prepared vector for design.
func GetPreparedLength(design *chip.Design) int { return len(design.Members) + 1 }

// WritePrepared stores s in prepared without loss: an integer for each member, then the scale.
func (s *Sample) WritePrepared(prepared []float64) {
	for member, code := range s.codes {
		prepared[member] = float64(int64(s.logSDCodes[member])<<32 | int64(code))
	}
	prepared[len(s.codes)] = s.logScale
}

// ReadPrepared is the inverse of WritePrepared.
func (s *Sample) ReadPrepared(prepared []float64) error {
	s.resize(len(prepared) - 1)
	hasValues := false
	for member, value := range prepared[:len(s.codes)] {
		if !(value >= 1<<32 && value <= maxPreparedInt) || value != math.Trunc(value) {
			return fmt.Errorf("value %d is %g, which is not from the task prepare with this model", member, value)
		}
		s.codes[member], s.logSDCodes[member] = uint32(int64(value)), uint16(int64(value)>>32)
		hasValues = hasValues || s.codes[member]>>levelBits != missingPMCode
	}
	if s.logScale = prepared[len(s.codes)]; !hasValues || math.IsNaN(s.logScale) || math.IsInf(s.logScale, 0) {
		return errors.New("the prepared vector has no PM values or no finite scale")
	}
	s.quantiles = computeQuantiles(s.codes)
	return nil
}
