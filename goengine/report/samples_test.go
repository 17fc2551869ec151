package report_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/combin"

	"psaa/goengine"
	"psaa/goengine/table"
)

const brainSexes = "M M M F F M F F"

func TestSwappedLabelsAreFlagged(t *testing.T) {
	for _, test := range []struct {
		dataset
		correct, swapped string
		expected         []int
	}{
		{clariom, "control control control knockout knockout knockout", "control knockout control knockout control knockout", []int{1, 4}},
		{replicates, "K562 K562 pool pool pool", "K562 pool K562 pool pool", []int{1, 2}},
	} {
		t.Run(test.directory, func(t *testing.T) {
			f := test.readChips(t)
			engine := f.newEngine(t, test.model)
			f.runReport(t, engine, f.withColumn("group", test.correct)).requireReason(t, "The column")
			report := f.runReport(t, engine, f.withColumn("group", test.swapped))
			report.requireReason(t, "swapped or mislabeled", test.expected...)
			report.requireReason(t, "closer to the group “"+strings.Fields(test.correct)[0]+"”", test.expected[0])
		})
	}
}

func TestArbitraryGroupsFlagNoLabel(t *testing.T) {
	f := brain.readChips(t)
	sheet := table.New("samples", table.Text("chip", f.names))
	for _, members := range combin.Combinations(len(f.names)-1, len(f.names)/2) {
		groups := make([]int32, len(f.names))
		for _, index := range members {
			groups[index] = 1
		}
		sheet.Columns = append(sheet.Columns, table.Ints(fmt.Sprint(members), groups))
	}
	f.runReport(t, f.newEngine(t, brain.model), goengine.Request{Samples: sheet}).requireReason(t, "The column")
}

func TestWrongSexIsFlagged(t *testing.T) {
	f := brain.readChips(t)
	engine := f.newEngine(t, brain.model)
	f.runReport(t, engine, f.withColumn("sex", brainSexes)).requireReason(t, "The column")
	report := f.runReport(t, engine, f.withColumn("Characteristics[Gender]", "female M m NA unknown Male F male"))
	report.requireReason(t, "labels it “female”, but its sex genes are male", 0)
	report.requireReason(t, "labels it “male”, but its sex genes are female", 7)
	report.requireReason(t, "The column", 0, 7)
	report.requireText(t, true, "was not checked on 1 chip")

	single := f.selectChips(3)
	single.runReport(t, engine, single.withColumn("sex", "M")).requireReason(t, "its sex genes are female", 0)
}

func TestScanDateFindings(t *testing.T) {
	f := generateChips(8, 60, 60, true)
	engine := f.newEngine(t, goengine.ModelRMA)
	for _, test := range []struct {
		days, labels string
		expected     []string
	}{
		{"1 1 1 1 2 2 2 2", "a b a b a b a b", nil},
		{"1 1 1 1 2 2 2 2", "a a a a b b b b", []string{"confounded with the column “group”"}},
		{"1 2 1 2 1 2 1 2", "a a b b a a b b", []string{"of the variance of PC1"}},
	} {
		for i, day := range strings.Fields(test.days) {
			f.scans[i].ScanDate = "03/0" + day + "/04 10:00:00"
		}
		report := f.runReport(t, engine, f.withColumn("group", test.labels))
		if !slices.EqualFunc(report.Warnings, test.expected, strings.Contains) {
			t.Errorf("days %s, groups %s: warnings = %q, expected %q", test.days, test.labels, report.Warnings, test.expected)
		}
		report.requireText(t, true, test.expected...)
		report.requirePassed(t, 0)
	}
}

func TestSheetRowsAreMatchedByName(t *testing.T) {
	f := generateChips(9, 60, 60, true)
	clear(f.scans[0].Values)
	engine := f.newEngine(t, goengine.ModelRMA, func(o *goengine.Options) { o.SkipBad = true })
	sheet := table.New("samples",
		table.Ints("dose", []int32{10, 0, 0, 10, 0, 10, 0, 10, 10, 0}),
		table.Text("file", strings.Fields("other chip9.CEL chip8 chip2 chip7 chip6 chip5 chip4 chip1 chip3")))
	report := f.runReport(t, engine, goengine.Request{Samples: sheet})
	report.requireReason(t, "labels it “0”", 6)
	if page := string(report.HTML); !strings.Contains(page, `"Name":"dose"`) || strings.Contains(page, `"Name":"file"`) {
		t.Error("the color choices should have the column dose, but not the chip names")
	}

	_, err := engine.Run(t.Context(), goengine.Request{Task: goengine.TaskReport, Batch: f.newBatch(), Samples: sheet.Rows(0, 9)})
	if err == nil || !strings.Contains(err.Error(), "chip3") {
		t.Errorf("error for a missing row = %v", err)
	}
}
