package quality

import (
	"cmp"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"psaa/goengine/internal/stats"
)

// DateEffect records that the day of scanning explains a principal component.
type DateEffect struct {
	Component  Metric
	AdjustedR2 float64
}

// parseScanDate returns the zero time for an unknown format. Older scanners write the first layout, and Command Console the others.
func parseScanDate(text string) time.Time {
	for _, layout := range []string{"01/02/06 15:04:05", time.RFC3339, "2006-01-02T15:04:05"} {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed
		}
	}
	return time.Time{}
}

// GetScanDays returns the day on which each chip was scanned, as a factor with levels such as 2001-11-08.
func (r *Results) GetScanDays() Covariate {
	days := make([]string, len(r.Chips))
	for i := range r.Chips {
		if scanTime := r.Chips[i].ScanTime; !scanTime.IsZero() {
			days[i] = scanTime.Format(time.DateOnly)
		}
	}
	return NewFactor("scan date", days)
}

// checkScanDates sets ConfoundedColumns and DateEffects.
func (r *Results) checkScanDates() {
	const maxGroupCount, minAdjustedR2, maxPValue = 12, 0.5, 0.01
	days := r.GetScanDays()
	if len(days.Levels) < 2 {
		return
	}
	for _, covariate := range r.Covariates {
		if covariate.isGrouping() && len(covariate.Levels) <= maxGroupCount && isConfounded(&covariate, &days) {
			r.ConfoundedColumns = append(r.ConfoundedColumns, covariate.Name)
		}
	}
	for _, component := range []Metric{PC1, PC2} {
		adjustedR2, pValue := computeANOVA(&days, func(i int) float64 { return r.Chips[i].Metrics[component] })
		if adjustedR2 >= minAdjustedR2 && pValue < maxPValue {
			r.DateEffects = append(r.DateEffects, DateEffect{component, adjustedR2})
		}
	}
}

type datedChip struct {
	day   string
	group int
}

// isConfounded reports whether the day of scanning nearly determines the group, or some date separates whole groups.
func isConfounded(covariate, days *Covariate) bool {
	var chips []datedChip
	for i, group := range covariate.Codes {
		if group != NoLevel && days.Codes[i] != NoLevel {
			chips = append(chips, datedChip{days.Levels[days.Codes[i]], group})
		}
	}
	slices.SortFunc(chips, func(a, b datedChip) int { return cmp.Compare(a.day, b.day) })
	return isGroupDeterminedByDay(chips) || hasSeparatingDate(chips)
}

// isGroupDeterminedByDay compares how often two chips of one day differ in group with how often any two do.
func isGroupDeterminedByDay(chips []datedChip) bool {
	const maxRelativeMixing = 0.2
	groupCounts, dayCounts, cellCounts := map[int]int{}, map[string]int{}, map[datedChip]int{}
	var pairCount, mixedCount, sameDayCount, sameDayMixedCount int
	for i, c := range chips {
		pairCount, mixedCount = pairCount+i, mixedCount+i-groupCounts[c.group]
		sameDayCount, sameDayMixedCount = sameDayCount+dayCounts[c.day], sameDayMixedCount+dayCounts[c.day]-cellCounts[c]
		groupCounts[c.group]++
		dayCounts[c.day]++
		cellCounts[c]++
	}
	return 2*len(dayCounts) <= len(chips) &&
		float64(sameDayMixedCount)/float64(sameDayCount) < maxRelativeMixing*float64(mixedCount)/float64(pairCount)
}

// hasSeparatingDate reports whether chips, in order of day, split into two periods that have no group in common.
func hasSeparatingDate(chips []datedChip) bool {
	const minPeriodChipCount = 3
	lastIndexByGroup := map[int]int{}
	for i, c := range chips {
		lastIndexByGroup[c.group] = i
	}
	periodEnd := 0
	for i := range len(chips) - minPeriodChipCount {
		periodEnd = max(periodEnd, lastIndexByGroup[chips[i].group])
		if periodEnd == i && i+1 >= minPeriodChipCount && chips[i].day != chips[i+1].day {
			return true
		}
	}
	return false
}

// computeANOVA returns the adjusted R² and the p-value of a one-way analysis of variance. With too few replicates they are 0 and 1.
func computeANOVA(factor *Covariate, getValue func(index int) float64) (adjustedR2, pValue float64) {
	const minResidualDegrees = 3
	var all stats.Moments
	groups := make([]stats.Moments, len(factor.Levels))
	for i, code := range factor.Codes {
		if code != NoLevel {
			all.Add(getValue(i), 1)
			groups[code].Add(getValue(i), 1)
		}
	}
	getSumSquares := func(m stats.Moments) float64 { return max(m.SumSquares-m.Sum*m.GetMean(), 0) }
	total, within := getSumSquares(all), 0.0
	for _, group := range groups {
		within += getSumSquares(group)
	}
	f := distuv.F{D1: float64(len(groups) - 1), D2: all.Weight - float64(len(groups))}
	if f.D2 < minResidualDegrees || !(within > 0) || within >= total {
		return 0, 1
	}
	return 1 - within/f.D2/(total/(all.Weight-1)), f.Survival((total - within) / f.D1 / (within / f.D2))
}
