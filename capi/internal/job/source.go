package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"psaa/goengine"
	"psaa/goengine/affy/annotation"
	"psaa/goengine/affy/lookup"
	"psaa/goengine/chip"
)

// sourceOptions describe the in-memory inputs of a task on chips.
type sourceOptions struct {
	// These describe the matrix "chips".
	Columns   int  `json:"columns"`
	Rows      int  `json:"rows"`
	Corrected bool `json:"corrected"`
	Prepared  bool `json:"prepared"`

	// These name the inputs "probes" and "grouping" in messages.
	ProbesSource   string `json:"probes_source"`
	GroupingSource string `json:"grouping_source"`

	FetchFunction string `json:"fetch_function"`
}

// chipSource is the argument of goengine.Open, as decoded from a job's inputs.
type chipSource struct {
	input   goengine.Input
	options goengine.Options
	// fetchFunction is the caller's name for `psaa fetch`, for the error about a missing package.
	fetchFunction string
}

// decodeSource reads the inputs and options that all tasks on chips share. The task's own options go to targets.
func decodeSource(t task, targets ...any) (source chipSource, err error) {
	var options sourceOptions
	input, in := &source.input, t.inputs
	if source.options, err = in.decodeEngineOptions(append(targets, &options, &input.Annotation)...); err != nil {
		return source, err
	}
	if in.getTable("files") != nil {
		input.Paths, input.Names = in.getColumn("files", "path").Text, in.getColumn("files", "name").Text
	} else {
		names := in.getColumn("chips", "name").Text
		input.Batch = goengine.Batch{
			Names: names, Open: (&matrixReader{buffers: t.buffers, chipCount: len(names)}).openChip,
			Columns: options.Columns, Rows: options.Rows, Corrected: options.Corrected, Prepared: options.Prepared,
		}
	}
	input.OtherInputs, source.fetchFunction = in.listPaths(), options.FetchFunction
	return source, addAnnotationTables(&input.Annotation, in, options)
}

func (s chipSource) open(ctx context.Context, t task, outputs ...string) (*goengine.Engine, goengine.Batch, error) {
	s.input.Outputs = outputs
	engine, batch, err := goengine.Open(ctx, s.input, s.options, t.progress)
	if notFound, ok := errors.AsType[*lookup.NotFoundError](err); ok && s.fetchFunction != "" {
		err = rewordedError{err, notFound.FormatMessage(fmt.Sprintf("%s(%q)", s.fetchFunction, notFound.FetchTarget))}
	}
	return engine, batch, err
}

// rewordedError replaces the message of an error and keeps its kind.
type rewordedError struct {
	cause   error
	message string
}

func (e rewordedError) Error() string { return e.message }
func (e rewordedError) Unwrap() error { return e.cause }

func addAnnotationTables(target *goengine.AnnotationInput, in *inputs, options sourceOptions) error {
	target.Files = map[annotation.Role]annotation.File{}
	for _, column := range in.columns {
		if column.Table != "annotation" {
			continue
		}
		role, file := annotation.Role(column.Name), annotation.File{Path: "the input " + column.Name, Data: column.Bytes}
		if len(column.Text) == 1 {
			file.Path = column.Text[0]
		} else if column.Bytes == nil {
			return newRequestError("the annotation column %q must be one path, or bytes", role)
		}
		switch {
		case role == "genes":
			target.Genes = file
		case slices.Contains(annotation.Roles, role):
			target.Files[role] = file
		default:
			return newRequestError("there is no annotation column %q; the columns are genes and %v", role, annotation.Roles)
		}
	}
	if target.Probes = in.getTable("probes"); target.Probes != nil {
		target.Probes.Name = cmp.Or(options.ProbesSource, "the probe table")
	}
	if in.getTable("grouping") != nil {
		target.Cells = &goengine.CellGrouping{
			Source: cmp.Or(options.GroupingSource, "the grouping"), Sets: in.getColumn("grouping", "probeset").Text,
			PM: in.getColumn("grouping", "pm").Ints, MM: in.getColumn("grouping", "mm").Ints,
		}
	}
	target.ControlSets, target.ControlRows = in.getColumn("controls", "probeset").Text, in.getColumn("controls", "row").Ints
	for _, flag := range in.getColumn("controls", "chosen").Ints {
		target.ControlMask = append(target.ControlMask, flag == 1)
	}
	return nil
}

// matrixReader reads the matrix "chips", which the caller passes whole or in chunks of columns.
type matrixReader struct {
	buffers     *bufferExchange
	chipCount   int
	chunk       Matrix
	firstColumn int // of chunk
}

// openChip reads a whole matrix in place. It copies the column of a chunk,
// because the caller reuses the chunk while its chips are still being processed.
func (r *matrixReader) openChip(ctx context.Context, index int) (_ goengine.Loader, err error) {
	if index < r.firstColumn || index >= r.firstColumn+r.chunk.ColumnCount {
		r.firstColumn = index
		request := BufferRequest{Name: chipsBuffer, ColumnCount: r.chipCount - index, FirstColumn: index}
		if r.chunk, err = r.buffers.acquire(ctx, request); err != nil {
			return nil, err
		}
		if r.chunk.ColumnCount > request.ColumnCount {
			return nil, newRequestError("the matrix chips has %d columns for %d names", index+r.chunk.ColumnCount, r.chipCount)
		}
	}
	values := r.chunk.getColumn(index - r.firstColumn)
	if r.chunk.ColumnCount < r.chipCount {
		values = slices.Clone(values)
	}
	return func(scan *chip.Intensities) error {
		*scan = chip.Intensities{Values: values}
		return nil
	}, nil
}
