package fetch_test

import (
	"slices"
	"testing"

	"psaa/goengine/affy/annotation"
	"psaa/goengine/affy/lookup"
	"psaa/goengine/fetch"
	"psaa/goengine/fetch/fetchtest"
	"psaa/goengine/genes"
	"psaa/goengine/internal/fileio/filetest"
)

func TestFetchedPackagesHaveTheSexGenes(t *testing.T) {
	fetchtest.NewServer(t).SetEnvironment(t)
	t.Chdir(t.TempDir())
	for _, cdfName := range []string{"", "HGU95Av2_Hs_ENTREZG"} {
		result := fetchTargets(t, fetch.Options{CDFName: cdfName}, "GSE12654")
		requireList(t, result.Warnings)
		query := lookup.Query{ChipType: result.Items[0].ChipType, CDFName: cdfName}
		selection := filetest.Must(lookup.FindProbes(query, lookup.Needs{Sets: true, Sequences: true}))
		a := filetest.Must(annotation.Read(annotation.Input{Files: map[annotation.Role]annotation.File{
			annotation.RoleCDF: {Path: selection.CDF}, annotation.RoleProbes: {Path: selection.Probes},
		}}))
		symbols := filetest.Must(filetest.Must(genes.Read(filetest.Must(lookup.FindGenes(query)))).Regroup(a)).GetTable().Column("symbol").Text
		for _, symbol := range []string{"XIST", "RPS4Y1", "DDX3Y"} {
			if !slices.Contains(symbols, symbol) {
				t.Errorf("%s is not among the %d genes of %s", symbol, len(symbols), a.Source)
			}
		}
	}
}
