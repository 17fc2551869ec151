package cel

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"

	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio"
	"psaa/goengine/internal/fileio/filetest"
)

// generateScan returns values that all three formats represent exactly.
func generateScan(columns, rows int) *chip.Intensities {
	scan := &chip.Intensities{Type: "Fixture-1_a", ScanDate: "03/14/15 09:26:53", Columns: columns, Rows: rows}
	random := rand.New(rand.NewPCG(1, 2))
	for range columns * rows {
		scan.Values = append(scan.Values, float64(random.IntN(2<<random.IntN(17)))/2)
	}
	scan.Masked = []int32{int32(columns - 1), int32((rows - 1) * columns)}
	scan.Outliers = []int32{int32(columns*rows - 1)}
	return scan
}

var celWriters = map[*fileio.Format]func(*chip.Intensities) []byte{
	formatTextCEL: encodeTextCEL, formatBinaryCEL: encodeBinaryCEL, formatConsoleCEL: encodeConsoleCEL,
}

func encodeBinaryCEL(scan *chip.Intensities) []byte {
	var file bytes.Buffer
	filetest.Must(0, Write(&file, scan))
	return file.Bytes()
}

func encodeTextCEL(scan *chip.Intensities) []byte {
	text := fmt.Appendf(nil, "[CEL]\nVersion=3\n\n[HEADER]\n%s\n[INTENSITY]\nNumberCells=%d\nCellHeader=X\tY\tMEAN\tSTDV\tNPIXELS\n",
		formatHeader(scan), len(scan.Values))
	for cell, value := range scan.Values {
		text = fmt.Appendf(text, "%3d\t%3d\t%.1f\t%.1f\t%3d\n", cell%scan.Columns, cell/scan.Columns, value, value/7, 1+cell%120)
	}
	appendSection := func(name string, cells []int32) {
		text = fmt.Appendf(text, "\n[%s]\nNumberCells=%d\nCellHeader=X\tY\n", name, len(cells))
		for _, cell := range cells {
			text = fmt.Appendf(text, "%d\t%d\n", int(cell)%scan.Columns, int(cell)/scan.Columns)
		}
	}
	appendSection("MASKS", scan.Masked)
	appendSection("OUTLIERS", scan.Outliers)
	return append(text, "\n[MODIFIED]\nNumberCells=0\nCellHeader=X\tY\tORIGMEAN\n"...)
}

func encodeConsoleCEL(scan *chip.Intensities) []byte {
	encodeBigEndian := func(values ...any) []byte { return filetest.EncodeBinary(binary.BigEndian, values...) }
	encodeText := func(name, value string) []byte {
		return encodeBigEndian(filetest.WideString(name), string(encodeBigEndian(filetest.WideString(value))[4:]), filetest.WideString("text/plain"))
	}
	encodeInteger := func(name string, value int) []byte {
		return encodeBigEndian(filetest.WideString(name), string(encodeBigEndian(value, 0, 0, 0)), filetest.WideString("text/x-calvin-integer-32"))
	}
	header := encodeBigEndian("affymetrix-calvin-intensity", "id", filetest.WideString(""), filetest.WideString("en-US"), 5,
		encodeText("affymetrix-algorithm-name", "Percentile"), encodeInteger("affymetrix-algorithm-param-CellMargin", 2),
		encodeText("affymetrix-array-type", scan.Type), encodeInteger("affymetrix-cel-cols", scan.Columns), encodeInteger("affymetrix-cel-rows", scan.Rows),
		1, "affymetrix-calvin-scan-acquisition", "id", filetest.WideString(""), filetest.WideString("en-US"), 2, encodeText("affymetrix-scan-date", scan.ScanDate),
		encodeText("affymetrix-dat-header", "[0..1]  a:CLS=1"), 0)
	const group = filetest.WideString("Default Group")
	file := encodeBigEndian([]byte{consoleMagic, 1}, 1, 10+len(header), header)
	file = append(file, encodeBigEndian(0, len(file)+16+2*len(group), 5, group)...)
	addSet := func(name string, rows int, data []byte, valueType byte, size int, columns ...filetest.WideString) {
		head := encodeBigEndian(filetest.WideString(name), 0, len(columns))
		for _, column := range columns {
			head = encodeBigEndian(head, column, valueType, size)
		}
		start := len(file) + 8 + len(head) + 4
		file = encodeBigEndian(file, start, start+len(data), head, rows, data)
	}
	var values []float32
	for _, value := range scan.Values {
		values = append(values, float32(value))
	}
	encodeCells := func(cells []int32) (data []byte) {
		for _, cell := range cells {
			data = encodeBigEndian(data, uint16(int(cell)%scan.Columns), uint16(int(cell)/scan.Columns))
		}
		return data
	}
	const int16Type = 2
	addSet("Intensity", len(values), encodeBigEndian(values), consoleFloat32, 4, "Intensity")
	addSet("StdDev", len(values), encodeBigEndian(values), consoleFloat32, 4, "StdDev")
	addSet("Pixel", len(values), make([]byte, 2*len(values)), int16Type, 2, "Pixel")
	addSet("Outlier", len(scan.Outliers), encodeCells(scan.Outliers), int16Type, 2, "X", "Y")
	addSet("Mask", len(scan.Masked), encodeCells(scan.Masked), int16Type, 2, "X", "Y")
	return file
}
