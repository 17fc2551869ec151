package genes

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"psaa/goengine/affy/rpackage"
	"psaa/goengine/internal/sqlite"
)

// readDatabase passes the SQLite database of a .db package to read.
func readDatabase(file File, read func(*rpackage.Package, *sqlite.Database) error) error {
	p, err := rpackage.Open(file)
	if err != nil {
		return err
	}
	databaseFile, exists := p.FindDatabase()
	if !exists {
		return p.WrapError(errors.New("it has no SQLite database; the genes of a chip are in its .db package, such as hgu95av2.db"))
	}
	database, err := sqlite.Open(databaseFile)
	if err != nil {
		return p.WrapError(err)
	}
	defer database.Close()
	return p.WrapError(read(p, database))
}

// readPackages reads the gene IDs of a chip's .db package, and their symbols and names from the organism package.
func (m *Map) readPackages(source Source) error {
	type assignment struct {
		entry  *entry
		geneID string
	}
	var assignments []assignment
	genesByID := map[string]*gene{}
	err := readDatabase(source.File, func(p *rpackage.Package, database *sqlite.Database) error {
		m.Source = strings.TrimSpace(p.Name + " " + p.Version)
		switch {
		case database.HasTable("probes", "probe_id", "systematic_name", "gene_name"): // yeast, which has no Entrez IDs
			return database.Query("SELECT probe_id, systematic_name, gene_name FROM probes", func(row sqlite.Row) error {
				m.addSet(row.ColumnText(0)).addGene("", cmp.Or(row.ColumnText(2), row.ColumnText(1)), "")
				return nil
			})
		case !database.HasTable("probes", "probe_id", "gene_id"):
			return fmt.Errorf("%s has no table probes(probe_id, gene_id); pass the chip's .db package, such as hgu95av2.db", p.Name)
		case source.OrganismPath == "":
			return fmt.Errorf("%s has gene IDs only; the symbols are in the organism package %s, which was not given", p.Name, p.GetOrganismPackage())
		}
		return database.Query("SELECT probe_id, gene_id FROM probes", func(row sqlite.Row) error {
			if e, id := m.addSet(row.ColumnText(0)), row.ColumnText(1); id != "" {
				assignments, genesByID[id] = append(assignments, assignment{e, id}), &gene{}
			}
			return nil
		})
	})
	if err != nil || len(assignments) == 0 {
		return err
	}
	err = readDatabase(File{Path: source.OrganismPath}, func(p *rpackage.Package, database *sqlite.Database) error {
		m.Source += " with " + strings.TrimSpace(p.Name+" "+p.Version)
		return readOrganism(database, genesByID)
	})
	for _, a := range assignments {
		switch g := genesByID[a.geneID]; {
		case isInteger(a.geneID):
			a.entry.addGene(a.geneID, g.symbol, g.name)
		case g.entrezID != "":
			a.entry.addGene(g.entrezID, cmp.Or(g.symbol, a.geneID), g.name)
		default: // only the locus identifies the gene
			a.entry.addGene("", a.geneID, g.name)
		}
	}
	return err
}

// readOrganism fills in the genes whose IDs are keys of genesByID.
func readOrganism(database *sqlite.Database, genesByID map[string]*gene) error {
	if !database.HasTable("genes", "_id", "gene_id") || !database.HasTable("gene_info", "_id", "symbol", "gene_name") {
		return errors.New("it has no tables genes and gene_info, so it is not an organism package such as org.Hs.eg.db")
	}
	genesByKey := make(map[int64]*gene, len(genesByID))
	err := database.Query("SELECT _id, gene_id FROM genes", func(row sqlite.Row) error {
		if g := genesByID[string(row.ColumnRawText(1))]; g != nil {
			genesByKey[row.ColumnInt64(0)] = g
		}
		return nil
	})
	err = cmp.Or(err, database.Query("SELECT _id, symbol, gene_name FROM gene_info", func(row sqlite.Row) error {
		if g := genesByKey[row.ColumnInt64(0)]; g != nil {
			g.symbol, g.name = cmp.Or(g.symbol, row.ColumnText(1)), cmp.Or(g.name, row.ColumnText(2))
		}
		return nil
	}))
	if err != nil || !database.HasTable("entrez_genes", "_id", "gene_id") {
		return err
	}
	// Here the central ID is another one, such as Arabidopsis's TAIR locus.
	return database.Query("SELECT _id, gene_id FROM entrez_genes", func(row sqlite.Row) error {
		if g := genesByKey[row.ColumnInt64(0)]; g != nil {
			g.entrezID = cmp.Or(g.entrezID, row.ColumnText(1))
		}
		return nil
	})
}

func isInteger(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
