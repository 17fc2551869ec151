package quality

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"psaa/goengine/chip"
)

// Sex is "male", "female", or empty if unknown.
type Sex string

// The known values of Sex.
const Male, Female Sex = "male", "female"

// markerGene lists the names of a gene's sets on common human chips: 3' arrays, Gene ST, Clariom S and BrainArray's.
type markerGene struct {
	symbol string // empty if the gene is too weak on other designs
	sets   []string
}

var (
	yGenes = []markerGene{
		{"RPS4Y1", []string{"41214_at", "201909_at", "8176375", "TC0Y00007322.hg.1", "6192_at", "ENSG00000129824_at"}},
		{"DDX3Y", []string{"38355_at", "205000_at", "8176624", "8653_at", "ENSG00000067048_at"}},
		{"KDM5D", []string{"37583_at", "206700_s_at", "8177232", "8284_at", "ENSG00000012817_at"}},
		{"EIF2S3Y", nil},                    // rodents
		{"", []string{"TC0Y00006730.hg.1"}}, // EIF1AY
	}
	xistGene = markerGene{"XIST", []string{"38446_at", "214218_s_at", "221728_x_at", "224588_at", "7503_at", "ENSG00000229807_at"}}

	// Other species use such names for other genes.
	numberedSetPattern = regexp.MustCompile(`^\d+_at$`)
)

const humanControlSet = "AFFX-HUMGAPDH/M33197_3_at"

// sexMarkers holds the sets of each marker gene that the design has.
type sexMarkers struct {
	y    [][]int
	xist []int
}

func findSexMarkers(design *chip.Design, symbols []string) sexMarkers {
	_, isHuman := slices.BinarySearch(design.Sets, humanControlSet)
	findSets := func(gene markerGene) (sets []int) {
		for set, symbol := range symbols {
			if symbol != "" && strings.EqualFold(symbol, gene.symbol) {
				sets = append(sets, set)
			}
		}
		for _, name := range gene.sets {
			if set, isFound := slices.BinarySearch(design.Sets, name); isFound && (isHuman || !numberedSetPattern.MatchString(name)) {
				sets = append(sets, set)
			}
		}
		return sets
	}
	markers := sexMarkers{xist: findSets(xistGene)}
	for _, gene := range yGenes {
		if sets := findSets(gene); sets != nil {
			markers.y = append(markers.y, sets)
		}
	}
	return markers
}

// The limits of the Y genes' mean percentile among the chip's sets.
const MinMalePercentile, MaxFemalePercentile = 0.6, 0.45

// inferSex uses percentiles within one chip, so it also works on a batch of one sex.
func (m sexMarkers) inferSex(values []float64) Sex {
	const minGeneCount, minXISTPercentile = 2, 0.75
	// A gene's highest set represents it, since many designs have unresponsive ones.
	getPercentile := func(sets []int) float64 {
		if present := gatherPresent(values, sets); present != nil {
			return computePercentile(values, slices.Max(present))
		}
		return math.NaN()
	}
	var percentiles []float64
	for _, sets := range m.y {
		percentiles = append(percentiles, getPercentile(sets))
	}
	if percentiles = slices.DeleteFunc(percentiles, math.IsNaN); len(percentiles) < minGeneCount {
		return ""
	}
	switch yPercentile, hasXIST := stat.Mean(percentiles, nil), getPercentile(m.xist) >= minXISTPercentile; {
	case yPercentile >= MinMalePercentile && !hasXIST:
		return Male
	case yPercentile <= MaxFemalePercentile, yPercentile < MinMalePercentile && hasXIST:
		return Female
	}
	return ""
}

var (
	sexColumnPattern = regexp.MustCompile(`(?i)(^|[^a-z])(sex|gender)($|[^a-z])`)
	// GEO's characteristics repeat the key in each value.
	sexPrefixPattern = regexp.MustCompile(`^(sex|gender)\s*[:=]\s*`)
)

// ParseSex returns the sex that a label states, or "".
func ParseSex(label string) Sex {
	switch sexPrefixPattern.ReplaceAllString(strings.ToLower(label), "") {
	case "m", "male", "man", "xy":
		return Male
	case "f", "female", "woman", "w", "xx", "false": // R reads a column of F as logical
		return Female
	}
	return ""
}

// IsSex reports whether the covariate's name, or else each of its levels, shows that it is the samples' sex.
func (c *Covariate) IsSex() bool {
	return sexColumnPattern.MatchString(c.Name) || len(c.Levels) > 0 && !slices.ContainsFunc(c.Levels, func(level string) bool {
		return ParseSex(level) == "" || !strings.Contains(strings.ToLower(level), "male")
	})
}
