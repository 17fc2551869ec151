// Package cel reads Affymetrix scans (text, binary and Command Console CEL files), writes
// binary ones, and lists the scans of directories, archives and list files. The layouts
// follow the file format pages of the Affymetrix Developers' Network.
package cel

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"psaa/goengine/chip"
	"psaa/goengine/internal/delimited"
	"psaa/goengine/internal/fileio"
)

// File is an input on disk, in memory or in a stream.
type File = fileio.File

// Header is the metadata at the start of a CEL file.
type Header struct {
	Type, ScanDate string // may be empty
	Columns, Rows  int
}

// HasType reports whether the chip type is name, ignoring case and punctuation.
func (h Header) HasType(name string) bool {
	return delimited.NormalizeName(h.Type) == delimited.NormalizeName(name)
}

// celReader reads one CEL format: first its header, then its cells.
type celReader interface {
	readHeader() (Header, error)
	// readCells fills in the values, masks and outliers of a scan whose shape is set.
	readCells(scan *chip.Intensities) error
}

// ReadHeader reads only the start of a CEL file.
func ReadHeader(f File) (header Header, err error) {
	if err := CheckNotPipe(f); err != nil {
		return header, err
	}
	err = fileio.Read(f, readableFormats, func(s *fileio.Stream) error {
		_, header, err = openCEL(s)
		return err
	})
	return header, err
}

// Read reads a text, binary or Command Console CEL file. It reuses the
// buffers of scan, whose content is undefined after an error.
func Read(f File, scan *chip.Intensities) error {
	if err := CheckNotPipe(f); err != nil {
		return err
	}
	return fileio.Read(f, readableFormats, func(s *fileio.Stream) error { return Parse(s, scan) })
}

// Parse is Read for an open stream.
func Parse(s *fileio.Stream, scan *chip.Intensities) error {
	reader, header, err := openCEL(s)
	if err != nil {
		return err
	}
	scan.Type, scan.ScanDate = header.Type, header.ScanDate
	scan.Columns, scan.Rows = header.Columns, header.Rows
	scan.Masked, scan.Outliers, scan.Notes = scan.Masked[:0], scan.Outliers[:0], nil
	if err := reader.readCells(scan); err != nil {
		return err
	}
	return s.VerifyChecksum()
}

func openCEL(s *fileio.Stream) (celReader, Header, error) {
	var reader celReader
	switch s.Format {
	case formatTextCEL:
		reader = &textCEL{Stream: s}
	case formatBinaryCEL:
		reader = newBinaryCEL(s)
	case formatConsoleCEL:
		reader = newConsoleCEL(s)
	default:
		return nil, Header{}, s.Format.NewMismatchError("a CEL file that can be read")
	}
	header, err := reader.readHeader()
	if err != nil {
		return nil, Header{}, err
	}
	header.Type, header.ScanDate = strings.ToValidUTF8(header.Type, "?"), strings.ToValidUTF8(header.ScanDate, "?")
	return reader, header, chip.CheckShape(header.Columns, header.Rows)
}

// CheckNotPipe returns an error if f is a pipe or device on disk. It does not open f, which could block.
func CheckNotPipe(f File) error { return fileio.WrapError(f.Path, checkNotPipe(f)) }

func checkNotPipe(f File) error {
	if f.Data != nil || f.Reader != nil {
		return nil
	}
	if info, err := os.Stat(f.Path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return errors.New("a CEL file cannot be a pipe or device, since it is read more than once; pass a regular file, which may be compressed")
	}
	return nil
}

// GetDiskPath returns the file on disk that contains the scan at path: the archive, for a member path.
func GetDiskPath(path string) string {
	diskPath, _ := fileio.SplitMemberPath(path)
	return diskPath
}

// OpenRaw returns the stored bytes of the scan at path, which may be compressed.
func OpenRaw(path string) (io.ReadCloser, error) { return fileio.OpenStored(path) }

// allocateValues resizes scan.Values to the scan's shape.
func allocateValues(scan *chip.Intensities) []float64 {
	cells := scan.Columns * scan.Rows
	scan.Values = slices.Grow(scan.Values[:0], cells)[:cells]
	return scan.Values
}

func checkPosition(x, y, columns, rows int) error {
	if x < 0 || y < 0 || x >= columns || y >= rows {
		return fmt.Errorf("the cell x=%d, y=%d is outside a chip of %d columns by %d rows", x, y, columns, rows)
	}
	return nil
}

func getCellIndex(scan *chip.Intensities, x, y int) (cell int, err error) {
	return y*scan.Columns + x, checkPosition(x, y, scan.Columns, scan.Rows)
}

// readMasks reads a binary list of n cells, each a 16-bit x and y.
func readMasks(d *fileio.Decoder, n int, scan *chip.Intensities) {
	for i := 0; i < n && d.Err == nil; i++ {
		cell, err := getCellIndex(scan, d.ReadUint16(), d.ReadUint16())
		if err != nil {
			d.SetError("among the masks, %v", err)
		}
		scan.Masked = append(scan.Masked, int32(cell))
	}
}

// readOutliers is readMasks for the outliers. Few runs use them, so a cell outside the chip is ignored.
func readOutliers(d *fileio.Decoder, n int, scan *chip.Intensities) {
	d.ReadRecords(n, 4, func(_ int, data []byte) {
		for ; len(data) > 0; data = data[4:] {
			if x, y := int(d.Order.Uint16(data)), int(d.Order.Uint16(data[2:])); x < scan.Columns && y < scan.Rows {
				scan.Outliers = append(scan.Outliers, int32(y*scan.Columns+x))
			}
		}
	})
}

var (
	datChipType = regexp.MustCompile(`([^\s\x14]+)\.1sq`)
	// Early scanners padded with a space: 07/13/ 1 is 07/13/01.
	datScanDate = regexp.MustCompile(`(\d+/ ?\d+/(?:\d+| \d)?) +(\d+:\d+:\d+)`)
)

// setFromDAT parses the chip type and scan date from a DatHeader value.
func (h *Header) setFromDAT(line string) {
	if match := datChipType.FindStringSubmatch(line); match != nil {
		h.Type = match[1]
	}
	if match := datScanDate.FindStringSubmatch(line); match != nil {
		h.ScanDate = strings.ReplaceAll(match[1], " ", "0") + " " + match[2]
	}
}
