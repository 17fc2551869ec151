package chip

import (
	"errors"
	"fmt"
	"math"

	"psaa/goengine/internal/stats"
)

var (
	// ErrNotRaw marks values that cannot be a scanner's raw intensities.
	ErrNotRaw = errors.New("these are not raw intensities")
	// ErrFailedScan marks a scan whose values would distort the other chips of a batch.
	ErrFailedScan = errors.New("the scan is unusable")
)

// ValidatedScan is a scan with a classification of its cells. Validate reuses its buffers.
type ValidatedScan struct {
	Values []float64 // the scan's slice, by cell; read-only
	Usable []bool    // by cell: valid, and neither masked nor saturated, so suitable for training
	Median float64   // of the valid cells that are not masked
	// DynamicRange is the ratio of the 99th percentile to the median, on a sample of those cells. It is +Inf if they are few.
	DynamicRange float64

	InvalidCount, MaskedCount, SaturatedCount int // numbers of cells

	isMasked []bool // by cell; empty if no cell is masked
	selector stats.Selector
	sample   []float64
}

// IsValid reports whether a value is finite and positive.
func IsValid(value float64) bool { return value > 0 && value <= math.MaxFloat64 }

// ReplaceInvalid returns value if it is valid, and otherwise NaN.
func ReplaceInvalid(value float64) float64 {
	if IsValid(value) {
		return value
	}
	return math.NaN()
}

// GetValue returns the intensity of a cell, or NaN if it is invalid or masked.
func (s *ValidatedScan) GetValue(cell int32) float64 {
	if len(s.isMasked) > 0 && s.isMasked[cell] {
		return math.NaN()
	}
	return ReplaceInvalid(s.Values[cell])
}

// Scanner models clip at different intensities, so saturation is detected as several cells at the chip's maximum.
const (
	saturationTolerance = 0.999
	minSaturatedCells   = 5
)

// Limits for a usable scan. Real chips have under 1% of saturated cells, no zeros, and a dynamic range above 10.
const (
	maxSaturatedFraction   = 0.05
	maxNonPositiveFraction = 0.2
	// MinDynamicRange is the ratio of the 99th percentile to the median below which cells are blank.
	MinDynamicRange = 1.6
)

// valueRange summarizes the valid cells that are not masked, and counts the cells that are not positive.
type valueRange struct {
	minimum, maximum         float64
	negativeCount, zeroCount int
}

// Validate classifies the cells of a scan. It returns an error if the values are not raw, or if the scan failed.
func (s *ValidatedScan) Validate(scan *Intensities) error {
	s.Values, s.Usable, s.isMasked = scan.Values, stats.Resize(s.Usable, len(scan.Values)), s.isMasked[:0]
	s.InvalidCount, s.MaskedCount, s.SaturatedCount = 0, 0, 0
	if len(scan.Masked) > 0 {
		s.isMasked = stats.Resize(s.isMasked, len(scan.Values))
		clear(s.isMasked)
		for _, cell := range scan.Masked {
			s.isMasked[cell] = true
		}
	}
	extremes := s.markUsable()
	s.Median = s.selector.QuantileWhere(s.Values, s.Usable, 0.5)
	s.DynamicRange = s.estimateDynamicRange()
	if err := s.checkRaw(extremes); err != nil {
		return err
	}
	s.markSaturated(extremes.maximum)
	return s.checkFailure(extremes)
}

func (s *ValidatedScan) markUsable() valueRange {
	r, usable, isMasked := valueRange{minimum: math.Inf(1)}, s.Usable[:len(s.Values)], s.isMasked
	for cell, value := range s.Values {
		if value >= r.minimum && value <= r.maximum && (len(isMasked) == 0 || !isMasked[cell]) { // nearly every cell
			usable[cell] = true
			continue
		}
		usable[cell] = IsValid(value)
		switch {
		case !usable[cell]:
			s.InvalidCount++
			if value < 0 {
				r.negativeCount++
			} else if value == 0 {
				r.zeroCount++
			}
		case cell < len(isMasked) && isMasked[cell]:
			usable[cell] = false
			s.MaskedCount++
		case value > r.maximum:
			r.minimum, r.maximum = min(r.minimum, value), value
		case value < r.minimum:
			r.minimum = value
		}
	}
	return r
}

const minQuantileSampleSize = 500

// findPlateau detects saturation that is noisy, or below a few brighter cells: the upper percentiles
// of the sample are nearly equal, and far above the lower ones.
func (s *ValidatedScan) findPlateau() (level float64, exists bool) {
	const maxPlateauRatio, minContrast = 1.025, 3
	if len(s.sample) < minQuantileSampleSize {
		return 0, false
	}
	getQuantile := func(p float64) float64 { return stats.Select(s.sample, int(p*float64(len(s.sample)))) }
	level = getQuantile(1 - maxSaturatedFraction)
	return level, getQuantile(0.99) < maxPlateauRatio*level && level > minContrast*getQuantile(0.01)
}

func (s *ValidatedScan) estimateDynamicRange() float64 {
	s.sample = s.sample[:0]
	for cell := 0; cell < len(s.Values); cell += len(s.Values)/sampleSize | 1 { // an odd step visits every column
		if s.Usable[cell] {
			s.sample = append(s.sample, s.Values[cell])
		}
	}
	if len(s.sample) < minQuantileSampleSize {
		return math.Inf(1)
	}
	return stats.Select(s.sample, len(s.sample)*99/100) / s.Median
}

func (s *ValidatedScan) checkRaw(r valueRange) error {
	// No logarithm of a 16-bit intensity exceeds 16, and logarithms have a smaller relative range than raw values.
	const maxLogValue, maxLogRange = 20, 6
	switch {
	case s.InvalidCount == len(s.Values):
		return fmt.Errorf("%w: no cell has a positive value", ErrNotRaw)
	case s.InvalidCount+s.MaskedCount == len(s.Values):
		return fmt.Errorf("%w: all cells are masked", ErrFailedScan)
	case r.minimum == r.maximum:
		return fmt.Errorf("%w: the chip is constant, with %g in every cell", ErrNotRaw, r.maximum)
	case 20*r.negativeCount > len(s.Values):
		return fmt.Errorf("%w: %d of %d cells are negative, as after background correction; pass the values of the CEL file",
			ErrNotRaw, r.negativeCount, len(s.Values))
	case r.maximum <= maxLogValue && r.maximum < maxLogRange*s.Median:
		return fmt.Errorf("%w: they range from %.3g to %.3g, as on a log scale; pass the values of the CEL file",
			ErrNotRaw, r.minimum, r.maximum)
	}
	return nil
}

func (s *ValidatedScan) markSaturated(maximum float64) {
	saturationLevel, count := saturationTolerance*maximum, 0
	for cell, value := range s.Values {
		if value >= saturationLevel && s.Usable[cell] {
			count++
		}
	}
	if count < minSaturatedCells {
		return
	}
	s.SaturatedCount = count
	for cell, value := range s.Values {
		if value >= saturationLevel {
			s.Usable[cell] = false
		}
	}
}

func (s *ValidatedScan) checkFailure(r valueRange) error {
	validCount, nonPositiveCount := len(s.Values)-s.InvalidCount, r.zeroCount+r.negativeCount
	if fraction := float64(nonPositiveCount) / float64(validCount+nonPositiveCount); fraction > maxNonPositiveFraction {
		return fmt.Errorf("%w: %.0f%% of its cells are zero", ErrFailedScan, 100*fraction)
	}
	if fraction := float64(s.SaturatedCount) / float64(validCount); fraction > maxSaturatedFraction {
		return fmt.Errorf("%w: %.0f%% of its cells are saturated at %.6g", ErrFailedScan, 100*fraction, r.maximum)
	}
	if level, exists := s.findPlateau(); exists {
		return fmt.Errorf("%w: over %.0f%% of its cells are saturated at about %.0f", ErrFailedScan, 100*maxSaturatedFraction, level)
	}
	if s.DynamicRange < MinDynamicRange {
		return s.NewBlankError()
	}
	return nil
}

// NewBlankError returns the error for a scan without hybridization signal.
func (s *ValidatedScan) NewBlankError() error {
	return fmt.Errorf("%w: it is blank, with no hybridization signal (99%% of its cells are below %.1f times the median)", ErrFailedScan, s.DynamicRange)
}
