package report

import (
	"fmt"
	"slices"

	"psaa/goengine/quality"
)

// summary is the top of the page.
type summary struct {
	IsPassed        bool
	Headline        string
	Warnings, Notes []string
}

// ListFindings returns a sentence for each problem of the batch as a whole.
func (b *Batch) ListFindings() []string {
	var findings []string
	for _, column := range b.ConfoundedColumns {
		findings = append(findings, fmt.Sprintf("Scan date is confounded with the column “%s”: its groups were scanned on different days, "+
			"so their differences cannot be separated from batch effects.", column))
	}
	for _, effect := range b.DateEffects {
		findings = append(findings, fmt.Sprintf("Scan date explains %.0f%% of the variance of %s. This suggests a batch effect.",
			100*effect.AdjustedR2, metricTexts[effect.Component].Title))
	}
	return findings
}

func (p *page) newSummary() summary {
	chipCount, flaggedCount, skippedCount := len(p.Rows), len(p.Flagged), p.Skipped.Len()
	s := summary{Headline: formatHeadline(chipCount, flaggedCount), Warnings: slices.Concat(p.ListFindings(), p.Warnings)}
	s.IsPassed = flaggedCount+skippedCount+len(s.Warnings) == 0
	if skippedCount > 0 {
		s.Headline += fmt.Sprintf(" %s could not be used.", formatCount(skippedCount, "more file"))
	}
	switch {
	case chipCount < quality.MinBatchSize && p.Reference == nil:
		s.Notes = append(s.Notes, fmt.Sprintf("Outlier detection needs %d chips or a reference, so only artefacts and fixed limits were checked.", quality.MinBatchSize))
	case flaggedCount == 0:
		s.Notes = append(s.Notes, "No chip is an outlier, and none has a severe artefact.")
	}
	if count := p.countRows(func(r *row) bool { return !r.IsFlagged() && r.MinorArtefacts != nil }); count > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("Artefacts too weak to flag are outlined in the images of %s.", formatCount(count, "unflagged chip")))
	}
	s.Notes = slices.Concat(s.Notes, p.describeControls(), p.describeSexCheck())
	return s
}

func (p *page) countRows(predicate func(*row) bool) (count int) {
	for _, r := range p.Rows {
		if predicate(r) {
			count++
		}
	}
	return count
}

func formatHeadline(chipCount, flaggedCount int) string {
	switch {
	case chipCount == 1 && flaggedCount == 0:
		return "The chip looks sound."
	case chipCount == 1:
		return "The chip needs a look."
	case chipCount == 2 && flaggedCount == 0:
		return "Both chips look sound."
	case flaggedCount == 0:
		return fmt.Sprintf("All %d chips look sound.", chipCount)
	case flaggedCount == 1:
		return fmt.Sprintf("1 of %d chips needs a look.", chipCount)
	}
	return fmt.Sprintf("%d of %d chips need a look.", flaggedCount, chipCount)
}

// describeControls reports controls that are abnormal in the batch as a whole, which no outlier rule detects.
func (p *page) describeControls() []string {
	const maxEndRatio, minOrder = 3, 0.8
	var notes []string
	profiles, qualifier := quality.ListProfiles(p.Chips), "median "
	if len(profiles) == 1 {
		qualifier = ""
	}
	for _, metric := range []quality.Metric{quality.ActinRatio, quality.GAPDHRatio} {
		if median := quality.ComputeDistribution(profiles, metric).Median; median > maxEndRatio {
			notes = append(notes, fmt.Sprintf("The %s%s is %.1f, above the vendor's guideline of %d: the RNA is degraded, or the protocol favors 3′ ends.",
				qualifier, metricTexts[metric].subject, median, maxEndRatio))
		}
	}
	if quality.ComputeDistribution(profiles, quality.HybridizationOrder).Median < minOrder {
		notes = append(notes, "The hybridization controls are not in the order of the standard concentrations: the hybridization failed, or another mix was used.")
	}
	return notes
}

// describeSexCheck reports the chips on which a sex column could not be checked.
func (p *page) describeSexCheck() []string {
	var notes []string
	for _, covariate := range p.Covariates {
		if !covariate.IsSex() {
			continue
		}
		uncheckedCount := p.countRows(func(r *row) bool {
			if covariate.Codes == nil {
				return true
			}
			code := covariate.Codes[r.Number-1]
			return code != quality.NoLevel && (r.Sex == "" || quality.ParseSex(covariate.Levels[code]) == "")
		})
		if uncheckedCount > 0 {
			notes = append(notes, fmt.Sprintf("The column “%s” was not checked on %s: the sex genes are missing or ambiguous, or the value is not male, female, M or F.",
				covariate.Name, formatCount(uncheckedCount, "chip")))
		}
	}
	return notes
}
