// Package genes maps probe sets to genes, from R's .db packages or from
// annotation tables, and regroups a chip's probes by gene.
package genes

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"psaa/goengine/affy/rpackage"
	"psaa/goengine/internal/fileio"
	"psaa/goengine/table"
)

// File is an input on disk or in memory.
type File = fileio.File

// Source locates a gene annotation.
type Source struct {
	// File is a chip's .db package, a GEO platform table, a NetAffx CSV file or a features table.
	File File
	// OrganismPath is the organism package, such as org.Hs.eg.db, on which a .db package depends.
	OrganismPath string
}

// Map gives the genes of each probe set. It is immutable. A nil *Map has no genes.
type Map struct {
	Source string   // names the file or packages in messages
	Notes  []string // sentences for the user

	entries       map[string]*entry // by set name
	foldedEntries map[string]*entry // by lower-case set name
}

// entry describes one probe set. Tables sort each list on its own, so the lists are not aligned.
type entry struct {
	category                  string
	entrezIDs, symbols, names []string
}

// maxListLength bounds the work for one set. Only the first genes of a longer list are kept.
const maxListLength = 1000

// appendDistinct appends value to list unless it is empty or already there.
func appendDistinct(list []string, value string) []string {
	if value == "" || len(list) == maxListLength || slices.Contains(list, value) {
		return list
	}
	return append(list, strings.Clone(strings.ToValidUTF8(value, "?")))
}

func (e *entry) addGene(entrezID, symbol, name string) {
	e.entrezIDs, e.symbols, e.names = appendDistinct(e.entrezIDs, entrezID), appendDistinct(e.symbols, symbol), appendDistinct(e.names, name)
}

func (e *entry) countGenes() int { return max(len(e.entrezIDs), len(e.symbols)) }

// Read reads a gene annotation.
func Read(source Source) (*Map, error) {
	m := &Map{Source: filepath.Base(source.File.Path), entries: map[string]*entry{}}
	var err error
	if rpackage.IsPackage(source.File) {
		err = m.readPackages(source)
	} else {
		err = fileio.Read(source.File, []*fileio.Format{fileio.Text}, m.readTable)
	}
	if err != nil {
		return nil, err
	}
	if len(m.entries) == 0 {
		return nil, fmt.Errorf("%s: it lists no probe sets", source.File.Path)
	}
	m.foldedEntries = make(map[string]*entry, len(m.entries))
	for _, set := range m.listSets() {
		m.foldedEntries[strings.ToLower(set)] = m.entries[set]
	}
	return m, nil
}

func (m *Map) listSets() []string { return slices.Sorted(maps.Keys(m.entries)) }

// addSet returns the entry of set, and creates it if necessary.
func (m *Map) addSet(set string) *entry {
	if m.entries[set] == nil {
		m.entries[strings.Clone(strings.ToValidUTF8(set, "?"))] = &entry{}
	}
	return m.entries[strings.ToValidUTF8(set, "?")]
}

var emptyEntry = &entry{}

// getEntry ignores case if there is no exact match, since GEO's tables change the case of some names.
func (m *Map) getEntry(set string) *entry {
	if m == nil {
		return emptyEntry
	}
	if exact := m.entries[set]; exact != nil {
		return exact
	}
	return cmp.Or(m.foldedEntries[strings.ToLower(set)], emptyEntry)
}

// listSeparator stands between the genes of one set, as in the vendor's and GEO's tables.
const listSeparator = " /// "

// GetFeatures returns the table "features", with a row for each of sets. categories, which may be nil,
// has the chip annotation's category of each set; it has precedence over that of the gene annotation.
func (m *Map) GetFeatures(sets, categories []string) *table.Table {
	count := len(sets)
	setCategories, entrezIDs, symbols, names := make([]string, count), make([]string, count), make([]string, count), make([]string, count)
	copy(setCategories, categories)
	for i, set := range sets {
		e := m.getEntry(set)
		setCategories[i] = cmp.Or(setCategories[i], e.category)
		entrezIDs[i], symbols[i], names[i] = strings.Join(e.entrezIDs, listSeparator), strings.Join(e.symbols, listSeparator), strings.Join(e.names, listSeparator)
	}
	return table.New("features", table.Text("probeset", sets), table.Text("category", setCategories),
		table.Text("entrez_id", entrezIDs), table.Text("symbol", symbols), table.Text("gene_name", names))
}

// GetTable returns the features of all sets in the map. Read accepts that table as a file.
func (m *Map) GetTable() *table.Table { return m.GetFeatures(m.listSets(), nil) }
