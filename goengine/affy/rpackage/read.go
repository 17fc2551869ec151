package rpackage

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio"
	"psaa/goengine/internal/rdata"
)

// ErrInvalidTarget marks a value of Options.Target that the package does not have.
var ErrInvalidTarget = errors.New("invalid target")

// Options are the settings of Read. The zero value is valid.
type Options struct {
	// Target is the level of a pd package's sets, as in oligo. The default is core, where the package has it.
	Target string
	// Columns and Rows are the shape of the chips, if known. A cdf package that does not state its shape needs them.
	Columns, Rows int
	// OmitBackgroundSets leaves a pd package's bgfeature table out of the sets, as oligo's pm does and its rma does not.
	OmitBackgroundSets bool
}

// Read returns the annotation in a cdf, probe or pd package. Its Source is the package's name.
// Options.Target applies only to pd packages.
func Read(file File, options Options) (*chip.Annotation, error) {
	p, err := Open(file)
	if err != nil {
		return nil, err
	}
	annotation, err := p.readAnnotation(options)
	if err != nil {
		return nil, p.WrapError(err)
	}
	return annotation, nil
}

func (p *Package) readAnnotation(options Options) (*chip.Annotation, error) {
	if database, exists := p.FindDatabase(); exists {
		return p.readPlatformDesign(database, options)
	}
	main, objects, err := p.readMainObject()
	if err != nil {
		return nil, err
	}
	annotation := &chip.Annotation{Source: cmp.Or(p.Name, cloneName(main.Name))}
	if main.Value.GetType() == rdata.List {
		return annotation, addProbeFrame(annotation, main.Value)
	}
	if err := setCDFShape(annotation, objects, options); err != nil {
		return nil, err
	}
	return annotation, addCDFSets(annotation, main.Value)
}

// readMainObject returns the cdf environment or probe data frame of the package, and all its objects.
func (p *Package) readMainObject() (main rdata.Element, objects []rdata.Element, err error) {
	if objects, err = p.readObjects(func(string) bool { return true }); err != nil {
		return main, nil, err
	}
	var allNames, candidateNames []string
	for _, object := range objects {
		allNames = append(allNames, fileio.Quote(object.Name))
		isCDF := object.Value.GetType() == rdata.Environment && object.Value.GetElement("NCOL") == nil
		isFrame := object.Value.GetType() == rdata.List && object.Value.GetAttribute("row.names") != nil
		if isCDF || isFrame {
			if main = object; object.Name == p.Name {
				return main, objects, nil
			}
			candidateNames = append(candidateNames, fileio.Quote(object.Name))
		}
	}
	switch {
	case len(candidateNames) > 1:
		err = fmt.Errorf("it has several environments or data frames (%s); save the required one in an .rda file of its own",
			fileio.FormatList(candidateNames))
	case len(candidateNames) == 0:
		err = fmt.Errorf("it has no cdf environment, probe data frame or pd database (its data sets: %s); pass a whole cdf, probe or pd package",
			cmp.Or(fileio.FormatList(allNames), "none"))
	}
	return main, objects, err
}

// cloneName copies a name out of the serialized content, so that the content can be freed, and makes it valid UTF-8.
func cloneName(name string) string { return strings.Clone(strings.ToValidUTF8(name, "?")) }

var errTooManyProbes = fmt.Errorf("the number of probes exceeds the limit of %d", chip.MaxProbes)

// getPosition converts a cell number that counts from 1, as in R, to a position.
func getPosition(cellNumber, columnCount int) chip.Position {
	return chip.Position{X: int32((cellNumber - 1) % columnCount), Y: int32((cellNumber - 1) / columnCount)}
}
