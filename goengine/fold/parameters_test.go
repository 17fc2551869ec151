package fold

import (
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	"psaa/internal/shareddata"
)

func editTable(pattern, replacement string) string {
	return regexp.MustCompile("(?m)"+pattern).ReplaceAllString(defaultTable, replacement)
}

func TestBuiltInTableIsTheReference(t *testing.T) {
	text := must(os.ReadFile(shareddata.Path(t, "reference/dna_energy_parameters.tsv")))
	if !maps.Equal(must(parseParameters(string(text))).values, GetDefaultParameters().values) {
		t.Error("the values differ")
	}
}

func TestTableDialectsAreEquivalent(t *testing.T) {
	for description, text := range map[string]string{
		"Windows":         "\ufeff" + editTable("\n", "\r\n\r\n"),
		"title, commas":   "My energies\n# changed nothing\n" + editTable("\t", ","),
		"decimal commas":  strings.ReplaceAll(editTable(`(\d)\.`, "$1,"), "\t", ";"),
		"typeset minus":   editTable("-", "\u2212"),
		"lower case":      strings.ToLower(defaultTable),
		"other columns":   editTable(`^(.+)\t(.+)\t(.+)\t(.+)$`, "$4\tnote\t$3\t$1\t$2"),
		"row given twice": defaultTable + "stack\tAA/TT\t-1\t-7.9\n",
	} {
		if p, err := ReadParameters(strings.NewReader(text)); err != nil || !maps.Equal(p.values, GetDefaultParameters().values) {
			t.Errorf("%s: other values, or error %v", description, err)
		}
	}
}

func TestInvalidTablesAreRejected(t *testing.T) {
	for cause, text := range map[string]string{
		"header that names":                        editTable("dH", "dS"),
		"too large":                                strings.Repeat("\n", maxTableBytes) + defaultTable,
		`line 2: dG37 of stack AA/TT is "-1000"`:   editTable("AA/TT\t-1\t", "AA/TT\t-1000\t"),
		`line 2: dH of stack AA/TT is "NaN"`:       editTable("-7.9$", "NaN"),
		`line 2: dH of stack AA/TT is ""`:          editTable("-7.9$", ""),
		"the row has 5 fields":                     strings.ReplaceAll(editTable("-2.24", "-2,24"), "\t", ","),
		`line 2: there is no table "stacks"`:       editTable("^stack", "stacks"),
		`line 2: table stack has no key "AA/TA"`:   editTable("^stack\tAA/TT", "stack\tAA/TA"),
		`the key of a bonus is "AGAAC"`:            editTable("AGAAT\t", "AGAAC\t"),
		"stack AA/TT has other values on line 2":   defaultTable + "stack\tAA/TT\t-2\t-7.9\n",
		"lacks 1 of its rows, the first being int": editTable("^int11\tAAC/TAG.*", ""),
		"lacks 24 of its rows":                     editTable("^dangle5.*", ""),
	} {
		_, err := ReadParameters(strings.NewReader(text))
		requireError(t, err, cause)
	}
}

func TestCustomTableIsUsed(t *testing.T) {
	// The only bonus in this hairpin is that of CGAAG, which is -2 at any temperature.
	const sequence = "CGCGCGCGCGCGAAGCGCGCGCGCG"
	m := must(NewModel(must(ReadParameters(strings.NewReader(editTable("^bonus\tCGAAG.*", "bonus\tCGAAG\t-3\t-3")))), Standard))
	if actual := foldOne(t, m, sequence).GetDG(); actual != -19.4 {
		t.Errorf("actual %v, expected 1 below the built-in -18.4", actual)
	}
	if _, err := ReadParameters(strings.NewReader(editTable("^bonus.*", ""))); err != nil {
		t.Errorf("without bonuses: %v", err)
	}
}

func FuzzReadParameters(f *testing.F) {
	f.Add("bonus\tGAAAC\t-100\t100\n", uint16(0))
	f.Add("\"int11\";TAT/AAA;1,5;2\r\n", uint16(9000))
	f.Fuzz(func(t *testing.T, text string, index uint16) {
		cut := len(defaultTable) - int(index)%len(defaultTable)
		p, err := ReadParameters(strings.NewReader(defaultTable[:cut] + text + defaultTable[cut:]))
		if err == nil && foldOne(t, must(NewModel(p, Standard)), "ACCGGACGGAACGGCGCAGCACCGG").GetPairedMask() == 0 {
			t.Error("an accepted table gives no structure")
		}
	})
}
