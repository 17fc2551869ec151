package robust

import (
	"psaa/goengine/chip"
	"psaa/goengine/internal/stats"
	"psaa/goengine/internal/vec"
)

// segment is a range of members of one set. Its members share the set's biological change.
type segment struct{ from, to int32 }

// splitSegments divides large sets, such as those of tiling arrays, so that a sample of segments covers the chip.
func splitSegments(design *chip.Design) []segment {
	const maxSegmentSize = 64
	segments := make([]segment, 0, len(design.Sets))
	for set := range design.Sets {
		from, to := design.SetStart[set], design.SetStart[set+1]
		for count := (to - from + maxSegmentSize - 1) / maxSegmentSize; count > 0; count-- {
			size := (to - from) / count
			segments = append(segments, segment{from, from + size})
			from += size
		}
	}
	return segments
}

// sampleSegments selects evenly spaced segments with about maxMemberCount members.
// It returns those members, and the segments as ranges of that list.
func sampleSegments(segments []segment, maxMemberCount int) (members []int32, sampled []segment) {
	memberCount := 0
	for _, s := range segments {
		memberCount += int(s.to - s.from)
	}
	for i := 0; i < len(segments); i += 1 + memberCount/maxMemberCount {
		from := int32(len(members))
		for member := segments[i].from; member < segments[i].to; member++ {
			members = append(members, member)
		}
		sampled = append(sampled, segment{from, int32(len(members))})
	}
	return members, sampled
}

// segmentModel explains the residuals of a segment by a change of its target.
type segmentModel struct {
	segments []segment
	// responses are the relative responses of the log PMs to that change, by member.
	responses []float32
	// informations are the sums of their squares, by segment.
	informations []float32
}

// newSegmentModel derives the responses from the fraction of each PM that is background.
func newSegmentModel(segments []segment, backgroundFractions []float32) *segmentModel {
	const minResponse = 0.1 // the fractions of absent sets are uncertain
	m := &segmentModel{segments: segments, responses: make([]float32, len(backgroundFractions))}
	vec.Affine(m.responses, backgroundFractions, -1, 1+minResponse)
	m.informations = m.sumWeighted(nil, m.responses)
	return m
}

// sumWeighted returns, by segment, the sums of values times responses. It reuses buffer.
func (m *segmentModel) sumWeighted(buffer, values []float32) []float32 {
	sums := stats.Resize(buffer, len(m.segments))
	for i, s := range m.segments {
		var sum float32
		own := values[s.from:s.to]
		for j, response := range m.responses[s.from:s.to][:len(own)] {
			sum += response * own[j]
		}
		sums[i] = sum
	}
	return sums
}

// fitChanges returns the least-squares change of each segment. It reuses buffer.
func (m *segmentModel) fitChanges(buffer, residuals []float32) []float32 {
	changes := m.sumWeighted(buffer, residuals)
	vec.Div(changes, changes, m.informations)
	return changes
}

// subtractChanges sets dst, which must not overlap residuals, to the residuals without the effect of changes.
func (m *segmentModel) subtractChanges(dst, residuals, changes []float32) {
	for i, s := range m.segments {
		own, change := dst[s.from:s.to], changes[i]
		for j := range own {
			own[j] = change
		}
	}
	vec.Mul(dst, dst, m.responses)
	vec.Sub(dst, residuals, dst)
}
