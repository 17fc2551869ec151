package goengine

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"psaa/goengine/affy/annotation"
	"psaa/goengine/affy/lookup"
	"psaa/goengine/affy/rpackage"
	"psaa/goengine/background"
	"psaa/goengine/genes"
	"psaa/goengine/internal/cache"
)

const (
	defaultCacheMegabytes = 2000
	// minCachedCellCount is the size of chip below which preparing a design takes a few milliseconds.
	minCachedCellCount = 1 << 16
)

var errNotHashable = errors.New("the input has no digest")

// openStore returns the cache of designs, or nil if there is none for this source.
func (s *annotationSource) openStore() *cache.Store {
	megabytes, err := strconv.ParseUint(os.Getenv("PSAA_CACHE_MB"), 10, 32)
	if err != nil {
		megabytes = defaultCacheMegabytes
	}
	directory, err := lookup.GetCacheDirectory()
	isUserCacheInTest := testing.Testing() && os.Getenv("PSAA_CACHE") == ""
	if err != nil || megabytes == 0 || isUserCacheInTest || s.DisableLookup || s.info.getCellCount() < minCachedCellCount {
		return nil
	}
	return &cache.Store{Directory: filepath.Join(directory, "designs"), MaxBytes: int64(megabytes) * 1e6}
}

func newCacheKey(kind string, values ...any) *cache.Key { return cache.NewKey(Version, kind, values) }

// computeKey returns a digest of the inputs of buildDesign.
func (l *designLoader) computeKey() *cache.Key {
	s := l.source
	settings := s.Input
	settings.Files, settings.Probes = nil, nil
	key := newCacheKey("design", settings, s.info.columns, s.info.rows, s.info.cellCount,
		s.Target, s.OmitBackgroundSets, s.Subset, l.options.Mismatches, l.options.Level)
	if s.Parsed != nil || s.Grouping != nil { // building their design is about as fast as hashing them
		key.Invalidate(errNotHashable)
		return key
	}
	for _, role := range slices.Sorted(maps.Keys(s.Files)) {
		key.Add(role)
		addFile(key, l.store, s.Files[role])
	}
	if s.Probes != nil {
		key.Add("probes", s.Probes.Name)
		for _, column := range s.Probes.Columns {
			key.Add(column.Name)
			key.TransferStrings(&column.Text)
			key.TransferSlice(&column.Ints)
			key.TransferSlice(&column.Floats)
		}
	}
	if s.Cells != nil {
		key.Add("cells", s.Cells.Source)
		key.TransferStrings(&s.Cells.Sets)
		key.TransferSlice(&s.Cells.PM)
		key.TransferSlice(&s.Cells.MM)
	}
	if l.options.Level == LevelGene {
		addGeneSource(key, l.store, l.geneSource)
	}
	return key
}

// loadModel restores the engine's model from the cache, or else prepares and stores it.
func (e *Engine) loadModel(ctx context.Context) (correctorFactory, error) {
	entry := e.options.getModelEntry()
	if entry.restoreModel == nil || e.store == nil {
		return entry.newModel(ctx, e.design, e.options)
	}
	key := newCacheKey("model", e.options.getSettings(), e.design.Paired)
	key.TransferStrings(&e.design.Sequence)
	var state []byte
	transfer := func(c *cache.Codec) { c.TransferSlice(&state) }
	if e.store.Load(key, transfer) {
		if model, err := entry.restoreModel(ctx, e.design, state, e.options.Threads); err == nil {
			return sequenceModel{model, e.design}, nil
		}
	}
	model, err := entry.newModel(ctx, e.design, e.options)
	if err != nil {
		return nil, err
	}
	state = model.(sequenceModel).Model.(background.Cacheable).AppendState(nil)
	e.store.Save(key, transfer)
	return model, nil
}

func addGeneSource(key *cache.Key, store *cache.Store, source genes.Source) {
	addFile(key, store, source.File)
	if source.OrganismPath != "" {
		addFile(key, store, genes.File{Path: source.OrganismPath})
	}
}

// addFile includes the base name, which messages quote, and the content.
func addFile(key *cache.Key, store *cache.Store, file annotation.File) {
	key.Add(filepath.Base(file.Path))
	switch {
	case file.Data != nil:
		key.TransferSlice(&file.Data)
	case file.Reader != nil:
		key.Invalidate(errNotHashable)
	default:
		for _, path := range listDataFiles(file.Path) {
			key.AddFile(store, path)
		}
	}
}

// listDataFiles returns the files that are read from a package directory, and any other path as it is.
func listDataFiles(path string) []string {
	if paths, err := rpackage.ListFiles(path); err == nil && len(paths) > 0 {
		return paths
	}
	return []string{path}
}
