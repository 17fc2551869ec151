package report

import (
	"fmt"
	"math"

	"psaa/goengine/quality"
)

// maxDescribedArtefactCount is the number of a chip's severe artefacts that get a sentence each.
const maxDescribedArtefactCount = 4

// listReasons returns a sentence for each QC rule that c fails.
func (b *Batch) listReasons(c *quality.Chip) []string {
	var reasons []string
	for _, artefact := range c.Artefacts {
		if artefact.IsSevere() {
			reasons = append(reasons, b.describeArtefact(artefact))
		}
	}
	if count := len(reasons); count > maxDescribedArtefactCount {
		reasons = append(reasons[:maxDescribedArtefactCount], fmt.Sprintf("The chip has %d such artefacts in all.", count))
	}
	for i, flag := range c.Flags {
		reason := b.describeFlag(flag, c.Metrics[flag.Metric])
		if i+1 == len(c.Flags) || getCause(flag) != getCause(c.Flags[i+1]) {
			reason += fmt.Sprintf(" This suggests %s.", getCause(flag))
		}
		reasons = append(reasons, reason)
	}
	for _, mismatch := range c.LabelMismatches {
		reasons = append(reasons, describeMismatch(mismatch, c.Sex))
	}
	return reasons
}

func describeMismatch(m quality.LabelMismatch, inferred quality.Sex) string {
	details := fmt.Sprintf("its expression is %.1f times closer to the group “%s”", m.DistanceRatio, m.NearestLabel)
	if m.IsSex {
		details = fmt.Sprintf("its sex genes are %s", inferred)
	}
	return fmt.Sprintf("The column “%s” labels it “%s”, but %s. This suggests a swapped or mislabeled sample.", m.Column, m.Label, details)
}

func (b *Batch) describeFlag(flag quality.Flag, value float64) string {
	text := &metricTexts[flag.Metric]
	direction := "below"
	if flag.IsHigh {
		direction = "above"
	}
	comparison := direction + " the limit of"
	if flag.IsOutlier && b.Reference != nil {
		comparison = "far " + direction + " the reference's"
	} else if flag.IsOutlier {
		comparison = "far " + direction + " the batch's"
	}
	return fmt.Sprintf("Its %s is %s, %s %s.", text.subject, text.format(value), comparison, text.format(flag.Bound))
}

func getCause(flag quality.Flag) string {
	if flag.IsHigh {
		return metricTexts[flag.Metric].highCause
	}
	return metricTexts[flag.Metric].lowCause
}

var (
	shapeNames = map[quality.Shape]string{quality.Patch: "patch", quality.Scratch: "scratch", quality.Smear: "smear", quality.Region: "region"}
	areaNames  = [3][3]string{
		{"upper left", "top", "upper right"}, {"left side", "center", "right side"}, {"lower left", "bottom", "lower right"},
	}
)

func (b *Batch) describeArtefact(a quality.Artefact) string {
	tone, foldChange := "bright", a.FoldChange
	if foldChange < 1 {
		tone, foldChange = "dark", 1/foldChange
	}
	getTertile := func(coordinate float64, size int) int { return min(max(int(3*coordinate)/size, 0), 2) }
	formatPoint := func(dx, dy float64) string {
		return fmt.Sprintf("x=%.0f, y=%.0f", max(a.Center.X+dx, 0), max(a.Center.Y+dy, 0))
	}
	area := areaNames[getTertile(a.Center.Y, b.Design.Rows)][getTertile(a.Center.X, b.Design.Columns)]
	location := fmt.Sprintf("lies at the %s, around %s", area, formatPoint(0, 0))
	if a.Shape == quality.Scratch {
		dy, dx := math.Sincos(a.Angle)
		dx, dy = dx*(a.Length-1)/2, dy*(a.Length-1)/2
		location = fmt.Sprintf("crosses the %s, from %s to %s", area, formatPoint(-dx, -dy), formatPoint(dx, dy))
	}
	return fmt.Sprintf("A %s %s %s: about %d cells are %.1f times %ser than expected.",
		tone, shapeNames[a.Shape], location, roundToTwoDigits(a.CellCount), foldChange, tone)
}

func roundToTwoDigits(n int) int {
	unit := 1
	for n/unit >= 100 {
		unit *= 10
	}
	return (n + unit/2) / unit * unit
}
