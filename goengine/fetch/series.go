package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"psaa/goengine/affy/lookup"
	"psaa/goengine/internal/fileio"
)

// genotypingPattern matches chip types whose large packages would be of no use.
var genotypingPattern = regexp.MustCompile(`(?i)snp|^(mapping|cyto|axiom|oncoscan)`)

// series is a GEO series and its directories.
type series struct {
	*fetcher
	accession, url string
	directory      string
	workDirectory  string // has partial downloads, on the file system of directory

	samples map[string]sample // by accession; nil until fetchMatrices
}

// getGEODirectory returns the URL of a record's directory, whose parent has nnn for the last three digits.
func (f *fetcher) getGEODirectory(kind, accession string) string {
	const prefixLength = len("GSE")
	return fmt.Sprintf("%s/%s/%snnn/%s/", f.options.GEOURL, kind, accession[:max(prefixLength, len(accession)-3)], accession)
}

// fetchSeries downloads the scans, the sample metadata and the annotation of a series. It replaces no file in its directory.
func (f *fetcher) fetchSeries(ctx context.Context, accession string) error {
	s := &series{
		fetcher: f, accession: accession, url: f.getGEODirectory("series", accession),
		directory:     filepath.Join(f.options.OutputDirectory, accession),
		workDirectory: filepath.Join(f.options.OutputDirectory, "."+accession+".partial"),
	}
	groups, err := s.fetchFiles(ctx)
	if err != nil {
		return err
	}
	for _, group := range groups {
		if genotypingPattern.MatchString(group.chipType) {
			f.addWarning("%s is a genotyping array, which is not supported, so its annotation was not fetched.", fileio.Quote(group.chipType))
			continue
		}
		if err := f.fetchAnnotation(ctx, group.chipType); errors.Is(err, ErrNoAnnotation) && f.options.CDFName == "" {
			f.addWarning("%s: %v.", accession, err)
		} else if err != nil {
			return err
		}
		if _, err := lookup.FindGenes(f.newQuery(group.chipType)); err != nil && f.options.CDFName == "" {
			if err := s.fetchPlatformTable(ctx, group); err != nil {
				return err
			}
		}
	}
	return nil
}

// fetchFiles returns the scans of the selected chip types.
func (s *series) fetchFiles(ctx context.Context) ([]scanGroup, error) {
	lock, err := s.acquireLock(ctx, s.accession)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	defer os.Remove(s.workDirectory) // if it is empty; otherwise the next fetch resumes
	status, err := s.fetchScans(ctx)
	if err != nil {
		return nil, err
	}
	groups, unreadablePaths, firstErr := groupScans(slices.Sorted(maps.Values(s.findScans())))
	if len(groups) == 0 {
		return nil, fmt.Errorf("none of the scans is readable: %w", firstErr)
	}
	if firstErr != nil {
		s.addWarning("%d scans of %s are unreadable: %v.", len(unreadablePaths), s.accession, firstErr)
	}
	if groups, err = s.selectGroups(groups); err != nil {
		return nil, err
	}
	for _, group := range groups {
		s.addItem(Item{KindChips, s.accession, group.chipType, filepath.Dir(group.paths[0]), status})
	}
	return groups, s.fetchSamples(ctx, groups)
}

// findScans returns the paths of the scans in the series' directory and its subdirectories, by file name.
func (s *series) findScans() map[string]string {
	paths := map[string]string{}
	for _, pattern := range []string{"*/*", "*"} {
		names, _ := fs.Glob(os.DirFS(s.directory), pattern) // the patterns are valid
		for _, name := range names {
			if isScanMember(name) {
				paths[path.Base(name)] = filepath.Join(s.directory, name)
			}
		}
	}
	return paths
}

// fileList is the content of GEO's filelist.txt. It is zero if the series has none.
type fileList struct {
	archiveSize int64
	scanSizes   map[string]int64 // by file name
}

func (s *series) readFileList(ctx context.Context) (list fileList, err error) {
	text, err := s.client.getText(ctx, s.url+"suppl/filelist.txt")
	if errors.Is(err, errNotFound) {
		return list, nil
	}
	list.scanSizes = map[string]int64{}
	otherTypes := map[string]bool{}
	for line := range strings.Lines(text) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if len(fields) < 5 {
			continue
		}
		size, _ := strconv.ParseInt(fields[3], 10, 64)
		switch kind, name := fields[0], fields[1]; {
		case kind == "Archive" && name == s.getArchiveName():
			list.archiveSize = size
		case kind == "File" && isScanMember(name):
			list.scanSizes[makeFileName(name)] = size
		case kind == "File":
			otherTypes[fileio.Quote(fields[4])] = true
		}
	}
	if len(list.scanSizes) == 0 && len(otherTypes) > 0 {
		err = fmt.Errorf("the series has no CEL files; its supplementary files have the types %s", fileio.FormatList(slices.Sorted(maps.Keys(otherTypes))))
	}
	return list, err
}

func (s *series) getArchiveName() string { return s.accession + "_RAW.tar" }

// findMissingScans returns the listed scans that are not on disk, and an error for one that has another size.
func (s *series) findMissingScans(list fileList) (names []string, err error) {
	paths := s.findScans()
	for _, name := range slices.Sorted(maps.Keys(list.scanSizes)) {
		if info, err := os.Stat(paths[name]); err != nil {
			names = append(names, name)
		} else if size := list.scanSizes[name]; size > 0 && info.Size() != size {
			return nil, fmt.Errorf("%s has %d bytes, and GEO lists %d; remove the file and fetch again", paths[name], info.Size(), size)
		}
	}
	return names, nil
}

// fetchScans downloads and extracts the series' archive, unless all its scans are on disk.
func (s *series) fetchScans(ctx context.Context) (status string, err error) {
	list, err := s.readFileList(ctx)
	if err != nil {
		return "", err
	}
	if missing, err := s.findMissingScans(list); err != nil || len(list.scanSizes) > 0 && len(missing) == 0 {
		return StatusPresent, err
	}
	archivePath, stagingDirectory := filepath.Join(s.workDirectory, s.getArchiveName()), filepath.Join(s.workDirectory, "scans")
	if _, err := os.Stat(archivePath); err != nil { // otherwise an earlier fetch stopped during the extraction
		err := s.client.downloadFile(ctx, remoteFile{url: s.url + "suppl/" + s.getArchiveName(), size: list.archiveSize, maxSize: maxArchiveSize}, archivePath)
		if errors.Is(err, errNotFound) {
			return "", fmt.Errorf("%w; check the accession, and that the series is public and has raw data", err)
		} else if err != nil {
			return "", err
		}
	}
	defer os.RemoveAll(stagingDirectory)
	paths, err := extractScans(ctx, archivePath, stagingDirectory, list)
	if err == nil {
		err = s.installScans(stagingDirectory, paths)
	}
	// After a cancellation or on a full disk, the archive is kept for the next fetch.
	if _, isFileError := errors.AsType[*fs.PathError](err); !isFileError && ctx.Err() == nil {
		os.Remove(archivePath)
	}
	return StatusDownloaded, err
}

// installScans moves the extracted scans that are not on disk yet into the series' directory, in
// a subdirectory for each chip type if there are several. A new directory appears atomically.
func (s *series) installScans(stagingDirectory string, paths []string) error {
	subdirectoryByPath := map[string]string{}
	if groups, _, _ := groupScans(paths); len(groups) > 1 {
		for _, group := range groups {
			for _, scanPath := range group.paths {
				subdirectoryByPath[scanPath] = makeFileName(cmp.Or(group.chipType, "unknown"))
			}
		}
	}
	root, existingPaths := s.directory, s.findScans()
	if _, err := os.Stat(s.directory); err != nil {
		root = stagingDirectory
	}
	for _, scanPath := range paths {
		directory, name := filepath.Join(root, subdirectoryByPath[scanPath]), filepath.Base(scanPath)
		if existingPaths[name] == "" {
			if err := cmp.Or(os.MkdirAll(directory, 0o777), os.Rename(scanPath, filepath.Join(directory, name))); err != nil {
				return err
			}
		}
	}
	if root == stagingDirectory {
		return os.Rename(stagingDirectory, s.directory)
	}
	return nil
}
