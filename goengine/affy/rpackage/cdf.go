package rpackage

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio"
	"psaa/goengine/internal/rdata"
)

// setCDFShape sets the shape from the package's dim object. The chips' shape has precedence
// if its cell count is the same: R derives positions from the chips, so nothing has ever
// checked that NROW and NCOL are in the right order.
func setCDFShape(annotation *chip.Annotation, objects []rdata.Element, options Options) error {
	annotation.Columns, annotation.Rows = options.Columns, options.Rows
	for _, object := range objects {
		columns, rows := object.Value.GetElement("NCOL").GetIndex(0), object.Value.GetElement("NROW").GetIndex(0)
		if columns < 0 || rows < 0 || columns*rows == options.Columns*options.Rows {
			continue
		}
		if options.Columns > 0 {
			return fmt.Errorf("%w: %s is for %d columns by %d rows, and the chips have %d by %d; use the packages of this chip type",
				chip.ErrChipTypeMismatch, annotation.Source, columns, rows, options.Columns, options.Rows)
		}
		annotation.Columns, annotation.Rows = columns, rows
	}
	if annotation.Columns == 0 {
		return errors.New("the cdf environment has no dim object with NCOL and NROW; pass the whole cdf package or its data file")
	}
	return chip.CheckShape(annotation.Columns, annotation.Rows)
}

// addCDFSets adds the probes of a cdf environment, which maps each set name to a matrix of PM and MM cell numbers.
func addCDFSets(annotation *chip.Annotation, environment *rdata.Object) error {
	matrices, probeCount := make(map[string]*rdata.Object, len(environment.GetElements())), 0
	for _, set := range environment.GetElements() {
		if set.Name == "" || set.Value.Len()%2 != 0 || !set.Value.IsNumeric() && set.Value.GetType() != rdata.Logical {
			return fmt.Errorf("%s in the cdf environment is not a numeric matrix with the columns pm and mm", fileio.Quote(set.Name))
		}
		matrices[cloneName(set.Name)] = set.Value
		if probeCount += set.Value.Len() / 2; probeCount > chip.MaxProbes {
			return errTooManyProbes
		}
	}
	annotation.Probes, annotation.MismatchesListed = make([]chip.Probe, 0, probeCount), true
	for _, name := range slices.Sorted(maps.Keys(matrices)) {
		if err := addCDFSet(annotation, name, matrices[name]); err != nil {
			return err
		}
	}
	return nil
}

func addCDFSet(annotation *chip.Annotation, name string, matrix *rdata.Object) error {
	rowCount, cellCount := matrix.Len()/2, annotation.Columns*annotation.Rows
	for row := range rowCount {
		pm, mm := matrix.GetIndex(row), matrix.GetIndex(rowCount+row)
		if math.IsNaN(matrix.GetNumber(row)) {
			continue // an MM without a PM
		}
		if pm < 1 || pm > cellCount || mm > cellCount {
			return fmt.Errorf("%w: set %s has the cells pm=%v and mm=%v, outside a chip of %d columns by %d rows", chip.ErrChipTypeMismatch,
				fileio.Quote(name), matrix.GetNumber(row), matrix.GetNumber(rowCount+row), annotation.Columns, annotation.Rows)
		}
		// As in affy's AffyRNAdeg, the rows of a set run from 5' to 3'.
		probe := chip.Probe{Set: name, PM: getPosition(pm, annotation.Columns), InterrogationPosition: int32(row + 1), HasPosition: true}
		if mm >= 1 {
			probe.MM, probe.HasMM = getPosition(mm, annotation.Columns), true
		}
		annotation.Probes = append(annotation.Probes, probe)
	}
	return nil
}
