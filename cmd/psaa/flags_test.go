//go:build unix

package main

import (
	"strings"
	"testing"

	"psaa/goengine"
)

func TestExitCodes(t *testing.T) {
	w := newWorkspace(t)
	w.requireExit(exitUsage, "psaa expression --model gcrma"+simulatedInputs, "gcrma")
	w.requireExit(exitUsage, "psaa expression --level exon"+simulatedInputs, "exon", "probeset")
	w.requireExit(exitUsage, "psaa fit --tb 7"+simulatedInputs, "tb")
	w.requireExit(exitFailed, "psaa fit --probes sim/probes.tsv missing.CEL", "missing.CEL")
	w.requireExit(exitFailed, "psaa expression GSE1", "psaa fetch GSE1")
	w.requireExit(exitUsage, "psaa features", "--chip-type")
	w.runOK("head -c 20000 sim/simulated_1a.CEL > sim/truncated.CEL")
	if result := w.requireExit(exitFailed, "psaa expression"+simulatedInputs, "truncated.CEL", "--skip-bad"); result.stdout != "" {
		t.Error("a failed run printed a table")
	}
	result := w.requireExit(exitSkipped, "psaa expression --skip-bad"+simulatedInputs, "truncated.CEL", "1 of 5")
	if header := w.parseRows(result.stdout, '\t')[0]; len(header) != 5 {
		t.Errorf("header is %v", header)
	}
}

func TestHelpAndUsage(t *testing.T) {
	w := newWorkspace(t)
	if help := w.runOK("psaa help fold"); help != w.runOK("psaa fold --help") || !strings.Contains(help, "--sodium") {
		t.Errorf("output of help fold: %s", help)
	}
	w.requireExit(exitUsage, "psaa analyse --probes sim/probes.tsv sim", "Usage: psaa analyse <kind> <cel>")
	w.requireExit(exitUsage, "psaa fit --tb 0,35"+simulatedInputs, `"0,35"`)
	const fit = "psaa fit --model psaa" + simulatedInputs
	if output := w.runOK(fit + " --cutoff -1"); output != w.runOK(fit+" --cutoff=-1") || output == w.runOK(fit) {
		t.Error("--cutoff -1 is not parsed as a negative number")
	}
}

func TestOptionsOfOtherModelsAreRejected(t *testing.T) {
	w := newWorkspace(t)
	w.requireExit(exitUsage, "psaa fit --tb 0.2 --probes sim/probes.tsv sim", "model psaa, not combined")
	w.requireExit(exitUsage, "psaa fit --model nm --threshold 350 --probes sim/probes.tsv sim", "model neighbor, not nm")
	w.requireExit(exitUsage, "psaa simulate other --chips 0", "0 chips")
}

func TestEmptyOrRepeatedFileFlagIsRejected(t *testing.T) {
	w := newWorkspace(t)
	w.requireExit(exitUsage, `psaa expression --reference "$unset"`+simulatedInputs, "--reference is empty")
	w.requireExit(exitUsage, "psaa fit --controls a.txt --controls sim/absent.txt"+simulatedInputs, "--controls is repeated")
}

func TestEveryEngineOptionHasFlag(t *testing.T) {
	help := newWorkspace(t).runOK("psaa help expression")
	for name := range goengine.EncodeOptions(goengine.DefaultOptions()) {
		if flag := "--" + strings.ReplaceAll(name, "_", "-"); !strings.Contains(strings.ReplaceAll(help, "[no-]", ""), flag) {
			t.Errorf("there is no flag %s", flag)
		}
	}
}
