package affy

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"psaa/goengine/affy/annotation"
	"psaa/goengine/affy/cel"
	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio/filetest"
	"psaa/internal/shareddata"
)

const probeTable = "probeset\tx\ty\tsequence\na\t1\t2\tACGT\n"

func encodeScan() []byte {
	var file bytes.Buffer
	scan := &chip.Intensities{Type: "Test-1", ScanDate: "03/14/15 09:26:53", Columns: 30, Rows: 7, Values: make([]float64, 210)}
	filetest.Must(0, cel.Write(&file, scan))
	return file.Bytes()
}

func TestDescribe(t *testing.T) {
	for content, expected := range map[string]Description{
		string(filetest.EncodeGzip(encodeScan())):   {Format: "binary CEL", Compression: "gzip", ScanDate: "03/14/15 09:26:53", Type: "Test-1", Columns: 30, Rows: 7},
		string(filetest.EncodeZip("a", probeTable)): {Format: "probe table", Compression: "zip", Role: annotation.RoleProbes, ProbeCount: 1, SetCount: 1},
		"\xfc\x00":   {Format: "DAT"},
		"RDX\nEZR\n": {Format: "text"},
	} {
		if actual, err := Describe(filetest.NewFile("f", content)); actual != expected || err != nil {
			t.Errorf("actual %+v (%v), expected %+v", actual, err, expected)
		}
	}
	_, err := Describe(filetest.NewFile("f", "CCEL\r\n"))
	filetest.RequireError(t, err, "compact CEL", "convert it")
	_, err = Describe(filetest.NewFile("f", "7z\xbc\xaf"))
	filetest.RequireError(t, err, "7z", "extract it first")
	_, err = Describe(cel.File{Path: filetest.WriteFile(t, filepath.Join(t.TempDir(), "a.tar"), filetest.EncodeTar("a.CEL", probeTable)[:520])})
	filetest.RequireError(t, err, "a.tar: ", "truncated")
	scan := encodeScan()
	actual, err := Describe(filetest.NewFile("f", scan[:len(scan)-100]))
	if filetest.RequireError(t, err, "truncated"); actual.Format != "binary CEL" || actual.Columns != 30 {
		t.Errorf("actual %+v", actual)
	}
}

func TestDescribeArchivesOfScans(t *testing.T) {
	scan := string(encodeScan())
	for format, archive := range map[string][]byte{"tar": filetest.EncodeTar("a.CEL", scan), "zip": filetest.EncodeZip("a.CEL", scan, "b.CEL", scan)} {
		path := filetest.WriteFile(t, filepath.Join(t.TempDir(), "a."+format), archive)
		if actual, err := Describe(cel.File{Path: path}); actual != (Description{Format: format}) || err != nil {
			t.Errorf("%s: actual %+v (%v)", format, actual, err)
		}
	}
}

func TestDescribePackages(t *testing.T) {
	for pattern, expected := range map[string]annotation.Role{"ygs98cdf.rda": annotation.RoleCDF, "*probe_*": annotation.RoleProbes, "*.db_*": ""} {
		actual, err := Describe(cel.File{Path: shareddata.Path(t, "data/packages/"+pattern)})
		if err != nil || actual.Format != "R package" || actual.Role != expected || (actual.SetCount > 8000) != (expected != "") {
			t.Errorf("%s: actual %+v (%v)", pattern, actual, err)
		}
	}
}

func TestDetectDataFormat(t *testing.T) {
	compressed := filetest.Must(os.ReadFile(shareddata.Path(t, "data/brain-u95av2/GSM317649.CEL.gz")))
	for content, expected := range map[string]bool{
		string(encodeScan()):                                     true,
		string(compressed[:1000]):                                true,
		string(filetest.EncodeZip("a", "", "b", "")):             true,
		string(filetest.EncodeGzip(filetest.EncodeTar("a", ""))): true,
		"RDX3\nX\n":                              true,
		"[CDF]\n":                                true,
		"\xfc\x00":                               true,
		probeTable:                               true,
		string(filetest.EncodeGzip(probeTable)):  true,
		"probeset\tx\ty\ta.CEL\na\t1\t2\t80.5\n": false,
		"probeset\ta.CEL\na\t7.5\n":              false,
		"<!DOCTYPE html>":                        false,
		"":                                       false,
	} {
		if name, actual := DetectDataFormat(filetest.NewFile("f", content)); actual != expected {
			t.Errorf("%.30q (%s): isData is %v", content, name, actual)
		}
	}
	if name, isData := DetectDataFormat(cel.File{Path: t.TempDir()}); name != "" || isData {
		t.Errorf("a directory is %q, isData %v", name, isData)
	}
}
