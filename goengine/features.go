package goengine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"psaa/goengine/affy/lookup"
	"psaa/goengine/chip"
	"psaa/goengine/genes"
	"psaa/goengine/internal/cache"
	"psaa/goengine/table"
)

// geneLocator finds the gene annotation of a chip type.
type geneLocator struct {
	file             genes.File // the user's, which has precedence
	queries          []lookup.Query
	isLookupDisabled bool
}

func (l geneLocator) isExplicit() bool {
	return l.file.Path != "" || l.file.Data != nil || l.file.Reader != nil
}

// locate returns a *lookup.NotFoundError if there is no gene annotation.
func (l geneLocator) locate() (genes.Source, error) {
	switch {
	case l.isExplicit() && l.isLookupDisabled:
		return genes.Source{File: l.file}, nil
	case l.isExplicit():
		return lookup.FindOrganism(l.queries[0], l.file)
	case l.isLookupDisabled || len(l.queries) == 0:
		return genes.Source{}, &lookup.NotFoundError{IsForGenes: true}
	}
	return findFirst(l.queries, lookup.FindGenes)
}

// geneColumns are the columns entrez_id, symbol and gene_name and the categories, by set. The zero value has no genes.
type geneColumns struct {
	categories, entrezIDs, symbols, names []string
	notes                                 []string
}

func newGeneColumns(geneMap *genes.Map, design *chip.Design) geneColumns {
	features := geneMap.GetFeatures(design.Sets, design.Category)
	getText := func(name string) []string { return features.Column(name).Text }
	return geneColumns{getText("category"), getText("entrez_id"), getText("symbol"), getText("gene_name"), geneMap.Notes}
}

func (g *geneColumns) transfer(c *cache.Codec) {
	for _, column := range []*[]string{&g.categories, &g.entrezIDs, &g.symbols, &g.names, &g.notes} {
		c.TransferStrings(column)
	}
}

// GetFeatures returns the table features, in the order of the expression rows: probeset (at LevelGene, gene),
// category, entrez_id, symbol and gene_name. The last three are absent if no gene annotation is found.
func (e *Engine) GetFeatures(ctx context.Context) (*table.Table, error) {
	features, _, err := e.readFeatures(ctx)
	return features, err
}

func (e *Engine) readFeatures(ctx context.Context) (_ *table.Table, notes []string, err error) {
	columns := e.geneColumns
	if e.options.Level != LevelGene {
		columns, err = runUntilCanceled(ctx, e.readGeneColumns)
	}
	features := table.New("features", table.Text(e.options.Level, slices.Clip(e.design.Sets)))
	switch {
	case err == nil:
		features.Columns = append(features.Columns, table.Text("category", columns.categories),
			table.Text("entrez_id", columns.entrezIDs), table.Text("symbol", columns.symbols), table.Text("gene_name", columns.names))
		return features, columns.notes, nil
	case !e.genes.isExplicit() && (isNotFound(err) || errors.Is(err, chip.ErrChipTypeMismatch)):
		features.Columns = append(features.Columns, table.Text("category", slices.Clip(e.design.Category)))
		return features, []string{"The table has no genes: " + err.Error() + "."}, nil
	}
	return nil, nil, err
}

func (e *Engine) readGeneColumns() (columns geneColumns, err error) {
	source, err := e.genes.locate()
	if err != nil {
		return columns, err
	}
	key := newCacheKey("genes")
	addGeneSource(key, e.store, source)
	key.TransferStrings(&e.design.Sets)
	key.TransferStrings(&e.design.Category)
	err = e.store.Memoize(key, columns.transfer, func() error {
		geneMap, err := genes.Read(source)
		if err != nil {
			return err
		}
		columns = newGeneColumns(geneMap, e.design)
		// Targets has the sets that a subset leaves out, and Sets those of a custom CDF.
		if err = geneMap.CheckCoverage(e.design.Sets, e.design.Source); err != nil && e.isSubset {
			err = geneMap.CheckCoverage(e.design.Targets.Sets, e.design.Source)
		}
		return err
	})
	return columns, err
}

// ListFeatures returns the table of GetFeatures, and notes about it. Chips are optional if the annotation or
// options.ChipType identifies the type. With a gene annotation alone, it lists all probe sets of that annotation.
func ListFeatures(ctx context.Context, input Input, options Options) (features *table.Table, notes []string, err error) {
	if err := options.Validate(); err != nil {
		return nil, nil, err
	}
	info := chipInfo{chipType: options.ChipType}
	if len(input.Paths) > 0 {
		list, err := ListChips(ctx, input, options)
		if err != nil {
			return nil, nil, err
		}
		info = chipInfo{chipType: cmp.Or(list.ChipType, options.ChipType), columns: list.Columns, rows: list.Rows}
	}
	source, err := input.Annotation.locatePackages(info, options)
	if isNotFound(err) { // the sequences are not needed
		options.Model = ModelNone
		source, err = input.Annotation.locatePackages(info, options)
	}
	if outputErr := input.checkOutputs(input.Annotation.listPaths()); outputErr != nil {
		return nil, nil, outputErr
	}
	if isNotFound(err) && options.Level != LevelGene && len(input.Annotation.Subset) == 0 {
		if geneSource, geneErr := input.Annotation.newGeneLocator(info).locate(); geneErr == nil {
			geneMap, err := runUntilCanceled(ctx, func() (*genes.Map, error) { return genes.Read(geneSource) })
			if err != nil {
				return nil, nil, err
			}
			return geneMap.GetTable(), geneMap.Notes, nil
		}
	}
	if err != nil {
		return nil, nil, err
	}
	loader, err := newDesignLoader(source, options)
	if err != nil {
		return nil, nil, err
	}
	loader.isShapeOptional = true
	engine, err := loader.loadEngine(ctx)
	if err != nil {
		return nil, nil, err
	}
	features, notes, err = engine.withSource(source).readFeatures(ctx)
	return features, slices.Concat(engine.design.Notes, notes), err
}
