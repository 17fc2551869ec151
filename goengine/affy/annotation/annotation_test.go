package annotation

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"psaa/goengine/affy/cel"
	"psaa/goengine/chip"
	"psaa/goengine/internal/delimited"
	"psaa/goengine/internal/fileio"
	"psaa/goengine/internal/fileio/filetest"
	"psaa/internal/shareddata"
)

func requireChipMismatch(t *testing.T, err error, parts ...string) {
	t.Helper()
	if filetest.RequireError(t, err, parts...); !errors.Is(err, chip.ErrChipTypeMismatch) {
		t.Errorf("%q is not ErrChipTypeMismatch", err)
	}
}

func TestCDFWithoutSequences(t *testing.T) {
	paired := mapProbes(generateProbes(6, 5, 1), removeSequence)
	for _, expected := range [][]chip.Probe{paired, mapProbes(paired, removeMM)} {
		all := [][]byte{[]byte(encodeTextCDF(expected)), filetest.EncodeZip("Fixture.psi", "#Probe Sets: 6", "lib/Fixture.cdf", encodeTextCDF(expected))}
		for version := 1; version <= 4; version++ {
			all = append(all, filetest.EncodeGzip(encodeBinaryCDF(expected, version, 1)))
		}
		for _, file := range all {
			a := readAnnotation(t, files{RoleCDF: filetest.NewFile("fixture.cdf", file)})
			if requireProbes(t, a.Probes, expected); a.Columns != fixtureColumns || a.Rows != fixtureRows || !a.MismatchesListed {
				t.Errorf("%d columns by %d rows, MMs listed: %v", a.Columns, a.Rows, a.MismatchesListed)
			}
		}
	}
}

func TestTruncatedAnnotationIsRejected(t *testing.T) {
	probes := generateProbes(2, 2, 1)
	text := encodeTextCDF(probes)
	for role, contents := range map[Role][][]byte{
		RoleCDF:    {[]byte(text[:strings.LastIndex(text, "\t0\t0\n")+1]), encodeBinaryCDF(probes, 1, 1), encodeBinaryCDF(probes, 4, 1)},
		RoleBPMAP:  {encodeBPMAP(probes, 3)},
		RoleProbes: {filetest.EncodeGzip(encodeTable(probes))},
	} {
		for _, complete := range contents {
			for size := range complete {
				filetest.RequireError(t, getReadError(files{role: filetest.NewFile("cut", complete[:size])}), "cut: ")
			}
		}
	}
}

func TestUnsupportedDesignsAreRejected(t *testing.T) {
	probes := generateProbes(6, 5, 1)
	setUnitType := func(code string, units int) File {
		return filetest.NewFile("c", strings.Replace(encodeTextCDF(probes), "UnitType=3", "UnitType="+code, units))
	}
	filetest.RequireError(t, getReadError(files{RoleCDF: setUnitType("2", 5)}), "SNP genotyping array")
	filetest.RequireError(t, getReadError(files{RoleCDF: setUnitType("1", 6)}), "resequencing array")
	filetest.RequireError(t, getReadError(files{RoleCDF: filetest.NewFile("c", encodeBinaryCDF(probes, 1, 2))}), "SNP genotyping array")
	filetest.RequireError(t, getReadError(files{RoleCDF: filetest.NewFile("c", encodeBinaryCDF(probes, 3, 5))}), "copy number array")
	alleles := strings.Replace(encodePGF(probes), "atom_id", "atom_id\tallele_code", 1)
	filetest.RequireError(t, getReadError(files{RolePGF: filetest.NewFile("p", alleles), RoleCLF: filetest.NewFile("c", fixtureCLF)}), "SNP genotyping array")

	a := readAnnotation(t, files{RoleCDF: setUnitType("2", 1)})
	requireProbes(t, a.Probes, mapProbes(probes[5:], removeSequence))
	requireNote(t, a, "10 cells of the CDF are in SNP genotyping units")
}

func TestJoinOnTheCell(t *testing.T) {
	probes := generateProbes(100, 10, 1)
	listed := mapProbes(probes[7:], func(_ int, p *chip.Probe) { p.Set = strings.ToUpper(p.Set) })
	slices.Reverse(listed)
	shared := probes[20]
	shared.Set = "shared_at"
	grouped := append(slices.Clone(probes[:980]), shared)

	a := readAnnotation(t, files{RoleCDF: filetest.NewFile("fixture.cdf", encodeTextCDF(grouped)), RoleProbes: filetest.NewFile("fixture.tsv", encodeTable(listed))})
	requireProbes(t, a.Probes, append(mapProbes(grouped[:7], removeSequence), grouped[7:]...))
	requireProbes(t, a.Ungrouped, listed[:20])
	requireNote(t, a, "7 probes of fixture.cdf have no sequence in fixture.tsv (in the probe sets s0_at)")
	requireNote(t, a, "20 probes of fixture.tsv are in no probe set of fixture.cdf")
}

func TestCustomGroupingChangesOnlyTheSets(t *testing.T) {
	probes := generateProbes(150, 10, 1)
	sequences := filetest.NewFile("fixture.tsv", encodeTable(probes))
	custom := mapProbes(probes[205:], func(i int, p *chip.Probe) { p.Set, p.Sequence = fmt.Sprint("gene", i/17), "" })
	environment := &chip.Annotation{Probes: slices.Clone(custom), Columns: fixtureColumns, Rows: fixtureRows, MismatchesListed: true}
	design := func(in Input) *chip.Design {
		return filetest.Must(chip.NewDesign(filetest.Must(Read(in)), fixtureColumns, fixtureRows, chip.MismatchesAuto))
	}
	plain := design(Input{Files: files{RoleProbes: sequences}})
	for name, in := range map[string]Input{
		"CDF":         {Files: files{RoleProbes: sequences, RoleCDF: filetest.NewFile("c", encodeTextCDF(custom))}},
		"PM-only CDF": {Files: files{RoleProbes: sequences, RoleCDF: filetest.NewFile("c", encodeTextCDF(mapProbes(custom, removeMM)))}},
		"environment": {Files: files{RoleProbes: sequences}, Grouping: environment},
		"CDF and PGF": {Files: files{RolePGF: filetest.NewFile("p", encodePGF(probes)), RoleCLF: filetest.NewFile("l", fixtureCLF), RoleCDF: filetest.NewFile("c", encodeTextCDF(custom))}},
		"table and FASTA": {Files: files{
			RoleFASTA:  filetest.NewFile("f", formatLines(">%s:%d:%d\n%s\n", probes)),
			RoleProbes: filetest.NewFile("t", "gene,x,y\n"+formatLines("%s,%d,%d,%s\n", custom)),
		}},
	} {
		d := design(in)
		if !d.Paired || !slices.Equal(d.PM, plain.PM) || !slices.Equal(d.MM, plain.MM) || !slices.Equal(d.Sequence, plain.Sequence) {
			t.Errorf("%s: the probes differ from those of the table alone", name)
		}
		if len(d.Sets) != 77 || len(d.Members) != len(custom) {
			t.Errorf("%s: %d sets of %d probes", name, len(d.Sets), len(d.Members))
		}
	}
	if !reflect.DeepEqual(environment.Probes, custom) || environment.Ungrouped != nil {
		t.Error("the caller's grouping was changed")
	}
}

func TestTableOfAnotherChip(t *testing.T) {
	probes := generateProbes(150, 10, 1)
	joinWithCDF := func(listed []chip.Probe) error {
		return getReadError(files{RoleCDF: filetest.NewFile("fixture.cdf", encodeTextCDF(probes)), RoleProbes: filetest.NewFile("other.tsv", encodeTable(listed))})
	}
	requireChipMismatch(t, joinWithCDF(generateProbes(150, 10, 2)), "fixture.cdf and other.tsv", "scattered")
	requireChipMismatch(t, joinWithCDF(mapProbes(probes, func(_ int, p *chip.Probe) { p.PM.Y++ })), "share only 0 of 1500")
	requireChipMismatch(t, joinWithCDF(mapProbes(probes, func(_ int, p *chip.Probe) { p.PM.X *= 2 })), "outside a chip of 50 columns")

	duplicate := probes[3]
	duplicate.Sequence = "ACGT"
	filetest.RequireError(t, joinWithCDF(append(slices.Clone(probes), duplicate)), "two sequences")

	requireChipMismatch(t, getReadError(files{
		RoleCDF:    {Path: shareddata.Path(t, "data/hg-focus/HG-Focus.zip")},
		RoleProbes: {Path: shareddata.Path(t, "data/formats/probe_tab/*.zip")},
	}), "HG-Focus.zip", "RN-U34")
}

func TestPGFWithItsLibraryFiles(t *testing.T) {
	probes := mapProbes(generateProbes(5, 4, 1), func(i int, p *chip.Probe) {
		if p.Category = "main"; i >= 16 {
			p.Category, p.Control = "control->bgp->antigenomic", true
		}
		if i%3 > 0 {
			removeMM(i, p)
		}
	})
	in := files{RolePGF: filetest.NewFile("fixture.pgf", encodePGF(probes)), RoleCLF: filetest.NewFile("fixture.clf", fixtureCLF)}
	requireProbes(t, readAnnotation(t, in).Probes, probes)

	library := filetest.NewFile("all.zip", filetest.EncodeZip("README", "Hello.", "a.pgf", encodePGF(probes), "a.clf", fixtureCLF))
	requireProbes(t, readAnnotation(t, files{RolePGF: library, RoleCLF: library}).Probes, probes)

	in[RoleMPS] = filetest.NewFile("fixture.mps", "#%chip_type=Fixture\nprobeset_id\tprobeset_list\tprobe_count\ng2\t102 s3_at 999\t8\ng0\t100\t4\ng9\t\t0\n")
	a := readAnnotation(t, in)
	requireProbes(t, a.Probes, mapProbes(slices.Concat(probes[8:16], probes[:4]), func(i int, p *chip.Probe) { p.Set = []string{"g2", "g0"}[i/8] }))
	requireProbes(t, a.Ungrouped, slices.Concat(probes[4:8], probes[16:]))
	requireNote(t, a, "1 probe sets that fixture.mps lists are not in fixture.pgf: 999")
	requireNote(t, a, "8 probes of fixture.pgf are in no probe set of fixture.mps")

	in[RoleMPS] = filetest.NewFile("other.mps", "probeset_id\tprobeset_list\ng\t7 8\n")
	requireChipMismatch(t, getReadError(in), "other.mps: ", "none of the probe sets")
	in[RoleMPS] = filetest.NewFile("oversized.mps", "probeset_id\tprobeset_list\ng\t"+strings.Repeat("100 ", 51))
	filetest.RequireError(t, getReadError(in), "oversized.mps: ", "limit of 10 times")
	delete(in, RoleMPS)
	in[RoleCLF] = filetest.NewFile("other.clf", strings.Replace(fixtureCLF, "Fixture", "Other", 1))
	requireChipMismatch(t, getReadError(in), "it is for Fixture, and other.clf is for Other")
	in[RoleCLF] = filetest.NewFile("small.clf", "probe_id\tx\ty\n9999\t0\t0\n")
	requireChipMismatch(t, getReadError(in), "fixture.pgf: line 8", "small.clf has no cell")
	delete(in, RoleCLF)
	filetest.RequireError(t, getReadError(in), "fixture.pgf", "CLF")
}

func TestMPSNamesAndSharedExons(t *testing.T) {
	probes := mapProbes(generateProbes(4, 2, 1), removeMM)
	in := files{RolePGF: filetest.NewFile("p", encodePGF(probes)), RoleCLF: filetest.NewFile("l", fixtureCLF)}
	for clusterID, expected := range map[string]string{"TC01000001.hg.1": "TC01000001.hg.1", "77": "7"} {
		in[RoleMPS] = filetest.NewFile("m", "probeset_id\ttranscript_cluster_id\tprobeset_list\n7\t"+clusterID+"\t103 101\n8\t\t101 100\n")
		a := readAnnotation(t, in)
		requireProbes(t, a.Probes, mapProbes(slices.Concat(probes[6:], probes[2:4], probes[2:4], probes[:2]), func(i int, p *chip.Probe) {
			p.Set = []string{expected, "8"}[i/4]
		}))
		requireProbes(t, a.Ungrouped, probes[4:6])
	}
}

func TestDirectionComesFromTheFormat(t *testing.T) {
	probes := mapProbes(generateProbes(5, 4, 1), removeMM)
	reversed := mapProbes(probes, func(_ int, p *chip.Probe) { p.Sequence = reverseSequence(p.Sequence) })
	reversedTable, clf := filetest.NewFile("t", encodeTable(reversed)), filetest.NewFile("l", fixtureCLF)
	for name, c := range map[string]struct {
		in      files
		isKnown bool
	}{
		"table":         {files{RoleProbes: reversedTable}, false},
		"CDF and table": {files{RoleProbes: reversedTable, RoleCDF: filetest.NewFile("c", encodeTextCDF(probes))}, false},
		"CDF and PGF":   {files{RolePGF: filetest.NewFile("p", encodePGF(probes)), RoleCLF: clf, RoleCDF: filetest.NewFile("c", encodeTextCDF(probes))}, true},
		"PGF and table": {files{RolePGF: filetest.NewFile("p", encodePGF(probes)), RoleCLF: clf, RoleProbes: reversedTable}, true},
		"table and BGP": {files{RoleProbes: reversedTable, RoleCLF: clf, RoleBGP: filetest.NewFile("b", encodeBGP(probes[16:]))}, true},
	} {
		a, expected := readAnnotation(t, c.in), reversed[0].Sequence
		if c.isKnown {
			expected = probes[0].Sequence
		}
		if a.IsDirectionKnown != c.isKnown || a.Probes[0].Sequence != expected {
			t.Errorf("%s: IsDirectionKnown is %v, and the first sequence %s", name, a.IsDirectionKnown, a.Probes[0].Sequence)
		}
	}
}

func TestPackagesAsProbesAndCDF(t *testing.T) {
	a := readAnnotation(t, files{
		RoleCDF:    {Path: shareddata.Path(t, "data/packages/hgu95av2hsentrezgcdf_*")},
		RoleProbes: {Path: shareddata.Path(t, "data/packages/hgu95av2hsentrezgprobe_*")},
	})
	hasNoSequence := func(p chip.Probe) bool { return len(p.Sequence) != 25 }
	if a.Source != "hgu95av2hsentrezgcdf with hgu95av2hsentrezgprobe" || a.Columns != 640 || slices.ContainsFunc(a.Probes, hasNoSequence) {
		t.Errorf("%s: %d columns, notes %q", a.Source, a.Columns, a.Notes)
	}
}

func TestCLFRowsOverridePreamble(t *testing.T) {
	layout := filetest.Must(parseCLF(delimited.Text{Head: strings.Replace(fixtureCLF, "2\t1\t0", "2\t0\t1", 1)}))
	if actual := filetest.Must(layout.locateProbe("2")); actual != (chip.Position{X: 0, Y: 1}) {
		t.Errorf("actual %v", actual)
	}
	_, err := layout.locateProbe("3")
	requireChipMismatch(t, err, "no cell for the probe_id 3")
	_, err = parseCLF(delimited.Text{Head: "probe_id,x,y\n1,0,0\n1,2,0\n"})
	filetest.RequireError(t, err, "probe_id 1 has a second cell")
}

func listControls(a *chip.Annotation) (cells []chip.Position) {
	for p := range iterateProbes(a) {
		if p.Control {
			cells = append(cells, p.PM)
		}
	}
	return cells
}

func requireControls(t *testing.T, a *chip.Annotation, expected []chip.Probe, selected bool) {
	t.Helper()
	marked := &chip.Annotation{Probes: mapProbes(expected, func(_ int, p *chip.Probe) { p.Control = true })}
	if actual := listControls(a); !slices.Equal(actual, listControls(marked)) || a.HasUserControls != selected {
		t.Errorf("controls %v, user controls: %v", actual, a.HasUserControls)
	}
}

func TestBGP(t *testing.T) {
	probes := generateProbes(5, 4, 1)
	bgp := filetest.NewFile("fixture.bgp", encodeBGP(probes[14:]))
	for _, in := range []files{
		{RolePGF: filetest.NewFile("p", encodePGF(probes[:16])), RoleCLF: filetest.NewFile("l", fixtureCLF), RoleBGP: bgp},
		{RoleCDF: filetest.NewFile("c", encodeTextCDF(probes[:16])), RoleBGP: bgp},
	} {
		a := readAnnotation(t, in)
		if requireControls(t, a, probes[14:], false); a.Probes[14].Sequence != probes[14].Sequence || a.Ungrouped[0].Sequence != probes[16].Sequence {
			t.Errorf("sequences %s and %s", a.Probes[14].Sequence, a.Ungrouped[0].Sequence)
		}
	}
	in := files{RoleProbes: filetest.NewFile("t", encodeTable(probes)), RoleBGP: bgp}
	filetest.RequireError(t, getReadError(in), "fixture.bgp", "CLF")
	in[RoleBGP] = filetest.NewFile("b", "PROBESET_TYPE\tPROBE_ID\tX\tY\n"+formatLines("bgp\t1\t%[2]d\t%[3]d\n", probes[:3])+"Total\t3\t7\t9\n")
	requireControls(t, readAnnotation(t, in), probes[:3], false)
	in[RoleCLF], in[RoleBGP] = filetest.NewFile("l", fixtureCLF), filetest.NewFile("b", encodeBGP(mapProbes(probes, func(_ int, p *chip.Probe) { p.Sequence = "ACGT" })))
	requireChipMismatch(t, getReadError(in), "other sequences")
}

func TestVendorLibraryFiles(t *testing.T) {
	path := func(name string) File { return File{Path: shareddata.Path(t, "data/formats/pgf_clf/"+name)} }
	a := readAnnotation(t, files{RolePGF: path("HuEx-test.pgf"), RoleCLF: path("HuEx-test.clf"), RoleBGP: path("antigenomic.bgp")})
	header := filetest.Must(cel.ReadHeader(path("huex_heart.CEL")))
	d := filetest.Must(chip.NewDesign(a, header.Columns, header.Rows, chip.MismatchesAuto))
	if d.Paired || len(d.Sets) != 93 || len(listControls(a)) < 11 || !slices.Contains(d.ChipTypes, header.Type) {
		t.Errorf("paired: %v, %d sets, %d controls, types %q", d.Paired, len(d.Sets), len(listControls(a)), d.ChipTypes)
	}
	all := strings.Join(d.Sequence, " ")
	if cg, gc := strings.Count(all, "CG"), strings.Count(all, "GC"); cg > gc {
		t.Errorf("%d CG and %d GC: human DNA is short of CG, so these are reversed", cg, gc)
	}
}

func TestBPMAP(t *testing.T) {
	probes := generateProbes(3, 4, 1)
	tiles := filetest.NewFile("fixture.bpmap", encodeBPMAP(probes, 3))
	requireProbes(t, readAnnotation(t, files{RoleBPMAP: tiles}).Probes,
		mapProbes(probes, func(i int, p *chip.Probe) { p.Set, p.Category = fmt.Sprint("chr1:", 5*i), "Sc" }))

	windows := filetest.NewFile("windows.csv", "set,x,y\n"+formatLines("%[1]s,%[2]d,%[3]d\n", probes))
	requireProbes(t, readAnnotation(t, files{RoleBPMAP: tiles, RoleProbes: windows}).Probes, probes)
}

func TestUserControls(t *testing.T) {
	probes := mapProbes(generateProbes(5, 4, 1), func(i int, p *chip.Probe) { p.Category = []string{"control->bgp->antigenomic", "main"}[min(i/4, 1)] })
	in := files{RolePGF: filetest.NewFile("fixture.pgf", encodePGF(probes)), RoleCLF: filetest.NewFile("l", fixtureCLF)}
	requireControls(t, filetest.Must(Read(Input{Files: in, ControlSets: []string{"s3_at", "s4_at"}})), probes[12:], true)
	_, err := Read(Input{Files: in, ControlSets: []string{"s3_at", "s9_at"}})
	filetest.RequireError(t, err, `fixture.pgf has no probe set named "s9_at"`)

	// The controls' sets are not among those of the custom CDF.
	in[RoleCDF] = filetest.NewFile("custom.cdf", encodeTextCDF(mapProbes(probes[:16], func(_ int, p *chip.Probe) { p.Set = "gene" })))
	for _, text := range []string{
		"s3_at\ns4_at", "\ufeff# absent\r\n\"S3_AT\"\r\n\r\n s4_at;;\r\n", "why,Probe Set ID\nplant,s3_at\nyeast,s4_at\n",
		"probeset\ns3_at,\ns4_at,\n", "Y;X\n" + formatLines("%[3]d;%[2]d\n", probes[12:]), encodeTable(probes[12:]),
	} {
		in[RoleControls] = filetest.NewFile("controls", text)
		requireControls(t, readAnnotation(t, in), probes[12:], true)
	}
	for text, cause := range map[string]string{"s3_at\nnone": `no probe set named "none"`, "x,y\n0,1": "x=0, y=1 is not a PM", "# none": "no controls"} {
		in[RoleControls] = filetest.NewFile("controls", text)
		filetest.RequireError(t, getReadError(in), "controls: ", cause)
	}
}

func TestInvalidInputs(t *testing.T) {
	cdf := filetest.NewFile("fixture.cdf", encodeTextCDF(generateProbes(1, 1, 1)))
	filetest.RequireError(t, getReadError(nil), "no annotation input")
	filetest.RequireError(t, getReadError(files{"psi": cdf}), `"psi" is not a role`)
	filetest.RequireError(t, getReadError(files{RoleProbes: cdf}), "fixture.cdf: this is a text CDF file, not a probe table; pass it as the cdf file")
	_, err := Read(Input{Files: files{RoleCDF: cdf}, Grouping: &chip.Annotation{}})
	filetest.RequireError(t, err, "pass one of them")
}

func summarize(f File) (summary Summary, err error) {
	err = fileio.Read(f, GetFormats(), func(s *fileio.Stream) (err error) {
		summary, err = Summarize(s)
		return err
	})
	return summary, err
}

func TestSummarize(t *testing.T) {
	probes := generateProbes(3, 4, 1)
	for content, expected := range map[string]Summary{
		string(filetest.EncodeZip("a", encodeTextCDF(probes))): {RoleCDF, "Fixture", fixtureColumns, fixtureRows, 12, 3},
		encodeTable(probes):                    {Role: RoleProbes, ProbeCount: 12, SetCount: 3},
		encodePGF(probes):                      {Role: RolePGF, Type: "Fixture", ProbeCount: 12, SetCount: 3},
		fixtureCLF:                             {Role: RoleCLF, Type: "Fixture", Columns: fixtureColumns, Rows: fixtureRows},
		encodeBGP(probes):                      {Role: RoleBGP, Type: "Fixture", ProbeCount: 12, SetCount: 1},
		"probeset_id\tprobeset_list\n1\t2 3\n": {Role: RoleMPS, SetCount: 1},
		string(encodeBPMAP(probes, 2)):         {Role: RoleBPMAP, ProbeCount: 12, SetCount: 12},
		">a:1:2\nACGT":                         {Role: RoleFASTA, ProbeCount: 1, SetCount: 1},
		">a\nACGT":                             {},
		"Dear all,":                            {},
	} {
		if actual, err := summarize(filetest.NewFile("f", content)); actual != expected || err != nil {
			t.Errorf("actual %+v (%v), expected %+v", actual, err, expected)
		}
	}
}
