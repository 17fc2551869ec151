package fetch_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"psaa/goengine/affy/lookup"
	"psaa/goengine/fetch"
	"psaa/goengine/fetch/fetchtest"
	"psaa/goengine/internal/fileio/filetest"
	"psaa/goengine/internal/rdata/rdatatest"
)

func TestPackageSelection(t *testing.T) {
	const genePackages = " hugene10sttranscriptcluster.db org.Hs.eg.db"
	for _, test := range []struct {
		target            string
		options           fetch.Options
		expected, warning string
	}{
		{target: "Alpha-1", expected: "alpha1probe alpha1cdf alpha1.db org.Hs.eg.db"},
		{target: "scan.CEL", expected: "alpha1probe alpha1cdf alpha1.db org.Hs.eg.db"},
		{target: "pd.alpha.1", expected: "pd.alpha.1 alpha1.db org.Hs.eg.db"},
		{target: "alpha1.db", expected: "alpha1.db org.Hs.eg.db"},
		{target: "HuGene-1_0-st-v1", expected: "pd.hugene.1.0.st.v1" + genePackages},
		{target: "hugene10stv1cdf", expected: "hugene10stv1probe hugene10stv1cdf" + genePackages},
		{target: "HuGene-1_0-st-v1", options: fetch.Options{Target: "probeset"}, expected: "pd.hugene.1.0.st.v1 hugene10stprobeset.db org.Hs.eg.db"},
		{target: "scan.CEL", options: fetch.Options{CDFName: "pd.alpha.1"}, expected: "pd.alpha.1 alpha1.db org.Hs.eg.db"},
		{target: "OnlyPD", expected: "pd.onlypd", warning: "no package onlypd.db"},
		{target: "U133AAofAv2", expected: "u133aaofav2cdf", warning: "no probe sequences"},
	} {
		t.Run(test.target, func(t *testing.T) {
			addPackages(startServer(t), "pd.hugene.1.0.st.v1", "hugene10stv1cdf", "hugene10stv1probe", "hugene10sttranscriptcluster.db",
				"hugene10stprobeset.db", "pd.onlypd", "u133aaofav2cdf")
			filetest.WriteFile(t, "scan.CEL", encodeScan("Alpha-1", 1))
			for _, status := range []string{fetch.StatusDownloaded, fetch.StatusPresent} {
				result := fetchTargets(t, test.options, test.target)
				requireList(t, listPackages(result, status), strings.Fields(test.expected)...)
				if requireWarning(t, result, test.warning); test.warning == "" {
					requireList(t, result.Warnings)
				}
			}
		})
	}
}

func TestLookupHintResolvesItsError(t *testing.T) {
	addPackages(startServer(t), "pd.huex.1.0.st.v2", "huex10stprobeset.db")
	for _, query := range []lookup.Query{{ChipType: "Alpha-1", Target: "probeset"}, {ChipType: "HuEx-1_0-st-v1", Target: "probeset"}, {ChipType: "Alpha-1"}} {
		t.Setenv("PSAA_CACHE", t.TempDir())
		for _, find := range []func() error{
			func() error { _, err := lookup.FindGenes(query); return err },
			func() error {
				_, err := lookup.FindProbes(query, lookup.Needs{Sets: true, Sequences: true})
				return err
			},
		} {
			if notFound, isNotFound := errors.AsType[*lookup.NotFoundError](find()); isNotFound {
				fetchTargets(t, fetch.Options{}, notFound.FetchTarget)
			}
			if err := find(); err != nil {
				t.Errorf("%+v: %v", query, err)
			}
		}
	}
}

func TestPackagesOnDiskNeedNoNetwork(t *testing.T) {
	server := startServer(t)
	for _, name := range []string{"pd.alpha.1", "alpha1.db", "org.Hs.eg.db"} {
		filetest.WriteFile(t, "local/"+name+"_1.0.tar.gz", server.GetFile(fetchtest.BioconductorDirectory+name+"_1.0.tar.gz"))
	}
	result := fetchTargets(t, fetch.Options{Packages: []string{"local"}}, "Alpha-1")
	requireList(t, listPackages(result, fetch.StatusPresent), "pd.alpha.1", "alpha1.db", "org.Hs.eg.db")
	requireList(t, append(server.ListRequests(""), listFiles(server.CacheDirectory)...))
}

func TestBrainArrayVersions(t *testing.T) {
	server := startServer(t)
	for _, version := range []string{"24.0.0", "25.0.0"} {
		for _, name := range []string{"hugene10sthsentrezgprobe", "hugene10sthsentrezgcdf"} {
			server.SetFile("/customcdf/"+version+"/entrezg.download/"+name+"_"+version+".tar.gz",
				rdatatest.EncodeTar(map[string][]byte{name + "/DESCRIPTION": []byte("Package: " + name + "\nVersion: " + version)}))
		}
	}
	for _, step := range [][3]string{{"", fetch.StatusDownloaded, "25.0.0"}, {"25", fetch.StatusPresent, "25.0.0"}, {"24", fetch.StatusDownloaded, "24.0.0"}, {"", fetch.StatusPresent, "24.0.0"}} {
		result := fetchTargets(t, fetch.Options{BrainArrayVersion: step[0]}, "HuGene10stv1_Hs_ENTREZG")
		requireList(t, listPackages(result, step[1]), "hugene10sthsentrezgprobe", "hugene10sthsentrezgcdf")
		requireList(t, readLines(filepath.Join(result.Items[0].Path, "DESCRIPTION"))[1:], "Version: "+step[2])
	}
	requireFetchError(t, fetch.Options{}, "Alpha1_Hs_ENTREZG", "BrainArray 25.0.0 has none of alpha1hsentrezgcdf")
	requireList(t, server.ListRequests("PACKAGES"))
}

func TestInvalidPackagesAreNotCached(t *testing.T) {
	server := startServer(t)
	valid := rdatatest.EncodePackage("alpha1hsentrezgprobe", "methods", nil)
	for expected, content := range map[string][]byte{
		"truncated":             valid[:len(valid)-20],
		"not an R package":      []byte(strings.Repeat("<html>", 200)),
		"the package alpha1cdf": rdatatest.EncodePackage("alpha1cdf", "methods", nil),
	} {
		server.SetFile(fetchtest.BrainArrayDirectory+"alpha1hsentrezgprobe_25.0.0.tar.gz", content)
		requireFetchError(t, fetch.Options{}, "alpha1hsentrezg", expected)
		requireList(t, listFiles(server.CacheDirectory), "locks/alpha1hsentrezgprobe")
	}
	requireFetchError(t, fetch.Options{}, "Gamma", `"Gamma"`, "Bioconductor 3.22 has none of gammacdf, gammaprobe, pd.gamma")
	requireFetchError(t, fetch.Options{BioconductorRelease: "9.9"}, "Alpha-1", "no package index for Bioconductor 9.9")
	server.SetFile(fetchtest.BioconductorDirectory+"alpha1cdf_1.0.tar.gz", nil)
	requireFetchError(t, fetch.Options{}, "Alpha-1", "alpha1cdf_1.0.tar.gz", "404")
}
