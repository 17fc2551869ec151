package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"psaa/goengine/atomicfile"
	"psaa/goengine/genes"
	"psaa/goengine/internal/fileio"
	"psaa/goengine/samplesheet"
	"psaa/goengine/table"
	"psaa/goengine/textio"
)

const sampleSheetName = "samples.tsv"

var (
	matrixLinkPattern      = regexp.MustCompile(`(?i:href)="(?:[^"]*/)?(GSE\d+(?:-GPL\d+)?_series_matrix\.txt\.gz)"`)
	platformPattern        = regexp.MustCompile(`^GPL\d{1,9}$`)
	sampleAccessionPattern = regexp.MustCompile(`^(?i)GSM\d+`)
)

// sample is a row of a series matrix. The zero value is a sample that no matrix has.
type sample struct {
	matrix *table.Table
	row    int
}

// findSample returns the sample whose accession starts the scan's file name.
func (s *series) findSample(scanPath string) sample {
	return s.samples[strings.ToUpper(sampleAccessionPattern.FindString(filepath.Base(scanPath)))]
}

// fetchSamples downloads the series matrices, and writes a sample sheet beside each group's scans unless there is one.
func (s *series) fetchSamples(ctx context.Context, groups []scanGroup) error {
	for _, group := range groups {
		item := Item{KindSamples, s.accession, group.chipType, filepath.Join(filepath.Dir(group.paths[0]), sampleSheetName), StatusPresent}
		if _, err := os.Stat(item.Path); err != nil {
			if err := s.fetchMatrices(ctx); err != nil {
				return err
			}
			if len(s.samples) == 0 {
				s.addWarning("%s has no series matrix, so no sample sheet was written.", s.accession)
				return nil
			}
			item.Status = StatusDownloaded
			if err := atomicfile.Write(item.Path, func(w io.Writer) error { return s.writeSampleSheet(w, group.paths) }); err != nil {
				return err
			}
		}
		s.addItem(item)
	}
	return nil
}

// fetchMatrices reads the series matrix of each platform into s.samples, once.
func (s *series) fetchMatrices(ctx context.Context) error {
	if s.samples != nil {
		return nil
	}
	s.samples = map[string]sample{}
	listing, err := s.client.getText(ctx, s.url+"matrix/")
	if err != nil && !errors.Is(err, errNotFound) {
		return err
	}
	for _, match := range matrixLinkPattern.FindAllStringSubmatch(listing, -1) {
		_, err := s.fetchTable(ctx, s.url+"matrix/"+match[1], filepath.Join(s.directory, match[1]), func(file fileio.File) error {
			matrix, err := samplesheet.ReadSeriesMatrix(file)
			if err == nil && matrix.Column("geo_accession") != nil {
				for row, accession := range matrix.Column("geo_accession").Text {
					s.samples[accession] = sample{matrix, row}
				}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// fetchTable passes the file at path to read. If there is none, it downloads one, and keeps it if read accepts it.
func (s *series) fetchTable(ctx context.Context, url, path string, read func(fileio.File) error) (status string, err error) {
	if _, err := os.Stat(path); err == nil {
		return StatusPresent, read(fileio.File{Path: path})
	}
	downloadPath := filepath.Join(s.workDirectory, filepath.Base(path))
	if err := s.client.downloadFile(ctx, remoteFile{url: url, maxSize: fileio.MaxContentSize}, downloadPath); err != nil {
		return "", err
	}
	defer os.Remove(downloadPath)
	if err := read(fileio.File{Path: downloadPath}); err != nil {
		return "", fmt.Errorf("the server sent an invalid table: %w", err)
	}
	return StatusDownloaded, os.Rename(downloadPath, path)
}

// fetchPlatformTable downloads GEO's gene annotation for the platform of the group's first scan, if there is one.
// It stays beside the scans, since a platform can be for a custom CDF and so does not stand for its chip type.
func (s *series) fetchPlatformTable(ctx context.Context, group scanGroup) error {
	lock, err := s.acquireLock(ctx, s.accession)
	if err != nil {
		return err
	}
	defer lock.Close()
	defer os.Remove(s.workDirectory)
	if err := s.fetchMatrices(ctx); err != nil {
		return err
	}
	first := s.findSample(group.paths[0])
	if first.matrix == nil || first.matrix.Column("platform_id") == nil {
		return nil
	}
	platform := first.matrix.Column("platform_id").Text[first.row]
	if !platformPattern.MatchString(platform) {
		return nil
	}
	name := platform + ".annot.gz"
	item := Item{Kind: KindGenes, Name: platform, ChipType: group.chipType, Path: filepath.Join(filepath.Dir(group.paths[0]), name)}
	item.Status, err = s.fetchTable(ctx, s.getGEODirectory("platforms", platform)+"annot/"+name, item.Path, func(file fileio.File) error {
		_, err := genes.Read(genes.Source{File: file})
		return err
	})
	if errors.Is(err, errNotFound) {
		return nil
	}
	if err == nil {
		s.addItem(item)
		s.addWarning("For the gene symbols of %s, pass %s as the option genes.", fileio.Quote(group.chipType), item.Path)
	}
	return err
}

// writeSampleSheet writes a row for each scan: its file name, and the metadata of its sample.
func (s *series) writeSampleSheet(w io.Writer, scanPaths []string) error {
	sheet := table.New("samples", table.Text("file", make([]string, len(scanPaths))))
	var unmatchedNames []string
	for row, scanPath := range scanPaths {
		name := filepath.Base(scanPath)
		if match := s.findSample(scanPath); match.matrix != nil {
			for _, column := range match.matrix.Columns {
				if sheet.Column(column.Name) == nil {
					sheet.Columns = append(sheet.Columns, table.Text(column.Name, make([]string, len(scanPaths))))
				}
				sheet.Column(column.Name).Text[row] = column.Text[match.row]
			}
		} else {
			unmatchedNames = append(unmatchedNames, name)
		}
		sheet.Columns[0].Text[row] = name
	}
	if len(unmatchedNames) > 0 {
		s.addWarning("The series matrix of %s has no sample for %s.", s.accession, fileio.FormatList(unmatchedNames))
	}
	writer := textio.NewWriter(w, '\t', false)
	return cmp.Or(writer.Write(sheet), writer.Close())
}
