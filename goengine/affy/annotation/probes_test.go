package annotation

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"psaa/goengine/chip"
	"psaa/goengine/internal/delimited"
	"psaa/goengine/internal/fileio/filetest"
	"psaa/goengine/table"
	"psaa/internal/shareddata"
)

func newProbeInput[T string | []byte](content T) files {
	return files{RoleProbes: filetest.NewFile("probes.txt", content)}
}

func TestProbeTableDialects(t *testing.T) {
	expected := mapProbes(generateProbes(5, 4, 1), removeMM)
	clean := encodeTable(expected)
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"commas":         replace("\t", ","),
		"semicolons":     replace("\t", ";", "\n", ";;\r\n"),
		"spaces":         replace("\t", "   "),
		"padding":        replace("\t", " , ", "\n", "\u00a0 \n"),
		"CR":             replace("\n", "\r"),
		"blank rows":     replace("\n", "\n\n\t\t\t\n"),
		"no last end":    strings.TrimSpace(clean),
		"BOM":            "\ufeff" + clean,
		"UTF-16":         string(filetest.EncodeUTF16(binary.LittleEndian, replace("\n", "\r\n"))),
		"UTF-16, big":    string(filetest.EncodeUTF16(binary.BigEndian, clean)),
		"title":          "Probes, x and y; by Ren\xe9\n\nsep=,\n" + replace("\t", ","),
		"comments":       "# made today\n#" + replace("s2_at", "# s\ns2_at"),
		"lower case":     strings.ToLower(clean),
		"RNA":            replace("T", "U"),
		"header again":   encodeTable(expected[:7]) + encodeTable(expected[7:]),
		"footer":         clean + "Total\t512\t640\n",
		"gzip":           string(filetest.EncodeGzip(clean)),
		"zip":            string(filetest.EncodeZip("README.txt", "Read me.", "probes", clean)),
		"other order":    "SEQUENCE,note,Y,X,Probe_Set\n" + formatLines("%[4]s,\"a, \"\"b\"\"\nc\",%[3]d,%[2]d,%[1]s\n", expected),
		"vendor":         "Probe Set Name\tSerial Order\tProbe X\tProbe Y\tProbe Sequence\n" + formatLines("%s\t1\t%d\t%d\t%s\n", expected),
		"write.table":    `"Probe.Set.Name" "x" "y" "sequence"` + "\n" + formatLines("\"7\" %q %d %d %q\n", expected),
		"write.csv":      `"","Probe.Set.Name","x","y","sequence"` + "\n" + formatLines("\"7\",%q,%d,%d,%q\n", expected),
		"decimal points": "probeset,x,y,sequence\n" + formatLines("%s,%d.0,%d.00,%s\n", expected),
		"decimal commas": "probeset;x;y;sequence\n" + formatLines("%s;%d,0;%d,00;%s\n", expected),
	} {
		t.Run(name, func(t *testing.T) { requireProbes(t, readAnnotation(t, newProbeInput(text)).Probes, expected) })
	}
}

func TestIrregularProbesAreKept(t *testing.T) {
	a := readAnnotation(t, newProbeInput(`probeset,x,y,sequence,category,mm_x,mm_y
"=a<&""	,b",1,2,ACGNT,main,1,3
c,"1,024",4,,control->bgp->antigenomic,NA,NA
c,3,4,NA
NA,5,6,ac gt
`))
	requireProbes(t, a.Probes, []chip.Probe{
		{Set: "=a<&\"\t,b", Sequence: "ACGNT", Category: "main", PM: chip.Position{X: 1, Y: 2}, MM: chip.Position{X: 1, Y: 3}, HasMM: true},
		{Set: "c", Category: "control->bgp->antigenomic", PM: chip.Position{X: 1024, Y: 4}, Control: true},
		{Set: "c", PM: chip.Position{X: 3, Y: 4}},
	})
	requireProbes(t, a.Ungrouped, []chip.Probe{{Sequence: "ACGT", PM: chip.Position{X: 5, Y: 6}}})
	if !a.MismatchesListed || a.HasUserControls {
		t.Errorf("MMs listed: %v, user controls: %v", a.MismatchesListed, a.HasUserControls)
	}
}

func TestInvalidProbeTables(t *testing.T) {
	const header = "probeset,x,y,sequence\na,1,1,ACGT\n"
	for text, parts := range map[string][]string{
		header + "b,1,2,HELLO":     {"line 3", `"b" at x=1, y=2`, "not a DNA sequence"},
		header + "b,-1,2,ACGT":     {"line 3", `x is "-1"`},
		header + "b,1,2.5,ACGT":    {"line 3", `y is "2.5"`},
		header + "b,1.000,2,ACGT":  {"line 3", "plain digits"},
		header + "b,1,99999,ACGT":  {"line 3", "from 0 to 32766"},
		header + "#NAME?,1,2,ACGT": {"line 3", "spreadsheet error"},
		header + "b,1\n":           {"line 3", `y is ""`},
		header + "b,c,1,2,ACGT":    {"line 3", "5 fields and the header 4"},
		header + "\"b,1,2,ACGT":    {"line 3", "never closed"},
		header + "é,1,2,A\n" + strings.Repeat("\n", 2000) + "\xe9,1,3,A": {"line 2004", "mixes UTF-8"},
		header + "b,1,2," + longSequence:                                 {"line 3", "the limit for a probe"},
		"probeset,x,y,X,sequence\na,1,1,1,AC":                            {"line 1", "two columns"},
		"probeset,x,sequence\na,1,ACGT":                                  {"no header row", "probeset, x, y and sequence"},
		"probeset,x,y,sequence\n":                                        {"no probes"},
		"x,y,sequence\n1,1,ACGT":                                         {"no probe is in a probe set"},
		"probeset,x,y\nSNP_A-17,1,1":                                     {"SNP genotyping"},
		string(filetest.EncodeZip("mimetype", "")):                       {"workbook", "CSV"},
		"[CEL]\n": {"text CEL file, not a probe table"},
	} {
		filetest.RequireError(t, getReadError(newProbeInput(text)), append(parts, "probes.txt: ")...)
	}
}

var longSequence = strings.Repeat("A", maxSequenceLength+1)

func TestTruncatedTables(t *testing.T) {
	probes := mapProbes(generateProbes(6, 5, 1), removeMM)
	for role, texts := range map[Role][]string{
		RoleProbes: {encodeTable(probes), "probeset,x,y,sequence,strand\r\n" + formatLines("%s,%d,%d,%s,Antisense\r\n", probes)},
		RolePGF:    {encodePGF(probes)},
	} {
		for _, text := range texts {
			complete := strings.TrimSpace(text)
			readTable := func(size int) error {
				return getReadError(files{role: filetest.NewFile("cut", complete[:size]), RoleCLF: filetest.NewFile("l", fixtureCLF)})
			}
			if err := readTable(len(complete)); err != nil {
				t.Errorf("without the last newline: %v", err)
			}
			lastLine := fmt.Sprint("line ", strings.Count(text, "\n"), ": ")
			for size := strings.LastIndex(complete, "\n") + 4; size < len(complete); size++ {
				filetest.RequireError(t, readTable(size), lastLine, "truncated")
			}
		}
	}
	fasta := formatLines(">%s:%d:%d\n%s\n", probes)
	filetest.RequireError(t, getReadError(files{RoleFASTA: filetest.NewFile("cut", fasta[:len(fasta)-3])}), "line 60: ", "truncated")
}

// Tables are read in blocks of 1 MiB.
func TestRowsSpanningBlocks(t *testing.T) {
	expected := mapProbes(generateProbes(150, 10, 1), removeMM)
	for _, terminator := range []string{"\n", "\r\n", "\r"} {
		note := strings.Repeat("a long note"+terminator, 10) + strings.Repeat(" ", 1500)
		text := "probeset,x,y,note,sequence" + terminator + formatLines("%s,%d,%d,\""+note+"\",%s"+terminator, expected)
		requireProbes(t, readAnnotation(t, newProbeInput(text)).Probes, expected)
		filetest.RequireError(t, getReadError(newProbeInput(text[:len(text)-5])), "line 16491: ", "truncated")
	}
}

type repeatedLines struct {
	line      string
	readCount int
}

func (r *repeatedLines) Read(p []byte) (int, error) {
	n := copy(p, r.line[r.readCount%len(r.line):])
	r.readCount += n
	return n, nil
}

func TestEndlessInvalidInputFailsEarly(t *testing.T) {
	for line, cause := range map[string]string{"This is prose.\n": "line 1: ", strings.Repeat("ACGT", 1<<14): "a line is longer than the limit"} {
		source := &repeatedLines{line: line}
		_, err := ReadSequences(File{Path: "endless", Reader: source})
		if filetest.RequireError(t, err, cause); source.readCount > 65<<20 {
			t.Errorf("%d bytes were read", source.readCount)
		}
	}
}

func TestInterrogationPositions(t *testing.T) {
	probes := generateProbes(2, 2, 1)
	vendorTable := filetest.NewFile("t", "Probe Set Name\tProbe X\tProbe Y\tProbe Interrogation Position\tProbe Sequence\n"+
		formatLines("%s\t%d\t%d\t310\t%s\n", probes[:3])+formatLines("%s\t%d\t%d\t---\t%s\n", probes[3:]))
	for expected, in := range map[string]files{
		"[310 310 310 -1]": {RoleProbes: vendorTable},
		"[0 1 0 1]":        {RoleProbes: vendorTable, RoleCDF: filetest.NewFile("c", encodeTextCDF(probes))},
		"[26 26 26 26]":    {RoleFASTA: filetest.NewFile("f", formatLines(">probe:F:%s:%d:%d; Interrogation_Position=26;\n%s\n", probes))},
		"[-1 -1]":          {RoleProbes: vendorTable, RoleMPS: filetest.NewFile("m", "probeset_id\tprobeset_list\ng\ts0_at\n")},
	} {
		var actual []int32
		for _, p := range readAnnotation(t, in).Probes {
			if !p.HasPosition {
				p.InterrogationPosition = -1
			}
			actual = append(actual, p.InterrogationPosition)
		}
		if fmt.Sprint(actual) != expected {
			t.Errorf("actual %v, expected %s", actual, expected)
		}
	}
}

func TestProbesFromAFrame(t *testing.T) {
	frame := table.New("fixtureprobe",
		table.Text("sequence", []string{"acgt", ""}), table.Ints("x", []int32{1, 3}), table.Floats("y", []float64{2, 4}),
		table.Floats("Probe.Set.Name", []float64{17000000, 17000000}),
		table.Ints("mm_x", []int32{1, math.MinInt32}), table.Floats("mm_y", []float64{3, math.NaN()}))
	readTable := func() (*chip.Annotation, error) { return Read(Input{Probes: frame}) }
	requireProbes(t, filetest.Must(readTable()).Probes, []chip.Probe{
		{Set: "17000000", Sequence: "ACGT", PM: chip.Position{X: 1, Y: 2}, MM: chip.Position{X: 1, Y: 3}, HasMM: true},
		{Set: "17000000", PM: chip.Position{X: 3, Y: 4}},
	})
	for _, y := range []float64{4.5, 1.024, math.NaN()} {
		frame.Column("y").Floats[1] = y
		_, err := readTable()
		filetest.RequireError(t, err, "fixtureprobe: row 2: y is")
	}
	frame.Column("y").Name = "z"
	_, err := readTable()
	filetest.RequireError(t, err, "the columns are sequence, x, z")
	frame.Column("z").Floats = []float64{1}
	_, err = readTable()
	filetest.RequireError(t, err, "has 1 values")
}

func TestProbeTablesAllocateNothingPerRow(t *testing.T) {
	countAllocations := func(probes []chip.Probe) float64 {
		text := encodeTable(probes)
		return testing.AllocsPerRun(3, func() { filetest.Must(parseProbeTable(delimited.Text{Head: text})) })
	}
	if smallCount, largeCount := countAllocations(generateProbes(10, 10, 1)), countAllocations(generateProbes(150, 10, 1)); largeCount > smallCount+10 {
		t.Errorf("%v allocations for 1,500 rows and %v for 100", largeCount, smallCount)
	}
}

func TestRealTableKeepsItsDirection(t *testing.T) {
	f := File{Path: shareddata.Path(t, "data/annotation/Clariom*")} // it runs 3' to 5'
	a, written := readAnnotation(t, files{RoleProbes: f}), filetest.Must(ReadSequences(f))
	if a.Probes[0].Sequence != written[0] || a.IsDirectionKnown {
		t.Errorf("%s became %s, and IsDirectionKnown is %v", written[0], a.Probes[0].Sequence, a.IsDirectionKnown)
	}
}

func TestProbeFASTA(t *testing.T) {
	expected := mapProbes(generateProbes(3, 4, 1), removeMM)
	for _, format := range []string{
		">probe:Fixture:%s:%d:%d; Interrogation_Position=26; Antisense;\n%s\n",
		">probe:Fixture:4385;%[2]d:%[3]d; TranscriptClusterID=%[1]s; Seqname=chr1; Sense\r\n%[4]s\r\n\r\n",
		">%s:%d:%d\n%s\n",
	} {
		requireProbes(t, readAnnotation(t, files{RoleFASTA: filetest.NewFile("p.fa", formatLines(format, expected))}).Probes, expected)
	}
	a := readAnnotation(t, files{RoleFASTA: filetest.NewFile("p.fa", ">probe:Fixture:1;2:3; ProbeSetID=9; category=control->bgp->antigenomic\nac\ngt")})
	if p := a.Probes[0]; !p.Control || p.Set != "9" || p.Sequence != "ACGT" || !slices.Equal(a.ChipTypes, []string{"Fixture"}) {
		t.Errorf("actual %+v", a)
	}
	filetest.RequireError(t, getReadError(files{RoleFASTA: filetest.NewFile("p.fa", ">a:1:2\nAC\n>gene7\nAC")}), "p.fa: line 3", "SET:X:Y")
}

func TestReadSequences(t *testing.T) {
	for _, text := range []string{
		"ACGT\nGGNA", "\ufeff# mine\r\n acgu \r\n\r\n\"ggna\"\r\n", "Sequence\nACGT\nGGNA\n", "ACGT,,\n,,\nGGNA,,\n",
		">one\nAC\nGT\n>two, too\nGGNA\n", "name;seq\na;ACGT\nb;GGNA\n", string(filetest.EncodeGzip("probeset\tx\ty\tsequence\na\t1\t1\tACGT\nb\t2\t2\tGGNA\n")),
	} {
		if actual, err := ReadSequences(filetest.NewFile("s", text)); !slices.Equal(actual, []string{"ACGT", "GGNA"}) {
			t.Errorf("%q returned %q (%v)", text, actual, err)
		}
	}
	for text, cause := range map[string]string{
		"ACGT\nAC9T":             `line 2: "AC9T" is not a DNA`,
		">a\nACGT\n>b\nMEEPQ":    `line 3: the record "b"`,
		"a\tACGT":                "several fields",
		"probeset,x,y\na,1,1":    "no column named sequence",
		"id,seq\na,AC\nb,NA":     "line 3: the sequence is missing",
		"# none":                 "no sequences",
		" \n":                    "no sequences",
		">a\nA\n" + longSequence: "the limit for a probe",
	} {
		_, err := ReadSequences(filetest.NewFile("s", text))
		filetest.RequireError(t, err, "s: ", cause)
	}
}
