package goengine

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/genes"
	"psaa/goengine/internal/cache"
	"psaa/goengine/internal/fileio"
)

// designLoader builds the design of an annotation source, or reads it from the cache.
type designLoader struct {
	source     *annotationSource
	options    Options
	geneSource genes.Source // only at LevelGene
	store      *cache.Store
	key        *cache.Key
	// isShapeOptional accepts any shape that contains the probes, if neither the chips nor the annotation state one.
	isShapeOptional bool
}

func newDesignLoader(source *annotationSource, options Options) (l *designLoader, err error) {
	l = &designLoader{source: source, options: options, store: source.openStore()}
	if options.Level == LevelGene {
		if l.geneSource, err = source.genes.locate(); err != nil {
			return nil, err
		}
	}
	l.key = l.computeKey()
	return l, nil
}

// loadEngine returns an engine without a model.
func (l *designLoader) loadEngine(ctx context.Context) (*Engine, error) {
	return runUntilCanceled(ctx, func() (*Engine, error) {
		design, columns := new(chip.Design), geneColumns{}
		transfer := func(c *cache.Codec) {
			design.Transfer(c)
			columns.transfer(c)
		}
		err := l.store.Memoize(l.key, transfer, func() (err error) {
			if err := l.checkMemory(); err != nil {
				return err
			}
			design, columns, err = l.buildDesign()
			collectGarbage(l.source.info.getCellCount())
			return err
		})
		if err != nil {
			return nil, err
		}
		engine := newEngine(design, l.options)
		engine.geneColumns, engine.store = columns, l.store
		return engine, nil
	})
}

// checkMemory estimates the number of probes from the size of the files, before they are read.
func (l *designLoader) checkMemory() error {
	const plainBytesPerProbe, compressedBytesPerProbe = 58, 15
	probeCount, cellCount := int64(0), l.source.info.getCellCount()
	for _, path := range l.source.listPaths() {
		info, err := os.Stat(path)
		switch {
		case err != nil:
		case slices.Contains([]string{".gz", ".zip", ".bz2", ".xz", ".rda"}, strings.ToLower(filepath.Ext(path))):
			probeCount = max(probeCount, info.Size()/compressedBytesPerProbe)
		default:
			probeCount = max(probeCount, info.Size()/plainBytesPerProbe)
		}
	}
	probeCount = min(probeCount, int64(cellCount))
	fitBytes := l.options.estimateMemory(TaskFit, cellCount, int(probeCount)).getMinimum()
	return checkMemory(max(runtimeBytes+annotationBytesPerProbe*probeCount, fitBytes), cellCount)
}

func (l *designLoader) buildDesign() (*chip.Design, geneColumns, error) {
	parsed, err := l.source.readProbes()
	if err != nil {
		return nil, geneColumns{}, err
	}
	collectGarbage(l.source.info.getCellCount())
	annotation := *parsed // regrouping replaces the slices of this copy
	var geneMap *genes.Map
	if l.options.Level == LevelGene {
		if geneMap, err = genes.Read(l.geneSource); err == nil {
			geneMap, err = geneMap.Regroup(&annotation)
		}
		if err != nil {
			return nil, geneColumns{}, err
		}
	}
	if len(l.source.Subset) > 0 {
		if unknown := annotation.KeepSets(l.source.Subset); len(unknown) > 0 {
			return nil, geneColumns{}, NewOptionError("subset names %s, which %s does not have at level %s",
				fileio.FormatList(unknown), annotation.Source, l.options.Level)
		}
	}
	columns, rows, err := l.resolveShape(&annotation)
	if err != nil {
		return nil, geneColumns{}, err
	}
	design, err := chip.NewDesign(&annotation, columns, rows, l.options.Mismatches)
	if err != nil || geneMap == nil {
		return design, geneColumns{}, err
	}
	return design, newGeneColumns(geneMap, design), nil
}

// resolveShape returns the scans' shape, or else the annotation's, or else a square.
func (l *designLoader) resolveShape(annotation *chip.Annotation) (columns, rows int, err error) {
	switch info := l.source.info; {
	case info.columns > 0:
		return info.columns, info.rows, nil
	case annotation.Columns > 0:
		return annotation.Columns, annotation.Rows, nil
	case info.cellCount > 0:
		side, err := computeSquareSide(info.cellCount)
		return side, side, err
	case !l.isShapeOptional:
		return 0, 0, NewOptionError("corrected or prepared chips need columns and rows, since %s does not state them", annotation.Source)
	}
	for _, probe := range slices.Concat(annotation.Probes, annotation.Ungrouped) {
		columns, rows = max(columns, int(max(probe.PM.X, probe.MM.X))+1), max(rows, int(max(probe.PM.Y, probe.MM.Y))+1)
	}
	return columns, rows, nil
}
