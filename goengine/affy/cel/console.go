package cel

import (
	"cmp"
	"encoding/binary"
	"math"

	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio"
)

const (
	consoleMagic = 59

	// Limits on the parts of a header. Real files have hundreds of parameters and three or four parents.
	maxConsoleItems = 1 << 16
	maxConsoleDepth = 32

	consoleUint16  = 3
	consoleFloat32 = 6
)

// consoleCEL reads the Command Console format, also known as Calvin or generic.
type consoleCEL struct {
	fileio.Decoder
	firstGroup uint32
	parameters map[string]string // the first value under each name, in this header or a parent's
}

func newConsoleCEL(s *fileio.Stream) *consoleCEL {
	return &consoleCEL{Stream: s, Order: binary.BigEndian, parameters: map[string]string{}}
}

func (c *consoleCEL) readHeader() (Header, error) {
	c.SkipBytes(6) // magic, version and number of groups
	c.firstGroup = c.ReadUint32()
	c.readHeaders(0)
	getText := func(name string) string { return fileio.DecodeUTF16([]byte(c.parameters[name])) }
	getInteger := func(name string) int {
		if len(c.parameters[name]) < 4 {
			c.SetError("the header has no %s", name)
			return 0
		}
		return int(int32(c.Order.Uint32([]byte(c.parameters[name]))))
	}
	h := Header{Columns: getInteger("affymetrix-cel-cols"), Rows: getInteger("affymetrix-cel-rows")}
	h.setFromDAT(cmp.Or(getText("affymetrix-dat-header"), getText("affymetrix-partial-dat-header")))
	h.Type = cmp.Or(getText("affymetrix-array-type"), h.Type)
	h.ScanDate = cmp.Or(getText("affymetrix-scan-date"), h.ScanDate)
	return h, c.Err
}

// readHeaders reads a file's header and then those of the files that it was made from.
func (c *consoleCEL) readHeaders(depth int) {
	if depth > maxConsoleDepth {
		c.SetError("headers are nested more than %d deep", maxConsoleDepth)
	}
	c.ReadString()     // data type
	c.ReadString()     // file identifier
	c.ReadWideString() // creation time
	c.ReadWideString() // locale
	c.readParameters()
	for parentCount := c.ReadCount("parent headers", 24, maxConsoleItems); parentCount > 0 && c.Err == nil; parentCount-- {
		c.readHeaders(depth + 1)
	}
}

func (c *consoleCEL) readParameters() {
	for n := c.ReadCount("parameters", 12, maxConsoleItems); n > 0 && c.Err == nil; n-- {
		name, value := c.ReadWideString(), c.ReadArray(1)
		c.ReadWideString() // MIME type
		if c.parameters[name] == "" && len(c.parameters) < maxConsoleItems {
			c.parameters[name] = string(value)
		}
	}
}

func (c *consoleCEL) readCells(scan *chip.Intensities) error {
	c.SeekForward(c.firstGroup)
	c.SkipBytes(4) // next group
	next := c.ReadUint32()
	found := false
	for setCount := c.ReadCount("data sets", 24, maxConsoleItems); setCount > 0 && c.Err == nil; setCount-- {
		c.SeekForward(next)
		set := c.readDataSet()
		next = set.next
		switch {
		case set.name == "Intensity":
			c.readIntensities(set, scan)
			found = true
		case set.name == "Mask" && set.rowSize == 4:
			readMasks(&c.Decoder, set.rowCount, scan)
		case set.name == "Outlier" && set.rowSize == 4:
			readOutliers(&c.Decoder, set.rowCount, scan)
		default:
			c.SkipBytes(set.rowCount * set.rowSize)
		}
	}
	if !found {
		c.SetError("there is no data set of intensities")
	}
	return c.Err
}

type dataSet struct {
	name              string
	next              uint32
	valueType         int // of the last column
	rowCount, rowSize int
}

// readDataSet reads a data set's header and moves to its first row.
func (c *consoleCEL) readDataSet() dataSet {
	firstRow := c.ReadUint32()
	set := dataSet{next: c.ReadUint32(), name: c.ReadWideString()}
	c.readParameters()
	for n := c.ReadCount("columns", 9, maxConsoleItems); n > 0 && c.Err == nil; n-- {
		c.ReadWideString()
		set.valueType = c.ReadUint8()
		set.rowSize += c.ReadCount("bytes in a column", 0, fileio.MaxStringLength)
	}
	set.rowCount = c.ReadCount("rows of "+fileio.Quote(set.name), set.rowSize, chip.MaxCells)
	if set.rowCount > 0 {
		c.SeekForward(firstRow)
	}
	return set
}

func (c *consoleCEL) readIntensities(set dataSet, scan *chip.Intensities) {
	if set.rowCount != scan.Columns*scan.Rows {
		c.SetError("there are %d intensities for %d columns by %d rows", set.rowCount, scan.Columns, scan.Rows)
	}
	isUint16 := set.valueType == consoleUint16 && set.rowSize == 2
	if !isUint16 && (set.valueType != consoleFloat32 || set.rowSize != 4) {
		c.SetError("the intensities have the unknown type %d", set.valueType)
	}
	if c.Err != nil {
		return
	}
	values := allocateValues(scan)
	c.ReadRecords(len(values), set.rowSize, func(first int, data []byte) {
		for i := range len(data) / set.rowSize {
			if isUint16 {
				values[first+i] = float64(binary.BigEndian.Uint16(data[2*i:]))
			} else {
				values[first+i] = float64(math.Float32frombits(binary.BigEndian.Uint32(data[4*i:])))
			}
		}
	})
}
