package goengine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"psaa/goengine/affy/annotation"
	"psaa/goengine/affy/lookup"
	"psaa/goengine/affy/rpackage"
	"psaa/goengine/background"
	"psaa/goengine/chip"
	"psaa/goengine/genes"
	"psaa/goengine/simulate"
)

// AnnotationInput describes a chip type. If it is empty, the chips' type selects annotation packages.
type AnnotationInput struct {
	annotation.Input
	// Parsed is a result of ResolveAnnotation, in place of the other sources of probes. It is not modified.
	Parsed *chip.Annotation
	// Cells is an alternative to Input.Grouping that needs no chip shape.
	Cells *CellGrouping

	Packages   []string `json:"packages"`    // directories to search for packages
	RLibraries []string `json:"r_libraries"` // searched last; nil to discover them
	CDFName    string   `json:"cdfname"`     // a custom CDF or a pd package
	Target     string   `json:"target"`      // the summarization level of a pd package
	// LookupType selects the packages if the scans state no type.
	LookupType string `json:"lookup_type"`
	// FindMissing takes the probe sets from the chip type's package, if there is one, although a probe table is given.
	FindMissing bool `json:"find_missing"`
	// OmitBackgroundSets limits the rows of a pd package to those of oligo's pm.
	OmitBackgroundSets bool `json:"omit_background_sets"`
	// DisableLookup prevents all access to package directories and to the cache.
	DisableLookup bool

	Subset []string `json:"subset"` // the probe sets, or at LevelGene the genes, to keep; empty for all
	// Genes maps probe sets to genes, in place of the chip type's .db package.
	Genes annotation.File
}

// CellGrouping is an R cdf environment, with one element per probe in each slice.
type CellGrouping struct {
	Source string
	Sets   []string
	PM, MM []int32 // 0-based cell indices, negative for none; if MM is nil, the layout determines the MMs
}

// chipInfo is what the scans declare about their type. Unknown fields are zero.
type chipInfo struct {
	chipType      string
	columns, rows int
	cellCount     int // of a scan without a shape
}

// annotationSource is an AnnotationInput whose Files include the packages that were found for it.
type annotationSource struct {
	AnnotationInput
	info     chipInfo
	packages lookup.Selection
	genes    geneLocator
	// missingSequences is the error of an optional search for the chip type's sequences, or nil.
	missingSequences *lookup.NotFoundError
}

// ResolveAnnotation returns the annotation that Open would read, before subsetting and grouping
// by gene, and its genes, which are nil if there is no source. Unknown arguments are zero.
func ResolveAnnotation(ctx context.Context, input AnnotationInput, chipType string, columns, rows int, options Options) (*chip.Annotation, *genes.Map, error) {
	if err := options.Validate(); err != nil {
		return nil, nil, err
	}
	source, err := input.locatePackages(chipInfo{chipType: cmp.Or(chipType, options.ChipType), columns: columns, rows: rows}, options)
	if err != nil {
		return nil, nil, err
	}
	var geneMap *genes.Map
	parsed, err := runUntilCanceled(ctx, func() (*chip.Annotation, error) {
		parsed, err := source.readProbes()
		if err != nil {
			return nil, err
		}
		geneSource, err := source.genes.locate()
		if err == nil {
			geneMap, err = genes.Read(geneSource)
		} else if isNotFound(err) && options.Level != LevelGene && !source.genes.isExplicit() {
			err = nil
		}
		return parsed, err
	})
	if err != nil {
		return nil, nil, err
	}
	return parsed, geneMap, nil
}

func isNotFound(err error) bool {
	_, found := errors.AsType[*lookup.NotFoundError](err)
	return found
}

func (in AnnotationInput) hasRole(roles ...annotation.Role) bool {
	return slices.ContainsFunc(roles, func(role annotation.Role) bool { _, exists := in.Files[role]; return exists })
}

// getPackageName returns the name of the first package among the files, or "".
func (in AnnotationInput) getPackageName() string {
	for _, role := range []annotation.Role{annotation.RoleCDF, annotation.RoleProbes} {
		if file, exists := in.Files[role]; exists && rpackage.IsPackage(file) {
			return rpackage.GetName(file.Path)
		}
	}
	return ""
}

// listQueries returns the package searches in order of preference.
// A package that the user passes identifies its related packages better than the chip type does.
func (in AnnotationInput) listQueries(info chipInfo) []lookup.Query {
	queries := []lookup.Query{{
		ChipType: cmp.Or(info.chipType, in.LookupType), CDFName: in.CDFName, Target: in.Target,
		Directories: in.Packages, RLibraries: in.RLibraries,
	}}
	queries[0].IsSimulated = queries[0].ChipType == simulate.ChipType
	if packageName := in.getPackageName(); packageName != "" && in.CDFName == "" {
		queries = append(queries, queries[0])
		queries[0].CDFName = packageName
	}
	return queries
}

func (in AnnotationInput) newGeneLocator(info chipInfo) geneLocator {
	return geneLocator{file: in.Genes, queries: in.listQueries(info), isLookupDisabled: in.DisableLookup}
}

// locatePackages adds the packages for the probe sets and sequences that the input lacks.
func (in AnnotationInput) locatePackages(info chipInfo, options Options) (*annotationSource, error) {
	source := &annotationSource{AnnotationInput: in, info: info, genes: in.newGeneLocator(info)}
	queries, packageName := source.genes.queries, in.getPackageName()
	source.packages.Name = lookup.GetNames(cmp.Or(queries[0].CDFName, queries[0].ChipType)).Stem
	if in.Parsed != nil {
		return source, nil
	}
	hasSets := in.Grouping != nil || in.Cells != nil || in.hasRole(annotation.RoleCDF, annotation.RolePGF, annotation.RoleBPMAP)
	hasSequences := in.Probes != nil || in.hasRole(annotation.RoleProbes, annotation.RolePGF, annotation.RoleBPMAP, annotation.RoleFASTA)
	isNamed := in.CDFName != "" || in.Target != ""
	needs := lookup.Needs{
		Sets:      !hasSets && (!hasSequences || isNamed || in.FindMissing),
		Sequences: !hasSequences && options.getModelEntry().isSequenceBased,
	}
	if strings.HasPrefix(packageName, "pd.") { // it has both
		source.packages.Name = packageName
	} else if !in.DisableLookup && needs != (lookup.Needs{}) {
		isRequired := isNamed || !hasSequences && (!hasSets || in.FindMissing)
		if err := source.addPackages(queries, needs, isRequired); err != nil {
			return nil, err
		}
	}
	if in.Target != "" && source.getPackageName() == "" {
		return nil, NewOptionError("target is %q, but it applies only to a pd package", in.Target)
	}
	return source, nil
}

func (s *annotationSource) addPackages(queries []lookup.Query, needs lookup.Needs, isRequired bool) error {
	selection, err := findFirst(queries, func(query lookup.Query) (lookup.Selection, error) { return lookup.FindProbes(query, needs) })
	switch {
	case isNotFound(err) && !isRequired:
		if needs.Sequences {
			s.missingSequences, _ = errors.AsType[*lookup.NotFoundError](err)
		}
		return nil
	case err != nil:
		return err
	case !needs.Sequences && selection.CDF == "": // only a probe package has the sets
		if !isRequired {
			return nil
		}
		if s.Probes != nil || s.hasRole(annotation.RoleProbes) {
			selection.CDF, selection.Probes = selection.Probes, ""
		}
	}
	files := map[annotation.Role]annotation.File{}
	maps.Copy(files, s.Files)
	for role, path := range map[annotation.Role]string{annotation.RoleCDF: selection.CDF, annotation.RoleProbes: selection.Probes} {
		if path != "" {
			files[role] = annotation.File{Path: path}
		}
	}
	s.Files, s.packages = files, selection
	return nil
}

// addPackageAdvice extends an error about missing sequences with the package that has them.
func (s *annotationSource) addPackageAdvice(err error) error {
	missing := s.missingSequences
	if missing == nil || !missing.IsFetchable() || !errors.Is(err, background.ErrUnsupportedDesign) {
		return err
	}
	return fmt.Errorf("%w; the sequences are also in the package %s, which %s downloads", err, missing.Packages[0], missing.FormatCommand())
}

// findFirst returns the result of the first query whose packages exist, or else the first query's error.
func findFirst[T any](queries []lookup.Query, find func(lookup.Query) (T, error)) (result T, firstErr error) {
	for _, query := range queries {
		result, err := find(query)
		if !isNotFound(err) {
			return result, err
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return result, firstErr
}

func (s *annotationSource) readProbes() (_ *chip.Annotation, err error) {
	if s.Parsed != nil {
		return s.Parsed, nil
	}
	input, columns, rows := s.Input, s.info.columns, s.info.rows
	if columns == 0 && s.info.cellCount > 0 {
		columns, err = computeSquareSide(s.info.cellCount)
		rows = columns
	}
	if cells := s.Cells; cells != nil {
		if err != nil {
			return nil, err
		}
		if input.Grouping, err = annotation.NewGrouping(cells.Source, cells.Sets, cells.PM, cells.MM, columns); err != nil {
			return nil, err
		}
	}
	input.PackageOptions.Target, input.PackageOptions.OmitBackgroundSets = s.Target, s.OmitBackgroundSets
	input.PackageOptions.Columns, input.PackageOptions.Rows = columns, rows
	return annotation.Read(input)
}

// listPaths returns the paths of the annotation's files, with the data files of package directories.
func (in AnnotationInput) listPaths() []string {
	paths := listDataFiles(in.Genes.Path)
	for _, file := range in.Files {
		paths = append(paths, listDataFiles(file.Path)...)
	}
	return paths
}

func (i chipInfo) getCellCount() int { return max(i.columns*i.rows, i.cellCount) }
