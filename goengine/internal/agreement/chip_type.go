package agreement

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"psaa/goengine/background"
	"psaa/goengine/chip"
	"psaa/goengine/internal/stats"
)

// minR2 is the fraction of variance below which an annotation fits a chip no better than another chip type's would.
const minR2 = 0.03

// minCellsToRejectType is the sample size needed to reject an annotation that names the chip's type.
const minCellsToRejectType = 1000

const trustAnnotationHint = "or trust it (--trust-annotation; trust_annotation in R and Python)"

// isTypeListed reports whether the annotation names chipType. Custom CDFs name chip types
// freely, so a matching name can accept an annotation, but a different one cannot reject it.
func isTypeListed(design *chip.Design, chipType string) bool {
	return slices.ContainsFunc(design.ChipTypes, func(name string) bool { return strings.EqualFold(name, chipType) })
}

func newChipTypeError(design *chip.Design, predictor, response string, r2 float64) error {
	return fmt.Errorf("%w: the %s in %s explain %.1f%% of the variation in its %s; it seems to describe another chip type, or this one rotated; use the right annotation, %s",
		chip.ErrChipTypeMismatch, predictor, design.Source, 100*max(r2, 0), response, trustAnnotationHint)
}

// CheckFit returns an error if design explains neither the background estimate nor, if that is nil, the PM intensities.
func CheckFit(design *chip.Design, chipType string, pm []float64, estimate *background.Estimate) error {
	switch isListed := isTypeListed(design, chipType); {
	case estimate != nil:
		if estimate.SequenceR2 < minR2 && (estimate.TrainingCellCount >= minCellsToRejectType || !isListed) {
			return newChipTypeError(design, "sequences", "background", estimate.SequenceR2)
		}
	case !isListed:
		if r2 := ComputeGroupingR2(design, pm); r2 < minR2 {
			return newChipTypeError(design, "probe sets", "intensities", r2)
		}
	}
	return nil
}

// ComputeGroupingR2 returns the adjusted fraction of the variance of ln pm that lies between
// probe sets, on a sample of the sets. It is NaN if there are too few sets.
func ComputeGroupingR2(design *chip.Design, pm []float64) float64 {
	const maxSetCount, maxProbesPerSet, minSetCount = 1000, 16, 200
	var analysis varianceAnalysis
	for set := 0; set < len(design.Sets); set += 1 + len(design.Sets)/maxSetCount {
		probes := design.GetProbes(set)
		var moments stats.Moments
		for i := 0; i < len(probes); i += 1 + (len(probes)-1)/maxProbesPerSet {
			if value := math.Log(pm[probes[i]]); !math.IsNaN(value) {
				moments.Add(value, 1)
			}
		}
		analysis.addSet(moments)
	}
	return analysis.getR2(minSetCount)
}
