package background_test

import (
	"encoding/csv"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"psaa/goengine/affy/annotation"
	"psaa/goengine/affy/cel"
	"psaa/goengine/assess"
	"psaa/goengine/background"
	"psaa/goengine/chip"
	"psaa/internal/shareddata"
)

func readChip(t testing.TB, path string) *chip.Intensities {
	t.Helper()
	scan := new(chip.Intensities)
	if err := cel.Read(cel.File{Path: path}, scan); err != nil {
		t.Fatal(err)
	}
	return scan
}

func readDesign(t testing.TB, probes string, scan *chip.Intensities) *chip.Design {
	t.Helper()
	file := cel.File{Path: shareddata.Path(t, "data/annotation/"+probes)}
	a, err := annotation.Read(annotation.Input{Files: map[annotation.Role]cel.File{annotation.RoleProbes: file}})
	if err != nil {
		t.Fatal(err)
	}
	d, err := chip.NewDesign(a, scan.Columns, scan.Rows, chip.MismatchesAuto)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func readReferenceFits(t *testing.T) map[string]map[string]float64 {
	t.Helper()
	file, err := os.Open(shareddata.Path(t, "reference/paper_model_fits.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	fits := map[string]map[string]float64{}
	for _, row := range rows[1:] {
		fits[row[0]] = map[string]float64{}
		for i, name := range rows[0][1:] {
			if fits[row[0]][name], err = strconv.ParseFloat(row[i+1], 64); err != nil {
				t.Fatal(err)
			}
		}
	}
	return fits
}

func TestFitsMatchTheIndependentReference(t *testing.T) {
	prepared := map[string]map[string]background.Model{}
	designs := map[string]*chip.Design{}
	for name, expected := range readReferenceFits(t) {
		scan := readChip(t, shareddata.Path(t, "data/latin-square-*/"+name))
		probes := "HG-U95Av2_probe_tab.gz"
		if strings.Contains(name, "U133A") {
			probes = "HG-U133A_entrez_probes.tsv.gz"
		}
		if designs[probes] == nil {
			d := readDesign(t, probes, scan)
			designs[probes] = d
			prepared[probes] = map[string]background.Model{
				"nm": newModel(t, "nm", d), "psaa": newModel(t, "psaa", d), "neighbor": newModel(t, "neighbor at 350", d),
			}
		}
		checkColumn := func(column string, actual, tolerance float64) {
			t.Helper()
			if !(math.Abs(actual-expected[column]) <= tolerance) {
				t.Errorf("%s: %s is %.5f, expected %g", name, column, actual, expected[column])
			}
		}
		d := designs[probes]
		checkColumn("probes", float64(d.ProbeCount()), 0)
		for _, model := range []string{"nm", "psaa"} {
			estimate := fitScan(t, prepared[probes][model], d, scan)
			checkColumn(model+"_r2_pm", estimate.R2PM, 0.0005)
			checkColumn(model+"_r2_mm", estimate.R2MM, 0.0005)
		}
		estimate := fitScan(t, prepared[probes]["neighbor"], d, scan)
		checkColumn("trained_on", float64(estimate.TrainingCellCount), 0.001*expected["trained_on"])
		checkColumn("cost", getParameter(t, estimate, "cost"), 0.005*expected["cost"])
		for _, p := range []string{"p1", "p2", "p3", "p4", "p5", "stacking_r"} {
			checkColumn(p, getParameter(t, estimate, p), 0.002)
		}
		checkColumn("p_l", getParameter(t, estimate, "p_l"), 0.0002)
		checkColumn("p_p", getParameter(t, estimate, "p_p"), 0.00005)
	}
}

func TestLogSDMatchesAbsentControls(t *testing.T) {
	isAbsent := regexp.MustCompile(assess.DefaultAbsent).MatchString
	scans := []*chip.Intensities{
		readChip(t, shareddata.Path(t, "data/latin-square-u95a/1532b99hpp_av04.CEL.gz")),
		readChip(t, shareddata.Path(t, "data/brain-u95av2/GSM317660.CEL.gz")),
	}
	d := readDesign(t, "HG-U95Av2_probe_tab.gz", scans[0])
	for _, name := range []string{"nm", "neighbor"} {
		model := newModel(t, name, d)
		for _, scan := range scans {
			actual := fitScan(t, model, d, scan)
			// The RMS of 340 heavy-tailed controls has a standard error of about 10%.
			if _, rms := computeResidualMoments(d, scan, actual, isAbsent); math.Abs(actual.LogSD[0]/rms-1) > 0.2 {
				t.Errorf("%s has LogSD %.3f, and the absent controls have RMS %.3f", name, actual.LogSD[0], rms)
			}
		}
	}
}

func BenchmarkModels(b *testing.B) {
	scan := readChip(b, shareddata.Path(b, "data/latin-square-u95a/1521a99hpp_av06.CEL.gz"))
	d := readDesign(b, "HG-U95Av2_probe_tab.gz", scan)
	for _, name := range []string{"nm", "psaa", "tuned psaa", "neighbor"} {
		b.Run(name+"/prepare", func(b *testing.B) {
			for b.Loop() {
				newModel(b, name, d)
			}
		})
		b.Run(name+"/fit", func(b *testing.B) {
			fitter, validated, out := newModel(b, name, d).NewFitter(), validateScan(b, scan), background.NewEstimate(d.ProbeCount())
			for b.Loop() {
				if err := fitter.Fit(validated, out); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
