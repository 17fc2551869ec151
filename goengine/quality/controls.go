package quality

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"psaa/goengine/chip"
	"psaa/goengine/internal/stats"
)

// controlSets holds the indices of the vendor's control sets.
type controlSets struct {
	actin, gapdh         []endPair
	hybridization, polyA [][]int // the sets of each spike, in ascending order of concentration
	exons, introns       []int
	// With MMs, the 3'/5' ratios come from MAS5 signals, to which the vendor's guideline applies.
	isPaired bool
}

// endPair holds the sets at the two ends of a housekeeping transcript.
type endPair struct{ threePrime, fivePrime int }

var (
	actinPattern = regexp.MustCompile(`(?i)^(AFFX.*(?:HSAC07|actin|acta1).*[-_])3((?:_[a-z])?_at)$`)
	gapdhPattern = regexp.MustCompile(`(?i)^(AFFX.*GAPD.*[-_])3((?:_[a-z])?_at)$`)
)

func findControlSets(design *chip.Design) controlSets {
	s := controlSets{isPaired: design.Paired}
	var vendorSets []int
	for set, name := range design.Sets {
		if strings.HasPrefix(name, "AFFX") {
			vendorSets = append(vendorSets, set)
		}
		switch category := design.Category[set]; {
		case strings.HasPrefix(category, "normgene->exon"):
			s.exons = append(s.exons, set)
		case strings.HasPrefix(category, "normgene->intron"):
			s.introns = append(s.introns, set)
		}
	}
	s.actin, s.gapdh = findEndPairs(design.Sets, vendorSets, actinPattern), findEndPairs(design.Sets, vendorSets, gapdhPattern)
	// Later designs have redesigned "r2" sets beside the original ones. Poly-A spikes are
	// labeled from the 3' end, and on whole-transcript arrays their sets end in _st.
	hybridization, polyA := []string{"bioB", "bioC", "bioD", "cre"}, []string{"lys", "phe", "thr", "dap"}
	s.hybridization = findSpikes(design.Sets, vendorSets, hybridization, `-r2-\w\w-NAME-[35M]_at$`, `-NAME[nX]?-[35M]_at$`)
	s.polyA = findSpikes(design.Sets, vendorSets, polyA, `-r2-Bs-NAME-3(_s)?_[as]t$`, `-r2-Bs-NAME-[5M](_s)?_[as]t$`, `-NAMEX-3_[as]t$`)
	return s
}

func findEndPairs(names []string, candidates []int, pattern *regexp.Regexp) []endPair {
	var pairs []endPair
	for _, set := range candidates {
		if match := pattern.FindStringSubmatch(names[set]); match != nil {
			if partner, isFound := slices.BinarySearch(names, match[1]+"5"+match[2]); isFound {
				pairs = append(pairs, endPair{set, partner})
			}
		}
	}
	return pairs
}

// findSpikes returns the sets of each spike under the first pattern that matches all spikes, or nil.
func findSpikes(names []string, candidates []int, spikes []string, patterns ...string) [][]int {
	for _, pattern := range patterns {
		var groups [][]int
		for _, spike := range spikes {
			matcher := regexp.MustCompile("(?i)" + strings.Replace(pattern, "NAME", spike, 1))
			if sets := slices.DeleteFunc(slices.Clone(candidates), func(set int) bool { return !matcher.MatchString(names[set]) }); len(sets) > 0 {
				groups = append(groups, sets)
			}
		}
		if len(groups) == len(spikes) {
			return groups
		}
	}
	return nil
}

// measure sets the metrics of the controls from a chip's expression values.
func (s *controlSets) measure(profile *Profile, values []float64) {
	metrics := &profile.Metrics
	if !s.isPaired {
		s.measureEndRatios(profile, func(set int) float64 { return values[set] })
	}
	metrics[HybridizationOrder], metrics[PolyAOrder] = computeSpikeOrder(values, s.hybridization), computeSpikeOrder(values, s.polyA)
	metrics[ExonIntronAUC] = computeAUC(gatherPresent(values, s.exons), gatherPresent(values, s.introns))
}

// measureEndRatios sets the 3'/5' ratios. getLevel returns a set's log2 level.
func (s *controlSets) measureEndRatios(profile *Profile, getLevel func(set int) float64) {
	profile.Metrics[ActinRatio], profile.Metrics[GAPDHRatio] = computeEndRatio(s.actin, getLevel), computeEndRatio(s.gapdh, getLevel)
}

// computeEndRatio uses the most expressed pair, since a design can have the controls of several species.
func computeEndRatio(pairs []endPair, getLevel func(set int) float64) float64 {
	ratio, maxLevel := math.NaN(), math.Inf(-1)
	for _, pair := range pairs {
		if level := getLevel(pair.threePrime); level > maxLevel {
			ratio, maxLevel = math.Exp2(level-getLevel(pair.fivePrime)), level
		}
	}
	return ratio
}

// computeSpikeOrder returns the fraction of the pairs of spikes in ascending order, or NaN if the spikes were not added.
func computeSpikeOrder(values []float64, spikes [][]int) float64 {
	const minSpikePercentile = 0.7
	levels := make([]float64, len(spikes))
	for i, sets := range spikes {
		levels[i] = stat.Mean(gatherPresent(values, sets), nil)
	}
	if len(levels) == 0 || floats.HasNaN(levels) || computePercentile(values, stats.Median(slices.Clone(levels))) < minSpikePercentile {
		return math.NaN()
	}
	orderedCount := 0
	for i, level := range levels {
		orderedCount += floats.Count(func(lower float64) bool { return lower < level }, levels[:i])
	}
	return float64(2*orderedCount) / float64(len(levels)*(len(levels)-1))
}

// markAbsentSpikes sets the order to zero on a chip that lacks spikes which most chips of the reference, or else of the batch, have.
func markAbsentSpikes(chips []Chip, population []Profile) {
	if population == nil {
		population = ListProfiles(chips)
	}
	for _, metric := range []Metric{HybridizationOrder, PolyAOrder} {
		if 2*countWithin(population, metric, 0, 1) <= len(population) {
			continue
		}
		for i := range chips {
			if math.IsNaN(chips[i].Metrics[metric]) {
				chips[i].Metrics[metric] = 0
			}
		}
	}
}

// computeAUC returns the area under the ROC curve, or NaN if a class is too small.
func computeAUC(positives, negatives []float64) float64 {
	const minClassSize = 10
	if min(len(positives), len(negatives)) < minClassSize {
		return math.NaN()
	}
	return stats.ComputeAUC(positives, slices.Sorted(slices.Values(negatives)), 0.5)
}

// computePercentile returns the fraction of the values that are below level, ignoring NaN.
func computePercentile(values []float64, level float64) float64 {
	return float64(floats.Count(func(value float64) bool { return value < level }, values)) / float64(len(values)-floats.Count(math.IsNaN, values))
}

func gatherPresent(values []float64, sets []int) []float64 {
	var present []float64
	for _, set := range sets {
		if !math.IsNaN(values[set]) {
			present = append(present, values[set])
		}
	}
	return present
}
