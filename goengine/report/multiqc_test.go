package report_test

import (
	"bytes"
	"encoding/json/v2"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"psaa/goengine"
)

func TestMultiQCReadsTheTable(t *testing.T) {
	program, directory := findProgram(t, "multiqc"), t.TempDir()
	f := generateChips(4, 100, 100, true)
	f.names[1] = `<img onerror="alert(1)">`
	injectedArtefact{x: 50, y: 50, width: 30, foldChange: 3}.applyTo(f.scans[0])
	report := f.runReport(t, f.newEngine(t, goengine.ModelRMA))
	must(0, os.WriteFile(filepath.Join(directory, "psaa_mqc.json"), report.MultiQC, 0o600))(t)

	command := exec.CommandContext(t.Context(), program, "--cl-config", "no_version_check: true", "--module", "custom_content", "--data-format", "json", ".")
	command.Dir = directory
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	var parsed map[string]struct {
		Status  string  `json:"status"`
		Reasons string  `json:"reasons"`
		NUSE    float64 `json:"nuse_median"`
	}
	must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(directory, "multiqc_data", "multiqc_psaa_quality.json")))(t), &parsed))(t)
	for i, name := range f.names {
		actual := parsed[html.EscapeString(name)]
		if actual.NUSE != report.getMetric("nuse_median")[i] || (actual.Status == "flagged") != (i == 0) || html.UnescapeString(actual.Reasons) != report.getReasons(i) {
			t.Errorf("%s: MultiQC read %+v", name, actual)
		}
	}
	page := must(os.ReadFile(filepath.Join(directory, "multiqc_report.html")))(t)
	if !bytes.Contains(page, []byte("NUSE median")) || bytes.Contains(page, []byte("<img onerror")) {
		t.Error("MultiQC's page lacks the column titles, or has a chip name as markup")
	}
}
