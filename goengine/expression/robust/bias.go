package robust

import (
	"context"
	"math"

	"psaa/goengine/chip"
	"psaa/goengine/internal/parallel"
	"psaa/goengine/internal/stats"
	"psaa/goengine/internal/vec"
)

// biasModel normalizes chips and removes their technical bias against the batch's mean chip. It is immutable.
type biasModel struct {
	mean                *meanChip
	backgroundFractions []float32
	segments            *segmentModel
	minNoise            float32
	levelUsesOwnPM      bool

	probes  *probeBias
	trend   *levelTrend
	spatial *spatialBias
}

func newBiasModel(ctx context.Context, design *chip.Design, mean *meanChip, sequences []packedSequence, options Options) (*biasModel, error) {
	const minNoiseFraction = 0.05 // of the median LogSD; reached only by identical chips
	fractions, segments := make([]float32, len(mean.logPM)), splitSegments(design)
	vec.Sub(fractions, mean.logLevel, mean.logPM)
	vec.Clamp(fractions, fractions, -vec.ExpLimit, 0)
	vec.Exp(fractions, fractions)
	m := &biasModel{
		mean: mean, backgroundFractions: fractions,
		minNoise: minNoiseFraction * estimateQuantile(mean.logSD, 0.5), levelUsesOwnPM: options.LevelUsesOwnPM,
	}
	return m, parallel.RunAll(ctx, options.Threads,
		func() error {
			m.probes = newProbeBias(mean, fractions, sequences, segments)
			return nil
		},
		func() error {
			m.segments, m.spatial = newSegmentModel(segments, fractions), newSpatialBias(design, fractions)
			m.trend = newLevelTrend(mean, fractions, m.segments)
			return nil
		})
}

// biasScratch holds the buffers of one worker.
type biasScratch struct {
	quantileMap    quantileMap
	logPM          []float32 // the result of removeBias
	temporary      []float32
	changes        []float32 // by segment
	missingMembers []int32
	probes         probeBiasScratch
	spatial        spatialScratch
}

// removeBias sets s.logPM to the chip's normalized log PMs without their bias.
// It returns the standard deviation of the chip's residuals within sets.
func (m *biasModel) removeBias(codes []uint32, s *biasScratch) (noise float32) {
	s.logPM, s.temporary = stats.Resize(s.logPM, len(codes)), stats.Resize(s.temporary, len(codes))
	residuals, levelResiduals := s.logPM, s.temporary
	source := computeQuantiles(codes)
	s.quantileMap.fit(&source, &m.mean.quantiles)
	s.missingMembers = s.quantileMap.apply(residuals, levelResiduals, codes, s.missingMembers[:0])
	vec.Sub(residuals, residuals, m.mean.logPM)
	vec.Sub(levelResiduals, levelResiduals, m.mean.logLevel)
	if m.levelUsesOwnPM {
		clear(levelResiduals)
	}
	s.setMissing(0)
	noise = m.probes.subtract(residuals, levelResiduals, m.minNoise, &s.probes)
	s.setMissing(0)

	// The spatial field is fitted without each segment's change, so it cannot absorb that of a contiguous set.
	const maxResidual = 3
	withinResiduals := s.temporary
	s.changes = m.segments.fitChanges(s.changes, residuals)
	m.segments.subtractChanges(withinResiduals, residuals, s.changes)
	vec.Clamp(withinResiduals, withinResiduals, -maxResidual*noise, maxResidual*noise)
	m.spatial.subtract(residuals, withinResiduals, &s.spatial)

	m.trend.replaceByTrend(s.changes, noise)
	m.segments.subtractChanges(s.temporary, residuals, s.changes)
	vec.Add(s.logPM, s.temporary, m.mean.logPM)
	s.setMissing(float32(math.NaN()))
	return noise
}

func (s *biasScratch) setMissing(value float32) {
	for _, member := range s.missingMembers {
		s.logPM[member] = value
	}
}
