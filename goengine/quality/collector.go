package quality

import (
	"context"
	"errors"
	"slices"

	"psaa/goengine/chip"
	"psaa/goengine/internal/parallel"
	"psaa/goengine/spill"
)

// Config holds the inputs of a Collector.
type Config struct {
	Design      *chip.Design
	Symbols     []string  // gene symbols by set; may be nil
	Baseline    *Baseline // a frozen batch to compare each chip with; nil compares the chips with each other
	ThreadCount int
}

// Collector accumulates a batch: MeasureScan and AddChip for each chip, AddExpression for each, then Finalize or Freeze.
// Cells and expression values are spilled to disk.
type Collector struct {
	config      Config
	layout      *layout
	sample      probeSample
	degradation degradationDesign
	controls    controlSets
	sexMarkers  sexMarkers

	chips           []Chip
	cells           *spill.Matrix[uint32] // packedCell values, by cell
	sampleCells     *spill.Matrix[uint32] // packedCell values, as in sample.cells
	quantileSums    []float64             // over chips, of the sample's log ratio at each rank
	expression      *spill.Matrix[float64]
	expressionCount int
}

// NewCollector returns an empty collector, which the caller must close.
func NewCollector(config Config) (*Collector, error) {
	design := config.Design
	c := &Collector{
		config: config, layout: newLayout(design), sample: newProbeSample(design), degradation: newDegradationDesign(design),
		controls: findControlSets(design), sexMarkers: findSexMarkers(design, config.Symbols),
		quantileSums: make([]float64, rankCount),
	}
	var err error
	if c.cells, err = spill.New[uint32](design.CellCount()); err != nil {
		return nil, err
	}
	if c.sampleCells, err = spill.New[uint32](len(c.sample.cells)); err != nil {
		return nil, errors.Join(err, c.cells.Close())
	}
	if c.expression, err = spill.New[float64](len(design.Sets)); err != nil {
		return nil, errors.Join(err, c.cells.Close(), c.sampleCells.Close())
	}
	return c, nil
}

// Close removes the spill files.
func (c *Collector) Close() error {
	return errors.Join(c.cells.Close(), c.sampleCells.Close(), c.expression.Close())
}

// AddChip appends a measured chip.
func (c *Collector) AddChip(name, scanDate string, m *Measurement) error {
	for rank, quantile := range m.quantiles {
		c.quantileSums[rank] += float64(quantile)
	}
	c.chips = append(c.chips, Chip{Profile: m.profile, Name: name, ScanDate: scanDate, ScanTime: parseScanDate(scanDate)})
	return errors.Join(c.cells.Write(len(c.chips)-1, 0, m.cells), c.sampleCells.Write(len(c.chips)-1, 0, m.sampleCells))
}

// AddExpression appends the log2 expression values of the next chip, by set.
func (c *Collector) AddExpression(values []float64) error {
	c.expressionCount++
	return c.expression.Write(c.expressionCount-1, 0, values)
}

// Freeze returns the baseline of the batch, or nil if it has fewer than MinBatchSize chips.
func (c *Collector) Freeze(ctx context.Context) (*Baseline, error) {
	if len(c.chips) < MinBatchSize {
		return nil, nil
	}
	components, _, err := c.fitComponents(ctx)
	if err != nil {
		return nil, err
	}
	baseline, err := c.fitBaseline(ctx, components)
	if err != nil {
		return nil, err
	}
	if _, err := c.evaluateChips(ctx, baseline, nil); err != nil {
		return nil, err
	}
	baseline.profiles = ListProfiles(c.chips)
	return baseline, nil
}

// Finalize computes the batch metrics, artefacts and flags. covariates has a value for each added chip.
// It calls progress with 1 after each chip's images.
func (c *Collector) Finalize(ctx context.Context, covariates []Covariate, progress func(chipCount int)) (*Results, error) {
	components, clustering, err := c.fitComponents(ctx)
	if err != nil {
		return nil, err
	}
	baseline := c.config.Baseline
	if baseline == nil {
		if baseline, err = c.fitBaseline(ctx, components); err != nil {
			return nil, err
		}
	}
	scores, err := c.evaluateChips(ctx, baseline, components)
	if err != nil {
		return nil, err
	}
	results := &Results{
		Chips: c.chips, Reference: baseline.profiles, Clustering: clustering, Covariates: covariates,
		VarianceFractions: baseline.components.varianceFractions, ExpressionRange: baseline.expression.getRange(),
	}
	results.checkLabels(scores)
	results.checkScanDates()

	detectors := slices.Repeat([]artefactDetector{{collector: c}}, parallel.ResolveThreadCount(c.config.ThreadCount))
	err = parallel.RunBlocks(ctx, c.config.ThreadCount, len(c.chips), 1, func(worker, i, _ int) error {
		defer progress(1)
		return detectors[worker].inspectChip(i, baseline.medianRanks, computeMapSide(len(c.chips)))
	})
	if err != nil {
		return nil, err
	}
	flagOutliers(c.chips, baseline.profiles)

	var enlarged []int
	for i := range c.chips {
		if c.chips[i].IsFlagged() && !c.chips[i].Maps.IsFullSize && len(enlarged) < maxFullSizeCount {
			enlarged = append(enlarged, i)
		}
	}
	return results, parallel.RunBlocks(ctx, c.config.ThreadCount, len(enlarged), 1, func(worker, i, _ int) error {
		return detectors[worker].inspectChip(enlarged[i], baseline.medianRanks, maxMapSide)
	})
}

// evaluateChips sets the metrics that depend on expression values or on the baseline.
// It returns each chip's scores on batchComponents, which may be nil.
func (c *Collector) evaluateChips(ctx context.Context, baseline *Baseline, batchComponents *componentModel) ([][]float64, error) {
	scores := make([][]float64, len(c.chips))
	err := parallel.RunBlocks(ctx, c.config.ThreadCount, len(c.chips), 1, func(_, i, _ int) error {
		values, sampleCells := make([]float64, len(c.config.Design.Sets)), make([]uint32, len(c.sample.cells))
		if err := errors.Join(c.expression.Read(i, 0, values), c.sampleCells.Read(i, 0, sampleCells)); err != nil {
			return err
		}
		target := &c.chips[i]
		c.controls.measure(&target.Profile, values)
		target.Sex = c.sexMarkers.inferSex(values)
		if baseline.expression != nil {
			baseline.expression.compare(target, values, c.config.Design.Sets)
		}
		if baseline.probeModel != nil {
			baseline.probeModel.measureNUSE(&target.Profile, c.sample, sampleCells)
		}
		copy(target.Metrics[PC1:PC2+1], baseline.components.project(values))
		if batchComponents != nil {
			scores[i] = batchComponents.project(values)
		}
		return nil
	})
	markAbsentSpikes(c.chips, baseline.profiles)
	return scores, err
}
