// Package quality computes the quality control (QC) metrics of chips, detects spatial
// artefacts, flags outliers and checks a sample sheet against the data. Package report holds all wording.
//
// The background models absorb smooth spatial variation and would hide many
// artefacts, so detection uses raw intensities and is independent of the model.
package quality

import (
	"slices"
	"time"
)

// Results holds the QC results of a batch.
type Results struct {
	Chips []Chip
	// Reference holds the chips of the frozen batch that Chips were compared with. It is nil without one.
	Reference []Profile

	VarianceFractions [2]float64  // that the metrics PC1 and PC2 explain
	ExpressionRange   [2]float64  // the horizontal extent of each MAPlot
	Clustering        *Clustering // nil below MinBatchSize

	Covariates        []Covariate
	ConfoundedColumns []string // the covariates that are confounded with scan date
	DateEffects       []DateEffect
}

// Profile holds the results of a chip that a Baseline stores. Its size is fixed.
// Values are NaN where the design, model or batch size does not define them.
type Profile struct {
	Metrics [MetricCount]float64
	RLE     Box // relative log expression of the upper tertile of the sets
	NUSE    Box
	Density Density
	// Degradation is the mean log2 PM by probe index from the 5' end, relative to the first, in standard errors.
	Degradation [maxDegradationProbeCount]float64
}

// Chip holds the QC results of one chip.
type Chip struct {
	Profile
	Name, ScanDate string
	ScanTime       time.Time // zero if ScanDate has no known format
	Sex            Sex       // inferred from expression

	Artefacts       []Artefact // those of at least the minimum size, in descending order of size
	Flags           []Flag     // in the order of the metrics
	LabelMismatches []LabelMismatch
	Maps            Maps
	MA              *MAPlot // nil for a single chip without a baseline
}

// Box holds the 5th, 25th, 50th, 75th and 95th percentiles.
type Box struct{ P5, Q1, Median, Q3, P95 float64 }

func newBox(getQuantile func(p float64) float64) Box {
	return Box{getQuantile(0.05), getQuantile(0.25), getQuantile(0.5), getQuantile(0.75), getQuantile(0.95)}
}

// IsFlagged reports whether the chip fails any QC rule.
func (c *Chip) IsFlagged() bool {
	return len(c.Flags)+len(c.LabelMismatches) > 0 || c.hasSevereArtefact()
}

// IsFlaggedFor reports whether the chip fails a rule of metric.
func (c *Chip) IsFlaggedFor(metric Metric) bool {
	return slices.ContainsFunc(c.Flags, func(f Flag) bool { return f.Metric == metric }) ||
		metric == ArtefactFraction && c.hasSevereArtefact()
}

func (c *Chip) hasSevereArtefact() bool { return slices.ContainsFunc(c.Artefacts, Artefact.IsSevere) }

// ListProfiles returns the profile of each chip.
func ListProfiles(chips []Chip) []Profile {
	profiles := make([]Profile, len(chips))
	for i := range chips {
		profiles[i] = chips[i].Profile
	}
	return profiles
}

// SampleEvenly returns at most maxCount evenly spaced indices below count, in ascending order.
func SampleEvenly(count, maxCount int) []int {
	indices := make([]int, min(count, maxCount))
	for i := range indices {
		indices[i] = i * count / len(indices)
	}
	return indices
}
