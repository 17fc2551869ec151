//go:build unix

package main

import (
	"encoding/json/jsontext"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestTablesHaveDocumentedShape(t *testing.T) {
	w := newWorkspace(t)
	const chips = "simulated_1a.CEL simulated_1b.CEL simulated_2a.CEL simulated_2b.CEL"
	for command, expected := range map[string]struct {
		header   string
		rowCount int
	}{
		"background" + simulatedInputs:      {"probeset x y " + chips, 3300},
		"background --sd" + simulatedInputs: {"probeset x y " + chips, 3300},
		"correct" + simulatedInputs:         {"probeset x y " + chips, 3300},
		"expression" + simulatedInputs:      {"probeset " + chips, 300},
		"calls" + simulatedInputs:           {"probeset " + chips, 300},
		"fold sim/probes.tsv":               {"sequence dG structure longest_free", 3300},
	} {
		rows := w.parseRows(w.runOK("psaa "+command), '\t')
		if header := strings.Join(rows[0], " "); header != expected.header || len(rows) != 1+expected.rowCount {
			t.Errorf("%s: %d rows under %s", command, len(rows)-1, header)
		}
	}
	fits := w.parseRows(w.runOK("psaa fit --model neighbor"+simulatedInputs), '\t')
	for _, column := range []string{"r2_pm", "r2_mm", "p1", "p5"} {
		if !slices.Contains(fits[0], column) || fits[0][0] != "chip" || fits[4][1] != "neighbor" {
			t.Errorf("column %s is missing from %v", column, fits[0])
		}
	}
}

func TestFoldReadsStandardInput(t *testing.T) {
	w := newWorkspace(t)
	actual := w.runOK(`printf 'ACCGGACGGAACGGCGCAGCACCGG\nAAAAAAAA\n' | psaa fold`)
	expected := "sequence\tdG\tstructure\tlongest_free\nACCGGACGGAACGGCGCAGCACCGG\t-3.026\t.((((.((...))((...)).))))\t3\nAAAAAAAA\tinf\t........\t8\n"
	if actual != expected {
		t.Errorf("output is %q", actual)
	}
	w.requireExit(exitFailed, `printf 'ACGTACGT\nACGTNCGT\n' | psaa fold`, "standard input", "ACGTNCGT")
	w.requireExit(exitFailed, "psaa fold ACGTACGT", "echo ACGTACGT | psaa fold")
	w.requireExit(exitFailed, "echo ACGT | psaa fold --energies sim/probes.tsv", "sim/probes.tsv: an energy table")
}

func TestReferenceReproducesBatchValues(t *testing.T) {
	w := newWorkspace(t)
	batchRows := w.parseRows(w.runOK("psaa expression"+simulatedInputs), '\t')
	w.runOK("psaa reference -o batch.reference" + simulatedInputs)
	singleRows := w.parseRows(w.runOK("psaa expression --reference batch.reference --probes sim/probes.tsv sim/simulated_2a.CEL"), '\t')
	for row := 1; row < len(batchRows); row++ {
		actual, _ := strconv.ParseFloat(singleRows[row][1], 64)
		if expected, err := strconv.ParseFloat(batchRows[row][3], 64); err != nil || !(math.Abs(actual-expected) < 1e-9) {
			t.Fatalf("single chip: %v; batch: %v", singleRows[row], batchRows[row])
		}
	}
	w.requireExit(exitFailed, "psaa expression --reference batch.reference --model nm"+simulatedInputs, "model combined")
}

func TestReportWritesPageAndTable(t *testing.T) {
	w := newWorkspace(t)
	w.runOK("psaa report --title Trial -o page.html --table quality.csv" + simulatedInputs)
	if !strings.Contains(w.readFile("page.html"), "Trial") || len(w.parseRows(w.readFile("quality.csv"), ',')) != 5 {
		t.Error("the title or a table row is missing")
	}
	if w.runOK("psaa report --title Trial -o -"+simulatedInputs) != w.readFile("page.html") {
		t.Error("-o - does not write the page to standard output")
	}
	w.requireExit(exitUsage, "psaa report -o page.pdf"+simulatedInputs, "page.pdf must be .html")
}

func TestAnalyseWritesSelectedTable(t *testing.T) {
	w := newWorkspace(t)
	if rows := w.parseRows(w.runOK("psaa analyse gain --table gain_summary"+simulatedInputs), '\t'); len(rows) != 3 || rows[1][0] != "PM" || rows[1][1] != "4" {
		t.Errorf("%v", rows)
	}
	w.requireExit(exitUsage, "psaa analyse gain --table best"+simulatedInputs, "gain, gain_summary")
	w.requireExit(exitUsage, "psaa analyse everything"+simulatedInputs, "linear")
}

func TestInspectReportsAnnotationFit(t *testing.T) {
	w := newWorkspace(t)
	w.runOK("psaa simulate other --chips 1 --sets 300 --seed 2")
	rows := w.parseRows(w.runOK("psaa inspect sim/probes.tsv sim/simulated_1a.CEL other"), '\t')
	getField := func(row int, name string) string { return rows[row][slices.Index(rows[0], name)] }
	actual := []string{getField(1, "probes"), getField(1, "sets"), getField(2, "chip_type"), getField(2, "fits_annotation"), getField(3, "fits_annotation")}
	if expected := []string{"3300", "300", "Simulated", "yes", "no"}; !slices.Equal(actual, expected) {
		t.Errorf("%q, expected %q", actual, expected)
	}
}

func TestInspectAcceptsListsAndControls(t *testing.T) {
	w := newWorkspace(t)
	w.runOK("ls sim/*1?.CEL > list.txt; grep -e ^probeset -f sim/absent.txt sim/probes.tsv > controls.tsv; echo nothing_at > unknown.txt")
	var actual []string
	for _, row := range w.parseRows(w.runOK("psaa inspect --controls controls.tsv sim/probes.tsv list.txt sim/simulated_1a.CEL"), '\t')[1:] {
		actual = append(actual, row[0]+" "+row[len(row)-2])
	}
	if expected := []string{"controls.tsv ", "sim/probes.tsv ", "list.txt ", "sim/simulated_1a.CEL yes", "sim/simulated_1b.CEL yes"}; !slices.Equal(actual, expected) {
		t.Errorf("%q, expected %q", actual, expected)
	}
	w.requireExit(0, "psaa inspect --controls unknown.txt --probes sim/probes.tsv", "nothing_at")
	w.requireExit(exitUsage, "psaa inspect", "no files")
}

func TestFallbacksAreFlagged(t *testing.T) {
	w := newWorkspace(t)
	w.runOK(`sed '3s/[ACGT]\{25\}/ACGTN/' sim/probes.tsv >edited.tsv`)
	w.requireExit(0, "psaa analyse gain --probes edited.tsv sim", "1 in all")
	result := w.runShell(`psaa background --fallbacks --probes edited.tsv sim | cut -f4 | grep -nvx 0`)
	if result.stdout != "1:fallback\n3:1\n" || !strings.Contains(result.stderr, "1 in all") {
		t.Errorf("%+v", result)
	}
}

func TestStandardErrorsHaveShapeOfValues(t *testing.T) {
	w := newWorkspace(t)
	values := w.runOK("psaa expression --se se.csv" + simulatedInputs)
	if values != w.runOK("psaa expression"+simulatedInputs) {
		t.Error("--se changed the values")
	}
	valueRows, errorRows := w.parseRows(values, '\t'), w.parseRows(w.readFile("se.csv"), ',')
	if len(errorRows) != len(valueRows) || !slices.Equal(errorRows[0], valueRows[0]) {
		t.Fatalf("%d rows under %q", len(errorRows), errorRows[0])
	}
	for i, row := range errorRows[1:] {
		if logErrors := w.parseLogValues(row[1:]); row[0] != valueRows[i+1][0] || !(slices.Max(logErrors) < 1) || math.IsInf(slices.Min(logErrors), 0) {
			t.Fatalf("standard errors %q for the values %q", row, valueRows[i+1])
		}
	}
}

func TestReportUsesSamplesAndReference(t *testing.T) {
	w := newWorkspace(t)
	w.runOK(`(echo file,treatment; cd sim; ls -r *.CEL | sed 's/.*\(.\).CEL/&,compound-\1/') > samples.csv`)
	w.requireExit(0, "psaa report --samples samples.csv --multiqc psaa_mqc.json -o page.html"+simulatedInputs)
	if !strings.Contains(w.readFile("page.html"), "compound-b") {
		t.Error("the page lacks the sample sheet's groups")
	}
	if content := w.readFile("psaa_mqc.json"); !jsontext.Value(content).IsValid() || !strings.Contains(content, "simulated_2b") {
		t.Errorf("MultiQC content is %.200q", content)
	}
	w.requireExit(exitFailed, "head -3 samples.csv > partial.csv; psaa report --samples partial.csv -o page.html"+simulatedInputs, "simulated_1a")

	w.runOK("psaa reference -o batch.reference" + simulatedInputs)
	const singleChip = "psaa report --table - -o page.html --probes sim/probes.tsv sim/simulated_1a.CEL"
	withoutReference := w.getColumn(w.requireExit(0, singleChip).stdout, "nuse_median")
	withReference := w.getColumn(w.requireExit(0, singleChip+" --reference batch.reference").stdout, "nuse_median")
	if withoutReference[0] != "NA" || !(math.Abs(w.parseLogValues(withReference)[0]) < 0.2) {
		t.Errorf("nuse_median is %s with the reference, and %s without", withReference, withoutReference)
	}
}
