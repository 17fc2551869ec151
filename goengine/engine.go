// Package goengine is the entry point of all of psaa's front ends:
//
//	engine, batch, err := goengine.Open(ctx, goengine.Input{Paths: paths}, goengine.DefaultOptions(), nil)
//	summary, err := engine.Run(ctx, goengine.Request{Task: goengine.TaskExpression, Batch: batch, Emit: emit})
//
// Memory does not grow with the number of chips, and results do not depend on the number of threads.
package goengine

import (
	"context"
	"fmt"
	"sync"

	"psaa/goengine/affy/lookup"
	"psaa/goengine/background"
	"psaa/goengine/chip"
	"psaa/goengine/detection"
	"psaa/goengine/internal/agreement"
	"psaa/goengine/internal/cache"
)

// Version is the version of the engine and of every front end.
const Version = "0.99.1"

// Engine is a chip type prepared for one model. It is immutable, and serves any number of concurrent runs.
type Engine struct {
	design   *chip.Design
	options  Options
	model    correctorFactory // nil if the engine accepts no raw chips
	detector func() *detection.Detector
	checker  func() *agreement.Checker
	store    *cache.Store // nil if there is no cache

	packages    lookup.Selection
	genes       geneLocator
	geneColumns geneColumns // only at LevelGene
	isSubset    bool
}

// newEngine returns an engine without a model.
func newEngine(design *chip.Design, options Options) *Engine {
	return (&Engine{options: options}).withDesign(design)
}

// withDesign returns a copy of e for another design with the same sets.
func (e *Engine) withDesign(design *chip.Design) *Engine {
	engine := *e
	engine.design = design
	engine.detector = sync.OnceValue(func() *detection.Detector { return detection.NewDetector(design) })
	engine.checker = sync.OnceValue(func() *agreement.Checker { return agreement.NewChecker(design) })
	return &engine
}

// withSource returns a copy of e with the results of a package search, which are not memoized.
func (e *Engine) withSource(source *annotationSource) *Engine {
	engine := *e
	engine.packages, engine.genes, engine.isSubset = source.packages, source.genes, len(source.Subset) > 0
	return &engine
}

// prepareModel does the model's work that depends only on the chip type.
func (e *Engine) prepareModel(ctx context.Context, progress Progress) (err error) {
	entry := e.options.getModelEntry()
	if entry.isSequenceBased {
		if e.design.Length == 0 {
			return fmt.Errorf("%w: %s needs probe sequences and %s has none; add the chip's probe table or probe FASTA, or use the model rma or none",
				background.ErrUnsupportedDesign, entry.name, e.design.Source)
		}
		progress.begin("probes", 0)
	}
	if err := checkMemory(e.estimateMemory(TaskFit).getMinimum(), e.design.CellCount()); err != nil {
		return err
	}
	defer limitGarbage(e.design.CellCount())()
	defer collectGarbage(e.design.CellCount())
	e.model, err = e.loadModel(ctx)
	return err
}

// GetDesign returns the chip type, which must not be modified.
func (e *Engine) GetDesign() *chip.Design { return e.design }

// GetPackages returns the packages that were found by search. Its Name is set even if there are none.
func (e *Engine) GetPackages() lookup.Selection { return e.packages }

// GetOptions returns the options that were passed to Open.
func (e *Engine) GetOptions() Options { return e.options }

// hasEstimate reports whether the model estimates a background for each probe.
func (e *Engine) hasEstimate() bool { return e.options.getModelEntry().isSequenceBased }
