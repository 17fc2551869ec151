package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"psaa/goengine/affy/lookup"
	"psaa/goengine/affy/rpackage"
	"psaa/goengine/internal/fileio"
)

// ErrNoAnnotation marks a chip type or name for which the repository has no package.
var ErrNoAnnotation = errors.New("no annotation package")

func (f *fetcher) newQuery(chipType string) lookup.Query {
	o := f.options
	return lookup.Query{ChipType: chipType, CDFName: o.CDFName, Target: o.Target, Directories: o.Packages, RLibraries: o.RLibraries}
}

// packageFetcher fetches the packages of one chip type. After an error, which err holds, it does nothing.
type packageFetcher struct {
	*fetcher
	query      lookup.Query
	repository repository
	chipType   string
	err        error
}

// fetchAnnotation fetches the probe and gene packages of a chip type or custom CDF, or the one .db package that name names.
func (f *fetcher) fetchAnnotation(ctx context.Context, name string) error {
	p := &packageFetcher{fetcher: f, query: f.newQuery(name), repository: f.bioconductor, chipType: name}
	p.query.CDFName = cmp.Or(f.options.CDFName, name)
	name = p.query.CDFName
	names := lookup.GetNames(name)
	if names.Stem == "" {
		return fmt.Errorf("%w can be selected, since the scans do not state their chip type; set the option cdfname to the type", ErrNoAnnotation)
	}
	if names.IsBrainArray() {
		p.repository = f.brainArray
	}
	var candidates []string
	var isFound bool
	if strings.HasSuffix(name, ".db") {
		candidates, p.chipType = []string{name}, ""
		isFound = p.fetchGenes(ctx, candidates)
	} else if candidates, isFound = p.fetchProbes(ctx, names); isFound {
		if databases := names.GetGenePackages(f.options.Target); !p.fetchGenes(ctx, databases) {
			f.addWarning("%s has no package %s, so gene symbols for %s need a GEO platform table or NetAffx CSV file (option genes).", p.repository, databases[0], name)
		}
	}
	if p.err == nil && !isFound {
		return fmt.Errorf("%w for %s: %s has none of %s; check the name against the CEL header, or use the vendor's library files",
			ErrNoAnnotation, fileio.Quote(name), p.repository, strings.Join(candidates, ", "))
	}
	return p.err
}

// fetchProbes fetches the packages that lookup.FindProbes prefers among those that exist. It also returns the candidates.
func (p *packageFetcher) fetchProbes(ctx context.Context, names lookup.Names) (candidates []string, isFound bool) {
	selection, err := lookup.FindProbes(p.query, lookup.Needs{Sets: true, Sequences: true})
	isPDPresent := err == nil && strings.HasPrefix(selection.Name, "pd.")
	isPDRequired := names.IsPDName || p.query.Target != ""
	fetchPackage := func(candidates []string) bool { return p.fetchPackage(ctx, p.repository, candidates) != nil }
	if isPDRequired {
		return names.PD, fetchPackage(names.PD)
	}
	candidates = slices.Concat(names.CDF, names.Probe, names.PD)
	if (names.PrefersPD || isPDPresent) && fetchPackage(names.PD) {
		return candidates, true
	}
	if fetchPackage(names.Probe) {
		fetchPackage(names.CDF) // without it, the probe package has the sets
		return candidates, true
	}
	if !names.IsCDFName && !names.PrefersPD && fetchPackage(names.PD) {
		return candidates, true
	}
	if isFound = fetchPackage(names.CDF); isFound {
		p.addWarning("%s has no probe sequences for %s, so models other than rma and none need the vendor's probe table (option probes).", p.repository, p.query.CDFName)
	}
	return candidates, isFound
}

// fetchGenes fetches a chip's .db package with its organism package, and reports whether the former exists.
func (p *packageFetcher) fetchGenes(ctx context.Context, candidates []string) bool {
	database := p.fetchPackage(ctx, p.repository, candidates)
	if database == nil {
		return false
	}
	if organism := database.GetOrganismPackage(); organism != "" && p.fetchPackage(ctx, p.bioconductor, []string{organism}) == nil {
		p.addWarning("%s has no package %s, which has the gene symbols for %s.", p.bioconductor, organism, database.Name)
	}
	return true
}

// fetchPackage returns the first of candidates that is on disk or in source, or nil.
func (p *packageFetcher) fetchPackage(ctx context.Context, source repository, candidates []string) *rpackage.Package {
	if p.err != nil {
		return nil
	}
	found, item, err := p.findOrDownload(ctx, source, candidates)
	if p.err = err; found == nil || err != nil {
		return nil
	}
	item.Kind, item.Name, item.ChipType = KindPackage, found.Name, p.chipType
	p.addItem(item)
	return found
}

// openLocalPackage returns nil if none of candidates is on disk.
func (p *packageFetcher) openLocalPackage(candidates []string) (local *rpackage.Package, item Item, err error) {
	item.Status = StatusPresent
	if item.Path, err = lookup.FindPackage(p.query, candidates...); item.Path != "" && err == nil {
		local, err = rpackage.Open(rpackage.File{Path: item.Path})
	}
	return local, item, err
}

func (p *packageFetcher) findOrDownload(ctx context.Context, source repository, candidates []string) (*rpackage.Package, Item, error) {
	// Packages that are present need neither the network nor a writable cache.
	if local, item, err := p.openLocalPackage(candidates); err != nil || local != nil && !source.isPinned() {
		return local, item, err
	}
	for _, name := range candidates {
		remote, err := source.findTarball(ctx, name)
		if err == nil {
			var item Item
			var installed *rpackage.Package
			if installed, item, err = p.installPackage(ctx, remote); err == nil {
				return installed, item, nil
			}
		}
		// A missing file that an index lists is a failure of the server.
		if !errors.Is(err, errNotFound) || remote.name != "" && source == p.bioconductor {
			return nil, Item{}, err
		}
	}
	return nil, Item{}, nil
}

// installPackage downloads remote and extracts it into the cache, unless a concurrent fetch has done so.
func (p *packageFetcher) installPackage(ctx context.Context, remote tarball) (*rpackage.Package, Item, error) {
	lock, err := p.acquireLock(ctx, remote.name)
	if err != nil {
		return nil, Item{}, err
	}
	defer lock.Close()
	local, item, err := p.openLocalPackage([]string{remote.name})
	if err != nil || local != nil && local.Version == remote.version {
		return local, item, err
	}
	item = Item{Path: filepath.Join(lookup.GetPackageDirectory(p.cacheDirectory), remote.name), Status: StatusDownloaded}
	tarballPath := filepath.Join(p.cacheDirectory, "downloads", remote.name+"_"+remote.version+".tar.gz")
	if err := p.client.downloadFile(ctx, remote.remoteFile, tarballPath); err != nil {
		return nil, item, err
	}
	defer os.Remove(tarballPath)
	downloaded, err := rpackage.Open(rpackage.File{Path: tarballPath})
	if err != nil {
		return nil, item, fmt.Errorf("the server sent an invalid package: %w", err)
	}
	if downloaded.Name != remote.name {
		return nil, item, fmt.Errorf("the server sent the package %s in place of %s", downloaded.Name, remote.name)
	}
	if err := replaceDirectory(item.Path, downloaded.Extract); err != nil {
		return nil, item, err
	}
	if preferredPath, _ := lookup.FindPackage(p.query, remote.name); preferredPath != item.Path {
		p.addWarning("%s has precedence over version %s in %s; remove it from the package directories to use the download.", preferredPath, remote.version, item.Path)
	}
	return downloaded, item, nil
}

// replaceDirectory fills a hidden directory and renames it to path, so that readers never see a partial one.
func replaceDirectory(path string, fill func(directory string) error) error {
	hiddenPath := filepath.Join(filepath.Dir(path), "."+filepath.Base(path))
	newPath, oldPath := filepath.Join(hiddenPath, "new"), filepath.Join(hiddenPath, "old")
	defer os.RemoveAll(hiddenPath)
	if err := cmp.Or(os.RemoveAll(hiddenPath), os.MkdirAll(newPath, 0o777)); err != nil {
		return err
	}
	if err := fill(newPath); err != nil {
		return err
	}
	if err := os.Rename(path, oldPath); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(newPath, path)
}
