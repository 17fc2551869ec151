package robust

import (
	"math"

	"psaa/goengine/internal/stats"
	"psaa/goengine/internal/vec"
)

// The probabilities at which splines have their knots.
var (
	pmKnots    = []float64{0.001, 0.03, 0.32, 0.61, 0.9, 0.97, 0.995, 0.9995}
	levelKnots = []float64{0.001, 0.03, 0.9, 0.97, 0.995, 0.9995}
)

// probeBias is the part of a chip's bias that depends on a probe's mean PM, background and sequence.
// Each segment has a random effect, so the fit rests on differences within sets and leaves biological changes intact.
type probeBias struct {
	backgroundFractions   []float32
	sequences             []packedSequence
	pmSpline, levelSpline spline

	// The training sample.
	members    []int32
	segments   *segmentModel
	fractions  []float32
	regression regression
}

func newProbeBias(mean *meanChip, backgroundFractions []float32, sequences []packedSequence, segments []segment) *probeBias {
	const sampleSize = 16_000
	b := &probeBias{
		backgroundFractions: backgroundFractions, sequences: sequences,
		pmSpline: newSpline(mean.logPM, pmKnots), levelSpline: newSpline(mean.logLevel, levelKnots),
	}
	b.members, segments = sampleSegments(segments, sampleSize)
	b.fractions = gatherMembers(nil, backgroundFractions, b.members)
	b.segments = newSegmentModel(segments, b.fractions)
	b.regression = newRegression(collectColumns(len(b.members), func(dst []float32, row int) []float32 {
		member := int(b.members[row])
		dst = b.levelSpline.appendBasis(b.pmSpline.appendBasis(dst, member), member)
		dst = sequences[member].appendFeatures(dst)
		for _, feature := range dst[len(dst)-sequenceFeatureCount:] {
			dst = append(dst, feature*b.fractions[row])
		}
		return append(dst, b.fractions[row])
	}))
	return b
}

func gatherMembers(buffer, values []float32, members []int32) []float32 {
	buffer = stats.Resize(buffer, len(members))
	for i, member := range members {
		buffer[i] = values[member]
	}
	return buffer
}

type probeBiasScratch struct {
	residuals, withinResiduals []float32
	changes                    []float32
	levelColumns               [2][]float32
	absoluteValues             []float64
	effects                    [2]sequenceEffect
}

// subtract fits the bias and removes it from residuals, the chip's log PMs minus the mean chip's.
// levelResiduals are the same for the backgrounds. It returns the standard deviation within sets, at least minNoise.
func (b *probeBias) subtract(residuals, levelResiduals []float32, minNoise float32, scratch *probeBiasScratch) (noise float32) {
	coefficients, noise := b.fit(residuals, levelResiduals, minNoise, scratch)
	next := func(count int) (values []float32) {
		values, coefficients = coefficients[:count], coefficients[count:]
		return values
	}
	pmEffects, levelEffects := b.pmSpline.tabulate(next(len(pmKnots))), b.levelSpline.tabulate(next(len(levelKnots)))
	scratch.effects[0].setCoefficients(next(sequenceFeatureCount))
	scratch.effects[1].setCoefficients(next(sequenceFeatureCount))
	fractionSlope, levelSlope, interactionSlope := coefficients[0], coefficients[1], coefficients[2]

	const blockSize = 1024
	var common, additive [blockSize]float32
	for from := 0; from < len(residuals); from += blockSize {
		to := min(from+blockSize, len(residuals))
		scratch.effects[0].predict(common[:], b.sequences[from:to])
		scratch.effects[1].predict(additive[:], b.sequences[from:to])
		block, levels := residuals[from:to], levelResiduals[from:to]
		common, additive := common[:len(block)], additive[:len(block)]
		pmPositions, levelPositions := b.pmSpline.positions[from:to][:len(block)], b.levelSpline.positions[from:to][:len(block)]
		for i := range block {
			common[i] += pmEffects[pmPositions[i]] + levelEffects[levelPositions[i]]
		}
		vec.Affine(additive, additive, 1, fractionSlope)
		vec.AddScaled(additive, levels, interactionSlope)
		vec.AddScaled(common, levels, levelSlope)
		vec.AddProduct(common, additive, b.backgroundFractions[from:to])
		vec.Sub(block, block, common)
	}
	return noise
}

// fit is Huber's algorithm with modified residuals, which needs one factorization for all iterations.
func (b *probeBias) fit(residuals, levelResiduals []float32, minNoise float32, s *probeBiasScratch) (coefficients []float32, noise float32) {
	const iterationCount, maxResidual, overrelaxation = 3, 2, 1.5
	s.residuals = gatherMembers(s.residuals, residuals, b.members)
	s.withinResiduals = stats.Resize(s.withinResiduals, len(b.members))
	for i := range s.levelColumns {
		s.levelColumns[i] = gatherMembers(s.levelColumns[i], levelResiduals, b.members)
	}
	vec.Mul(s.levelColumns[1], s.levelColumns[1], b.fractions)
	extended := b.regression.appendColumns(s.levelColumns[:]...)
	solve := extended.newSolver()

	coefficients = make([]float32, len(extended.columns))
	noise = max(s.estimateNoise(s.residuals), minNoise)
	stepSize := float32(1)
	for range iterationCount {
		b.subtractRandomEffects(s, noise)
		noise = max(s.estimateNoise(s.withinResiduals), minNoise)
		vec.Clamp(s.withinResiduals, s.withinResiduals, -maxResidual*noise, maxResidual*noise)
		step := solve(s.withinResiduals)
		vec.AddScaled(coefficients, step, stepSize)
		extended.addPrediction(s.residuals, step, -stepSize)
		stepSize = overrelaxation
	}
	return coefficients, noise
}

// subtractRandomEffects sets s.withinResiduals. It shrinks each segment's change under a heavy-tailed prior.
func (b *probeBias) subtractRandomEffects(s *probeBiasScratch, noise float32) {
	const priorScale = 0.5 // in units of noise
	s.changes = b.segments.fitChanges(s.changes, s.residuals)
	for i, change := range s.changes {
		priorVariance := (priorScale*priorScale*noise*noise + change*change) / 2
		s.changes[i] *= priorVariance / (priorVariance + noise*noise/b.segments.informations[i])
	}
	b.segments.subtractChanges(s.withinResiduals, s.residuals, s.changes)
}

// estimateNoise returns the scaled median absolute value of a sample of residuals.
func (s *probeBiasScratch) estimateNoise(residuals []float32) float32 {
	const sampleSize, normalConsistency = 2048, 1.4826
	s.absoluteValues = s.absoluteValues[:0]
	for row := 0; row < len(residuals); row += 1 + len(residuals)/sampleSize {
		s.absoluteValues = append(s.absoluteValues, math.Abs(float64(residuals[row])))
	}
	return float32(normalConsistency * stats.Median(s.absoluteValues))
}
