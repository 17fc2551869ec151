package genes

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio/filetest"
	"psaa/goengine/internal/rdata/rdatatest"
	"psaa/goengine/table"
	"psaa/goengine/textio"
	"psaa/internal/shareddata"
)

func readText(text string) (*Map, error) {
	return Read(Source{File: filetest.NewFile("genes.txt", text)})
}

// requireRows checks the features of the sets that start the expected rows, whose fields are between bars.
func requireRows(t *testing.T, m *Map, expected ...string) {
	t.Helper()
	for _, row := range expected {
		set, _, _ := strings.Cut(row, "|")
		var fields []string
		for _, column := range m.GetFeatures([]string{set}, nil).Columns {
			fields = append(fields, column.Text[0])
		}
		if actual := strings.Join(fields, "|"); actual != row {
			t.Errorf("the row is %q, expected %q", actual, row)
		}
	}
}

func TestBrainArrayDatabase(t *testing.T) {
	source := Source{File: File{Path: shareddata.Path(t, "data/packages/hgu95av2hsentrezg.db_25.0.0.tar.gz")}}
	_, err := Read(source)
	filetest.RequireError(t, err, "org.Hs.eg.db")
	source.OrganismPath = rdatatest.FindOrganismPackage(t)
	requireRows(t, filetest.Must(Read(source)), "7503_at||7503|XIST|X inactive specific transcript", "6192_at||6192|RPS4Y1|ribosomal protein S4 Y-linked 1", "absent||||")
}

func TestDatabaseSchemas(t *testing.T) {
	readScripts := func(depends, chipScript, organismScript string) *Map {
		return filetest.Must(Read(Source{
			File: filetest.NewFile("a.db", rdatatest.EncodeDatabasePackage(t, "a.db", depends, chipScript)),
			OrganismPath: filetest.WriteFile(t, t.TempDir()+"/organism", rdatatest.EncodeDatabasePackage(t, depends, "", `
				CREATE TABLE genes (_id, gene_id); CREATE TABLE gene_info (_id, symbol, gene_name);
				INSERT INTO gene_info VALUES (1, 'A', 'first'), (2, 'B', 'second');`+organismScript)),
		}))
	}
	const probes = "CREATE TABLE probes (probe_id, gene_id); INSERT INTO probes VALUES "
	requireRows(t, readScripts("org.Hs.eg.db", probes+"('a', '10'), ('a', '20'), ('b', NULL), ('c', '30')", "INSERT INTO genes VALUES (1, '10'), (2, '20')"),
		"a||10 /// 20|A /// B|first /// second", "b||||", "c||30||")
	requireRows(t, readScripts("org.At.tair.db", probes+"('a', 'AT1G01'), ('b', 'AT1G02')",
		"INSERT INTO genes VALUES (1, 'AT1G01'), (2, 'AT1G02'); CREATE TABLE entrez_genes (_id, gene_id); INSERT INTO entrez_genes VALUES (1, '839')"),
		"a||839|A|first", "b|||AT1G02|second")
	requireRows(t, readScripts("org.Sc.sgd.db", "CREATE TABLE probes (probe_id, systematic_name, gene_name); INSERT INTO probes VALUES ('a', 'YAL1', 'TFC3'), ('b', 'YAL2', NULL)", "SELECT 1"),
		"a|||TFC3|", "b|||YAL2|")
}

func TestGEOAnnotation(t *testing.T) {
	m := filetest.Must(Read(Source{File: File{Path: shareddata.Path(t, "data/repositories/GPL97.annot.gz")}}))
	requireRows(t, m, "200002_at||11224|RPL35|ribosomal protein L35", "200001_AT||826|CAPNS1|calpain, small subunit 1")
	if count := m.GetTable().Len(); count != 22645 {
		t.Errorf("the table has %d sets, expected the 22645 of HG-U133B", count)
	}
	var text strings.Builder
	writer := textio.NewWriter(&text, '\t', false)
	filetest.Must(0, errors.Join(writer.Write(m.GetTable()), writer.Close()))
	isEqual := func(p, q table.Column) bool { return slices.Equal(p.Text, q.Text) }
	if !slices.EqualFunc(filetest.Must(readText(text.String())).GetTable().Columns, m.GetTable().Columns, isEqual) {
		t.Error("the features table differs after it is written and read")
	}
}

var tableSamples = map[string]string{
	"NetAffx 3'": "##For information about the Annotation file content\n#%netaffx-annotation-netaffx-build=36\n" +
		`"Probe Set ID","GeneChip Array","Gene Title","Gene Symbol","Entrez Gene"` + "\n" + `"1","X","first, long","A","10"` + "\n" +
		`"2","X","second /// third","B /// C","20 /// 30"` + "\n" + `"3","X","---","---","---"` + "\n",
	"NetAffx transcript": `"transcript_cluster_id","probeset_id","gene_assignment"` + "\n" +
		`"1","1","NM_1 // A // first, long // 1p36 // 10 /// NM_2 // A // first, long // 1p36 // 10 /// ENST1 // RP11-1 // other // --- // ---"` + "\n" +
		`"2","2","NM_3 // B // second // 1q // 20 /// NM_4 // C // third // 1q // 30"` + "\n" + `"3","3","---"` + "\n",
	"GEO full": "^PLATFORM = GPL1\n" + strings.Repeat("!Platform_sample_id = GSM1\n", 500) + "#ID = name\n!platform_table_begin\n" +
		"ID\tGene Title\tGene Symbol\tENTREZ_GENE_ID\n1\tfirst, long\tA\t10\n2\tsecond /// third\tB /// C\t20 /// 30\n3\t\t\t\n!platform_table_end\n",
	"AnnotationDbi": "\"\",PROBEID,ENTREZID,SYMBOL,GENENAME\n1,1,10.0,A,\"first, long\"\n2,2,2e+01,B,second\n3,2,30,C,third\n4,3,NA,NA,NA\n",
}

func TestTableLayouts(t *testing.T) {
	for name, text := range tableSamples {
		t.Run(name, func(t *testing.T) {
			requireRows(t, filetest.Must(readText(text)), "1||10|A|first, long", "2||20 /// 30|B /// C|second /// third", "3||||")
		})
	}
}

func TestRowsAddedBySpreadsheets(t *testing.T) {
	m := filetest.Must(readText("ID,Gene ID\n7896736.0,10\nID,Gene ID\nTotal,10\n"))
	if requireRows(t, m, "7896736||10||"); m.GetTable().Len() != 1 {
		t.Errorf("the sets are %q", m.listSets())
	}
}

func TestMarkdownFenceIsNotAProbeSet(t *testing.T) {
	m := filetest.Must(readText("```csv\nID,Gene ID\n1_at,10\n```\n"))
	if requireRows(t, m, "1_at||10||"); m.GetTable().Len() != 1 {
		t.Errorf("the sets are %q", m.listSets())
	}
}

func TestSymbolsThatBecameDates(t *testing.T) {
	m := filetest.Must(readText("ID,Gene ID,Gene symbol\na,55016,1-Mar\nb,4735,37500\nc,1,#NAME?\n"))
	if requireRows(t, m, "a||55016||", "b||4735||", "c||1||"); len(m.Notes) != 1 || !strings.Contains(m.Notes[0], "1-Mar") {
		t.Errorf("the notes are %q", m.Notes)
	}
}

func TestInvalidTables(t *testing.T) {
	for text, expected := range map[string]string{
		"":                                  "blank",
		"<html>Not found":                   "HTML",
		"probeset\tx\ty\na\t1\t2\n":         "no header row",
		"ID\tSymbol\n":                      "no probe sets",
		"ID\tSymbol\na\t2-Sep\n":            "line 2: a spreadsheet has turned",
		"ID\tGene ID\na\t1\nb\t7.503\n":     `line 3: the Entrez ID is "7.503"`,
		"ID,Symbol\na,A\nb,B,C\n":           "line 3: the row has 3 fields",
		"!platform_table_begin\nID\tSymbol": "truncated",
	} {
		_, err := readText(text)
		filetest.RequireError(t, err, "genes.txt", expected)
	}
}

func TestRegroup(t *testing.T) {
	m := filetest.Must(readText("probeset,entrez_id,symbol\na,10,Z\nb,10,Z\nc,20 /// 30,B /// C\nd,,\nAFFX-e,10,Z\nf,40,\ng,50,TEC\nh,60,TEC\ni,,Z\nj,70,J\n"))
	a := &chip.Annotation{Source: "chip"}
	for x, set := range strings.Fields("a b c d AFFX-e f g h i j") {
		a.Probes = append(a.Probes, chip.Probe{Set: set, PM: chip.Position{X: int32(x)}})
	}
	a.Probes[9].Category = "normgene->exon"
	a.Probes = append(a.Probes, chip.Probe{Set: "b"}) // the cell of set a
	original := filetest.Must(chip.NewDesign(a, 10, 1, chip.MismatchesAuto))
	regrouped := filetest.Must(m.Regroup(a))
	design := filetest.Must(chip.NewDesign(a, 10, 1, chip.MismatchesAuto))
	var actual []string
	for set, name := range design.Sets {
		actual = append(actual, fmt.Sprint(name, design.GetProbes(set)))
	}
	if expected := []string{"40[5]", "TEC_50[6]", "TEC_60[7]", "Z[0 1 8]"}; !slices.Equal(actual, expected) {
		t.Errorf("the genes are %q, expected %q", actual, expected)
	}
	if !slices.Equal(design.PM, original.PM) || fmt.Sprint(design.Targets) != fmt.Sprint(original.Targets) {
		t.Errorf("the probes or targets of the background changed: %v", design.Targets)
	}
	requireRows(t, regrouped, "Z||10|Z|", "TEC_60||60|TEC|")
	filetest.RequireError(t, fmt.Errorf("%s", a.Notes), "into 4 genes", "2 controls, 1 sets of several genes and 1 sets without a gene")
}

func TestAnnotationOfAnotherChipIsRejected(t *testing.T) {
	m := filetest.Must(readText("ID,Symbol\nAFFX-1,A\na,A\nb,B\nc,C\n"))
	if err := m.CheckCoverage([]string{"AFFX-1", "a", "x", "y"}, "chip"); !errors.Is(err, chip.ErrChipTypeMismatch) {
		t.Errorf("the error is %v", err)
	}
	if err := m.CheckCoverage(strings.Fields("a b c t u v w x y z"), "chip"); err != nil {
		t.Errorf("a table of a few sets is rejected: %v", err)
	}
}

func FuzzTable(f *testing.F) {
	filetest.FuzzReader(f, func(_ *testing.T, file File) error {
		_, err := Read(Source{File: file})
		return err
	}, tableSamples["NetAffx 3'"], tableSamples["NetAffx transcript"], tableSamples["AnnotationDbi"], "!platform_table_begin\nID\tSymbol\na\tA\n!platform_table_end\n")
}
