package delimited

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func formatRows(s *Scanner) (rows []string) {
	for s.Next() {
		rows = append(rows, fmt.Sprintf("%d%q", s.Line, s.Fields))
	}
	return rows
}

func TestRowsAndTheirLines(t *testing.T) {
	for text, expected := range map[string]string{
		"a,b\n\n,,\n# c\n d , e ,\n":     `1["a" "b"] 5["d" "e"]`,
		"a,b\r\n,c\r\n":                  `1["a" "b"] 2["" "c"]`,
		"#N/A,a\n#NAME?\n#Name\n":        `1["#N/A" "a"] 2["#NAME?"]`,
		"a\r\rb\r":                       `1["a"] 3["b"]`,
		"a\r\r\nb\r\r\n":                 `1["a"] 2["b"]`,
		"\"a,\n\"\"b\"\"\", \"c\"\r\nd":  `1["a,\n\"b\"" "c"] 3["d"]`,
		"5\" disk,\"#1\"\n\"#2\",\"\"\n": `1["5\" disk" "#1"] 2["#2"]`,
	} {
		if actual := strings.Join(formatRows(New(text, ',')), " "); actual != expected {
			t.Errorf("%q returned %s, expected %s", text, actual, expected)
		}
	}
}

func TestScanErrors(t *testing.T) {
	for text, expected := range map[string]string{
		"a\n\"b\nc":                            "line 2: a quotation mark is never closed",
		"a\n\"b\n\"c":                          "line 2: a quotation mark is never closed",
		"# caf\xe9\na\ncaf\xe9":                "line 3: the text mixes UTF-8",
		strings.Repeat(",", MaxColumns) + "\n": "line 1: the row has more fields",
	} {
		s := New(text, ',')
		if formatRows(s); s.Err() == nil || !strings.HasPrefix(s.Err().Error(), expected) {
			t.Errorf("actual %v, expected %s", s.Err(), expected)
		}
	}
}

func TestFind(t *testing.T) {
	hasX := func(fields []string) bool { return slices.Contains(fields, "x") }
	for text, expected := range map[string]string{
		"My table\nx;a b c d\n1;2": `';' ["x" "a b c d"]`,
		"a,b\tx\tc;d":              `'\t' ["a,b" "x" "c;d"]`,
		"  x   \"a b\"\n":          `' ' ["x" "a b"]`,
		"x\n1,2,3\n4,5":            `'\t' ["x"]`,
		"x\r\na;\r\nb;\r\n":        `';' ["x"]`,
		"x,y\nr1,1,2\nr2,3,4":      `',' ["" "x" "y"]`,
	} {
		s := Find(text, hasX)
		if s == nil {
			t.Errorf("%q has no header", text)
		} else if actual := fmt.Sprintf("%q %q", s.GetDelimiter(), s.GetHeader()); actual != expected {
			t.Errorf("%q returned %s, expected %s", text, actual, expected)
		}
	}
	if Find(strings.Repeat("a\n", MaxTitleRows)+"x", hasX) != nil {
		t.Error("a header was found below the limit")
	}
}

func TestParseColumn(t *testing.T) {
	for column, expected := range map[string]string{
		"1|0.5|-2e3|NA":    "[1 0.5 -2000 NaN] -1",
		"0,5|1.024|−1 000": "[0.5 1024 -1000] -1",
		"1,024|0.5":        "[1024 0.5] -1",
		"2|1,024":          "[2 1024] 1",
		"2|1.024":          "[2 1.024] 1",
		"1|007":            "[] -1",
		"1|0x10":           "[] -1",
		"0,5|0.5":          "[] -1",
		"|NA":              "[] -1",
	} {
		fields := strings.Split(column, "|")
		if actual := fmt.Sprint(ParseColumn(fields, ';', DetectDecimalSeparator(fields))); actual != expected {
			t.Errorf("%s returned %s, expected %s", column, actual, expected)
		}
	}
}

// FuzzScanner checks that any text can be scanned, and that what encoding/csv writes comes back.
func FuzzScanner(f *testing.F) {
	f.Add("a;\"b\"\"\n\";c\r\n#\n", "d, e")
	f.Fuzz(func(t *testing.T, first, second string) {
		if s := Find(first, func(fields []string) bool { return len(fields) > 1 }); s != nil {
			s.GetHeader()
			formatRows(s)
		}
		expected := []string{"a", strings.TrimSpace(strings.ToValidUTF8(first, "")), strings.TrimSpace(strings.ToValidUTF8(second, "")), "z"}
		var text strings.Builder
		if err := csv.NewWriter(&text).WriteAll([][]string{{"title"}, expected}); err != nil {
			t.Fatal(err)
		}
		s := New(text.String(), ',')
		s.Next()
		if !s.Next() || !slices.Equal(s.Fields, expected) {
			t.Errorf("%q came back as %q (%v)", expected, s.Fields, s.Err())
		}
	})
}
