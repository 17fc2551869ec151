package goengine

import (
	"cmp"
	"context"
	"slices"

	"psaa/goengine/chip"
	"psaa/goengine/internal/agreement"
	"psaa/goengine/internal/parallel"
	"psaa/goengine/internal/pipeline"
)

// Input names the chips and the annotation of a run.
type Input struct {
	// Paths are CEL files, directories, list files or archives.
	Paths []string
	// Names optionally has the chip name for each of Paths, which must then be single scans.
	Names []string
	// Batch supplies the chips if Paths is empty.
	Batch Batch

	Annotation AnnotationInput

	// Outputs are the paths that the caller will write. Open applies CheckOutput to them, with the files that it reads and OtherInputs.
	Outputs, OtherInputs []string

	// Memoize optionally caches the result of build, for calls with equal key and annotation.
	// Open calls it once for the design, and for raw chips again for the model.
	Memoize func(ctx context.Context, key EngineKey, build func() (*Engine, error)) (*Engine, error)
}

// EngineKey holds what an Engine depends on.
type EngineKey struct {
	// Digest identifies the annotation by content. It is empty for a parsed annotation or one from a stream.
	Digest                   string
	Columns, Rows, CellCount int
	Options                  Options
	HasModel                 bool
	Revision                 chip.Revision
}

// Open resolves the chips and the annotation, and does the work that depends only on the chip type.
// It may read the first chips, so the returned batch replaces input.Batch.
func Open(ctx context.Context, input Input, options Options, progress Progress) (*Engine, Batch, error) {
	if err := options.Validate(); err != nil {
		return nil, Batch{}, err
	}
	batch, info, scanPaths, err := openBatch(ctx, input, options)
	if err != nil {
		return nil, Batch{}, err
	}
	source, err := input.Annotation.locatePackages(info, options)
	if err == nil {
		err = input.checkOutputs(slices.Concat(scanPaths, source.listPaths()))
	}
	if err != nil {
		return nil, Batch{}, err
	}
	if scanPaths != nil && parallel.ResolveThreadCount(options.Threads) > 1 {
		const maxPrefetchedCells = 1 << 22
		defer batch.StartPrefetch(ctx, maxPrefetchedCells/info.getCellCount())()
	}
	engine, err := input.openEngine(ctx, source, &batch, options, progress)
	if err != nil {
		return nil, Batch{}, source.addPackageAdvice(err)
	}
	batch.Columns, batch.Rows = engine.design.Columns, engine.design.Rows
	return engine.withSource(source), batch, nil
}

func (in Input) openEngine(ctx context.Context, source *annotationSource, batch *Batch, options Options, progress Progress) (*Engine, error) {
	loader, err := newDesignLoader(source, options)
	if err != nil {
		return nil, err
	}
	memoize := in.Memoize
	if memoize == nil {
		memoize = func(_ context.Context, _ EngineKey, build func() (*Engine, error)) (*Engine, error) { return build() }
	}
	info := source.info
	key := EngineKey{Digest: loader.key.GetDigest(), Columns: info.columns, Rows: info.rows, CellCount: info.cellCount, Options: options}
	base, err := memoize(ctx, key, func() (*Engine, error) { return loader.loadEngine(ctx) })
	if err != nil || batch.Corrected {
		return base, err
	}
	if key.Revision, err = base.findRevision(ctx, batch); err != nil {
		return nil, err
	}
	if batch.Prepared {
		return base.withDesign(base.design.Revise(key.Revision)), nil
	}
	key.HasModel = true
	return memoize(ctx, key, func() (*Engine, error) {
		engine := base.withDesign(base.design.Revise(key.Revision))
		return engine, engine.prepareModel(ctx, progress)
	})
}

// findRevision tests what the annotation leaves uncertain against the first valid chip of batch.
func (e *Engine) findRevision(ctx context.Context, batch *Batch) (revision chip.Revision, err error) {
	design := e.design
	if design.Length == 0 || design.IsDirectionKnown && !design.IsPairingInferred {
		return revision, nil
	}
	if batch.Prepared {
		_, err = pipeline.ReadSample(ctx, batch, e.options.SkipBad, func(scan *chip.Intensities) (err error) {
			revision, err = pipeline.GetRevision(scan.Values)
			return err
		})
		return revision, err
	}
	config := e.newPipelineConfig()
	var sample pipeline.Chip
	_, err = pipeline.ReadSample(ctx, batch, e.options.SkipBad, func(scan *chip.Intensities) error {
		sample.Scan = *scan
		return sample.Validate(config)
	})
	if err != nil {
		return revision, err
	}
	revision.RemoveMismatches = sample.Comparison.ContradictsMismatches()
	if !design.IsDirectionKnown {
		revision.ReverseSequences, err = agreement.IsReversed(ctx, design, &sample.Validated)
	}
	return revision, err
}

// openBatch lists the chips and determines their type and shape. scanPaths is nil unless they are files.
func openBatch(ctx context.Context, input Input, options Options) (batch Batch, info chipInfo, scanPaths []string, err error) {
	batch, info = input.Batch, chipInfo{chipType: options.ChipType}
	if batch.Open == nil {
		var list *ChipList
		if list, scanPaths, err = listChips(ctx, input, options); err != nil {
			return batch, info, nil, err
		}
		batch, info.chipType = list.Batch, cmp.Or(list.ChipType, options.ChipType)
	}
	if len(batch.Names) == 0 {
		return batch, info, nil, NewOptionError("no chips were given")
	}
	batch, info.columns, info.rows = applyChipType(batch, options), batch.Columns, batch.Rows
	if batch.Columns != 0 || batch.Rows != 0 {
		if err := chip.CheckShape(batch.Columns, batch.Rows); err != nil {
			return batch, info, nil, err
		}
	}
	if scanPaths != nil || !batch.IsRaw() {
		return batch, info, scanPaths, nil
	}
	sample, err := pipeline.ReadSample(ctx, &batch, options.SkipBad, new(chip.ValidatedScan).Validate)
	if err != nil {
		return batch, info, nil, err
	}
	info.chipType, info.cellCount = sample.Type, len(sample.Values)
	if info.columns == 0 {
		info.columns, info.rows = sample.Columns, sample.Rows
	}
	return batch, info, nil, nil
}

// runUntilCanceled returns early if ctx is canceled. step keeps running, so it must need no cleanup.
func runUntilCanceled[T any](ctx context.Context, step func() (T, error)) (zero T, err error) {
	var result T
	select {
	case err := <-parallel.Go(func() (err error) { result, err = step(); return err }):
		return result, err
	case <-ctx.Done():
		return zero, context.Cause(ctx)
	}
}
