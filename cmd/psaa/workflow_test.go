//go:build unix

package main

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"psaa/goengine/fetch/fetchtest"
	"psaa/internal/shareddata"
)

func TestSeriesToGeneTableWithoutR(t *testing.T) {
	w := newWorkspace(t)
	server := fetchtest.NewServer(t)
	w.environment = append(server.GetEnvironment(), "PATH="+t.TempDir(), "HOME="+t.TempDir(), "R_HOME=", "R_LIBS=")
	w.requireExit(exitFailed, "psaa expression "+shareddata.Path(t, "data/brain-u95av2"), "HG_U95Av2", "hgu95av2cdf", "psaa fetch")

	if statuses := w.getColumn(w.runOK("psaa fetch GSE12654"), "status"); slices.Contains(statuses, "present") {
		t.Errorf("statuses of the first fetch: %q", statuses)
	}
	w.requireExit(0, "psaa expression GSE12654 --level gene -o genes.tsv")

	genes, samples := w.readFile("genes.tsv"), w.readFile("GSE12654/samples.tsv")
	symbols, sexes := w.getColumn(genes, "gene"), w.getColumn(samples, "sex")
	for symbol, higherSex := range map[string]string{"XIST": "F", "RPS4Y1": "M", "DDX3Y": "M"} {
		minHigher, maxLower := math.Inf(1), math.Inf(-1)
		for i, row := range w.parseRows(samples, '\t')[1:] {
			value := w.parseLogValues(w.getColumn(genes, row[0]))[slices.Index(symbols, symbol)]
			if strings.EqualFold(sexes[i][:1], higherSex) {
				minHigher = min(minHigher, value)
			} else {
				maxLower = max(maxLower, value)
			}
		}
		if !(minHigher > maxLower) || math.IsInf(minHigher-maxLower, 0) {
			t.Errorf("%s does not separate the sexes: %v is not above %v", symbol, minHigher, maxLower)
		}
	}

	if actual := w.getColumn(w.requireExit(0, "psaa features GSE12654 --level gene").stdout, "gene"); !slices.Equal(actual, symbols) {
		t.Errorf("features lists %d symbols, which differ from the %d rows of expression", len(actual), len(symbols))
	}
	if features := w.requireExit(0, "psaa features --chip-type HG_U95Av2").stdout; !strings.Contains(features, "\n41214_at\t") || !strings.Contains(features, "\t6192\tRPS4Y1\t") {
		t.Errorf("41214_at or RPS4Y1 is missing from %.200q", features)
	}
	if statuses := w.getColumn(w.runOK("psaa fetch GSE12654"), "status"); slices.Contains(statuses, "downloaded") {
		t.Errorf("statuses of the second fetch: %q", statuses)
	}
}

func TestFetchErrors(t *testing.T) {
	w := newWorkspace(t)
	w.environment = fetchtest.NewEmptyServer(t).GetEnvironment()
	w.requireExit(exitFailed, "psaa fetch GSE1", "GSE1")
	w.requireExit(exitUsage, "psaa fetch GSE1 --geo-url mirror", "geo_url must be")
}

func TestPackageFlagsEqualFileFlags(t *testing.T) {
	w := newWorkspace(t)
	packages := shareddata.Path(t, "data/packages")
	command := "psaa expression --model rma " + shareddata.Path(t, "data/binary-u95av2")
	expected := w.requireExit(0, command+" --cdf "+filepath.Join(packages, "hgu95av2hsentrezgcdf_25.0.0.tar.gz")).stdout
	if actual := w.requireExit(0, command+" --cdfname HGU95Av2_Hs_ENTREZG --packages sim --packages "+packages).stdout; actual != expected {
		t.Errorf("--cdfname returned %.200q, expected %.200q", actual, expected)
	}
	w.requireExit(exitUsage, "psaa features --cdfname pd.testgene.1.0.st --target exons --packages "+packages, "exons", "core")
}

func TestInspectAcceptsPackageDirectory(t *testing.T) {
	w := newWorkspace(t)
	w.runOK("tar -xzf " + shareddata.Path(t, "data/packages/hgu95av2hsentrezgcdf_25.0.0.tar.gz"))
	files := w.requireExit(0, "psaa inspect hgu95av2hsentrezgcdf "+shareddata.Path(t, "data/binary-u95av2")).stdout
	if actual := w.getColumn(files, "fits_annotation"); !slices.Equal(actual, []string{"", "yes"}) {
		t.Errorf("output of inspect: %s", files)
	}
}

func TestGeneTableGroupsSets(t *testing.T) {
	w := newWorkspace(t)
	w.runOK(`{ printf 'ID\tGene symbol\tGene ID\tGene title\n'; cut -f1 sim/probes.tsv | tail -n +2 | sort -u |
		awk '{ gene = int((NR + 1) / 2); print $0 "\tG" gene "\t" gene "\tname" }'; } > platform.tsv`)
	symbols := w.getColumn(w.requireExit(0, "psaa expression --genes platform.tsv --level gene"+simulatedInputs).stdout, "gene")
	if len(symbols) < 130 || len(symbols) > 150 || !slices.Contains(symbols, "G100") {
		t.Errorf("300 sets in pairs gave the genes %q", symbols)
	}
}
