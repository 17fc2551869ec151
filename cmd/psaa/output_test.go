//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestExtensionSelectsFormat(t *testing.T) {
	w := newWorkspace(t)
	expected := w.parseRows(w.runOK("psaa expression --model rma"+simulatedInputs), '\t')
	for name, separator := range map[string]rune{"e.tsv": '\t', "e.CSV": ',', "e.csv.gz": ','} {
		w.runOK("psaa expression --model rma -o " + name + simulatedInputs)
		if !slices.EqualFunc(w.parseRows(w.readFile(name), separator), expected, slices.Equal) {
			t.Errorf("%s differs from standard output", name)
		}
	}
	if w.runOK("psaa correct -o wide.tsv.gz" + simulatedInputs); w.readFile("wide.tsv.gz") != w.runOK("psaa correct"+simulatedInputs) {
		t.Error("a wide table differs when it is gzipped")
	}
	for name, magic := range map[string]string{"e.arrow": "ARROW1", "e.parquet": "PAR1"} {
		w.runOK("psaa expression --model rma -o " + name + simulatedInputs)
		if content := w.readFile(name); !strings.HasPrefix(content, magic) || !strings.HasSuffix(content, magic) {
			t.Errorf("%s does not start and end with its magic bytes", name)
		}
	}
	w.requireExit(exitUsage, "psaa expression -o e.xlsx"+simulatedInputs, "e.xlsx", ".parquet")
}

func TestOutputPreservesExistingData(t *testing.T) {
	w := newWorkspace(t)
	probes, chip := w.readFile("sim/probes.tsv"), w.readFile("sim/simulated_1a.CEL")
	w.requireExit(exitUsage, "psaa expression -o ./sim/probes.tsv"+simulatedInputs, "input")
	w.requireExit(exitUsage, "psaa reference --probes sim/probes.tsv -o sim/*.CEL", "CEL")
	w.requireExit(exitUsage, "psaa expression -o sim"+simulatedInputs, "directory")
	w.requireExit(exitUsage, "psaa report -o same --table sim/../same"+simulatedInputs, "different outputs")
	w.requireExit(exitFailed, "psaa expression -o nowhere/e.tsv"+simulatedInputs, "nowhere/e.tsv")
	w.requireExit(exitFailed, "psaa expression -o sim/README.txt/e.tsv --probes unread.tsv sim", "cannot write sim/README.txt/e.tsv")
	if w.readFile("sim/probes.tsv") != probes || w.readFile("sim/simulated_1a.CEL") != chip {
		t.Error("an input changed")
	}
	// A limit on file size simulates a full disk.
	w.runOK("mkdir out && echo existing > out/folds.tsv")
	w.requireExit(exitFailed, "trap '' XFSZ; ulimit -f 8; psaa fold sim/probes.tsv -o out/folds.tsv", "cannot write out/folds.tsv")
	if remaining := w.runOK("ls -A out; cat out/*"); remaining != "folds.tsv\nexisting\n" {
		t.Errorf("directory listing and content: %q", remaining)
	}
}

func TestChipNamesAreUniqueAndEscaped(t *testing.T) {
	w := newWorkspace(t)
	w.runOK(`mkdir "día 1" two && cp sim/simulated_1a.CEL "día 1/x.CEL" && cp sim/simulated_1b.CEL two/x.CEL &&
		cp sim/simulated_2a.CEL '=1+1.CEL' && cp sim/simulated_2b.CEL '<b>"a	b"&.cel' && echo two/x.CEL > list.txt`)
	header := w.parseRows(w.runOK(`psaa calls --probes sim/probes.tsv "día 1" list.txt =* \<*`), '\t')[0]
	if expected := []string{"probeset", "día 1/x.CEL", "two/x.CEL", "'=1+1.CEL", "<b>\"a\tb\"&.cel"}; !slices.Equal(header, expected) {
		t.Errorf("%q, expected %q", header, expected)
	}
}

func TestSetNamesAreEscaped(t *testing.T) {
	w := newWorkspace(t)
	w.runOK(`sed 's/^spike01_at/=A1/; s/^spike02_at/"<a\&""b"",\tc"/' sim/probes.tsv > edited.tsv`)
	names := w.getColumn(w.runOK("psaa expression --probes edited.tsv sim"), "probeset")
	for _, name := range []string{"'=A1", "<a&\"b\",\tc"} {
		if !slices.Contains(names, name) {
			t.Errorf("no set is named %q", name)
		}
	}
}

func TestSkippedChipsAreReportedAfterBrokenPipe(t *testing.T) {
	w := newWorkspace(t)
	w.runOK("echo > sim/empty.CEL")
	result := w.runShell("(psaa correct --skip-bad" + simulatedInputs + "; echo $? >&2) | head -1")
	if lines := strings.Split(result.stderr, "\n"); len(lines) != 3 || !strings.Contains(lines[0], "empty.CEL") || lines[1] != fmt.Sprint(exitPipeClosed) {
		t.Errorf("stderr is %q", result.stderr)
	}
}

func TestOutputToDescriptorAppends(t *testing.T) {
	w := newWorkspace(t)
	table := w.runOK("echo ACGTACGT > in.txt; psaa fold in.txt")
	w.runOK("echo first > log; psaa fold in.txt -o /dev/stdout >> log; psaa fold in.txt -o /dev/fd/3 3>> log")
	if actual := w.readFile("log"); actual != "first\n"+table+table {
		t.Errorf("log is %q", actual)
	}
}

func TestRReadsEscapedNames(t *testing.T) {
	if _, err := exec.LookPath("Rscript"); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	w := newWorkspace(t)
	w.runOK(`mkdir chips && cp sim/*1a.CEL chips/+Dox.CEL && cp sim/*1b.CEL chips/-Dox.CEL && cp sim/*2a.CEL "chips/3'#1.CEL"`)
	w.runOK("psaa expression --model rma --probes sim/probes.tsv chips -o e.tsv")
	actual := w.runOK(`Rscript -e 'x <- read.table("e.tsv", header = TRUE, check.names = FALSE); cat(nrow(x), sort(names(x), method = "radix"))'`)
	if expected := "300 '+Dox.CEL '-Dox.CEL 3'#1.CEL probeset"; actual != expected {
		t.Errorf("read.table returned %q, expected %q", actual, expected)
	}
}

func TestEveryOutputIsChecked(t *testing.T) {
	w := newWorkspace(t)
	w.runOK(`cp sim/simulated_1a.CEL scan && ls sim/*.CEL > list.txt && echo ACGTACGT > sequences.txt && cp sim/absent.txt controls.txt &&
		cp sim/concentrations.tsv sheet.tsv && psaa reference -o frozen` + simulatedInputs)
	const listChecksums = "cksum scan list.txt sequences.txt controls.txt sheet.tsv frozen sim/*"
	expected := w.runOK(listChecksums)
	for _, command := range []string{
		"expression -o", "expression --se", "calls -o", "background -o", "correct -o", "fit -o", "reference -o", "analyse gain -o",
		"report -o", "report --table", "report --multiqc",
	} {
		w.requireExit(exitUsage, "psaa "+command+" scan"+simulatedInputs, "scan", "CEL")
	}
	for _, command := range []string{
		"fit --probes sim/probes.tsv list.txt -o list.txt",
		"fit --controls controls.txt -o controls.txt" + simulatedInputs,
		"expression --genes sheet.tsv --se sheet.tsv" + simulatedInputs,
		"expression --reference frozen -o frozen" + simulatedInputs,
		"report --reference frozen --multiqc frozen" + simulatedInputs,
		"report --samples sheet.tsv --table sheet.tsv" + simulatedInputs,
		"analyse deviation --concentrations sheet.tsv -o sheet.tsv" + simulatedInputs,
		"inspect list.txt -o list.txt",
		"fold sequences.txt -o sequences.txt",
		"fold -o sequences.txt < sequences.txt",
	} {
		w.requireExit(exitUsage, "psaa "+command, "one of the inputs")
	}
	w.requireExit(exitUsage, "psaa fold sequences.txt -o scan", "CEL")
	w.requireExit(exitUsage, "psaa inspect sim/probes.tsv -o scan", "CEL")
	w.requireExit(exitUsage, "psaa expression --se -"+simulatedInputs, "standard output")
	w.requireExit(exitUsage, "ln -s e.tsv link.tsv; psaa expression -o e.tsv --se link.tsv"+simulatedInputs, "same file")
	if actual := w.runOK(listChecksums); actual != expected {
		t.Errorf("checksums are\n%s\nexpected\n%s", actual, expected)
	}
}
