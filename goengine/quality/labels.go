package quality

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// LabelMismatch records that a chip's expression contradicts its label in a column of the sample sheet.
type LabelMismatch struct {
	Column, Label string
	IsSex         bool // the sex genes contradict Label; the fields below are then empty

	NearestLabel  string
	DistanceRatio float64 // to the mean of Label's other chips, over that to the mean of NearestLabel's
}

// MinDistanceRatio is the factor by which a chip must be closer to one group than to another to belong to it.
const MinDistanceRatio = 1.2

// checkLabels sets the chips' LabelMismatches. scores holds their principal component scores, or nil for each.
func (r *Results) checkLabels(scores [][]float64) {
	const maxGroupCount = 50
	for _, covariate := range r.Covariates {
		mismatches := map[int]LabelMismatch{}
		if covariate.IsSex() {
			for i, code := range covariate.Codes {
				if code == NoLevel || r.Chips[i].Sex == "" {
					continue
				}
				if stated := ParseSex(covariate.Levels[code]); stated != "" && stated != r.Chips[i].Sex {
					mismatches[i] = LabelMismatch{IsSex: true}
				}
			}
		} else if covariate.isGrouping() && len(covariate.Levels) <= maxGroupCount {
			mismatches = findMislabeledChips(&covariate, scores)
		}
		for i, mismatch := range mismatches {
			mismatch.Column, mismatch.Label = covariate.Name, covariate.Levels[covariate.Codes[i]]
			r.Chips[i].LabelMismatches = append(r.Chips[i].LabelMismatches, mismatch)
		}
	}
}

// findMislabeledChips moves chips to a closer group, the clearest first. It reports them only if few moves leave their groups
// separated, since in a column without effect on expression about half of the chips are closer to another group.
func findMislabeledChips(covariate *Covariate, points [][]float64) map[int]LabelMismatch {
	const minChipCount = 5
	_, chipCount := covariate.countByLevel()
	if chipCount < minChipCount {
		return nil
	}
	maxMoveCount := min(max(2, chipCount/10), (chipCount-1)/2)
	p := newPartition(points, covariate)
	var moved []int
	for {
		index, group := p.findBestMove(moved)
		if index < 0 {
			break
		}
		if moved = append(moved, index); len(moved) > maxMoveCount {
			return nil
		}
		p.addWeight(index, -1)
		p.groups[index] = group
		p.addWeight(index, 1)
	}
	mismatches := map[int]LabelMismatch{}
	for _, index := range moved {
		from, to := covariate.Codes[index], p.groups[index]
		if ratio := p.getDistance(index, from) / p.getDistance(index, to); ratio >= MinDistanceRatio && p.areSeparated(from, to) {
			mismatches[index] = LabelMismatch{NearestLabel: covariate.Levels[to], DistanceRatio: ratio}
		}
	}
	return mismatches
}

// partition assigns points to groups, and tracks the sums that give each group's mean.
type partition struct {
	points [][]float64
	groups []int // by point; may be NoLevel
	sums   [][]float64
	counts []float64
}

func newPartition(points [][]float64, covariate *Covariate) *partition {
	p := &partition{points: points, groups: slices.Clone(covariate.Codes), counts: make([]float64, len(covariate.Levels))}
	for range covariate.Levels {
		p.sums = append(p.sums, make([]float64, len(points[0])))
	}
	for i, group := range p.groups {
		if group != NoLevel {
			p.addWeight(i, 1)
		}
	}
	return p
}

func (p *partition) addWeight(index int, weight float64) {
	floats.AddScaled(p.sums[p.groups[index]], weight, p.points[index])
	p.counts[p.groups[index]] += weight
}

// getDistance returns the distance from a point to the mean of the other points of group, or NaN if there is none.
// It is adjusted for the error of that mean, which would favor large groups.
func (p *partition) getDistance(index, group int) float64 {
	otherCount := p.counts[group]
	if p.groups[index] == group {
		otherCount--
	}
	if otherCount == 0 {
		return math.NaN()
	}
	var sumSquares float64
	for i, value := range p.points[index] {
		difference := (p.counts[group]*value - p.sums[group][i]) / otherCount
		sumSquares += difference * difference
	}
	const minDistance = 1e-3 // of duplicate chips
	return max(math.Sqrt(sumSquares/(1+1/otherCount)), minDistance)
}

// findBestMove returns the point, other than excluded ones, that is relatively closest to another group. Its index is -1 if there is none.
func (p *partition) findBestMove(excluded []int) (bestIndex, bestGroup int) {
	bestIndex, bestRatio := -1, MinDistanceRatio
	for index, ownGroup := range p.groups {
		if ownGroup == NoLevel || slices.Contains(excluded, index) {
			continue
		}
		ownDistance := p.getDistance(index, ownGroup)
		for group := range p.sums {
			if ratio := ownDistance / p.getDistance(index, group); ratio > bestRatio {
				bestIndex, bestGroup, bestRatio = index, group, ratio
			}
		}
	}
	return bestIndex, bestGroup
}

// areSeparated reports whether nearly all points of groups a and b are clearly closer to their own group than to the other.
func (p *partition) areSeparated(a, b int) bool {
	const maxOverlapFraction = 0.1
	var overlapCount float64
	for index, group := range p.groups {
		if (group == a || group == b) && p.getDistance(index, a+b-group) < MinDistanceRatio*p.getDistance(index, group) {
			overlapCount++
		}
	}
	return overlapCount <= maxOverlapFraction*(p.counts[a]+p.counts[b])
}
