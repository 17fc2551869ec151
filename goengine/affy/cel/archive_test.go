package cel

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio/filetest"
)

var archiveWriters = map[string]func(members ...string) []byte{
	"a.tar":    filetest.EncodeTar,
	"a.zip":    filetest.EncodeZip,
	"a.tar.gz": func(members ...string) []byte { return filetest.EncodeGzip(filetest.EncodeTar(members...)) },
	"several gzip streams.tgz": func(members ...string) (archive []byte) {
		for chunk := range slices.Chunk(filetest.EncodeTar(members...), 50_000) {
			archive = append(archive, filetest.EncodeGzip(chunk)...)
		}
		return append(archive, make([]byte, 100)...)
	},
}

func TestArchiveMembersAreReadInAnyOrder(t *testing.T) {
	members := []string{"filelist.txt", "text", "./._GSM0.CEL", "metadata", "GSM0.CHP.gz", "results"}
	var scans []*chip.Intensities
	var names, contents []string
	for i := range 6 {
		scan := generateScan(3+40*i, 70)
		content, name := encodeTextCEL(scan), fmt.Sprintf("GSM%d.CEL", i)
		if i%2 == 1 {
			content, name = filetest.EncodeGzip(content), name+".gz"
		}
		scans, names, contents = append(scans, scan), append(names, name), append(contents, string(content))
		members = slices.Insert(members, 2, "./raw/"+name, string(content))
	}
	for archiveName, encode := range archiveWriters {
		archive := filetest.WriteFile(t, filepath.Join(t.TempDir(), archiveName), encode(members...))
		paths, warnings, err := List([]string{archive})
		if !slices.Equal(GetChipNames(paths), names) || warnings != nil {
			t.Fatalf("%s: %q, warnings %q (%v)", archiveName, paths, warnings, err)
		}
		if again, _, err := List(paths); !slices.Equal(again, paths) {
			t.Errorf("%s: member paths returned %q (%v)", archiveName, again, err)
		}
		if inDirectory, _, err := List([]string{filepath.Dir(archive)}); !slices.Equal(inDirectory, paths) {
			t.Errorf("%s: its directory returned %q (%v)", archiveName, inDirectory, err)
		}
		var readers sync.WaitGroup
		for i, path := range paths {
			readers.Go(func() {
				if actual, err := readScan(File{Path: path}); err != nil || !reflect.DeepEqual(actual, scans[i]) {
					t.Errorf("%s: unexpected scan (%v)", path, err)
				}
				stored := filetest.Must(OpenRaw(path))
				defer stored.Close()
				if string(filetest.Must(io.ReadAll(stored))) != contents[i] || GetDiskPath(path) != archive {
					t.Errorf("%s: unexpected stored bytes, or disk path %s", path, GetDiskPath(path))
				}
			})
		}
		readers.Wait()
		_, _, err = List([]string{filepath.Join(archive, "gone.CEL")})
		filetest.RequireError(t, err, "gone.CEL: file does not exist in the archive")
	}
}

func TestTruncatedArchivesAreRejected(t *testing.T) {
	scan := string(encodeBinaryCEL(generateScan(9, 9)))
	for archiveName, encode := range archiveWriters {
		complete := bytes.TrimSuffix(encode("a.CEL", scan, "b.CEL", scan, "c.CEL", scan), make([]byte, 100))
		step := 16
		if archiveName == "a.tar" {
			complete, step = complete[:len(complete)-512], 128
		}
		directory := t.TempDir()
		for size := 384; size < len(complete); size += step {
			path := filetest.WriteFile(t, filepath.Join(directory, fmt.Sprint(size, archiveName)), complete[:size])
			_, _, err := List([]string{path})
			filetest.RequireError(t, err, path, "truncated")
		}
	}
}

func TestInvalidArchives(t *testing.T) {
	scan := string(encodeBinaryCEL(generateScan(2, 2)))
	corrupt := archiveWriters["a.tar.gz"]("a.CEL", scan)
	corrupt[len(corrupt)-6]++
	oversized := filetest.EncodeGzip(filetest.EncodeTar("a.CEL", strings.Repeat(" ", 40<<20))[:1<<16])
	for cause, content := range map[string][]byte{
		"no CEL files among its 2 files (a.CHP, b.txt)": filetest.EncodeTar("a.CHP", "", "b.txt", ""),
		"checksum":                  corrupt,
		`"a.CEL" declares 41943040`: oversized,
		"7z":                        []byte("7z\xbc\xaf\x27\x1c"),
	} {
		_, _, err := List([]string{filetest.WriteFile(t, filepath.Join(t.TempDir(), "archive"), content)})
		filetest.RequireError(t, err, "archive: ", cause)
	}
}

func TestMemberNamesStayInsideTheArchive(t *testing.T) {
	scan := string(encodeBinaryCEL(generateScan(2, 2)))
	for archiveName, encode := range archiveWriters {
		archive := filetest.WriteFile(t, filepath.Join(t.TempDir(), archiveName), encode("../a.CEL", scan, `/d\b.CEL`, scan))
		if paths, _, err := List([]string{archive}); !slices.Equal(paths, []string{filepath.Join(archive, "a.CEL"), filepath.Join(archive, "d/b.CEL")}) {
			t.Errorf("actual %q (%v)", paths, err)
		}
	}
}

func TestReplacedArchiveIsIndexedAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.tar")
	for _, columnCount := range []int{2, 300} {
		filetest.WriteFile(t, path, filetest.EncodeTar("a.CEL", string(encodeBinaryCEL(generateScan(columnCount, 2)))))
		if scan, err := readScan(File{Path: filepath.Join(path, "a.CEL")}); err != nil || scan.Columns != columnCount {
			t.Errorf("%d columns, expected %d (%v)", scan.Columns, columnCount, err)
		}
	}
}

func FuzzArchive(f *testing.F) {
	scan := string(encodeBinaryCEL(generateScan(2, 2)))
	for _, encode := range archiveWriters {
		f.Add(encode("a.CEL", scan, "b_cel.gz", string(filetest.EncodeGzip(scan))))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		archive := filetest.WriteFile(t, filepath.Join(t.TempDir(), "fuzzed"), data)
		paths, _ := new(lister).listArchive(archive)
		for _, path := range paths {
			if !strings.HasPrefix(path, archive+string(os.PathSeparator)) {
				t.Fatalf("the member path %q is outside the archive", path)
			}
			_ = readAndValidate(t, File{Path: path})
		}
	})
}
