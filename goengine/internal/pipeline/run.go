package pipeline

import (
	"context"
	"fmt"
	"slices"

	"psaa/goengine/background"
	"psaa/goengine/chip"
	"psaa/goengine/internal/agreement"
	"psaa/goengine/internal/parallel"
	"psaa/goengine/table"
)

// Config defines how each chip of a run is processed.
type Config struct {
	Design    *chip.Design
	Checker   *agreement.Checker // for Design
	ModelName string
	// NewCorrector and NewSorter are called once for each Chip.
	NewCorrector func() background.Corrector
	NewSorter    func() Sorter

	// SlotCount is the number of chips in memory, which is at least WorkerCount.
	WorkerCount, SlotCount int
	// OnProgress is called with the number of chips that have just finished.
	OnProgress func(count int)

	SkipBad, AllowMixedTypes, TrustAnnotation bool
	// KeepMasked keeps the values of masked cells in Chip.PM. MaskOutliers makes the scanner's outlier cells missing.
	KeepMasked, MaskOutliers bool
	// OmitCoefficients leaves the coefficient columns out of Summary.Fits.
	OmitCoefficients bool
}

// Summary describes the chips of a finished run.
type Summary struct {
	Chips     []string     // the names of those with a result, in order
	ChipType  string       // the most frequent type in the headers; may be empty
	ScanDates []string     // by chip; may be empty strings
	Fits      *table.Table // one row per chip: chip, model, statistics, coefficients
	// StatisticColumnCount is the number of columns of Fits before the first coefficient.
	StatisticColumnCount int
	Skipped              *table.Table // chip, reason: the chips that SkipBad left out
	Notes                []string     // informational messages
	Warnings             []string     // messages about probable mistakes in the input
}

// NewSummary returns the Summary of a run without chips.
func NewSummary() *Summary {
	return &Summary{Fits: table.New("fits"), Skipped: new(failureList).getTable()}
}

// Run loads and fits the chips of batch. It calls work on them concurrently, and then emit sequentially, in order.
// Each T is scratch space that later chips reuse. An error from work affects one chip; one from emit ends the run.
func Run[T any](ctx context.Context, config *Config, batch Batch, work, emit func(c *Chip, scratch *T) error) (*Summary, error) {
	type slot struct {
		chip    Chip
		scratch T
		load    Loader
		err     error
	}
	collector := collector{config: config, summary: NewSummary(), types: Groups{}, failures: failureList{skipBad: config.SkipBad}}
	collector.summary.Warnings = slices.Clone(batch.Warnings)
	err := parallel.RunOrdered(ctx, config.WorkerCount, len(batch.Names), parallel.Stages[slot]{
		SlotCount: config.SlotCount,
		Read: func(ctx context.Context, index int, s *slot) (err error) {
			s.chip.Index, s.chip.Name = index, batch.Names[index]
			s.load, err = batch.openChip(ctx, index)
			return err
		},
		// Emit reports s.err, so that the first bad chip is named regardless of timing.
		Work: func(_ context.Context, _ int, s *slot) error {
			if s.err = s.load(&s.chip.Scan); s.err == nil {
				err := s.chip.Fit(config, batch)
				if err == nil {
					err = work(&s.chip, &s.scratch)
				}
				s.err = wrapChipError(s.chip.Name, err)
			}
			s.load = nil
			return nil
		},
		Emit: func(_ int, s *slot) error {
			defer config.OnProgress(1)
			if s.err != nil {
				return collector.failures.add(s.chip.Name, s.err)
			}
			if err := collector.add(&s.chip); err != nil {
				return err
			}
			return emit(&s.chip, &s.scratch)
		},
	})
	if err != nil {
		return nil, err
	}
	return collector.finalize()
}

// collector builds a Summary.
type collector struct {
	config     *Config
	summary    *Summary
	types      Groups
	failures   failureList
	duplicates duplicateFinder
}

func (c *collector) add(fitted *Chip) error {
	c.types.Add(fitted.Scan.Type, fitted.Name)
	if err := c.types.CheckSingleType(c.config.AllowMixedTypes); err != nil {
		return err
	}
	c.duplicates.add(fitted.fingerprint, fitted.Name)
	c.failures.hasValidChip = true
	s := c.summary
	s.Chips, s.ScanDates = append(s.Chips, fitted.Name), append(s.ScanDates, fitted.Scan.ScanDate)
	s.Fits.Append(fitted.fitRow...)
	s.StatisticColumnCount = fitted.statisticCount
	for _, note := range fitted.Scan.Notes {
		s.Notes = append(s.Notes, fmt.Sprintf("%s: %s", fitted.Name, note))
	}
	return nil
}

func (c *collector) finalize() (*Summary, error) {
	if len(c.summary.Chips) == 0 {
		return nil, c.failures.newAllFailedError()
	}
	c.summary.ChipType, c.summary.Skipped = c.types.GetMostFrequent(), c.failures.getTable()
	c.summary.Warnings = append(c.summary.Warnings, c.duplicates.listWarnings()...)
	return c.summary, nil
}
