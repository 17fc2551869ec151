package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"psaa/goengine/quality"
)

// metricText holds the wording and format of a metric.
type metricText struct {
	Column      string
	Title       string
	Description string

	isAboutScan         bool       // rather than about the sample
	axisRange           [2]float64 // the minimum extent of a plot, so that negligible differences look small
	format              func(float64) string
	subject             string // its name in a sentence
	highCause, lowCause string
}

func (t *metricText) isPercent() bool { return strings.HasSuffix(t.format(0), "%") }

const (
	degradationCause = "degraded RNA or incomplete labeling"
	dissimilarCause  = "a poor sample or hybridization, or a sample of another type than the rest"
	biasCause        = "a bias that normalization has not removed"
)

var metricTexts = [quality.MetricCount]metricText{
	quality.MedianIntensity: {
		Column: "median", Title: "Intensity", subject: "median intensity", format: formatIntensity, isAboutScan: true,
		Description: "The median of all cells, in the scanner's units.",
		highCause:   "another scanner setting or too much label", lowCause: "another scanner setting or weak labeling",
	},
	quality.Background: {
		Column: "background", Title: "Background", subject: "background", format: formatIntensity, isAboutScan: true,
		Description: "The median of the probes' estimated background, in the scanner's units.",
		highCause:   "poor washing or another scanner setting",
	},
	quality.Noise: {
		Column: "noise", Title: "Noise", subject: "noise", format: newPercentFormat(1), isAboutScan: true,
		Description: "The coefficient of variation of an absent probe about its background.",
		highCause:   "uneven hybridization or a poor scan",
	},
	quality.FitR2: {
		Column: "fit", Title: "Fit (R²)", subject: "fit (R²)", format: newDecimalFormat(2), axisRange: [2]float64{0, 1}, isAboutScan: true,
		Description: "The fraction of the variance of log MM that the model explains or, without MMs, that sequence explains in the training probes.",
		lowCause:    "a damaged chip or a failed hybridization",
	},
	quality.DetectedFraction: {
		Column: "detected", Title: "Detected", subject: "fraction of detected sets", format: newPercentFormat(1), axisRange: [2]float64{0, 0.5}, isAboutScan: true,
		Description: fmt.Sprintf("The fraction of probe sets above their background at p < %g.", quality.DetectionLevel),
		lowCause:    "too little RNA, degraded RNA or a failed hybridization",
	},
	quality.SaturatedFraction: {
		Column: "saturated", Title: "Saturated", subject: "fraction of saturated cells", format: newPercentFormat(2), axisRange: [2]float64{0, 0.01}, isAboutScan: true,
		Description: "The fraction of cells at the scanner's maximum.",
		highCause:   "too high a scanner gain, which clips strong signals",
	},
	quality.MissingFraction: {
		Column: "missing", Title: "Missing", subject: "fraction of missing cells", format: newPercentFormat(2), axisRange: [2]float64{0, 0.01}, isAboutScan: true,
		Description: "The fraction of cells that are masked, or hold a probe but no positive value.",
		highCause:   "a masked area or an incomplete scan",
	},
	quality.ArtefactFraction: {
		Column: "blemished", Title: "Artefacts", subject: "fraction of cells in artefacts", format: newPercentFormat(2), axisRange: [2]float64{0, 0.03}, isAboutScan: true,
		Description: "The fraction of cells in scratches and patches, including those too small to outline.",
		highCause:   "dust, bubbles or uneven washing",
	},
	quality.RLEMedian: {
		Column: "rle_median", Title: "RLE median", subject: "median relative log expression", format: newDecimalFormat(2), axisRange: [2]float64{-0.2, 0.2},
		Description: "Relative log expression (RLE) is a set's log2 expression minus its median in the batch. Its median over all sets should be near zero.",
		highCause:   biasCause, lowCause: biasCause,
	},
	quality.RLEIQR: {
		Column: "rle_iqr", Title: "RLE IQR", subject: "interquartile range of relative log expression", format: newDecimalFormat(2), axisRange: [2]float64{0, 0.3},
		Description: "The interquartile range of RLE in the most expressed third of the sets, which the boxes show.",
		highCause:   dissimilarCause,
	},
	quality.NUSEMedian: {
		Column: "nuse_median", Title: "NUSE median", subject: "median NUSE", format: newDecimalFormat(3), axisRange: [2]float64{0.98, 1.06},
		Description: "The normalized unscaled standard error (NUSE) is a set's standard error in a robust probe-level model, over its median in the batch.",
		highCause:   dissimilarCause,
	},
	quality.NUSEIQR: {
		Column: "nuse_iqr", Title: "NUSE IQR", subject: "interquartile range of NUSE", format: newDecimalFormat(3), axisRange: [2]float64{0, 0.1},
		Description: "The interquartile range of NUSE over the sets.",
		highCause:   dissimilarCause,
	},
	quality.DegradationSlope: {
		Column: "degradation_slope", Title: "5′–3′ slope", subject: "RNA degradation slope", format: newDecimalFormat(2), axisRange: [2]float64{0, 1},
		Description: "The RNA degradation slope: the rise of the mean log PM per probe from 5′ to 3′, in standard errors.",
		highCause:   degradationCause,
	},
	quality.ActinRatio: {
		Column: "actin_3_5", Title: "Actin 3′/5′", subject: "actin 3′/5′ ratio", format: newDecimalFormat(2), axisRange: [2]float64{0, 3},
		Description: "The ratio of β-actin's 3′ control set to its 5′ set, in MAS5 signal or, without MMs, in expression.",
		highCause:   degradationCause,
	},
	quality.GAPDHRatio: {
		Column: "gapdh_3_5", Title: "GAPDH 3′/5′", subject: "GAPDH 3′/5′ ratio", format: newDecimalFormat(2), axisRange: [2]float64{0, 3},
		Description: "The same ratio for GAPDH.",
		highCause:   degradationCause,
	},
	quality.HybridizationOrder: {
		Column: "hybridization_order", Title: "Hybridization order", subject: "fraction of hybridization controls in order",
		format: newPercentFormat(0), axisRange: [2]float64{0, 1}, isAboutScan: true,
		Description: "The fraction of the six pairs of hybridization controls that are in the order bioB < bioC < bioD < cre.",
		lowCause:    "a failed hybridization or an error in the hybridization mix",
	},
	quality.PolyAOrder: {
		Column: "polya_order", Title: "Poly-A order", subject: "fraction of poly-A controls in order", format: newPercentFormat(0), axisRange: [2]float64{0, 1},
		Description: "The fraction of the six pairs of poly-A controls that are in the order lys < phe < thr < dap.",
		lowCause:    "failed amplification or labeling",
	},
	quality.ExonIntronAUC: {
		Column: "exon_intron_auc", Title: "Exon/intron AUC", subject: "exon against intron AUC", format: newDecimalFormat(3), axisRange: [2]float64{0.5, 1},
		Description: "The probability that an exon control of a housekeeping gene is expressed above an intron control.",
		lowCause:    "too little RNA or contamination with genomic DNA",
	},
	quality.PC1: {
		Column: "pc1", Title: "PC1", subject: "score on PC1", format: newDecimalFormat(2),
		Description: "The score on the first principal component of expression, as a root mean square log2 difference.",
		highCause:   dissimilarCause, lowCause: dissimilarCause,
	},
	quality.PC2: {
		Column: "pc2", Title: "PC2", subject: "score on PC2", format: newDecimalFormat(2),
		Description: "The score on the second principal component.",
		highCause:   dissimilarCause, lowCause: dissimilarCause,
	},
}

var sexDescription = fmt.Sprintf("Male if the mean percentile of the Y genes on the chip is at least %.0f and XIST is low; female if it is at most %.0f, "+
	"or between the two with XIST high.", 100*quality.MinMalePercentile, 100*quality.MaxFemalePercentile)

// formatIntensity keeps at least three significant digits.
func formatIntensity(value float64) string {
	if value == 0 {
		return "0"
	}
	return strconv.FormatFloat(value, 'f', max(2-int(math.Floor(math.Log10(value))), 0), 64)
}

func newDecimalFormat(decimalCount int) func(float64) string {
	return func(value float64) string {
		scale := math.Pow10(decimalCount)
		return strconv.FormatFloat(math.Round(scale*value)/scale+0, 'f', decimalCount, 64) // adding zero drops the sign of -0
	}
}

func newPercentFormat(decimalCount int) func(float64) string {
	return func(fraction float64) string { return strconv.FormatFloat(100*fraction, 'f', decimalCount, 64) + "%" }
}

// describeRule states when metric flags a chip.
func describeRule(metric quality.Metric) string {
	rule, format := quality.Rules[metric], metricTexts[metric].format
	conditions := append(describeThreshold(rule.High, format, "above"), describeThreshold(rule.Low, format, "below")...)
	if rule.High == rule.Low {
		conditions = describeThreshold(rule.High, format, "above or below")
	}
	if metric == quality.ArtefactFraction {
		conditions = append(conditions, fmt.Sprintf("an outlined artefact is %d-fold off or has a sharp edge", quality.SevereFoldChange))
	}
	if rule.MinZScore > 0 {
		conditions[0] += fmt.Sprintf(" (here %g robust standard deviations suffice)", rule.MinZScore)
	}
	if rule.RequiresIsolation {
		conditions[0] += ", with no other chip near it"
	}
	return "Flagged if " + strings.Join(conditions, ", or if ") + "."
}

func describeThreshold(threshold quality.Threshold, format func(float64) string, direction string) []string {
	var margins, conditions []string
	if threshold.MinRatio > 0 {
		margins = append(margins, fmt.Sprintf("%g-fold", threshold.MinRatio))
	}
	if threshold.MinDifference > 0 {
		margins = append(margins, format(threshold.MinDifference))
	}
	if margins != nil {
		conditions = append(conditions, fmt.Sprintf("it is an outlier, at least %s %s the median", strings.Join(margins, " and "), direction))
	}
	if threshold.Absolute > 0 {
		conditions = append(conditions, fmt.Sprintf("it is %s %s", direction, format(threshold.Absolute)))
	}
	return conditions
}
