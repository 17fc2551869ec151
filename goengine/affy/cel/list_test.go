package cel

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"psaa/goengine/internal/fileio/filetest"
)

func TestList(t *testing.T) {
	t.Chdir(t.TempDir())
	cel := encodeBinaryCEL(generateScan(2, 2))
	for _, path := range []string{"one/b, é 1.cel", "one/a.CEL.gz", "one/._a.CEL", "one/deeper/c.CEL", "two/a.CEL", "unnamed"} {
		filetest.WriteFile(t, path, cel)
	}
	filetest.WriteFile(t, "one/a.CHP", "A\x00\x00\x00")
	filetest.WriteFile(t, "bad.CEL", "")
	filetest.WriteFile(t, "x.tar", filetest.EncodeTar("b.CEL", string(cel), "a.CEL", string(cel)))
	both := []string{"one/b, é 1.cel", "two/a.CEL"}
	for _, c := range []struct{ arguments, expected []string }{
		{[]string{"two", "one/", "unnamed", "bad.CEL"}, []string{"two/a.CEL", "one/a.CEL.gz", "one/b, é 1.cel", "unnamed", "bad.CEL"}},
		{[]string{filetest.WriteFile(t, "plain.txt", "one/b, é 1.cel\ntwo/a.CEL")}, both},
		{[]string{filetest.WriteFile(t, "windows.txt", "\ufeffcel_files\r\n\"one\\b, é 1.cel\"\r\n\r\n# old.CEL\r\ntwo\\a.CEL \r\n")}, both},
		{[]string{filetest.WriteFile(t, "one/beside.txt", "b, é 1.cel\n../two/a.CEL\n")}, both},
		{[]string{filetest.WriteFile(t, "sdrf.txt", "Source Name\tArray Data File\nunnamed\ttwo/a.CEL\nunnamed\ttwo/a.CEL\n")}, both[1:]},
		{[]string{filetest.WriteFile(t, "repeated.txt", "unnamed\nunnamed\n")}, []string{"unnamed", "unnamed"}},
		{[]string{filetest.WriteFile(t, "archives.txt", "x.tar\nx.tar/a.CEL\n")}, []string{"x.tar/a.CEL", "x.tar/b.CEL", "x.tar/a.CEL"}},
		{[]string{filetest.WriteFile(t, "sheet.csv", "group;file\nx;one/b, é 1.cel\ny;two/a.CEL\n")}, both},
		{[]string{filetest.WriteFile(t, "compressed.txt", "one/a.CEL\n")}, []string{"one/a.CEL.gz"}},
	} {
		if actual, _, err := List(c.arguments); !slices.Equal(convertToSlashes(actual), c.expected) {
			t.Errorf("%q returned %q (%v)", c.arguments, actual, err)
		}
	}
	filetest.WriteFile(t, "one/unnamed", cel)
	for argument, cause := range map[string]string{
		"one/a.CHP": "one/a.CHP: this is a CHP file",
		"gone.CEL":  "gone.CEL: ",
		t.TempDir(): "no files that end in .CEL",
		filetest.WriteFile(t, "first.txt", "gone.CEL\ntwo/a.CEL\n"): `first.txt: line 1: there is no file "gone.CEL"`,
		filetest.WriteFile(t, "last.txt", "two/a.CEL\ngone\n"):      `last.txt: line 2: there is no file "gone"`,
		filetest.WriteFile(t, "all.txt", "file\ngone.CEL\n"):        `all.txt: line 2: there is no file "gone.CEL"`,
		filetest.WriteFile(t, "notes.txt", "Dear all,\n"):           "neither a CEL file nor a list",
		filetest.WriteFile(t, "one/twice.txt", "unnamed\n"):         "write its full path",
	} {
		_, _, err := List([]string{argument})
		filetest.RequireError(t, err, cause)
	}
	_, _, err := List(nil)
	filetest.RequireError(t, err, "no CEL files")
}

func convertToSlashes(paths []string) (converted []string) {
	for _, path := range paths {
		converted = append(converted, filepath.ToSlash(path))
	}
	return converted
}

// bzip2Scan is a text CEL file of one cell with the value 7.
const bzip2Scan = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x23\x19\x24\x6f\x00\x00\x13\xdf\x80\x00\x10\x40\x00\x60\xa2\x2a\x47\x10\x6a\x36" +
	"\x06\x9a\x80\x20\x00\x54\x50\x00\x00\x00\x02\x0a\x7a\x8f\x24\xd1\xa1\xe9\x34\x1b\x44\x4b\x19\x90\x2a\x29\x1b\x34\x33\x88" +
	"\x90\xd8\x6d\xbd\x10\xcb\x96\xaa\x42\x68\x11\x3c\x29\x57\xf7\xcd\x01\xde\x4a\x05\xce\x9f\xa6\x01\xbc\x2f\x23\xe2\xee\x48" +
	"\xa7\x0a\x12\x04\x63\x24\x8d\xe0"

func TestDirectoryHasEachScanOnce(t *testing.T) {
	directory := t.TempDir()
	scan, other := encodeTextCEL(generateScan(2, 2)), encodeTextCEL(generateScan(3, 2))
	for name, content := range map[string][]byte{
		"a.CEL": scan, "a.CEL.gz": filetest.EncodeGzip(scan), "b.CEL": scan, "b.CEL.gz": filetest.EncodeGzip(other),
		"c.CEL.bz2": []byte(bzip2Scan), "d.CEL.txt.gz": filetest.EncodeGzip(scan), "e_CEL.gz": filetest.EncodeGzip(scan),
		"f.CEL.zip": filetest.EncodeZip("f.CEL", string(scan)), "g.CEL.bad": scan, "h.CEL.7z": []byte("7z\xbc\xaf"), "list_cel.txt": []byte("a.CEL"),
		"extracted.tar": filetest.EncodeTar("a.CEL.gz", ""), "other.tar": filetest.EncodeTar("z.CEL", ""),
	} {
		filetest.WriteFile(t, filepath.Join(directory, name), content)
	}
	paths, warnings, err := ListFrom(directory, []string{"."})
	if actual := strings.Join(GetChipNames(paths), " "); actual != "a.CEL b.CEL b.CEL.gz c.CEL.bz2 d.CEL.txt.gz e_CEL.gz f.CEL.zip" {
		t.Fatalf("actual %s (%v)", actual, err)
	}
	for _, path := range paths {
		filetest.Must(readScan(File{Path: path}))
	}
	expected := []string{"g.CEL.bad, h.CEL.7z.", "other.tar was not read", "b.CEL.gz differ in content", "skipped: a.CEL.gz."}
	if !slices.EqualFunc(warnings, expected, strings.Contains) {
		t.Errorf("warnings %q", warnings)
	}
}

func TestChipNames(t *testing.T) {
	for _, c := range [][2][]string{
		{{"/d/é 1.CEL.gz", "b.cel"}, {"é 1.CEL.gz", "b.cel"}},
		{{"/d/one/a.CEL", "/d/b.CEL", "/d/two/a.CEL"}, {"one/a.CEL", "b.CEL", "two/a.CEL"}},
		{{"x/raw/a", "y/raw/a", "a"}, {"x/raw/a", "y/raw/a", "a"}},
		{{"d/a", "./d/a", "a (2)", "d/a"}, {"a", "a (3)", "a (2)", "a (4)"}},
	} {
		if actual := GetChipNames(c[0]); !slices.Equal(actual, c[1]) {
			t.Errorf("%q returned %q", c[0], actual)
		}
	}
}
