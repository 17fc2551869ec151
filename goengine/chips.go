package goengine

import (
	"context"
	"fmt"
	"math"

	"psaa/goengine/affy/cel"
	"psaa/goengine/chip"
	"psaa/goengine/internal/parallel"
	"psaa/goengine/internal/pipeline"
)

type (
	// Batch is a list of chips that are read once each, on demand.
	Batch = pipeline.Batch
	// Loader reads one chip of a Batch.
	Loader = pipeline.Loader
)

// ChipList is a batch of CEL files whose headers have been checked.
type ChipList struct {
	Batch
	Paths    []string     // by chip
	Headers  []cel.Header // by chip; zero for an unreadable file
	ChipType string       // the most frequent type in the headers; may be empty
}

// ListChips expands input.Paths and reads the headers, so that mixed chip types are an error before a run starts.
func ListChips(ctx context.Context, input Input, options Options) (*ChipList, error) {
	list, _, err := listChips(ctx, input, options)
	return list, err
}

// listChips also returns the paths of all scans, including those that options.ChipType excludes.
func listChips(ctx context.Context, input Input, options Options) (list *ChipList, paths []string, err error) {
	list, paths = new(ChipList), input.Paths
	names := input.Names
	switch {
	case len(paths) == 0:
		return nil, nil, NewOptionError("no CEL files were given")
	case names == nil:
		if paths, list.Warnings, err = cel.List(paths); err != nil {
			return nil, nil, err
		}
		names = cel.GetChipNames(paths)
	case len(names) != len(paths):
		return nil, nil, NewOptionError("there are %d names for %d files", len(names), len(paths))
	}
	headers, errs := make([]cel.Header, len(paths)), make([]error, len(paths))
	err = parallel.RunBlocks(ctx, options.Threads, len(paths), 1, func(_, i, _ int) error {
		headers[i], errs[i] = cel.ReadHeader(cel.File{Path: paths[i]})
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	if list.Columns, list.Rows, err = CheckHeaders(names, headers, errs, options); err != nil {
		return nil, nil, err
	}
	types := pipeline.Groups{}
	for i, header := range headers {
		if options.IsSelectedType(header.Type) {
			list.Paths, list.Names = append(list.Paths, paths[i]), append(list.Names, names[i])
			list.Headers = append(list.Headers, header)
			types.Add(header.Type, names[i])
		}
	}
	list.ChipType = types.GetMostFrequent()
	list.Open = func(_ context.Context, index int) (Loader, error) {
		return func(scan *chip.Intensities) error { return cel.Read(cel.File{Path: list.Paths[index]}, scan) }, nil
	}
	return list, paths, nil
}

// IsSelectedType reports whether o.ChipType selects a chip whose header has chipType, which may be empty.
func (o Options) IsSelectedType(chipType string) bool {
	return o.ChipType == "" || chipType == "" || cel.Header{Type: chipType}.HasType(o.ChipType)
}

// CheckHeaders returns the shape of the selected chips, or an error if they cannot be one batch.
// Each chip has a header, or else the error from reading it.
func CheckHeaders(names []string, headers []cel.Header, errs []error, options Options) (columns, rows int, err error) {
	if err := pipeline.CheckErrors(names, errs, options.SkipBad); err != nil {
		return 0, 0, err
	}
	types, excludedTypes, shapes := pipeline.Groups{}, pipeline.Groups{}, pipeline.Groups{}
	for i, header := range headers {
		switch {
		case errs[i] != nil:
		case options.IsSelectedType(header.Type):
			columns, rows = header.Columns, header.Rows
			types.Add(header.Type, names[i])
			shapes.Add(fmt.Sprintf("%d columns by %d rows", columns, rows), names[i])
		default:
			excludedTypes.Add(header.Type, names[i])
		}
	}
	switch {
	case len(shapes) == 0:
		return 0, 0, fmt.Errorf("%w: chip_type is %q, and the chips are of type %s", chip.ErrChipTypeMismatch, options.ChipType, excludedTypes)
	case len(shapes) > 1 && len(types) > 1:
		return 0, 0, fmt.Errorf("%w: the chips are of several types and sizes: %s; %s", chip.ErrChipTypeMismatch, types, pipeline.SelectTypeHint)
	case len(shapes) > 1:
		return 0, 0, fmt.Errorf("%w: the chips are of several sizes: %s; process each size on its own", chip.ErrChipTypeMismatch, shapes)
	}
	return columns, rows, types.CheckSingleType(options.AllowMixedTypes)
}

// applyChipType returns a batch that excludes the chips of other types than options.ChipType, and assigns it to chips without a type.
func applyChipType(batch Batch, options Options) Batch {
	open := batch.Open
	batch.Open = func(ctx context.Context, index int) (Loader, error) {
		load, err := open(ctx, index)
		return func(scan *chip.Intensities) error {
			switch err := load(scan); {
			case err != nil:
				return err
			case !options.IsSelectedType(scan.Type):
				return pipeline.ErrExcluded
			case scan.Type == "":
				scan.Type = options.ChipType
			}
			return nil
		}, err
	}
	return batch
}

// computeSquareSide returns the side of a square chip with cellCount cells.
func computeSquareSide(cellCount int) (int, error) {
	side := int(math.Sqrt(float64(cellCount)))
	if side*side != cellCount {
		return 0, NewOptionError("the matrix has %d rows, which is not a square chip's number of cells; it needs a row for every cell, and the chip's shape if that is not square", cellCount)
	}
	return side, nil
}
