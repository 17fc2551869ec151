package cel

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio"
)

// binaryCellSize covers a cell's mean, standard deviation and number of pixels.
const binaryCellSize = 4 + 4 + 2

// binaryCEL reads version 4, also known as XDA.
type binaryCEL struct {
	fileio.Decoder
	declaredCellCount int
}

func newBinaryCEL(s *fileio.Stream) *binaryCEL {
	return &binaryCEL{Stream: s, Order: binary.LittleEndian}
}

func (c *binaryCEL) readHeader() (Header, error) {
	c.SkipBytes(8)
	// The vendor's software writes rows first, but its specification has columns
	// first. Files of both orders exist; the text header disambiguates them.
	h := Header{Rows: c.ReadInt32(), Columns: c.ReadInt32()}
	c.declaredCellCount = c.ReadInt32()
	headerValues := map[string]string{}
	for line := range strings.Lines(c.ReadString()) {
		key, value, _ := strings.Cut(line, "=")
		headerValues[key] = strings.TrimSpace(value)
	}
	if headerValues["Cols"] == strconv.Itoa(h.Rows) && headerValues["Rows"] == strconv.Itoa(h.Columns) {
		h.Columns, h.Rows = h.Rows, h.Columns
	}
	h.setFromDAT(headerValues["DatHeader"])
	return h, c.Err
}

func (c *binaryCEL) readCells(scan *chip.Intensities) error {
	if c.declaredCellCount != scan.Columns*scan.Rows {
		c.SetError("%d cells are declared for %d columns by %d rows", c.declaredCellCount, scan.Columns, scan.Rows)
	}
	c.ReadString() // algorithm
	c.ReadString() // its parameters
	c.SkipBytes(4) // cell margin
	outlierCount := c.ReadCount("outliers", 4, chip.MaxCells)
	maskCount := c.ReadCount("masks", 4, chip.MaxCells)
	c.SkipBytes(4) // number of sub-grids
	if !c.CheckRemaining(c.declaredCellCount, "cells", binaryCellSize) {
		return c.Err
	}
	values := allocateValues(scan)
	c.ReadRecords(len(values), binaryCellSize, func(first int, data []byte) {
		for i := range len(data) / binaryCellSize {
			values[first+i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[i*binaryCellSize:])))
		}
	})
	readMasks(&c.Decoder, maskCount, scan)
	readOutliers(&c.Decoder, outlierCount, scan)
	return c.Err
}

// Write writes a scan as a binary CEL file, which keeps values in single precision.
func Write(w io.Writer, scan *chip.Intensities) error {
	if err := chip.CheckShape(scan.Columns, scan.Rows); err != nil {
		return err
	}
	if len(scan.Values) != scan.Columns*scan.Rows {
		return fmt.Errorf("%d values do not fill a chip of %d columns by %d rows", len(scan.Values), scan.Columns, scan.Rows)
	}
	const margin, pixels = 2, 16
	order := binary.LittleEndian
	var data []byte
	appendIntegers := func(values ...int) {
		for _, value := range values {
			data = order.AppendUint32(data, uint32(value))
		}
	}
	appendIntegers(64, 4, scan.Rows, scan.Columns, len(scan.Values))
	for _, text := range []string{formatHeader(scan), "Percentile", celParameters} {
		appendIntegers(len(text))
		data = append(data, text...)
	}
	appendIntegers(margin, len(scan.Outliers), len(scan.Masked), 0)

	out := bufio.NewWriterSize(w, fileio.BufferSize) // keeps its first error for Flush
	_, _ = out.Write(data)
	for _, value := range scan.Values {
		data = order.AppendUint32(data[:0], math.Float32bits(float32(value)))
		_, _ = out.Write(order.AppendUint16(order.AppendUint32(data, 0), pixels))
	}
	for _, cell := range slices.Concat(scan.Masked, scan.Outliers) {
		data = order.AppendUint16(data[:0], uint16(int(cell)%scan.Columns))
		_, _ = out.Write(order.AppendUint16(data, uint16(int(cell)/scan.Columns)))
	}
	return out.Flush()
}

const celParameters = "Percentile:75;CellMargin:2;OutlierHigh:1.500;OutlierLow:1.004"

// formatHeader returns a text header with every key that affyio and the vendor's reader require.
func formatHeader(scan *chip.Intensities) string {
	date := scan.ScanDate
	if parsed, err := time.Parse("2006-01-02T15:04:05", strings.TrimSuffix(date, "Z")); err == nil {
		date = parsed.Format("01/02/06 15:04:05")
	}
	return fmt.Sprintf("Cols=%[1]d\nRows=%[2]d\nTotalX=%[1]d\nTotalY=%[2]d\nOffsetX=0\nOffsetY=0\n"+
		"GridCornerUL=0 0\nGridCornerUR=%[1]d 0\nGridCornerLR=%[1]d %[2]d\nGridCornerLL=0 %[2]d\n"+
		"Axis-invertX=0\nAxisInvertY=0\nswapXY=0\n"+
		"DatHeader=[0..65535]  psaa:CLS=%-5[1]dRWS=%-5[2]dXIN=1  YIN=1  VE=30        2.0 %[3]s    \x14  \x14 %[4]s.1sq %[5]s6\n"+
		"Algorithm=Percentile\nAlgorithmParameters=%[6]s\n",
		scan.Columns, scan.Rows, date, scan.Type, strings.Repeat("\x14  ", 7)+"\x14 ", celParameters)
}
