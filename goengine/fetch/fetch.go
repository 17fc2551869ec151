// Package fetch downloads GEO series and the annotation packages of Bioconductor and
// BrainArray. It is the only package of the engine that uses the network.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"psaa/goengine/affy/cel"
	"psaa/goengine/affy/lookup"
	"psaa/goengine/internal/fileio"
	"psaa/goengine/table"
)

// ErrInvalidArgument marks an invalid target or option.
var ErrInvalidArgument = errors.New("invalid argument")

// Progress is called with the downloaded and the total size of one file at a time. totalBytes is -1 if it is unknown.
type Progress func(fileName string, doneBytes, totalBytes int64)

// Kinds and statuses of an Item.
const (
	KindChips   = "chips"   // a directory of scans
	KindSamples = "samples" // a sample sheet
	KindGenes   = "genes"   // a GEO platform table, for a chip type without a .db package
	KindPackage = "package"

	StatusDownloaded = "downloaded"
	StatusPresent    = "present"
)

// Item is a file or directory that the targets need.
type Item struct{ Kind, Name, ChipType, Path, Status string }

// Result lists what is on disk after a fetch.
type Result struct {
	Items    []Item
	Warnings []string
}

// GetTable returns the items as the table "files".
func (r *Result) GetTable() *table.Table {
	var kinds, names, chipTypes, paths, statuses []string
	for _, item := range r.Items {
		kinds, names, chipTypes = append(kinds, item.Kind), append(names, item.Name), append(chipTypes, item.ChipType)
		paths, statuses = append(paths, item.Path), append(statuses, item.Status)
	}
	return table.New("files", table.Text("kind", kinds), table.Text("name", names), table.Text("chip_type", chipTypes),
		table.Text("path", paths), table.Text("status", statuses))
}

// fetcher is the state of one call of Fetch.
type fetcher struct {
	options        Options
	cacheDirectory string
	client         *client
	bioconductor   *bioconductor
	brainArray     *brainArray
	result         Result
}

// Fetch downloads what targets need and is not on disk yet. A target is a GEO series accession,
// a chip type, a BrainArray or package name, or a source of CEL files.
func Fetch(ctx context.Context, targets []string, options Options, progress Progress) (*Result, error) {
	accessions, names, paths, err := classifyTargets(targets)
	if err != nil {
		return nil, err
	}
	f, err := newFetcher(options, progress)
	if err != nil {
		return nil, err
	}
	defer f.client.close()
	chipTypes, err := f.readChipTypes(paths)
	if err != nil {
		return nil, err
	}
	for _, accession := range accessions {
		if err := f.fetchSeries(ctx, accession); err != nil {
			return nil, fmt.Errorf("%s: %w", accession, err)
		}
	}
	for _, name := range append(names, chipTypes...) {
		if err := f.fetchAnnotation(ctx, name); err != nil {
			return nil, err
		}
	}
	return &f.result, nil
}

func newFetcher(options Options, progress Progress) (*fetcher, error) {
	f := &fetcher{client: newClient(progress)}
	var err error
	if f.options, err = options.resolve(); err != nil {
		return nil, err
	}
	if _, err := lookup.FindPackage(f.newQuery("")); err != nil { // a misspelled directory fails before any download
		return nil, err
	}
	f.bioconductor = &bioconductor{client: f.client, baseURL: f.options.BioconductorURL, release: f.options.BioconductorRelease}
	f.brainArray = &brainArray{baseURL: f.options.BrainArrayURL, version: f.options.BrainArrayVersion}
	f.cacheDirectory, err = lookup.GetCacheDirectory()
	return f, err
}

var (
	seriesPattern         = regexp.MustCompile(`^(?i)GSE[1-9]\d{0,8}$`)
	otherAccessionPattern = regexp.MustCompile(`^(?i)((GSE|GSM|GPL|GDS)\d*|E-[A-Z]{4}-\d+)$`)
	namePattern           = regexp.MustCompile(`^[A-Za-z0-9][\w .-]{0,98}$`)
)

// classifyTargets treats an accession as one even if a directory has its name, as it has after a first fetch.
func classifyTargets(targets []string) (accessions, names, paths []string, err error) {
	if len(targets) == 0 {
		return nil, nil, nil, fmt.Errorf("%w: no target; pass a GEO series accession, a chip type, a BrainArray name or CEL files", ErrInvalidArgument)
	}
	for _, target := range targets {
		_, statErr := os.Stat(target)
		name := strings.TrimSpace(target)
		switch accession := strings.TrimRight(name, `/\`); {
		case seriesPattern.MatchString(accession):
			accessions = append(accessions, strings.ToUpper(accession))
		case statErr == nil || cel.HasScanName(name) || !namePattern.MatchString(name):
			paths = append(paths, target)
		case otherAccessionPattern.MatchString(name):
			return nil, nil, nil, fmt.Errorf("%w: %s is not a GEO series accession such as GSE12654; for other data, download the CEL files and pass them to fetch their annotation",
				ErrInvalidArgument, name)
		default:
			names = append(names, name)
		}
	}
	return accessions, names, paths, nil
}

// readChipTypes returns the distinct types of the scans in sources.
func (f *fetcher) readChipTypes(sources []string) (chipTypes []string, err error) {
	if len(sources) == 0 {
		return nil, nil
	}
	paths, warnings, err := cel.List(sources)
	if err != nil {
		return nil, err
	}
	f.result.Warnings = append(f.result.Warnings, warnings...)
	groups, unreadablePaths, firstErr := groupScans(paths)
	if len(groups) == 0 {
		return nil, firstErr
	}
	if firstErr != nil {
		f.addWarning("The chip type of %d scans is unknown, since their headers are unreadable: %v.", len(unreadablePaths), firstErr)
	}
	if groups, err = f.selectGroups(groups); err != nil {
		return nil, err
	}
	for _, group := range groups {
		chipTypes = append(chipTypes, group.chipType)
	}
	return chipTypes, nil
}

// scanGroup is the scans of one chip type.
type scanGroup struct {
	chipType string
	paths    []string
}

func (g scanGroup) hasType(chipType string) bool {
	return cel.Header{Type: g.chipType}.HasType(chipType)
}

// groupScans groups scans by the type in their headers, and returns the first error of those that are unreadable.
func groupScans(paths []string) (groups []scanGroup, unreadablePaths []string, firstErr error) {
	for _, path := range paths {
		header, err := cel.ReadHeader(cel.File{Path: path})
		if err != nil {
			if unreadablePaths = append(unreadablePaths, path); firstErr == nil {
				firstErr = err
			}
			continue
		}
		index := slices.IndexFunc(groups, func(group scanGroup) bool { return group.hasType(header.Type) })
		if index < 0 {
			index, groups = len(groups), append(groups, scanGroup{chipType: header.Type})
		}
		groups[index].paths = append(groups[index].paths, path)
	}
	return groups, unreadablePaths, firstErr
}

// selectGroups applies Options.ChipType.
func (f *fetcher) selectGroups(groups []scanGroup) ([]scanGroup, error) {
	if f.options.ChipType == "" {
		return groups, nil
	}
	var chipTypes []string
	for _, group := range groups {
		if group.hasType(f.options.ChipType) {
			return []scanGroup{group}, nil
		}
		chipTypes = append(chipTypes, fileio.Quote(group.chipType))
	}
	return nil, fmt.Errorf("%w: chip_type is %q, and the scans have the types %s", ErrInvalidArgument, f.options.ChipType, fileio.FormatList(chipTypes))
}

func (f *fetcher) addItem(item Item) {
	if !slices.ContainsFunc(f.result.Items, func(other Item) bool { return other.Path == item.Path && other.ChipType == item.ChipType }) {
		f.result.Items = append(f.result.Items, item)
	}
}

func (f *fetcher) addWarning(format string, arguments ...any) {
	if warning := fmt.Sprintf(format, arguments...); !slices.Contains(f.result.Warnings, warning) {
		f.result.Warnings = append(f.result.Warnings, warning)
	}
}
