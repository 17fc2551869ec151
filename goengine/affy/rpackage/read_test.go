package rpackage_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"psaa/goengine/affy/rpackage"
	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio/filetest"
	"psaa/goengine/internal/rdata/rdatatest"
	"psaa/internal/shareddata"
)

func getSharedPackage(t testing.TB, name string) rpackage.File {
	return rpackage.File{Path: shareddata.Path(t, "data/packages/"+name+"_*.tar.gz")}
}

// formatProbes writes each probe as set:x,y[/mm x,y][=sequence][!], where ! marks a control.
func formatProbes(probes []chip.Probe) string {
	var text []byte
	for _, probe := range probes {
		text = fmt.Appendf(text, " %s:%d,%d", probe.Set, probe.PM.X, probe.PM.Y)
		if probe.HasMM {
			text = fmt.Appendf(text, "/%d,%d", probe.MM.X, probe.MM.Y)
		}
		if probe.Sequence != "" {
			text = append(text, "="+probe.Sequence...)
		}
		if probe.Control {
			text = append(text, '!')
		}
	}
	return strings.TrimSpace(string(text))
}

func encodeCDF(sets rdatatest.Bindings) []byte {
	return rdatatest.EncodeWorkspace(rdatatest.Bindings{
		"testcdf": rdatatest.EncodeEnvironment(sets),
		"testdim": rdatatest.EncodeEnvironment(rdatatest.Bindings{"NCOL": rdatatest.EncodeDoubles(4), "NROW": rdatatest.EncodeDoubles(3)}),
	})
}

func TestCDFEnvironment(t *testing.T) {
	const missing = -1 << 31
	file := filetest.NewFile("testcdf.rda", encodeCDF(rdatatest.Bindings{
		"b": rdatatest.EncodeDoubles(2, 1, 6, 5), "a": rdatatest.EncodeIntegers(12, missing, missing, 11),
	}))
	a := filetest.Must(rpackage.Read(file, rpackage.Options{}))
	if actual, expected := formatProbes(a.Probes), "a:3,2 b:1,0/1,1 b:0,0/0,1"; actual != expected || a.Source != "testcdf" || a.Columns != 4 || a.Rows != 3 {
		t.Errorf("%s has %d by %d cells and the probes %s, expected %s", a.Source, a.Columns, a.Rows, actual, expected)
	}
	if _, err := rpackage.Read(file, rpackage.Options{Columns: 5, Rows: 5}); !errors.Is(err, chip.ErrChipTypeMismatch) {
		t.Errorf("the error for chips of another size is %v", err)
	}
}

func TestBioconductorCDF(t *testing.T) {
	path := shareddata.Path(t, "data/packages/ygs98cdf.rda")
	directory := rdatatest.RunR(t, `load(commandArgs(TRUE))
		sets <- mget(sort(ls(ygs98cdf), method = "radix"), ygs98cdf)
		cells <- do.call(rbind, sets) - 1
		side <- ygs98dim$NCOL
		cat(sprintf("%s:%d,%d/%d,%d", rep(names(sets), sapply(sets, nrow)), cells[, 1] %% side, cells[, 1] %/% side, cells[, 2] %% side, cells[, 2] %/% side), file = "probes")`, path)
	expected := string(filetest.Must(os.ReadFile(filepath.Join(directory, "probes"))))
	if actual := formatProbes(filetest.Must(rpackage.Read(rpackage.File{Path: path}, rpackage.Options{})).Probes); actual != expected {
		t.Errorf("the probes start with %.60s, and R's with %.60s", actual, expected)
	}
}

func TestProbeFrame(t *testing.T) {
	columns := rdatatest.Bindings{
		"sequence": rdatatest.EncodeStrings("ACGT", "TTGA"), "x": rdatatest.EncodeIntegers(1, 2), "y": rdatatest.EncodeDoubles(3, 0),
		"Probe.Set.Name": rdatatest.EncodeStrings("b", "a"), "Probe.Interrogation.Position": rdatatest.EncodeIntegers(120, 0),
		"Target.Strandedness": rdatatest.EncodeStrings("Antisense", "Antisense"),
	}
	readFrame := func() (*chip.Annotation, error) {
		return rpackage.Read(filetest.NewFile("p.rda", rdatatest.EncodeWorkspace(rdatatest.Bindings{"p": rdatatest.EncodeDataFrame(columns)})), rpackage.Options{})
	}
	a := filetest.Must(readFrame())
	if formatProbes(a.Probes) != "b:1,3=ACGT a:2,0=TTGA" || !a.IsDirectionKnown || a.Probes[0].InterrogationPosition != 120 || a.Probes[1].HasPosition {
		t.Errorf("the annotation is %+v", a)
	}
	columns["y"] = rdatatest.EncodeDoubles(3, 0.5)
	_, err := readFrame()
	filetest.RequireError(t, err, "p.rda", "row 2", "y=0.5")
	delete(columns, "y")
	_, err = readFrame()
	filetest.RequireError(t, err, "the columns sequence, x, y")
}

func TestEveryFormOfAPackageIsEqual(t *testing.T) {
	names := []string{"hgu95av2hsentrezgcdf", "hgu95av2hsentrezgprobe", "pd.hg.u95av2"}
	var tarballs []string
	for _, name := range names {
		tarballs = append(tarballs, getSharedPackage(t, name).Path)
	}
	// The packages' code and dependencies are removed, since they are not needed and not all installed.
	directory := rdatatest.RunR(t, `for (tarball in commandArgs(TRUE)) untar(tarball, exdir = "source")
		for (library in c("installed", "lazy")) for (name in dir("source")) {
			dir.create(library, showWarnings = FALSE)
			file.copy(file.path("source", name), ".", recursive = TRUE)
			unlink(file.path(name, c("R/*", "man", "inst/CITATION")), recursive = TRUE)
			writeLines("", file.path(name, "NAMESPACE"))
			writeLines(sprintf("%s <- structure(0, geometry = c(640L, 640L))", if (startsWith(name, "pd.")) name else "x"), file.path(name, "R", "all.R"))
			write.dcf(list(Package = name, Version = "1.0", LazyData = library == "lazy"), file.path(name, "DESCRIPTION"))
			stopifnot(system2(file.path(R.home("bin"), "R"), c("CMD INSTALL --no-test-load -l", library, name)) == 0)
		}
		stopifnot(file.exists("lazy/hgu95av2hsentrezgcdf/data/Rdata.rdb"))`, tarballs...)
	for i, name := range names {
		expected := filetest.Must(rpackage.Read(rpackage.File{Path: tarballs[i]}, rpackage.Options{}))
		extracted := t.TempDir()
		filetest.Must(0, filetest.Must(rpackage.Open(rpackage.File{Path: tarballs[i]})).Extract(extracted))
		files := []rpackage.File{filetest.NewFile("upload", filetest.Must(os.ReadFile(tarballs[i]))), {Path: extracted}}
		for _, library := range []string{"source", "installed", "lazy"} {
			files = append(files, rpackage.File{Path: filepath.Join(directory, library, name)})
		}
		if !strings.HasPrefix(name, "pd.") {
			files = append(files, rpackage.File{Path: filepath.Join(directory, "source", name, "data", name+".rda")})
		}
		for _, file := range files {
			actual := filetest.Must(rpackage.Read(file, rpackage.Options{}))
			if !rpackage.IsPackage(file) || actual.Source != name || actual.Columns != expected.Columns || !slices.Equal(actual.Probes, expected.Probes) {
				t.Errorf("%s differs from the tarball", file.Path)
			}
		}
	}
}

func TestIsPackageRejectsOtherFiles(t *testing.T) {
	for _, file := range []rpackage.File{
		{Path: t.TempDir()}, {Path: "absent"}, filetest.NewFile("table", "x\ty\n"), filetest.NewFile("empty", ""),
		filetest.NewFile("scans.tar", rdatatest.EncodeTar(map[string][]byte{"GSM1.CEL": nil})),
		filetest.NewFile("library.tar", rdatatest.EncodeTar(map[string][]byte{"HG-Focus.cdf": nil})),
	} {
		if rpackage.IsPackage(file) {
			t.Errorf("%s counts as a package", file.Path)
		}
	}
}

func TestGetName(t *testing.T) {
	for path, expected := range map[string]string{
		"a/pd.hugene.1.0.st.v1_3.14.1.tar.gz": "pd.hugene.1.0.st.v1", "x.db_1.0-2.tgz": "x.db", "ygs98cdf.RData": "ygs98cdf", "lib/pd.hta.2.0/": "pd.hta.2.0",
	} {
		if actual := rpackage.GetName(path); actual != expected {
			t.Errorf("the name of %s is %s, expected %s", path, actual, expected)
		}
	}
}

func TestInvalidPackages(t *testing.T) {
	workspace := encodeCDF(rdatatest.Bindings{"a": rdatatest.EncodeDoubles(1, 5)})
	encodePackage := func(path string, content []byte) []byte {
		return rdatatest.EncodePackage("testcdf", "methods", map[string][]byte{path: content})
	}
	var oversized bytes.Buffer
	filetest.Must(0, tar.NewWriter(&oversized).WriteHeader(&tar.Header{Name: "testcdf/data/testcdf.rda", Size: 1 << 40}))
	for expected, content := range map[string][]byte{
		"declares 1099511627776 bytes":              filetest.EncodeGzip(oversized.Bytes()),
		"oversized":                                 encodePackage("data/testcdf.rda", make([]byte, 40<<20)),
		"testcdf.rda: invalid R data: it is trunca": encodePackage("data/testcdf.rda", workspace[:len(workspace)-2]),
		"signature is missing":                      encodePackage("data/testcdf.rda", []byte("text")),
		"no cdf environment":                        encodePackage("data/../../testcdf.rda", workspace),
		"Rdata.rdb is missing":                      encodePackage("data/Rdata.rdx", nil),
		"no DESCRIPTION":                            rdatatest.EncodeTar(map[string][]byte{"testcdf/data/testcdf.rda": workspace}),
		"truncated or corrupt":                      encodePackage("inst/extdata/testcdf.sqlite", workspace),
		"not a numeric matrix":                      encodeCDF(rdatatest.Bindings{"a": rdatatest.EncodeStrings("1", "2")}),
		"pm=13":                                     encodeCDF(rdatatest.Bindings{"a": rdatatest.EncodeDoubles(13, 1)}),
		"belongs in the genes option":               rdatatest.EncodeDatabasePackage(t, "a.db", "", "CREATE TABLE probes (probe_id)"),
		"SNP genotyping":                            rdatatest.EncodeDatabasePackage(t, "pd.a", "", "CREATE TABLE pmfeature (fid, allele)"),
		"no table pmfeature":                        rdatatest.EncodeDatabasePackage(t, "pd.a", "", "CREATE VIEW pmfeature AS SELECT 1 AS fid"),
	} {
		_, err := rpackage.Read(filetest.NewFile("input", content), rpackage.Options{})
		filetest.RequireError(t, err, "input", expected)
	}
}

func TestTruncatedRealPackages(t *testing.T) {
	for _, name := range []string{"hgu95av2hsentrezgcdf", "pd.hg.u95av2"} {
		content := filetest.Must(os.ReadFile(getSharedPackage(t, name).Path))
		for _, size := range []int{2000, len(content) / 2, len(content) - 4} {
			file := filetest.NewFile(name, content[:size])
			_, err := rpackage.Read(file, rpackage.Options{})
			if filetest.RequireError(t, err, name, "truncated"); !rpackage.IsPackage(file) {
				t.Errorf("%d bytes of %s do not count as a package", size, name)
			}
		}
	}
	directory := t.TempDir()
	filetest.Must(0, filetest.Must(rpackage.Open(getSharedPackage(t, "pd.hg.u95av2"))).Extract(directory))
	filetest.Must(0, os.Truncate(filepath.Join(directory, "inst", "extdata", "pd.hg.u95av2.sqlite"), 1<<20))
	_, err := rpackage.Read(rpackage.File{Path: directory}, rpackage.Options{})
	filetest.RequireError(t, err, directory, "truncated")
}

func FuzzRead(f *testing.F) {
	workspace := encodeCDF(rdatatest.Bindings{"a": rdatatest.EncodeDoubles(1, 5)})
	frame := rdatatest.EncodeDataFrame(rdatatest.Bindings{"sequence": rdatatest.EncodeStrings("A"), "x": rdatatest.EncodeIntegers(1), "y": rdatatest.EncodeIntegers(1)})
	filetest.FuzzReader(f, func(_ *testing.T, file rpackage.File) error {
		_, err := rpackage.Read(file, rpackage.Options{})
		return err
	}, workspace, rdatatest.EncodeWorkspace(rdatatest.Bindings{"p": frame}),
		rdatatest.EncodeTar(map[string][]byte{"ab/DESCRIPTION": []byte("Package: ab"), "ab/data/ab.rda": workspace}))
}

func BenchmarkRead(b *testing.B) {
	for _, name := range []string{"hgu95av2hsentrezgcdf", "hgu95av2hsentrezgprobe", "pd.clariom.s.human"} {
		tarball, extracted := getSharedPackage(b, name), rpackage.File{Path: b.TempDir()}
		filetest.Must(0, filetest.Must(rpackage.Open(tarball)).Extract(extracted.Path))
		for form, file := range map[string]rpackage.File{"tarball": tarball, "extracted": extracted} {
			b.Run(name+"/"+form, func(b *testing.B) {
				for b.Loop() {
					filetest.Must(rpackage.Read(file, rpackage.Options{}))
				}
			})
		}
	}
}
