package genes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio"
)

// gene collects the sets of one gene.
type gene struct {
	entrezID, symbol, name string
	rowName                string
	rows                   []int // in the annotation's probes
}

// CheckCoverage returns an error if the map has none or few of sets, as when it is for another chip or CDF.
// Chips of one family share their control sets, so these do not count.
func (m *Map) CheckCoverage(sets []string, annotationSource string) error {
	setCount, knownCount := 0, 0
	for _, set := range sets {
		if !isVendorControl(set) {
			setCount++
			if m.getEntry(set) != emptyEntry {
				knownCount++
			}
		}
	}
	// A table of a few chosen sets is valid, and so is a table for a larger chip.
	if smallerCount := min(setCount, len(m.entries)); knownCount == 0 || 2*knownCount < smallerCount {
		return fmt.Errorf("%w: %s lists only %d of the %d probe sets of %s (such as %s); use the gene annotation of this chip type and CDF",
			chip.ErrChipTypeMismatch, m.Source, knownCount, setCount, annotationSource, fileio.FormatList(sets[:min(len(sets), 3)]))
	}
	return nil
}

func isVendorControl(set string) bool { return len(set) >= 4 && strings.EqualFold(set[:4], "AFFX") }

func isControlCategory(category string) bool {
	category = strings.ToLower(category)
	return strings.Contains(category, "control") || strings.Contains(category, "normgene")
}

// Regroup replaces the annotation's sets by one set for each gene, named by its symbol, and returns the map for
// the new names. The probes of controls, of sets with several genes and of sets with none become ungrouped.
// The original sets become the annotation's targets, so the background does not change.
func (m *Map) Regroup(a *chip.Annotation) (*Map, error) {
	rowsBySet := map[string][]int{}
	for row := range a.Probes {
		rowsBySet[a.Probes[row].Set] = append(rowsBySet[a.Probes[row].Set], row)
	}
	sets := slices.Sorted(maps.Keys(rowsBySet))
	if err := m.CheckCoverage(sets, a.Source); err != nil {
		return nil, err
	}
	genesByKey := map[string]*gene{}
	var controlCount, multipleCount, unassignedCount int
	for _, set := range sets {
		e, rows := m.getEntry(set), rowsBySet[set]
		switch first := &a.Probes[rows[0]]; {
		case first.Control || isVendorControl(set) || isControlCategory(cmp.Or(first.Category, e.category)):
			controlCount++
		case e.countGenes() > 1:
			multipleCount++
		case e.countGenes() == 0:
			unassignedCount++
		default:
			addSetToGene(genesByKey, e, rows)
		}
	}
	omitted := fmt.Sprintf("%d controls, %d sets of several genes and %d sets without a gene", controlCount, multipleCount, unassignedCount)
	if len(genesByKey) == 0 {
		return nil, fmt.Errorf("%s assigns no probe set of %s to a single gene: there are %s", m.Source, a.Source, omitted)
	}
	genes := nameGenes(genesByKey)
	replaceSets(a, genes)
	a.Notes = append(a.Notes, fmt.Sprintf("%s groups %d probe sets into %d genes, and leaves out %s.",
		m.Source, len(sets)-controlCount-multipleCount-unassignedCount, len(genes), omitted))

	regrouped := &Map{Source: m.Source, Notes: m.Notes, entries: make(map[string]*entry, len(genes))}
	for _, g := range genes {
		regrouped.addSet(g.rowName).addGene(g.entrezID, g.symbol, g.name)
	}
	return regrouped, nil
}

func getFirst(list []string) string {
	if len(list) == 0 {
		return ""
	}
	return list[0]
}

// addSetToGene identifies a gene by its Entrez ID or, if it has none, by its symbol.
func addSetToGene(genesByKey map[string]*gene, e *entry, rows []int) {
	key := cmp.Or(getFirst(e.entrezIDs), "symbol "+getFirst(e.symbols))
	g := genesByKey[key]
	if g == nil {
		g = &gene{entrezID: getFirst(e.entrezIDs)}
		genesByKey[key] = g
	}
	g.symbol, g.name, g.rows = cmp.Or(g.symbol, getFirst(e.symbols)), cmp.Or(g.name, getFirst(e.names)), append(g.rows, rows...)
}

// nameGenes gives each gene a unique row name and sorts the genes by it. The name is the symbol,
// the Entrez ID if there is no symbol, and SYMBOL_ID if several genes have the symbol.
func nameGenes(genesByKey map[string]*gene) []*gene {
	genesBySymbol := map[string][]*gene{}
	for _, g := range genesByKey {
		if g.entrezID != "" {
			genesBySymbol[g.symbol] = append(genesBySymbol[g.symbol], g)
		}
	}
	var genes []*gene
	for _, key := range slices.Sorted(maps.Keys(genesByKey)) {
		g := genesByKey[key]
		namesakes := genesBySymbol[g.symbol]
		switch {
		case g.entrezID == "" && len(namesakes) == 1: // other rows of the table have this gene's ID
			namesakes[0].rows = append(namesakes[0].rows, g.rows...)
			continue
		case g.entrezID != "" && g.symbol != "" && len(namesakes) > 1:
			g.rowName = g.symbol + "_" + g.entrezID
		default:
			g.rowName = cmp.Or(g.symbol, g.entrezID)
		}
		genes = append(genes, g)
	}
	rowNames := make([]string, len(genes))
	for i, g := range genes {
		rowNames[i] = g.rowName
	}
	for i, rowName := range fileio.MakeUnique(rowNames) { // a symbol can equal another gene's ID
		genes[i].rowName = rowName
	}
	slices.SortFunc(genes, func(p, q *gene) int { return strings.Compare(p.rowName, q.rowName) })
	return genes
}

// replaceSets lists each cell once for each of its genes. It does not modify the annotation's original slices.
func replaceSets(a *chip.Annotation, genes []*gene) {
	original := a.Probes
	if len(a.Targets) == 0 {
		a.Targets = make([]chip.Target, len(original))
		for row := range original {
			a.Targets[row] = chip.Target{Name: original[row].Set, PM: original[row].PM}
		}
	}
	a.Probes, a.Ungrouped, a.Notes = make([]chip.Probe, 0, len(original)), slices.Clip(a.Ungrouped), slices.Clip(a.Notes)
	isGrouped, isInGene := make([]bool, len(original)), map[chip.Position]bool{}
	for _, g := range genes {
		clear(isInGene)
		for _, row := range g.rows {
			if probe := original[row]; !isInGene[probe.PM] {
				// Positions in different target sequences are not comparable.
				probe.Set, probe.InterrogationPosition, probe.HasPosition = g.rowName, 0, false
				a.Probes, isInGene[probe.PM], isGrouped[row] = append(a.Probes, probe), true, true
			}
		}
	}
	for row := range original {
		if !isGrouped[row] {
			a.Ungrouped = append(a.Ungrouped, original[row])
		}
	}
}
