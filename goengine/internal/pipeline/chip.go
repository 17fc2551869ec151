package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"psaa/goengine/background"
	"psaa/goengine/chip"
	"psaa/goengine/internal/agreement"
	"psaa/goengine/table"
)

// Sorter sorts the PMs of the probe sets. It keeps their ranks, so that normalization need not sort again.
type Sorter interface {
	// Sort returns the values of pm that are in a set and not NaN, in ascending order.
	Sort(pm []float64) []float64
}

// Chip is one chip of a run. The next chip reuses its buffers.
type Chip struct {
	Index int // in the batch
	Name  string

	Scan       chip.Intensities
	Validated  chip.ValidatedScan    // set only in a raw batch
	Comparison *agreement.Comparison // set only in a raw batch
	PM         []float64             // by probe; NaN is missing; nil in a prepared batch
	Corrector  background.Corrector
	Estimate   *background.Estimate // nil unless Corrector is an Estimator

	Sorter   Sorter
	IsSorted bool // Corrector has called Sorter on this chip's PMs

	fitRow         []table.Field
	statisticCount int
	fingerprint    uint64 // of Scan.Values
}

// Fit validates c.Scan and fits its background.
func (c *Chip) Fit(config *Config, batch Batch) error {
	c.IsSorted, c.fingerprint = false, computeFingerprint(c.Scan.Values)
	c.fitRow = append(c.fitRow[:0], table.NewField("chip", c.Name), table.NewField("model", config.ModelName))
	c.statisticCount = len(c.fitRow)
	if batch.IsRaw() {
		return c.fitRaw(config)
	}
	c.Corrector = background.Identity{}
	if batch.Prepared {
		return c.removeRevision(config.Design)
	}
	design := config.Design
	if len(c.Scan.Values) != len(design.RowProbe) {
		return fmt.Errorf("%w: it has %d corrected values, and %s has %d rows",
			chip.ErrChipTypeMismatch, len(c.Scan.Values), design.Source, len(design.RowProbe))
	}
	if c.PM == nil {
		c.PM = make([]float64, design.ProbeCount())
	}
	for row, probe := range design.RowProbe {
		c.PM[probe] = chip.ReplaceInvalid(c.Scan.Values[row])
	}
	return c.checkHasValues(design)
}

func (c *Chip) fitRaw(config *Config) error {
	design := config.Design
	if err := c.Validate(config); err != nil {
		return err
	}
	if c.Corrector == nil {
		c.PM, c.Corrector, c.Sorter = make([]float64, design.ProbeCount()), config.NewCorrector(), config.NewSorter()
		if estimator, ok := c.Corrector.(background.Estimator); ok {
			c.Estimate = estimator.GetEstimate()
		}
	}
	for probe, cell := range design.PM {
		c.PM[probe] = chip.ReplaceInvalid(c.Scan.Values[cell])
	}
	if (!config.KeepMasked || config.MaskOutliers) && c.Validated.MaskedCount > 0 {
		for probe, cell := range design.PM {
			c.PM[probe] = c.Validated.GetValue(cell)
		}
	}
	if err := c.checkHasValues(design); err != nil {
		return err
	}
	if err := c.Corrector.Fit(background.Input{Scan: &c.Validated, GetSortedPM: c.sortPM}); err != nil {
		return err
	}
	if !config.TrustAnnotation {
		if err := agreement.CheckFit(design, c.Scan.Type, c.PM, c.Estimate); err != nil {
			return err
		}
	}
	c.appendFitColumns(config.OmitCoefficients)
	return nil
}

// Validate fills c.Validated and c.Comparison, and applies the checks of a raw scan that need no model.
func (c *Chip) Validate(config *Config) error {
	design, scan := config.Design, c.Scan
	if err := design.CheckScanShape(scan.Columns, scan.Rows); err != nil {
		return err
	}
	if len(scan.Values) != design.CellCount() {
		return fmt.Errorf("%w: it has %d values, and a chip of %d columns by %d rows has %d cells",
			chip.ErrChipTypeMismatch, len(scan.Values), design.Columns, design.Rows, design.CellCount())
	}
	if config.MaskOutliers {
		if config.KeepMasked {
			scan.Masked = nil
		}
		scan.Masked = slices.Concat(scan.Masked, scan.Outliers)
	}
	if err := c.Validated.Validate(&scan); err != nil {
		return err
	}
	c.Comparison = config.Checker.Compare(&c.Validated)
	if err := design.CheckFloor(&c.Validated); err != nil {
		return err
	}
	signalErr := cmp.Or(c.Comparison.CheckSignal(&c.Validated), config.Checker.CheckCoverage(&c.Validated))
	if config.TrustAnnotation {
		return signalErr
	}
	return cmp.Or(c.Comparison.CheckCoordinates(scan.Type), signalErr, c.Comparison.CheckChipType(scan.Type))
}

func (c *Chip) sortPM() []float64 {
	c.IsSorted = true
	return c.Sorter.Sort(c.PM)
}

// checkHasValues returns an error if so many PMs are missing that the others do not represent the chip's distribution.
func (c *Chip) checkHasValues(design *chip.Design) error {
	missingCount := 0
	for _, value := range c.PM {
		if math.IsNaN(value) {
			missingCount++
		}
	}
	if 2*missingCount > len(c.PM) {
		return fmt.Errorf("%w: %d of its %d PMs are missing, masked or not positive", chip.ErrFailedScan, missingCount, len(c.PM))
	}
	if !slices.ContainsFunc(design.Members, func(probe int32) bool { return !math.IsNaN(c.PM[probe]) }) {
		return errors.New("no probe of any set has a positive value")
	}
	return nil
}

func (c *Chip) appendFitColumns(omitCoefficients bool) {
	estimate, scan := c.Estimate, &c.Validated
	if estimate != nil {
		c.fitRow = append(c.fitRow,
			table.NewField("training", string(estimate.Training)), table.NewField("trained_on", estimate.TrainingCellCount),
			table.NewField("r2_pm", estimate.R2PM), table.NewField("r2_mm", estimate.R2MM), table.NewField("r2_sequence", estimate.SequenceR2),
			table.NewField("fallbacks", estimate.FallbackCount))
	}
	c.fitRow = append(c.fitRow,
		table.NewField("median", scan.Median), table.NewField("invalid", scan.InvalidCount),
		table.NewField("masked", scan.MaskedCount), table.NewField("saturated", scan.SaturatedCount))
	c.appendParameters(c.Corrector.GetStatistics())
	c.statisticCount = len(c.fitRow)
	if estimate != nil && !omitCoefficients {
		c.appendParameters(estimate.GetCoefficients().GetParameters())
	}
}

func (c *Chip) appendParameters(parameters []background.Parameter) {
	for _, parameter := range parameters {
		c.fitRow = append(c.fitRow, table.NewField(parameter.Name, parameter.Value))
	}
}
