package goengine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"psaa/goengine/affy"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/affy/cel"
	"psaa/goengine/background"
	"psaa/goengine/chip"
	"psaa/goengine/internal/agreement"
	"psaa/goengine/internal/parallel"
	"psaa/goengine/internal/pipeline"
	"psaa/goengine/table"
)

// Inspection describes files, and whether the annotation among them fits the chips among them.
type Inspection struct {
	// Files has one row per file: file, kind, compression, chip_type, columns, rows, scan_date, probes, sets,
	// r2_sequence, r2_sets, fits_annotation (yes or no) and problem.
	Files      *table.Table
	ErrorCount int      // files that could not be read
	Notes      []string // about the annotation
}

type inspectedFile struct {
	affy.Description
	path                   string
	sequenceR2, groupingR2 float64
	fitsAnnotation         string
	err                    error
}

// Inspect reads each file completely. An unreadable file is a row of the result, not an error.
// Formats are detected by content, except that the path controlsPath, if any, is a list of controls.
func Inspect(ctx context.Context, paths []string, controlsPath string, threads int) (*Inspection, error) {
	files := make([]inspectedFile, len(paths))
	err := parallel.RunBlocks(ctx, threads, len(paths), 1, func(_, i, _ int) error {
		files[i] = inspectedFile{path: paths[i], sequenceR2: math.NaN(), groupingR2: math.NaN()}
		files[i].Description, files[i].err = affy.Describe(cel.File{Path: paths[i]})
		if paths[i] == controlsPath {
			files[i].Role = annotation.RoleControls
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	inspection := &Inspection{Files: table.New("files")}
	for _, file := range files {
		if file.err != nil {
			inspection.ErrorCount++
		}
	}
	parsed, err := readInspectedAnnotation(files)
	if err != nil {
		inspection.Notes = []string{"The chips were not compared with the annotation: " + err.Error()}
	} else if parsed != nil {
		inspection.Notes = parsed.Notes
		engine := compareChips(ctx, parsed, files, threads)
		// A revision from a chip that the annotation does not fit would mislead.
		if engine != nil && !slices.ContainsFunc(files, func(f inspectedFile) bool { return f.fitsAnnotation == "no" }) {
			inspection.Notes = engine.design.Notes
		}
	}
	for _, file := range files {
		inspection.Files.Append(file.getRow()...)
	}
	return inspection, context.Cause(ctx)
}

func (f *inspectedFile) isChip() bool { return f.err == nil && f.Role == "" && f.Columns > 0 }

// readInspectedAnnotation returns nil if there is no annotation, or no other file to compare it with.
func readInspectedAnnotation(files []inspectedFile) (*chip.Annotation, error) {
	byRole := map[annotation.Role]annotation.File{}
	for _, file := range files {
		if file.Role == "" || file.err != nil {
			continue
		}
		if other, exists := byRole[file.Role]; exists {
			return nil, fmt.Errorf("%s and %s are of one kind; pass one at a time", other.Path, file.path)
		}
		byRole[file.Role] = annotation.File{Path: file.path}
	}
	if len(byRole) == 0 || len(files) == 1 {
		return nil, nil
	}
	return annotation.Read(annotation.Input{Files: byRole})
}

// compareChips applies the checks of a run, with the simplest model that the annotation supports.
// It returns the last engine that it opened, or nil.
func compareChips(ctx context.Context, parsed *chip.Annotation, files []inspectedFile, threads int) (engine *Engine) {
	var fitted pipeline.Chip
	for i := range files {
		file := &files[i]
		if !file.isChip() || ctx.Err() != nil {
			continue
		}
		if engine == nil || engine.design.CheckScanShape(file.Columns, file.Rows) != nil {
			fitted = pipeline.Chip{}
			engine, file.err = openSimplestModel(ctx, Input{Paths: []string{file.path}, Annotation: AnnotationInput{Parsed: parsed, DisableLookup: true}}, threads)
		}
		if file.err == nil {
			file.err = file.compare(engine, &fitted)
		}
		if file.err == nil {
			file.fitsAnnotation = "yes"
		} else if errors.Is(file.err, chip.ErrChipTypeMismatch) {
			file.fitsAnnotation = "no"
		}
	}
	return engine
}

func openSimplestModel(ctx context.Context, input Input, threads int) (*Engine, error) {
	options := DefaultOptions()
	options.Model, options.Threads, options.TrustAnnotation, options.SkipBad = ModelNM, threads, true, true
	engine, _, err := Open(ctx, input, options, nil)
	if errors.Is(err, background.ErrUnsupportedDesign) {
		options.Model = ModelNone
		engine, _, err = Open(ctx, input, options, nil)
	}
	if failure, ok := errors.AsType[*AllChipsFailedError](err); ok {
		return nil, failure.Err
	}
	return engine, err
}

func (f *inspectedFile) compare(engine *Engine, fitted *pipeline.Chip) error {
	if err := cel.Read(cel.File{Path: f.path}, &fitted.Scan); err != nil {
		return err
	}
	if err := fitted.Fit(engine.newPipelineConfig(), Batch{}); err != nil {
		return err
	}
	f.groupingR2 = agreement.ComputeGroupingR2(engine.design, fitted.PM)
	if fitted.Estimate != nil {
		f.sequenceR2 = fitted.Estimate.SequenceR2
	}
	return cmp.Or(fitted.Comparison.CheckCoordinates(fitted.Scan.Type), agreement.CheckFit(engine.design, fitted.Scan.Type, fitted.PM, fitted.Estimate))
}

func (f *inspectedFile) getRow() []table.Field {
	newCountField := func(name string, count int) table.Field {
		if count == 0 {
			return table.NewField(name, math.NaN())
		}
		return table.NewField(name, float64(count))
	}
	problem := ""
	if f.err != nil {
		problem = f.err.Error()
	}
	return []table.Field{
		table.NewField("file", f.path), table.NewField("kind", f.Format), table.NewField("compression", f.Compression),
		table.NewField("chip_type", f.Type), newCountField("columns", f.Columns), newCountField("rows", f.Rows),
		table.NewField("scan_date", f.ScanDate), newCountField("probes", f.ProbeCount), newCountField("sets", f.SetCount),
		table.NewField("r2_sequence", f.sequenceR2), table.NewField("r2_sets", f.groupingR2),
		table.NewField("fits_annotation", f.fitsAnnotation), table.NewField("problem", problem),
	}
}
