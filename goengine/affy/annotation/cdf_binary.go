package annotation

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio"
)

const cdfNameSize = 64

// binaryCDF reads the XDA format, versions 1 to 4.
type binaryCDF struct {
	fileio.Decoder
	cdfBuilder
	blockPaddingSize, cellPaddingSize int // bytes that later versions add
}

func parseBinaryCDF(s *fileio.Stream) (*chip.Annotation, error) {
	c := &binaryCDF{Stream: s, Order: binary.LittleEndian}
	c.SkipBytes(4)
	version := c.ReadInt32()
	if c.Err == nil && (version < 1 || version > 4) {
		return nil, fmt.Errorf("this is a binary CDF of version %d, and versions 1 to 4 are known; use the text form", version)
	}
	if version >= 2 {
		c.blockPaddingSize, c.cellPaddingSize = 4, 4
	}
	if version >= 3 {
		c.blockPaddingSize += 2
	}
	if version >= 4 {
		c.ReadString()  // GUID
		c.SkipBytes(32) // MD5
		for range c.ReadUint8() {
			c.ChipTypes = appendChipType(c.ChipTypes, c.ReadString())
		}
	}
	c.Columns, c.Rows = c.ReadUint16(), c.ReadUint16()
	const unitSize = cdfNameSize + 4 + 20
	unitCount, qcUnitCount := c.ReadCount("units", unitSize, chip.MaxProbes), c.ReadCount("QC units", 4, chip.MaxProbes)
	c.SkipBytes(c.ReadCount("reference bases", 1, fileio.MaxContentSize))
	if err := cmp.Or(c.Err, chip.CheckShape(c.Columns, c.Rows)); err != nil {
		return nil, err
	}
	names, unitOffsets := make([]string, unitCount), make([]uint32, unitCount)
	for unit := range names {
		names[unit] = c.readName()
	}
	c.SkipBytes(4 * qcUnitCount)
	for unit := range unitOffsets {
		unitOffsets[unit] = c.ReadUint32()
	}
	for unit, start := range unitOffsets {
		c.SeekForward(start)
		if err := c.readUnit(names[unit]); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(c.Err, s.VerifyChecksum()); err != nil {
		return nil, err
	}
	return c.buildAnnotation()
}

func (c *binaryCDF) readName() string {
	if c.Err != nil {
		return ""
	}
	return fileio.TrimAtNUL(string(c.ReadBytes(cdfNameSize)))
}

func (c *binaryCDF) readUnit(unitName string) error {
	unsupportedType := binaryUnitTypes[c.ReadUint16()]
	c.SkipBytes(5) // direction and number of atoms
	blockCount := c.ReadCount("blocks", 18+cdfNameSize, chip.MaxProbes)
	c.SkipBytes(9) // number of cells, unit number and cells per atom
	for range blockCount {
		cellSize := 14 + c.cellPaddingSize
		c.SkipBytes(4) // number of atoms
		cellCount := c.ReadCount("cells", cellSize, chip.MaxCells)
		c.SkipBytes(10) // cells per atom, direction, first and last position
		name := c.readName()
		c.SkipBytes(c.blockPaddingSize)
		c.ReadRecords(cellCount, cellSize, func(_ int, data []byte) {
			for ; len(data) > 0; data = data[cellSize:] {
				atom, x, y := c.Order.Uint32(data), c.Order.Uint16(data[4:]), c.Order.Uint16(data[6:])
				if err := c.addCell(int(atom), int(x), int(y), data[12], data[13]); err != nil {
					c.SetError("in the probe set %s, %v", fileio.Quote(name), err)
					return
				}
			}
		})
		if c.Err != nil {
			break
		}
		if err := c.endBlock(cmp.Or(name, unitName), unsupportedType); err != nil {
			return err
		}
	}
	return c.Err
}
