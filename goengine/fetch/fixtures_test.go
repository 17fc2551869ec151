package fetch_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"psaa/goengine/affy/cel"
	"psaa/goengine/chip"
	"psaa/goengine/fetch"
	"psaa/goengine/fetch/fetchtest"
	"psaa/goengine/internal/fileio/filetest"
	"psaa/goengine/internal/rdata/rdatatest"
)

const accession = "GSE1234"

var archivePath = fetchtest.GetSeriesDirectory(accession) + "suppl/GSE1234_RAW.tar"

func encodeScan(chipType string, intensity float64) []byte {
	const side = 40
	var content bytes.Buffer
	filetest.Must(0, cel.Write(&content, &chip.Intensities{Type: chipType, Columns: side, Rows: side, Values: slices.Repeat([]float64{intensity}, side*side)}))
	return content.Bytes()
}

func addPackages(server *fetchtest.Server, names ...string) {
	for _, name := range names {
		depends := "org.Hs.eg.db"
		if name == depends || !strings.HasSuffix(name, ".db") {
			depends = "methods"
		}
		server.AddBioconductorPackage(name, rdatatest.EncodePackage(name, depends, nil))
	}
}

// startServer serves a series of two scans of the type Alpha-1 with its packages, and changes to an empty directory.
func startServer(t *testing.T) *fetchtest.Server {
	server := fetchtest.NewEmptyServer(t)
	server.SetEnvironment(t)
	t.Chdir(t.TempDir())
	server.AddSeries(accession, map[string][]byte{"GSM1.CEL": encodeScan("Alpha-1", 1), "GSM2_b.cel": encodeScan("Alpha-1", 2), "GSM1.CHP": []byte("other")})
	server.AddSeriesMatrix(accession, "", []string{"GSM2", "GSM1"}, []string{"dose: 007", "dose: =1+1"})
	addPackages(server, "alpha1cdf", "alpha1probe", "pd.alpha.1", "alpha1.db", "org.Hs.eg.db")
	return server
}

func fetchTargets(t *testing.T, options fetch.Options, targets ...string) *fetch.Result {
	t.Helper()
	result, err := fetch.Fetch(t.Context(), targets, options, nil)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func requireFetchError(t *testing.T, options fetch.Options, target string, substrings ...string) {
	t.Helper()
	_, err := fetch.Fetch(t.Context(), []string{target}, options, nil)
	filetest.RequireError(t, err, substrings...)
}

func requireList(t *testing.T, actual []string, expected ...string) {
	t.Helper()
	if !slices.Equal(actual, expected) {
		t.Errorf("the list is %q, expected %q", actual, expected)
	}
}

// listPackages returns the names of the result's packages that have status.
func listPackages(result *fetch.Result, status string) (names []string) {
	for _, item := range result.Items {
		if item.Kind == fetch.KindPackage && item.Status == status {
			names = append(names, item.Name)
		}
	}
	return names
}

func requireWarning(t *testing.T, result *fetch.Result, substrings ...string) {
	t.Helper()
	filetest.RequireError(t, fmt.Errorf("%s", result.Warnings), substrings...)
}

func listFiles(directory string) (paths []string) {
	filetest.Must(0, fs.WalkDir(os.DirFS(directory), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	}))
	return paths
}

// requireSeries checks that the working directory has the series of startServer, and nothing else.
func requireSeries(t *testing.T) {
	t.Helper()
	requireList(t, listFiles("."), "GSE1234/GSE1234_series_matrix.txt.gz", "GSE1234/GSM1.CEL", "GSE1234/GSM2_b.cel", "GSE1234/samples.tsv")
	for name, intensity := range map[string]float64{"GSM1.CEL": 1, "GSM2_b.cel": 2} {
		if actual, _ := os.ReadFile("GSE1234/" + name); !bytes.Equal(actual, encodeScan("Alpha-1", intensity)) {
			t.Errorf("%s differs from the served scan", name)
		}
	}
}
