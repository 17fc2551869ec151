package assess

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"psaa/goengine/internal/stats"
	"psaa/goengine/internal/vec"
	"psaa/goengine/table"
)

func isControl(set string) bool { return strings.HasPrefix(set, "AFFX") }

// getProfile returns a row's values by chip, or nil if one is missing.
func (e *experiment) getProfile(row int) []float64 {
	profile := make([]float64, len(e.chips))
	for chip, values := range e.values {
		profile[chip] = values[row]
	}
	if floats.HasNaN(profile) {
		return nil
	}
	return profile
}

// splitGroups returns the chip indices of each group, in order of first appearance.
func (e *experiment) splitGroups(groups []string) ([][]int, error) {
	if len(groups) > 0 && len(groups) != len(e.chips) {
		return nil, fmt.Errorf("groups has %d elements for %d chips", len(groups), len(e.chips))
	}
	var names []string
	var indices [][]int
	for chip, group := range groups {
		if group == "" {
			continue
		}
		if !slices.Contains(names, group) {
			names, indices = append(names, group), append(indices, nil)
		}
		index := slices.Index(names, group)
		indices[index] = append(indices[index], chip)
	}
	return indices, nil
}

func computeGroupMoments(profile []float64, group []int) *stats.Moments {
	moments := new(stats.Moments)
	for _, chip := range group {
		moments.Add(profile[chip], 1)
	}
	return moments
}

// scoreReplicates returns rep_sd, the root mean square over sets of the pooled standard deviation within groups.
func (e *experiment) scoreReplicates(groupNames []string) ([]table.Field, error) {
	groups, err := e.splitGroups(groupNames)
	if err := errors.Join(err, e.checkLog2()); err != nil {
		return nil, err
	}
	var sumSquares, degreesOfFreedom float64
	for row, set := range e.sets {
		if profile := e.getProfile(row); profile != nil && !isControl(set) {
			for _, group := range groups {
				sumSquares += computeGroupMoments(profile, group).GetCenteredSumSquares()
				degreesOfFreedom += float64(len(group) - 1)
			}
		}
	}
	return []table.Field{table.NewField("rep_sd", math.Sqrt(sumSquares/degreesOfFreedom))}, nil
}

// scoreHalves compares the two halves of each set. half_fc_r is for two groups, and the mean over pairs for more.
func (e *experiment) scoreHalves(groupNames []string) ([]table.Field, error) {
	groups, err := e.splitGroups(groupNames)
	if err := errors.Join(err, e.checkLog2()); err != nil {
		return nil, err
	}
	var halves [2][][]float64
	firstRows := map[string]int{}
	for row, set := range e.sets {
		firstRow, isSecond := firstRows[set]
		if firstRows[set] = row; isSecond && !isControl(set) {
			if first, second := e.getProfile(firstRow), e.getProfile(row); first != nil && second != nil {
				halves[0], halves[1] = append(halves[0], first), append(halves[1], second)
			}
		}
	}
	if len(halves[0]) < 2 {
		return nil, errors.New("scoring halves needs two rows for each probe set")
	}
	var correlation runningMean
	for i, first := range groups {
		for _, second := range groups[:i] {
			var foldChanges [2][]float64
			for half, profiles := range halves {
				for _, profile := range profiles {
					foldChanges[half] = append(foldChanges[half], computeGroupMoments(profile, first).GetMean()-computeGroupMoments(profile, second).GetMean())
				}
			}
			correlation.add(stat.Correlation(foldChanges[0], foldChanges[1], nil))
		}
	}
	return []table.Field{table.NewField("half_match", computeHalfMatch(halves[0], halves[1])), table.NewField("half_fc_r", correlation.GetMean())}, nil
}

// computeHalfMatch returns the fraction of sets whose first half correlates better with its own second half than with 99.9% of the others.
func computeHalfMatch(firsts, seconds [][]float64) float64 {
	const minChipCount, topFraction, blockSize = 8, 0.001, 512
	chipCount, setCount := len(firsts[0]), len(firsts)
	if chipCount < minChipCount {
		return math.NaN()
	}
	byChip := make([][]float32, chipCount)
	for _, profile := range seconds {
		for chip, value := range standardizeProfile(profile) {
			byChip[chip] = append(byChip[chip], value)
		}
	}
	matchCount, maxRank := 0, topFraction*float64(setCount)
	for set, profile := range firsts {
		first := standardizeProfile(profile)
		var own float32
		for chip, value := range first {
			own += value * byChip[chip][set]
		}
		rank := 0.0
		for from := 0; from < setCount && rank < maxRank; from += blockSize {
			var buffer [blockSize]float32
			correlations := buffer[:min(blockSize, setCount-from)]
			for chip, value := range first {
				vec.AddScaled(correlations, byChip[chip][from:][:len(correlations)], value)
			}
			for i, correlation := range correlations {
				if correlation >= own && from+i != set {
					rank++
				}
			}
		}
		if rank < maxRank {
			matchCount++
		}
	}
	return float64(matchCount) / float64(setCount)
}

// standardizeProfile returns profile with mean 0 and norm 1, or zeros if it is constant.
func standardizeProfile(profile []float64) []float32 {
	const tolerance = 1e-9
	mean, variance := stat.PopMeanVariance(profile, nil)
	standardized := make([]float32, len(profile))
	if norm := math.Sqrt(variance * float64(len(profile))); norm > tolerance {
		for chip, value := range profile {
			standardized[chip] = float32((value - mean) / norm)
		}
	}
	return standardized
}
