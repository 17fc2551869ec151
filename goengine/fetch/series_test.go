package fetch_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"psaa/goengine/fetch"
	"psaa/goengine/fetch/fetchtest"
	"psaa/goengine/internal/fileio/filetest"
	"psaa/goengine/internal/rdata/rdatatest"
	"psaa/internal/shareddata"
)

var fileListPath = fetchtest.GetSeriesDirectory(accession) + "suppl/filelist.txt"

func readLines(path string) []string {
	return strings.Split(strings.TrimSuffix(string(filetest.Must(os.ReadFile(path))), "\n"), "\n")
}

func TestSeries(t *testing.T) {
	server := startServer(t)
	doneByName, totalByName := map[string]int64{}, map[string]int64{}
	result := filetest.Must(fetch.Fetch(t.Context(), []string{"gse1234"}, fetch.Options{}, func(name string, doneBytes, totalBytes int64) {
		doneByName[name], totalByName[name] = doneBytes, totalBytes
	}))
	requireSeries(t)
	requireList(t, result.Warnings)
	requireList(t, result.GetTable().Column("kind").Text, "chips", "samples", "package", "package", "package", "package")
	requireList(t, listPackages(result, fetch.StatusDownloaded), "alpha1probe", "alpha1cdf", "alpha1.db", "org.Hs.eg.db")
	requireList(t, listFiles(filepath.Join(server.CacheDirectory, "downloads")))
	if size := int64(len(server.GetFile(archivePath))); doneByName["GSE1234_RAW.tar"] != size || totalByName["GSE1234_RAW.tar"] != size {
		t.Errorf("progress ended at %v of %v, expected %d for the archive", doneByName, totalByName, size)
	}
	lines := readLines("GSE1234/samples.tsv")
	for i, expected := range [][2]string{{"file\t", "\tdose"}, {"GSM1.CEL\t", "\t\"'=1+1\""}, {"GSM2_b.cel\t", "\t007"}} {
		if !strings.HasPrefix(lines[i], expected[0]) || !strings.Contains(lines[i], expected[1]) {
			t.Errorf("line %d of the sample sheet is %q, expected %q in it", i+1, lines[i], expected)
		}
	}
}

func TestRepeatedFetchAddsOnlyMissingFiles(t *testing.T) {
	server := startServer(t)
	fetchTargets(t, fetch.Options{}, accession)
	filetest.WriteFile(t, "GSE1234/samples.tsv", "edited")
	requestCount := len(server.ListRequests(""))
	for _, item := range fetchTargets(t, fetch.Options{}, accession+"/").Items {
		if item.Status != fetch.StatusPresent {
			t.Errorf("%+v was fetched again", item)
		}
	}
	requireList(t, server.ListRequests("")[requestCount:], "filelist.txt")

	filetest.Must(0, os.Remove("GSE1234/GSM1.CEL"))
	fetchTargets(t, fetch.Options{}, accession)
	requireSeries(t)
	requireList(t, readLines("GSE1234/samples.tsv"), "edited")

	filetest.WriteFile(t, "GSE1234/GSM1.CEL", "edited")
	requireFetchError(t, fetch.Options{}, accession, "GSM1.CEL has 6 bytes", "remove the file")
	requireList(t, readLines("GSE1234/GSM1.CEL"), "edited")
}

func TestSeriesWithSeveralChipTypes(t *testing.T) {
	server := startServer(t)
	server.AddSeries("GSE777", map[string][]byte{
		"GSM1.CEL.gz": filetest.EncodeGzip(encodeScan("Alpha-1", 1)), "GSM2.CEL": encodeScan("Beta", 1), "GSM3.CEL": encodeScan("Alpha-1", 1),
		"GSM4.CEL": encodeScan("GenomeWideSNP_6", 1), "GSM5.CEL": []byte("corrupt"),
	})
	server.AddSeriesMatrix("GSE777", "GPL1", []string{"GSM1", "GSM2"}, []string{"sex: F", "sex: M"})
	server.AddSeriesMatrix("GSE777", "GPL2", []string{"GSM3"}, []string{"age: 3"})
	addPackages(server, "pd.genomewidesnp.6")
	result := fetchTargets(t, fetch.Options{OutputDirectory: "data"}, "GSE777")
	requireList(t, listFiles("data/GSE777"), "Alpha-1/GSM1.CEL.gz", "Alpha-1/GSM3.CEL", "Alpha-1/samples.tsv", "Beta/GSM2.CEL", "Beta/samples.tsv",
		"GSE777-GPL1_series_matrix.txt.gz", "GSE777-GPL2_series_matrix.txt.gz", "GSM5.CEL", "GenomeWideSNP_6/GSM4.CEL", "GenomeWideSNP_6/samples.tsv")
	requireWarning(t, result, "GSM5.CEL", "betacdf", "genotyping", "no sample for GSM4.CEL")
	requireList(t, server.ListRequests("snp"))
	if lines := readLines("data/GSE777/Alpha-1/samples.tsv"); !strings.HasSuffix(lines[0], "sex\tplatform_id\tage") ||
		!strings.HasSuffix(lines[1], "F\tGPL1\t") || !strings.HasSuffix(lines[2], "\t\tGPL2\t3") {
		t.Errorf("the merged sample sheet is %q", lines)
	}

	result = fetchTargets(t, fetch.Options{OutputDirectory: "data", ChipType: "beta"}, "GSE777")
	requireList(t, result.GetTable().Column("path").Text, filepath.Join("data", "GSE777", "Beta"), filepath.Join("data", "GSE777", "Beta", "samples.tsv"))
	requireFetchError(t, fetch.Options{OutputDirectory: "data", ChipType: "Gamma"}, "GSE777", `"Alpha-1", "Beta"`)
}

func TestPlatformTableForChipWithoutGenePackage(t *testing.T) {
	server := startServer(t)
	server.AddSeries("GSE777", map[string][]byte{"GSM1.CEL": encodeScan("Beta", 1)})
	server.AddSeriesMatrix("GSE777", "GPL15207", []string{"GSM1"}, []string{"sex: F"})
	addPackages(server, "betacdf", "betaprobe")
	requireWarning(t, fetchTargets(t, fetch.Options{}, "GSE777"), "no package beta.db")
	server.SetFile("/geo/platforms/GPL15nnn/GPL15207/annot/GPL15207.annot.gz", filetest.EncodeGzip("ID\tGene symbol\na_at\tXIST\n"))
	requireWarning(t, fetchTargets(t, fetch.Options{}, "GSE777"), "pass "+filepath.Join("GSE777", "GPL15207.annot.gz"))
	requireList(t, listFiles("."), "GSE777/GPL15207.annot.gz", "GSE777/GSE777-GPL15207_series_matrix.txt.gz", "GSE777/GSM1.CEL", "GSE777/samples.tsv")
}

func TestMembersStayInTheSeriesDirectory(t *testing.T) {
	server := startServer(t)
	scan := encodeScan("Alpha-1", 1)
	var content bytes.Buffer
	archive := tar.NewWriter(&content)
	filetest.Must(0, archive.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: "link.CEL", Linkname: "../../target"}))
	for _, name := range []string{"../../GSM1.CEL", filepath.Join(filetest.Must(os.Getwd()), "GSM2.CEL"), `..\..\GSM3.CEL`, "link.CEL/GSM4:a.CEL", "._GSM1.CEL"} {
		filetest.Must(0, archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(scan))}))
		filetest.Must(archive.Write(scan))
	}
	filetest.Must(0, archive.Close())
	server.SetFile(archivePath, content.Bytes())
	server.SetFile(fileListPath, nil)
	server.SetFile(fetchtest.GetSeriesDirectory(accession)+"matrix/", nil)
	requireWarning(t, fetchTargets(t, fetch.Options{OutputDirectory: "a/b"}, accession), "no series matrix")
	requireList(t, listFiles("."), "a/b/GSE1234/GSM1.CEL", "a/b/GSE1234/GSM2.CEL", "a/b/GSE1234/GSM3.CEL", "a/b/GSE1234/GSM4_a.CEL")
}

func TestInvalidSeriesLeavesNoFiles(t *testing.T) {
	scan := encodeScan("Alpha-1", 1)
	complete := rdatatest.EncodeTar(map[string][]byte{"GSM1.CEL": scan, "GSM2.CEL": scan})
	const fileHeader = "File\tGSM3.CEL\t\t"
	for name, test := range map[string]struct {
		archive            []byte
		fileList, expected string
	}{
		"unknown accession": {nil, "", "check the accession"},
		"no scans listed":   {complete, "File\tGSM1.txt.gz\t\t5\tTXT", `no CEL files; its supplementary files have the types "TXT"`},
		"no scans":          {rdatatest.EncodeTar(map[string][]byte{"a.txt": scan}), "", "has no CEL files"},
		"archive size":      {complete, "Archive\tGSE1234_RAW.tar\t\t5\tTAR", "the published size is 5"},
		"oversized":         {complete, "Archive\tGSE1234_RAW.tar\t\t9999999999999999\tTAR", "exceeds the limit"},
		"missing member":    {complete, fileHeader + "5\tCEL", "0 bytes of GSM3.CEL, and GEO lists 5"},
		"truncated":         {complete[:len(complete)*3/4], "", "more than the archive has"},
		"not an archive":    {bytes.Repeat([]byte("<html>"), 500), "", "GSE1234_RAW.tar is invalid"},
		"duplicate names":   {rdatatest.EncodeTar(map[string][]byte{"a/x.CEL": scan, "b/X.cel": scan}), "", "several members named"},
	} {
		t.Run(name, func(t *testing.T) {
			server := startServer(t)
			server.SetFile(archivePath, test.archive)
			server.SetFile(fileListPath, []byte(test.fileList))
			requireFetchError(t, fetch.Options{}, accession, accession, test.expected)
			if entries := filetest.Must(os.ReadDir(".")); len(entries) > 0 {
				t.Errorf("%v remain", entries)
			}
		})
	}
}

func TestRealFileListAndMatrix(t *testing.T) {
	fileList := filetest.Must(os.ReadFile(shareddata.Path(t, "data/repositories/filelist.txt")))
	matrix := filetest.Must(os.ReadFile(shareddata.Path(t, "data/repositories/GSE26471_series_matrix.txt.gz")))
	server := startServer(t)
	server.AddSeries("GSE27011", nil)
	server.SetFile("/geo/series/GSE27nnn/GSE27011/suppl/filelist.txt", fileList)
	requireFetchError(t, fetch.Options{}, "GSE27011", "the published size is 227532800")

	server.AddSeries(accession, map[string][]byte{"GSM650992.CEL": encodeScan("Alpha-1", 1)})
	server.SetFile(fetchtest.GetSeriesDirectory(accession)+"matrix/GSE1234_series_matrix.txt.gz", matrix)
	fetchTargets(t, fetch.Options{}, accession)
	if lines := readLines("GSE1234/samples.tsv"); len(lines) != 2 || !strings.Contains(lines[1], "\tHeLa (ATCC CCL-2)") {
		t.Errorf("the sample sheet is %q", lines)
	}
}

func TestSeriesURLOfShortAccession(t *testing.T) {
	startServer(t)
	requireFetchError(t, fetch.Options{}, "GSE96", "/geo/series/GSEnnn/GSE96/suppl/GSE96_RAW.tar")
}

func TestInvalidArguments(t *testing.T) {
	server := startServer(t)
	for _, test := range []struct {
		options          fetch.Options
		target, expected string
	}{
		{fetch.Options{}, "GSM317650", "not a GEO series accession"},
		{fetch.Options{}, "E-MTAB-3050", "not a GEO series accession"},
		{fetch.Options{GEOURL: "mirror/geo"}, accession, "geo_url must be an http or https URL"},
		{fetch.Options{BioconductorRelease: "../3"}, accession, "bioconductor_release"},
		{fetch.Options{BrainArrayVersion: "new"}, accession, "brainarray_version"},
	} {
		_, err := fetch.Fetch(t.Context(), []string{test.target}, test.options, nil)
		if filetest.RequireError(t, err, test.expected); !errors.Is(err, fetch.ErrInvalidArgument) {
			t.Errorf("%q is not ErrInvalidArgument", err)
		}
	}
	requireFetchError(t, fetch.Options{}, "absent.CEL", "absent.CEL")
	requireFetchError(t, fetch.Options{Packages: []string{"absent"}}, accession, "absent")
	requireList(t, server.ListRequests(""))
}
