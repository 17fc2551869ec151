//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"psaa/internal/shareddata"
)

func TestCorruptChipErrorHasLineNumber(t *testing.T) {
	w := newWorkspace(t)
	corruptPath := shareddata.Path(t, "data/damaged/GSM317653.CEL.gz")
	w.requireExit(exitFailed, "psaa fit --model nm --probes "+shareddata.Path(t, "data/annotation/HG-U95Av2_probe_tab.gz")+" "+corruptPath, "GSM317653", "255404")
	if result := w.requireExit(exitFailed, "psaa inspect "+corruptPath); !strings.Contains(result.stdout, "255404") {
		t.Errorf("output of inspect: %s", result.stdout)
	}
}

func TestConcentrationWithUnitIsRejected(t *testing.T) {
	w := newWorkspace(t)
	w.runOK(`sed '2s/$/ pM/' sim/concentrations.tsv >units.tsv`)
	w.requireExit(exitFailed, "psaa analyse deviation --concentrations units.tsv --probes sim/probes.tsv sim", "not all numbers")
}

func TestBackgroundOfNonSquareChips(t *testing.T) {
	w := newWorkspace(t)
	for _, columns := range []string{"40", "200"} {
		w.runOK("psaa simulate " + columns + " --chips 1 --sets 300 --columns " + columns)
		actual, truth := w.runOK(fmt.Sprintf("psaa background --probes %s/probes.tsv %[1]s", columns)), w.readFile(columns+"/true_background.tsv")
		const chip = "simulated_1a.CEL"
		if r := stat.Correlation(w.parseLogValues(w.getColumn(actual, chip)), w.parseLogValues(w.getColumn(truth, chip)), nil); !(r > 0.7) {
			t.Errorf("%s columns: a correlation of %v with the truth", columns, r)
		}
	}
}

func TestChipsWithoutHeaderType(t *testing.T) {
	w := newWorkspace(t)
	untypedCEL := strings.ReplaceAll(w.readFile("sim/simulated_1a.CEL"), "Simulated.1sq", "             ")
	if err := os.WriteFile(filepath.Join(w.directory, "simulated_1a.CEL"), []byte(untypedCEL), 0o600); err != nil {
		t.Fatal(err)
	}
	if types := w.getColumn(w.runOK("psaa inspect simulated_1a.CEL"), "chip_type"); types[0] != "" {
		t.Fatalf("the type is still %q", types)
	}
	const run = "psaa expression --probes sim/probes.tsv sim/simulated_1b.CEL "
	if w.runOK(run+"simulated_1a.CEL") != w.runOK(run+"sim/simulated_1a.CEL") {
		t.Error("the results changed")
	}
}

func TestTrainingSetFollowsAnnotation(t *testing.T) {
	w := newWorkspace(t)
	w.runOK("psaa simulate pm --pm-only --chips 1 && cut -f1-4 pm/probes.tsv > no_category.tsv")
	for arguments, expected := range map[string]string{
		simulatedInputs:                        "mismatches",
		simulatedInputs + " --mismatches none": "quiet",
		" --probes pm/probes.tsv pm":           "controls",
		" --probes no_category.tsv pm":         "quiet",
	} {
		if actual := w.getColumn(w.runOK("psaa fit"+arguments), "training")[0]; !strings.Contains(actual, expected) {
			t.Errorf("%s: trained on %s, expected %s", arguments, actual, expected)
		}
	}
}

func TestSpreadsheetExportsAreEquivalent(t *testing.T) {
	w := newWorkspace(t)
	w.runOK(`(printf '\357\273\277Probes;;\r\n\r\n'; tr '\tACGT' ';acgt' < sim/probes.tsv | sed 's/$/;\r/') | gzip > saved.csv.gz`)
	w.runOK(`(echo 'Group,File'; ls sim/*.CEL | sed 's/.*/a,"&"/') | sed 's/$/\r/' > chips.csv`)
	// tr has also lowercased the probe set names.
	if !strings.EqualFold(w.runOK("psaa expression --probes saved.csv.gz chips.csv"), w.runOK("psaa expression"+simulatedInputs)) {
		t.Error("the results changed")
	}
}

func TestNonCELInputsAreRejected(t *testing.T) {
	w := newWorkspace(t)
	w.requireExit(exitFailed, "cat sim/simulated_1a.CEL | psaa fit --probes sim/probes.tsv /dev/stdin", "cannot be a pipe")
	w.runOK(`printf 'A\0\0\0\1\0\0\0' > sim/results.CEL`)
	w.requireExit(exitFailed, "psaa fit"+simulatedInputs, "results.CEL", "a CHP file")
	w.requireExit(exitSkipped, "psaa fit --skip-bad"+simulatedInputs, "results.CEL", "a CHP file")
}

func TestChipTypeSelectsChips(t *testing.T) {
	w := newWorkspace(t)
	expected := w.runOK("psaa expression" + simulatedInputs)
	w.runOK("LC_ALL=C sed s/Simulated.1sq/OtherType.1sq/ sim/simulated_1a.CEL > sim/other.CEL")
	w.requireExit(exitFailed, "psaa expression"+simulatedInputs, "OtherType", "--chip-type")
	if w.requireExit(0, "psaa expression --chip-type Simulated"+simulatedInputs).stdout != expected {
		t.Error("the results differ")
	}
}

// Each input is endless, so the test times out if a reader does not stop early.
func TestOversizedInputsAreRejectedEarly(t *testing.T) {
	w := newWorkspace(t)
	for _, source := range []string{"cat /dev/zero", "yes 'Lorem ipsum, dolor sit amet.'"} {
		for _, arguments := range []string{
			"expression --reference /dev/stdin" + simulatedInputs, "fit --energies /dev/stdin" + simulatedInputs, "fold /dev/stdin", "fold",
		} {
			result := w.requireExit(exitFailed, source+" 2>/dev/null | psaa "+arguments)
			if !strings.HasPrefix(result.stderr, "psaa: ") || strings.Count(result.stderr, "\n") != 1 {
				t.Errorf("%s: stderr is %.300q", arguments, result.stderr)
			}
		}
	}
}

func TestWarningsArePrinted(t *testing.T) {
	w := newWorkspace(t)
	w.requireExit(0, "cp sim/simulated_1a.CEL copy.CEL; psaa fit"+simulatedInputs+" copy.CEL", "psaa: warning: ", "copy.CEL", "simulated_1a.CEL")
}

func TestArchiveEqualsDirectory(t *testing.T) {
	w := newWorkspace(t)
	w.runOK("cd sim && tar -cf ../GSE1_RAW.tar *.CEL README.txt && head -c 50000 ../GSE1_RAW.tar > ../truncated.tar")
	if w.runOK("psaa expression --probes sim/probes.tsv GSE1_RAW.tar") != w.runOK("psaa expression"+simulatedInputs) {
		t.Error("the results differ")
	}
	if actual := w.getColumn(w.runOK("psaa inspect sim/probes.tsv ./GSE1_RAW.tar"), "fits_annotation"); strings.Count(fmt.Sprint(actual), "yes") != 4 {
		t.Errorf("fits_annotation is %q", actual)
	}
	w.requireExit(exitFailed, "psaa inspect truncated.tar", "could not be read")
}
