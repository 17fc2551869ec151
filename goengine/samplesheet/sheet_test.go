package samplesheet

import (
	"encoding/binary"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"psaa/goengine/affy/cel"
	"psaa/goengine/internal/fileio/filetest"
	"psaa/goengine/table"
	"psaa/internal/shareddata"
)

var sheetChips = []string{"liver.CEL.gz", "heart é.cel"}

func TestSampleSheetDialects(t *testing.T) {
	expected := table.New("samples", table.Text("chip", sheetChips), table.Text("group", []string{"=b<&", "a"}), table.Floats("dose", []float64{1024, 0.25}))
	const clean = "file\tgroup\tdose\nheart é.cel\ta\t0.25\nliver.CEL.gz\t=b<&\t1024\n"
	for name, text := range map[string]string{
		"clean":         clean,
		"UTF-16":        string(filetest.EncodeUTF16(binary.LittleEndian, strings.ReplaceAll(clean, "\n", "\r\n"))),
		"European":      "\ufeffgroup;dose;Datei\r\na;0,25;HEART É.CEL\r\n;;\r\n=b<&;1.024;liver.CEL\r\n",
		"Windows-1252":  strings.ReplaceAll(clean, "é", "\xe9"),
		"late UTF-8":    strings.Repeat("# comment\n", 150) + clean,
		"repeated row":  clean + "liver.CEL.gz\t=b<&\t1024\n",
		"thousands":     "file,group,dose\nheart é,a,0.25\nliver,=b<&,\"1,024.0\"\n",
		"title":         "Study 7\nExported,today,by me\n\n" + strings.ReplaceAll(clean, "\t", ","),
		"comments":      "# study 7\n#" + strings.Replace(clean, "liver", "# old.CEL\tc\t3\nliver", 1),
		"directories":   "group,dose,path\na,0.25,C:\\raw\\heart é.cel\n=b<&,1024,/raw/liver.CEL\n",
		"unused rows":   "Study 7\nsample,group,dose\nbrain,c,1\nheart é,a,0.25\nlung,c,high\nliver,=b<&,1024\nTotal\n",
		"units":         "file,group,dose\n,,pM\nheart é,a,0.25\nliver,=b<&,1024\n",
		"unused at top": "tissue,group,dose\nbrain,c,1\nlung,d,2\nheart é,a,0.25\nliver,=b<&,1024\n",
		"far down":      "file,group,dose\n" + strings.Repeat("other.CEL,c,1\n", 300) + "heart é,a,0.25\nliver,=b<&,1024\n",
		"write.table":   "\"group\" \"dose\"\n\"heart é.cel\" \"a\" 0.25\n\"liver.CEL\" \"=b<&\" 1024\n",
		"R row names":   "group\tdose\nbrain\tc\t1\nheart é\ta\t0.25\nliver\t=b<&\t1024\n",
		"write.csv":     "\"\",\"file\",\"group\",\"dose\"\n\"1\",\"heart é.cel\",\"a\",0.25\n\"2\",\"liver.CEL\",\"=b<&\",1024\n",
	} {
		if actual, err := Read(filetest.NewFile(name, text), sheetChips); !reflect.DeepEqual(actual, expected) {
			t.Errorf("%s: actual %v (%v)", name, actual, err)
		}
	}
}

func TestColumnTypesAndNames(t *testing.T) {
	actual := filetest.Must(Read(filetest.NewFile("s", "file,chip,id,age,,note\nliver,A,007,NA,,\nheart é,B,12,1.024,,\n"), sheetChips))
	const expected = `&{samples [{chip [liver.CEL.gz heart é.cel] [] []} {chip (2) [A B] [] []} {id [007 12] [] []} {age [] [] [NaN 1.024]} {note [ ] [] []}]}`
	if fmt.Sprint(actual) != expected {
		t.Errorf("actual %v", actual)
	}
}

func TestNoBreakSpaceIsNormalized(t *testing.T) {
	actual := filetest.Must(Read(filetest.NewFile("s", "file,group\nliver,wild type\nheart é,wild\u00a0type\n"), sheetChips))
	if groups := actual.Column("group").Text; !slices.Equal(groups, []string{"wild type", "wild type"}) {
		t.Errorf("actual %q", groups)
	}
}

func TestInvalidSampleSheets(t *testing.T) {
	for text, cause := range map[string]string{
		"group\na\nb\n":                                                "never matched by position",
		"file,group\nliver,a\n":                                        `the column "file" of the sample sheet has no row for heart é.cel`,
		"file,group\nliver,a\nheart é,b\nLiver,c\n":                    "several rows",
		"liver,a\nheart é,b\n":                                         "line 1: there is no header",
		"file,dose\nliver,0,5\nheart é,1\n":                            "line 2: the row has 3 fields",
		"file,dose\nliver,0,5\nheart é,1,5\n":                          "line 2: the row has 3 fields",
		"file;dose\nliver;2\nheart é;1,024\n":                          `line 3: "1,024" in the column "dose" may have a decimal or a thousands separator`,
		"file;dose\nliver;1.024\nheart é;2\n":                          `line 2: "1.024"`,
		"a,b\nliver,heart é\nheart é,liver\n":                          "in different orders",
		"file,group\nliver,a\nheart é,b\nliver,c\n":                    `differ in the column "group"`,
		string(filetest.EncodeZip("[Content_Types].xml", "", "a", "")): "workbook",
	} {
		_, err := Read(filetest.NewFile("sheet.csv", text), sheetChips)
		filetest.RequireError(t, err, "sheet.csv: ", cause)
	}
}

func TestMatch(t *testing.T) {
	match := func(names []string, chips ...string) ([]int, error) {
		return Match(table.New("", table.Floats("dose", make([]float64, len(names))), table.Text("", names)), chips)
	}
	for _, c := range []struct {
		names, chips []string
		expected     []int
	}{
		{[]string{"/d/two/a.CEL", "b", "one/a"}, []string{"one/a.CEL.gz", "two/a.CEL", "x/B.cel"}, []int{2, 0, 1}},
		{[]string{"a.CEL.gz", "a.CEL"}, []string{"a.CEL", "a.CEL.gz"}, []int{1, 0}},
		{[]string{"GSM12", "GSM1"}, []string{"GSM1_wt.CEL.gz", "GSM12_ko.CEL.gz"}, []int{1, 0}},
	} {
		if actual, err := match(c.names, c.chips...); !slices.Equal(actual, c.expected) {
			t.Errorf("%q in %q returned %v (%v)", c.chips, c.names, actual, err)
		}
	}
	_, err := match([]string{"a.CEL"}, "one/a.CEL", "two/a.CEL")
	filetest.RequireError(t, err, "matches both one/a.CEL and two/a.CEL")
	_, err = match([]string{"one/a.CEL", "two/a.CEL"}, "a.CEL")
	filetest.RequireError(t, err, "several rows")
	_, err = match([]string{"1", "2"}, "a.CEL", "b.CEL")
	filetest.RequireError(t, err, "never matched by position")
}

func TestRealSampleSheets(t *testing.T) {
	for pattern, expected := range map[string]string{
		"brain-u95av2/samples.tsv":    "{sex [F F M F F M M M] [] []}",
		"clariom-s/targets.csv":       "{Group [SICD248.NORM SICD248.NORM SICD248.NORM CTRL.NORM CTRL.NORM CTRL.NORM] [] []}",
		"latin-square-u95a/conc*.tsv": "{37777_at [] [] [0.25 0 0.25 0]}",
	} {
		path := shareddata.Path(t, "data/"+pattern)
		paths, _, err := cel.List([]string{filepath.Dir(path)})
		chips := cel.GetChipNames(filetest.Must(paths, err))
		slices.Reverse(chips)
		if actual := fmt.Sprint(filetest.Must(Read(File{Path: path}, chips)).Columns[1]); actual != expected {
			t.Errorf("%s: actual %s", pattern, actual)
		}
	}
}
