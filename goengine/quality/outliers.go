package quality

import (
	"cmp"
	"math"

	"psaa/goengine/internal/stats"
)

const (
	// MinBatchSize is the minimum number of chips for outlier detection.
	MinBatchSize = 3
	// OutlierZScore is the minimum distance of an outlier from the batch median, in robust standard deviations.
	OutlierZScore = 3.5
)

// Flag records that a metric violates its Rule.
type Flag struct {
	Metric    Metric
	IsHigh    bool
	IsOutlier bool    // false if the value only exceeds Threshold.Absolute
	Bound     float64 // the batch median for an outlier, otherwise Threshold.Absolute
}

// Distribution is the robust location and scale of a metric over a batch.
type Distribution struct{ Median, SD float64 }

// ComputeDistribution returns the median and the scaled median absolute deviation of metric. They are NaN if no profile has it.
func ComputeDistribution(profiles []Profile, metric Metric) Distribution {
	var selector stats.Selector
	values := make([]float64, len(profiles))
	for i := range profiles {
		values[i] = profiles[i].Metrics[metric]
	}
	median := selector.Quantile(values, 0.5)
	for i, value := range values {
		values[i] = math.Abs(value - median)
	}
	return Distribution{median, madToSD * selector.Quantile(values, 0.5)}
}

// madToSD scales a median absolute deviation to the standard deviation of a normal distribution.
const madToSD = 1.4826

// flagOutliers compares chips with reference or, if that is nil, with each other.
func flagOutliers(chips []Chip, reference []Profile) {
	population, selfCount := reference, 0
	if reference == nil {
		population, selfCount = ListProfiles(chips), 1
	}
	for metric := range MetricCount {
		batch := ComputeDistribution(population, metric)
		if len(population) < max(MinBatchSize, Rules[metric].MinBatchSize) {
			batch.Median = math.NaN()
		}
		for i := range chips {
			value := chips[i].Metrics[metric]
			flag, isViolated := checkRule(metric, value, batch)
			if isViolated && Rules[metric].RequiresIsolation {
				isViolated = countWithin(population, metric, value, math.Abs(value-batch.Median)/2) == selfCount
			}
			if isViolated && !chips[i].IsFlaggedFor(metric) {
				chips[i].Flags = append(chips[i].Flags, flag)
			}
		}
	}
}

// countWithin returns the number of profiles whose metric is within radius of center.
func countWithin(profiles []Profile, metric Metric, center, radius float64) (count int) {
	for i := range profiles {
		if math.Abs(profiles[i].Metrics[metric]-center) <= radius {
			count++
		}
	}
	return count
}

func checkRule(metric Metric, value float64, batch Distribution) (flag Flag, isViolated bool) {
	rule := Rules[metric]
	minDeviation := cmp.Or(rule.MinZScore, OutlierZScore) * batch.SD
	switch {
	case rule.High.isExceeded(value, batch.Median, minDeviation):
		return Flag{Metric: metric, IsHigh: true, IsOutlier: true, Bound: batch.Median}, true
	case rule.Low.isExceeded(batch.Median, value, minDeviation):
		return Flag{Metric: metric, IsOutlier: true, Bound: batch.Median}, true
	case rule.High.Absolute > 0 && value > rule.High.Absolute:
		return Flag{Metric: metric, IsHigh: true, Bound: rule.High.Absolute}, true
	case rule.Low.Absolute > 0 && value < rule.Low.Absolute:
		return Flag{Metric: metric, Bound: rule.Low.Absolute}, true
	}
	return Flag{}, false
}

func (t Threshold) isExceeded(larger, smaller, minDeviation float64) bool {
	return t.MinRatio+t.MinDifference > 0 && larger-smaller > max(t.MinDifference, minDeviation) &&
		(t.MinRatio == 0 || larger > t.MinRatio*smaller)
}
