package samplesheet

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"psaa/goengine/internal/fileio/filetest"
	"psaa/goengine/table"
	"psaa/internal/shareddata"
)

func formatColumns(samples *table.Table) string {
	var columns []string
	for _, column := range samples.Columns[1:] {
		if column.Text != nil {
			columns = append(columns, column.Name+"="+strings.Join(column.Text, "|"))
		} else {
			columns = append(columns, fmt.Sprint(column.Name, "=", column.Floats))
		}
	}
	return strings.Join(columns, "\n")
}

func requireColumns[T string | []byte](t *testing.T, content T, chips []string, expected ...string) {
	t.Helper()
	samples, err := Read(filetest.NewFile("sheet", content), chips)
	if err != nil {
		t.Fatal(err)
	}
	if actual := formatColumns(samples); actual != strings.Join(expected, "\n") {
		t.Errorf("actual:\n%s\nexpected:\n%s", actual, strings.Join(expected, "\n"))
	}
}

const seriesMatrix = "!Series_title\t\"A study\"\n\n" +
	"!Sample_title\t\"5\" disk\"\t\"two\rlines\"\t\"third\"\n" +
	"!Sample_geo_accession\t\"GSM1\"\t\"GSM2\"\t\"GSM3\"\n" +
	"!Sample_characteristics_ch1\t\"sex: M\"\t\"age: 61\"\t\"\"\n" +
	"!Sample_characteristics_ch1\t\"Age: 7.5\"\t\"time: 12:30\"\t\"sex: F\"\n" +
	"!Sample_characteristics_ch1\t\"smoker\"\t\"count: 1,024\"\t\"\"\n" +
	"!Sample_scan_protocol\t\"standard\"\t\"standard\"\t\"standard\"\n" +
	"!Sample_platform_id\t\"GPL96\"\t\"GPL96\"\t\"GPL96\"\n" +
	"!series_matrix_table_begin\n\"ID_REF\"\t\"GSM1\"\t\"GSM2\"\t\"GSM3\"\n!series_matrix_table_end\n"

var seriesChips = []string{"GSM2_b.CEL.gz", "GSM1.CEL.gz"}

func TestSeriesMatrix(t *testing.T) {
	requireColumns(t, filetest.EncodeGzip(seriesMatrix), seriesChips, "geo_accession=GSM2|GSM1", `title=two lines|5" disk`,
		"sex=|M", "age=[61 7.5]", "time=12:30|", "characteristics=|smoker", "count=[1024 NaN]", "platform_id=GPL96|GPL96")
	const savedAgain = "!Series_title,A study,\n!Sample_geo_accession,GSM1,GSM2\n!Sample_characteristics_ch1,\"site: arm, left\",\n"
	requireColumns(t, savedAgain, seriesChips, "geo_accession=GSM2|GSM1", "site=|arm, left")

	for text, cause := range map[string]string{
		seriesMatrix[:strings.Index(seriesMatrix, "x: F")]:        "line 6: the file is truncated",
		strings.Replace(seriesMatrix, "\t\"sex: F\"", "", 1):      "line 6: the line has 2 values",
		seriesMatrix[:strings.Index(seriesMatrix, "!Sample_geo")]: "no !Sample_geo_accession",
		strings.ReplaceAll(seriesMatrix, "GSM2", "GSM4"):          "no row for GSM2_b.CEL.gz",
	} {
		_, err := Read(filetest.NewFile("matrix.txt", text), seriesChips)
		filetest.RequireError(t, err, "matrix.txt: ", cause)
	}
}

func TestRealSeriesMatrix(t *testing.T) {
	samples := filetest.Must(ReadSeriesMatrix(File{Path: shareddata.Path(t, "data/repositories/GSE26471_series_matrix.txt.gz")}))
	const expected = "title=HeLa U133_Plus2 gene expression\ncell line=HeLa (ATCC CCL-2)\nsource_name=HeLa (ATCC CCL-2)\norganism=Homo sapiens\nplatform_id=GPL570"
	if actual := formatColumns(samples); actual != expected || samples.Column(accessionColumn).Text[0] != "GSM650992" {
		t.Errorf("actual %s", actual)
	}
}

func TestSDRFWithRepeatedRows(t *testing.T) {
	const sdrf = "Source Name\tCharacteristics[age]\tArray Data File\tDerived Array Data File\n" +
		"s1\t3\ta.CEL\ta.txt\ns2\t4\tb.CEL\tb.txt\ns1\t3\ta.CEL\ta.chp\ns3\t4\tb.CEL\tb.txt\n"
	chips := []string{"b.CEL.gz", "a.CEL.gz"}
	requireColumns(t, sdrf, chips, "Source Name=s2; s3|s1", "Characteristics[age]=[4 3]", "Derived Array Data File=b.txt|a.txt; a.chp")

	frame := table.New("", table.Floats("Characteristics.age.", []float64{3, 4, 3}),
		table.Text("Array.Data.File", []string{"a.CEL", "b.CEL", "a.CEL"}), table.Text("Derived.Array.Data.File", []string{"a.txt", "b.txt", "a.chp"}))
	if actual, err := Match(frame, chips); !slices.Equal(actual, []int{1, 0}) {
		t.Errorf("actual %v (%v)", actual, err)
	}
	frame.Columns[0].Floats[2] = 5
	_, err := Match(frame, chips)
	filetest.RequireError(t, err, "a.CEL.gz", `differ in the column "Characteristics.age."`)
}

func TestRealSDRF(t *testing.T) {
	samples := filetest.Must(Read(File{Path: shareddata.Path(t, "data/repositories/E-MEXP-31.sdrf.txt")}, []string{"SC1_u34a.CEL", "SG2_u34a.CEL.gz"}))
	if actual := samples.Column("Characteristics [Age]").Floats; !slices.Equal(actual, []float64{90, 9}) {
		t.Errorf("actual %v", actual)
	}
}

func encodeWorkbook() []byte {
	const name = "Samples"
	workbook := excelize.NewFile()
	defer workbook.Close()
	filetest.Must(0, workbook.SetCellValue("Sheet1", "A1", "Notes on the study"))
	filetest.Must(workbook.NewSheet("Old"))
	filetest.Must(0, workbook.SetCellValue("Old", "A1", "liver"))
	filetest.Must(0, workbook.SetSheetVisible("Old", false))
	filetest.Must(workbook.NewSheet(name))
	date := time.Date(2024, 2, 1, 0, 0, 0, 0, time.UTC)
	for cell, values := range map[string][]any{
		"B1": {"Study 7"},
		"B3": {"file", "group", "dose", "id", "date", "treated"},
		"B4": {"heart é.cel", "wild type", 1.024, 7, date, true},
		"B5": {"liver", nil, 2048.26, 12, date, false},
	} {
		filetest.Must(0, workbook.SetSheetRow(name, cell, &values))
	}
	for column, format := range map[string]string{"D": "#,##0.0", "E": "000", "F": "yyyy-mm-dd"} {
		filetest.Must(0, workbook.SetCellStyle(name, column+"4", column+"5", filetest.Must(workbook.NewStyle(&excelize.Style{CustomNumFmt: &format}))))
	}
	filetest.Must(0, workbook.MergeCell(name, "C4", "C5"))
	return filetest.Must(workbook.WriteToBuffer()).Bytes()
}

func TestWorkbook(t *testing.T) {
	workbook := encodeWorkbook()
	requireColumns(t, workbook, sheetChips, "group=wild type|wild type", "dose=[2048.26 1.024]", "id=012|007", "date=2024-02-01|2024-02-01", "treated=FALSE|TRUE")

	_, err := Read(filetest.NewFile("s.xlsx", workbook), []string{"lung.CEL"})
	filetest.RequireError(t, err, "s.xlsx: ", "never matched by position")
	for content, cause := range map[string]string{
		string(workbook[:len(workbook)/2]): "truncated",
		"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1": "not a readable .xlsx file",
		string(filetest.EncodeZip("[Content_Types].xml", strings.Repeat(" ", maxWorkbookSize+1))): "size",
	} {
		_, err := Read(filetest.NewFile("s.xlsx", content), sheetChips)
		filetest.RequireError(t, err, "s.xlsx: ", cause)
	}
}
