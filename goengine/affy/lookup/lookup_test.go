package lookup

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"psaa/goengine/internal/fileio/filetest"
	"psaa/goengine/internal/rdata/rdatatest"
)

func TestGetNames(t *testing.T) {
	for name, expected := range map[string]string{
		"HG-U133_Plus_2":            "hgu133plus2cdf pd.hg.u133.plus.2 hgu133plus2.db",
		"HG_U95Av2.1sq":             "hgu95av2cdf pd.hg.u95av2 hgu95av2.db",
		"3101_a03":                  "hu6800cdf pd.hu6800 hu6800.db",
		"EColiGenome":               "ecolicdf pd.ecoli ecoli.db",
		"Xenopus_laevis":            "xenopuslaeviscdf pd.xenopus.laevis xlaevis.db",
		"HuGene-1_0-st-v1":          "hugene10stv1cdf pd.hugene.1.0.st.v1 hugene10sttranscriptcluster.db",
		"HuEx-1_0-st-v1":            "huex10stv2cdf pd.huex.1.0.st.v2 huex10sttranscriptcluster.db",
		"HTA-2_0":                   "hta20cdf pd.hta.2.0 hta20transcriptcluster.db",
		"Clariom_S_Human":           "clariomshumancdf pd.clariom.s.human clariomshumantranscriptcluster.db",
		"pd.mogene.2.0.st":          "mogene20stcdf pd.mogene.2.0.st mogene20sttranscriptcluster.db",
		"HGU133A_Hs_ENTREZG":        "hgu133ahsentrezgcdf pd.hgu133a.hs.entrezg hgu133ahsentrezg.db",
		"hgu95av2hsensgprobe":       "hgu95av2hsensgcdf pd.hgu95av2.hs.ensg hgu95av2hsensg.db",
		"MoEx-1_0-st-v1_Mm_ENTREZG": "moex10stmmentrezgcdf pd.moex10st.mm.entrezg moex10stmmentrezg.db",
	} {
		names := GetNames(name)
		if actual := names.CDF[0] + " " + names.PD[0] + " " + names.Genes[0]; actual != expected {
			t.Errorf("the packages of %s are %s, expected %s", name, actual, expected)
		}
	}
}

// createFiles changes to a new directory that has the files, with the cache in cache and R's library in r.
func createFiles(t *testing.T, paths string) {
	t.Chdir(t.TempDir())
	t.Setenv("PSAA_CACHE", "cache")
	t.Setenv("PSAA_R_LIBRARIES", "r")
	t.Setenv("PSAA_PACKAGES", "absent"+string(filepath.ListSeparator)+"env")
	filetest.Must(0, os.Mkdir("own", 0o777))
	for path := range strings.FieldsSeq(paths) {
		filetest.WriteFile(t, path, "")
	}
}

var allNeeds = Needs{Sets: true, Sequences: true}

func TestFindProbes(t *testing.T) {
	const pair, gene = "r/abcdf/DESCRIPTION r/abprobe/DESCRIPTION ", "r/a10stv1cdf.rda r/a10stv1probe.rda r/pd.a.1.0.st.v1/DESCRIPTION"
	for name, test := range map[string]struct {
		files    string
		query    Query
		needs    Needs
		expected string
	}{
		"R's library":          {pair + "r/pd.ab.tgz", Query{}, allNeeds, "r/abcdf r/abprobe"},
		"cache before R":       {pair + "cache/packages/abcdf/DESCRIPTION", Query{}, allNeeds, "cache/packages/abcdf r/abprobe"},
		"variable before both": {pair + "cache/packages/abcdf/DESCRIPTION env/abcdf.rda", Query{}, allNeeds, "env/abcdf.rda r/abprobe"},
		"option first":         {pair + "env/abcdf.rda own/abcdf.rda", Query{}, allNeeds, "own/abcdf.rda r/abprobe"},
		"newest tarball":       {"r/abcdf_2.9.0.tar.gz r/abcdf_2.18.0.tar.gz", Query{}, Needs{Sets: true}, "r/abcdf_2.18.0.tar.gz "},
		"earlier pd package":   {pair + "own/pd.ab.tgz", Query{}, allNeeds, " own/pd.ab.tgz"},
		"incomplete pair":      {"own/abcdf.rda r/pd.ab.tgz", Query{}, allNeeds, " r/pd.ab.tgz"},
		"pd for sets only":     {"r/pd.ab.tgz", Query{}, Needs{Sets: true}, "r/pd.ab.tgz "},
		"probe package alone":  {"r/abprobe.rda own/abcdf/notes.txt", Query{}, allNeeds, " r/abprobe.rda"},
		"target":               {pair + "r/pd.ab.tgz", Query{Target: "core"}, allNeeds, " r/pd.ab.tgz"},
		"gene array":           {gene, Query{ChipType: "A-1_0-st-v1"}, allNeeds, " r/pd.a.1.0.st.v1"},
		"gene array's cdf":     {gene, Query{CDFName: "a10stv1cdf"}, allNeeds, "r/a10stv1cdf.rda r/a10stv1probe.rda"},
		"custom CDF":           {pair + "r/abhsentrezgcdf.rda", Query{CDFName: "AB_Hs_ENTREZG"}, allNeeds, "r/abhsentrezgcdf.rda r/abprobe"},
	} {
		t.Run(name, func(t *testing.T) {
			createFiles(t, test.files)
			if test.query.Directories = []string{"own"}; test.query.ChipType == "" {
				test.query.ChipType = "AB"
			}
			selection := filetest.Must(FindProbes(test.query, test.needs))
			if actual := filepath.ToSlash(selection.CDF + " " + selection.Probes); actual != test.expected {
				t.Errorf("the selection is %q, expected %q", actual, test.expected)
			}
		})
	}
}

func TestNotFoundMessages(t *testing.T) {
	createFiles(t, "r/hgu133acdf.rda")
	for _, test := range []struct {
		query    Query
		expected []string
	}{
		{Query{ChipType: "HG_U95Av2"}, []string{"Bioconductor packages hgu95av2cdf and hgu95av2probe", "chip type HG_U95Av2", "`psaa fetch HG_U95Av2`"}},
		{Query{ChipType: "HG-U133A"}, []string{"package hgu133aprobe was"}},
		{Query{ChipType: "Clariom_S_Human"}, []string{"package pd.clariom.s.human was", "`psaa fetch Clariom_S_Human`"}},
		{Query{ChipType: "HG-U133A", CDFName: "HGU133A_Hs_ENTREZG"}, []string{"BrainArray packages hgu133ahsentrezgcdf", "`psaa fetch HGU133A_Hs_ENTREZG`"}},
		{Query{ChipType: "-a;b $c"}, []string{"`psaa fetch abc`"}},
		{Query{}, []string{"do not state their type"}},
	} {
		_, err := FindProbes(test.query, allNeeds)
		filetest.RequireError(t, err, test.expected...)
		if _, isNotFound := errors.AsType[*NotFoundError](err); !isNotFound {
			t.Errorf("%q is not a NotFoundError", err)
		}
	}
	_, err := FindProbes(Query{ChipType: "HG-U133A", Directories: []string{"misspelled"}}, allNeeds)
	filetest.RequireError(t, err, "misspelled")
}

func TestFindGenes(t *testing.T) {
	createFiles(t, "")
	query := Query{ChipType: "AB"}
	_, err := FindGenes(query)
	filetest.RequireError(t, err, "ab.db", "`psaa fetch AB`", "option genes")
	filetest.WriteFile(t, "env/ab.db_1.0.tar.gz", rdatatest.EncodePackage("ab.db", "org.Mm.eg.db (>= 3.1)", nil))
	_, err = FindGenes(query)
	filetest.RequireError(t, err, "`psaa fetch org.Mm.eg.db`")
	filetest.WriteFile(t, "r/org.Mm.eg.db/DESCRIPTION", "")
	if source := filetest.Must(FindGenes(query)); source.OrganismPath != filepath.Join("r", "org.Mm.eg.db") {
		t.Errorf("the source is %+v", source)
	}
}

func TestLibrariesAreThoseOfR(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PSAA_R_LIBRARIES", "")
	t.Setenv("R_LIBS", filepath.Join(home, "variable"))
	filetest.WriteFile(t, filepath.Join(home, ".Renviron"), "R_LIBS_USER=\"~/libraries/%v\"\r\n")
	directory := rdatatest.RunR(t, `own <- path.expand(c("~/variable", paste0("~/libraries/", getRversion()[, 1:2])))
		for (path in own) dir.create(path, recursive = TRUE)
		writeLines(c(own, .libPaths()), "libraries")`)
	actual := findRLibraries()
	for expected := range strings.Lines(string(filetest.Must(os.ReadFile(filepath.Join(directory, "libraries"))))) {
		if !slices.Contains(actual, strings.TrimSpace(expected)) {
			t.Errorf("%q is not among %q", expected, actual)
		}
	}
}
