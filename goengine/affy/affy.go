// Package affy identifies the files that come with Affymetrix GeneChips.
// Its subpackages read them: cel reads scans, and annotation the files that describe a chip type.
package affy

import (
	"slices"
	"strings"

	"psaa/goengine/affy/annotation"
	"psaa/goengine/affy/cel"
	"psaa/goengine/affy/rpackage"
	"psaa/goengine/chip"
	"psaa/goengine/internal/fileio"
)

var (
	knownFormats = append(cel.GetFormats(), annotation.GetFormats()...)
	// containerFormats hold source data, and psaa writes none of them.
	containerFormats = []*fileio.Format{fileio.Tar, fileio.Zip, fileio.Archive, fileio.RData, fileio.SQLite, fileio.Workbook}
)

// Description is the format and size of a file's content. Fields that do not apply are zero.
type Description struct {
	Format      string
	Compression string // "gzip", "bzip2", "xz", "zip" or empty
	ScanDate    string
	annotation.Summary
}

// Describe reads all of a scan or an annotation file. For other files, such as a CHP or an archive of scans, it returns
// only Format and Compression. An archive that psaa cannot use is an error. With an error it returns the fields found so far.
func Describe(f cel.File) (d Description, err error) {
	if cel.HasScanName(f.Path) {
		if err := cel.CheckNotPipe(f); err != nil {
			return d, err
		}
	}
	if rpackage.IsPackage(f) {
		return describePackage(f)
	}
	var format *fileio.Format
	fileio.Inspect(f, nil, func(s *fileio.Stream) { format, d.Compression = s.Format, s.Compression })
	if f.Data == nil && (format == fileio.Tar || format == fileio.Zip) {
		// A zip archive without scans may have an annotation file.
		if paths, _, err := cel.List([]string{f.Path}); format == fileio.Tar || err == nil && paths[0] != f.Path {
			d.Format = format.Name
			return d, err
		}
	}
	err = fileio.Read(f, knownFormats, func(s *fileio.Stream) (err error) {
		d.Format, d.Compression = s.Format.Name, s.Compression
		switch {
		case s.Format == fileio.Archive || s.Format == fileio.Zip || s.Format == fileio.Tar:
			return s.Format.NewMismatchError("a scan or an annotation file")
		case !cel.IsCELFormat(s.Format):
			d.Summary, err = annotation.Summarize(s)
			return err
		}
		var scan chip.Intensities
		err = cel.Parse(s, &scan)
		d.Type, d.ScanDate, d.Columns, d.Rows = scan.Type, scan.ScanDate, scan.Columns, scan.Rows
		return err
	})
	return d, err
}

func describePackage(f cel.File) (d Description, err error) {
	d.Format = "R package"
	if strings.HasSuffix(rpackage.GetName(f.Path), ".db") { // it has genes, and no probes
		_, err = rpackage.Open(f)
	} else {
		d.Summary, err = annotation.SummarizePackage(f)
	}
	return d, err
}

// DetectDataFormat returns the name of f's format, and whether f is source data that no output may replace: a scan,
// an annotation file, an archive, R data or a workbook. It reads only a prefix, and never opens a pipe or device.
func DetectDataFormat(f cel.File) (name string, isData bool) {
	fileio.Inspect(f, knownFormats, func(s *fileio.Stream) {
		name = s.Format.Name
		isData = cel.IsScannerFormat(s.Format) || annotation.IsAnnotation(s) || slices.Contains(containerFormats, s.Format) ||
			strings.HasPrefix(s.Compression, "zip")
	})
	return name, isData
}
