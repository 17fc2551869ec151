package cel

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio"
	"psaa/goengine/internal/fileio/filetest"
	"psaa/internal/shareddata"
)

func readScan(f File) (*chip.Intensities, error) {
	scan := &chip.Intensities{}
	return scan, Read(f, scan)
}

func getReadError[T string | []byte](content T) error {
	_, err := readScan(filetest.NewFile("chip.CEL", content))
	return err
}

func TestEveryFormatShapeAndCompression(t *testing.T) {
	compressors := map[string]func([]byte) []byte{
		"plain":      slices.Clone[[]byte],
		"gzip":       filetest.EncodeGzip[[]byte],
		"gzip twice": func(data []byte) []byte { return filetest.EncodeGzip(filetest.EncodeGzip(data)) },
		"gzip in two": func(data []byte) []byte {
			return append(filetest.EncodeGzip(data[:99]), filetest.EncodeGzip(data[99:])...)
		},
		"zip": func(data []byte) []byte { return filetest.EncodeZip("a.CEL", string(data)) },
		"zip of a Mac": func(data []byte) []byte {
			return filetest.EncodeZip("README", "hi", "d/a", string(filetest.EncodeGzip(data)), "__MACOSX/._a", "x")
		},
	}
	var reused chip.Intensities
	for format, write := range celWriters {
		for _, expected := range []*chip.Intensities{generateScan(3, 7), generateScan(1100, 9), generateScan(2, 1100)} {
			for compression, compress := range compressors {
				f := filetest.NewFile("no such file", compress(write(expected)))
				if err := Read(f, &reused); err != nil || !reflect.DeepEqual(&reused, expected) {
					t.Errorf("%s, %s, %d columns: unexpected scan (%v)", format.Name, compression, expected.Columns, err)
				}
				if actual := filetest.Must(ReadHeader(f)); actual != (Header{expected.Type, expected.ScanDate, expected.Columns, expected.Rows}) {
					t.Errorf("%s, %s: header %+v", format.Name, compression, actual)
				}
			}
		}
	}
}

func TestTextCELDialects(t *testing.T) {
	expected := generateScan(12, 5)
	clean := string(encodeTextCEL(expected))
	lines := strings.SplitAfter(clean, "\n")
	first := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "  0\t  0") })
	slices.Reverse(lines[first+7 : first+40])
	for name, text := range map[string]string{
		"CRLF":         strings.ReplaceAll(clean, "\n", "\r\n"),
		"CRLF twice":   strings.ReplaceAll(clean, "\n", "\r\r\n"),
		"BOM":          "\ufeff" + clean,
		"spaces":       strings.ReplaceAll(clean, "\t", "  "),
		"decimals":     strings.ReplaceAll(strings.ReplaceAll(clean, ".5\t", ".500\t"), ".0\t", "\t"),
		"out of order": strings.Join(lines, ""),
	} {
		if actual, err := readScan(filetest.NewFile(name, text)); err != nil || !reflect.DeepEqual(actual, expected) {
			t.Errorf("%s: unexpected scan (%v)", name, err)
		}
	}
}

// The general parser must accept every line that the fast path accepts, with the same value.
func TestCanonicalLinesAgreeWithTheGeneralParser(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	coordinates := formatCoordinates(12000)
	unchangedCount, acceptedCount := 0, 0
	for trial := range 200_000 {
		x, y := random.IntN(12000)>>random.IntN(12), random.IntN(12000)>>random.IntN(12)
		line := fmt.Appendf(nil, "%3d\t%3d\t%.1f\t%.1f\t%3d%s", x, y,
			float64(random.IntN(1e6)>>random.IntN(20))/10, float64(random.IntN(1e6)>>random.IntN(20))/10, random.IntN(1000)>>random.IntN(9), "\r\n"[trial%2:])
		changed := trial%3 != 0
		if changed {
			line[random.IntN(len(line))] = []byte{byte(random.IntN(256)), ' ', '\t', '.', '7', '\n'}[random.IntN(6)]
		}
		value := []float64{math.Float64frombits(unreadBits)}
		cells, size := parseCanonicalLines(append(line, make([]byte, canonicalLineSize)...), value, coordinates[x:], coordinates[y])
		if !changed {
			unchangedCount, acceptedCount = unchangedCount+1, acceptedCount+cells
		}
		if cells == 0 {
			continue
		}
		actualX, actualY, mean, ok := parseGeneralLine(line[:size])
		if !ok || actualX != x || actualY != y || mean != value[0] || bytes.IndexByte(line, '\n') != size-1 {
			t.Fatalf("%q: the fast loop read %d bytes as %v", line, size, value[0])
		}
	}
	if acceptedCount < unchangedCount*8/10 { // the shortest and longest lines go to the general parser
		t.Errorf("the fast path accepted %d of %d canonical lines", acceptedCount, unchangedCount)
	}
}

func TestCorruptTextCEL(t *testing.T) {
	lines := strings.SplitAfter(string(encodeTextCEL(generateScan(12, 5))), "\n")
	at := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "  4\t  2") })
	linePrefix := "line " + strconv.Itoa(at+1) + ":"
	for name, c := range map[string]struct {
		lines string
		parts []string
	}{
		"missing":      {"", []string{"after 59 of 60 cells", "x=4, y=2"}},
		"repeated":     {lines[at-1], []string{linePrefix, "x=3, y=2 is repeated"}},
		"read early":   {lines[at+1], []string{"line " + strconv.Itoa(at+2), "x=5, y=2 is repeated"}},
		"short":        {"  4\t  2\t17.0\n", []string{linePrefix, "is not a cell's"}},
		"joined":       {strings.TrimSpace(lines[at]) + lines[at+1], []string{linePrefix}},
		"letter":       {"  4\t  2\t1m7.0\t1.0\t 20\n", []string{linePrefix, "1m7.0"}},
		"comma":        {"  4\t  2\t17,5\t1,0\t 20\n", []string{linePrefix, "17,5"}},
		"out of range": {" 12\t  2\t17.0\t1.0\t 20\n", []string{linePrefix, "x=12, y=2 is outside a chip of 12 columns"}},
		"oversized":    {strings.Repeat("1", 2*fileio.BufferSize), []string{linePrefix, "longer than the limit"}},
	} {
		t.Run(name, func(t *testing.T) {
			filetest.RequireError(t, getReadError(strings.Join(lines[:at], "")+c.lines+strings.Join(lines[at+1:], "")), append(c.parts, "chip.CEL: ")...)
		})
	}
	clean := strings.Join(lines, "")
	filetest.RequireError(t, getReadError(strings.Replace(clean, "\n[MASKS]", lines[at]+"[MASKS]", 1)), "follows the last cell")
	filetest.RequireError(t, getReadError(strings.Replace(clean, "NumberCells=60", "NumberCells=59", 1)), "59 cells are declared for 12 columns by 5 rows")
	filetest.RequireError(t, getReadError(strings.Replace(clean, "\n11\t0\n", "\n99\t0\n", 1)), "the mask")
}

func TestOneLineWithCorruptCoordinatesIsRepairedAndMasked(t *testing.T) {
	expected := generateScan(12, 5)
	once := strings.Replace(string(encodeTextCEL(expected)), "  4\t  2\t", "  4A [2\t", 1)
	expected.Masked = slices.Insert(expected.Masked, 0, 2*12+4)
	actual := filetest.Must(readScan(filetest.NewFile("a", once)))
	line := 1 + strings.Count(once[:strings.Index(once, "4A [2")], "\n")
	if len(actual.Notes) != 1 || !strings.HasPrefix(actual.Notes[0], fmt.Sprint("Line ", line, " ")) || !strings.Contains(actual.Notes[0], "x=4, y=2") {
		t.Errorf("notes %q", actual.Notes)
	}
	if actual.Notes = nil; !reflect.DeepEqual(actual, expected) {
		t.Errorf("actual %+v", actual)
	}
	filetest.RequireError(t, getReadError(strings.Replace(once, "  7\t  3\t", "  7A  3\t", 1)), "7A  3")
	filetest.RequireError(t, getReadError(strings.Replace(once, "4A [2", "4A2", 1)), "4A2")
}

func TestInvalidOutlierListIsANote(t *testing.T) {
	expected := generateScan(12, 5)
	text := strings.Replace(string(encodeTextCEL(expected)), "[OUTLIERS]\nNumberCells=1", "[OUTLIERS]\nNumberCells=2", 1)
	actual := filetest.Must(readScan(filetest.NewFile("a", text)))
	if !slices.Equal(actual.Values, expected.Values) || len(actual.Notes) != 1 || !strings.Contains(actual.Notes[0], "1 outliers where 2") {
		t.Errorf("notes %q", actual.Notes)
	}
}

func TestScanDates(t *testing.T) {
	for written, expected := range map[string]string{
		"07/13/ 1 09:26:53": "07/13/01 09:26:53", "07/ 3/ 0 09:26:53": "07/03/00 09:26:53", "07/13/01  19:26:53": "07/13/01 19:26:53", "": "",
	} {
		scan := generateScan(2, 2)
		scan.ScanDate = written
		if actual := filetest.Must(ReadHeader(filetest.NewFile("a", encodeTextCEL(scan)))).ScanDate; actual != expected {
			t.Errorf("%q: actual %q, expected %q", written, actual, expected)
		}
	}
}

func TestPublishedCorruptChip(t *testing.T) {
	_, err := readScan(File{Path: shareddata.Path(t, "data/damaged/*.CEL.gz")})
	filetest.RequireError(t, err, "GSM317653.CEL.gz: line 83796:", "line 255404")
}

func TestTruncationNeverChangesAScan(t *testing.T) {
	expected := generateScan(5, 4)
	expected.Masked, expected.Outliers = nil, nil // a text file may end before these lists, so their loss is undetectable
	for format, write := range celWriters {
		for _, complete := range [][]byte{write(expected), filetest.EncodeGzip(write(expected)), filetest.EncodeZip("a", string(write(expected)))} {
			for size := range complete {
				actual, err := readScan(filetest.NewFile("cut.CEL", complete[:size]))
				if actual.Notes = nil; err == nil && (complete[0] != '[' || !reflect.DeepEqual(actual, expected)) {
					t.Fatalf("%s cut at %d of %d bytes was read", format.Name, size, len(complete))
				}
			}
		}
		large := write(generateScan(200, 200))
		filetest.RequireError(t, getReadError(large[:len(large)*3/4]), "chip.CEL: ", map[bool]string{true: "line ", false: "byte "}[format == formatTextCEL])
		filetest.RequireError(t, getReadError(filetest.EncodeGzip(large)[:30000]), "truncated after")
	}
}

func TestChecksumIsChecked(t *testing.T) {
	for _, write := range celWriters {
		compressed := filetest.EncodeGzip(write(generateScan(200, 200)))
		compressed[len(compressed)-6]++
		filetest.RequireError(t, getReadError(compressed), "corrupt", "checksum")
		compressed[len(compressed)-6]--
		if err := getReadError(append(compressed, make([]byte, 512)...)); err != nil {
			t.Errorf("with padding: %v", err)
		}
	}
}

func TestBinaryCELWithColumnsFirst(t *testing.T) {
	expected := generateScan(3, 7)
	file := encodeBinaryCEL(expected)
	copy(file[8:], filetest.EncodeBinary(binary.LittleEndian, expected.Columns, expected.Rows))
	if actual := filetest.Must(readScan(filetest.NewFile("a", file))); !reflect.DeepEqual(actual, expected) {
		t.Errorf("actual %+v", actual)
	}
}

func TestNonFiniteValuesAndEmptyHeadersAreKept(t *testing.T) {
	scan := &chip.Intensities{Columns: 4, Rows: 1, Values: []float64{math.NaN(), 0, -3.5, math.Inf(1)}}
	for format, write := range celWriters {
		actual := filetest.Must(readScan(filetest.NewFile("a", write(scan))))
		if !math.IsNaN(actual.Values[0]) || !slices.Equal(actual.Values[1:], scan.Values[1:]) || actual.Type != "" || actual.ScanDate != "" {
			t.Errorf("%s: actual %+v", format.Name, actual)
		}
	}
}

func TestWriteCEL(t *testing.T) {
	scan := generateScan(2, 2)
	scan.ScanDate = "2018-08-21T21:21:29Z"
	if actual := filetest.Must(ReadHeader(filetest.NewFile("a", encodeBinaryCEL(scan)))).ScanDate; actual != "08/21/18 21:21:29" {
		t.Errorf("scan date %q", actual)
	}
	scan.Rows = 3
	filetest.RequireError(t, Write(&bytes.Buffer{}, scan), "4 values do not fill")
}

func TestOtherFilesAreNamed(t *testing.T) {
	encodeConsoleHeader := func(dataType string) string {
		return string(filetest.EncodeBinary(binary.BigEndian, []byte{consoleMagic, 1}, 1, 99, dataType))
	}
	for content, name := range map[string]string{
		"A\x00\x00\x00\x01\x00\x00\x00":                                "a CHP file",
		"GeneChip Sequence File\x0c\x00":                               "a CHP file",
		encodeConsoleHeader("affymetrix-expression-probeset-analysis"): "a CHP file",
		"\xfc\x10\x10": "a DAT file",
		encodeConsoleHeader("affymetrix-calvin-scan-acquisition"):      "a DAT file",
		"Affymetrix GeneChip Experiment Information\r\nV\x00":          "an EXP file",
		"<!DOCTYPE html><title>404</title>":                            "HTML",
		string(make([]byte, 257)) + "ustar":                            "extract it first",
		string(filetest.EncodeZip("[Content_Types].xml", "")):          "workbook",
		string(filetest.EncodeZip("a.CEL", "[CEL]", "b.CEL", "[CEL]")): "a.CEL, b.CEL",
		"": "blank",
	} {
		filetest.RequireError(t, getReadError(content), "chip.CEL: ", name)
	}
	_, err := ReadHeader(File{Path: t.TempDir()})
	filetest.RequireError(t, err, "is a directory")
	_, err = ReadHeader(File{Path: filepath.Join(t.TempDir(), "gone.CEL")})
	filetest.RequireError(t, err, "gone.CEL: ")
}

func measureAllocation(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestOversizedHeadersAreRejectedBeforeAllocating(t *testing.T) {
	encodeWithDeclaredSize := func(format *fileio.Format, side int) []byte {
		file := celWriters[format](&chip.Intensities{Columns: 1, Rows: 1, Values: []float64{1}})
		switch format {
		case formatTextCEL:
			return []byte(strings.NewReplacer("Cols=1", fmt.Sprint("Cols=", side), "Rows=1", fmt.Sprint("Rows=", side),
				"NumberCells=1", fmt.Sprint("NumberCells=", min(side*side, 1e8))).Replace(string(file)))
		case formatBinaryCEL:
			copy(file[8:], filetest.EncodeBinary(binary.LittleEndian, side, side, side*side))
			return file
		}
		return encodeConsoleCEL(&chip.Intensities{Columns: side, Rows: side})
	}
	for format := range celWriters {
		huge, large, compressed := encodeWithDeclaredSize(format, 30000), encodeWithDeclaredSize(format, 4000), filetest.EncodeGzip(encodeWithDeclaredSize(format, 4000))
		size := measureAllocation(func() {
			filetest.RequireError(t, getReadError(huge), "outside the limits")
			filetest.RequireError(t, getReadError(large), "corrupt")
			filetest.RequireError(t, getReadError(compressed), "corrupt")
		})
		if size > 4<<20 {
			t.Errorf("%s: %d bytes were allocated", format.Name, size)
		}
	}
}

func TestDecompressionBombsAreRejected(t *testing.T) {
	filler := strings.Repeat(strings.Repeat(" ", 1023)+"\n", 1024)
	encodeBomb := func(start string) []byte {
		return append(filetest.EncodeGzip(start), bytes.Repeat(filetest.EncodeGzip(filler), 100)...)
	}
	filetest.RequireError(t, getReadError(encodeBomb("[CEL]\n")), "past the limit")
	filetest.RequireError(t, getReadError(filetest.EncodeGzip(encodeBomb("[CEL]\n"))), "past the limit")
	filetest.RequireError(t, getReadError(filetest.EncodeZip("a", "[CEL]\n"+strings.Repeat(filler, 40))), "past the limit")
}
