package cel

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"psaa/goengine/internal/fileio"
)

// addDirectory adds the scans directly in a directory or, if there are none, those of the archives in it.
func (l *lister) addDirectory(directory string) error {
	entries, err := os.ReadDir(directory)
	if err != nil {
		return fileio.WrapError(directory, err)
	}
	var files, archives []string
	for _, entry := range entries {
		path := filepath.Join(directory, entry.Name())
		switch {
		case entry.IsDir() || fileio.IsHidden(entry.Name()):
		case archiveName.MatchString(path) && (!HasScanName(path) || hasSeveralScans(path)):
			archives = append(archives, path)
		default:
			files = append(files, path)
		}
	}
	scans := l.selectScans(directory, files)
	if len(scans) > 0 {
		l.warnOfArchives(archives, scans)
		l.paths = append(l.paths, l.removeCopies(directory, scans)...)
		return nil
	}
	for _, archive := range archives {
		members, err := l.listArchive(archive)
		if err != nil && !errors.Is(err, fileio.ErrNotArchive) && !errors.Is(err, errNoScans) {
			return err
		}
		scans = append(scans, members...)
	}
	if len(scans) == 0 {
		return fmt.Errorf("%s: the directory has no files that end in .CEL or .CEL.gz, and no archive of them; subdirectories are not searched", directory)
	}
	l.paths = append(l.paths, l.removeCopies(directory, scans)...)
	return nil
}

// warnOfArchives names the archives that were not extracted to the directory of scans.
func (l *lister) warnOfArchives(archives, scans []string) {
	for _, archive := range archives {
		// An R package, which may be large, has its DESCRIPTION near the start.
		name := fileio.FindMember(archive, func(name string) bool { return isScanMember(name) || name == "DESCRIPTION" })
		if isScanMember(name) && !slices.ContainsFunc(scans, func(path string) bool { return getStem(path) == getStem(name) }) {
			l.addWarning("%s was not read, since its directory has CEL files; pass its path to include its scans, such as %s.", archive, name)
		}
	}
}

func isScanMember(name string) bool { return scanName.MatchString(name) && !fileio.IsHidden(name) }

func hasSeveralScans(archive string) bool {
	count := 0
	return fileio.FindMember(archive, func(name string) bool {
		if isScanMember(name) {
			count++
		}
		return count > 1
	}) != ""
}

// addIfArchive adds the scans of an archive. A zip archive of one scan is that scan, and not an archive.
func (l *lister) addIfArchive(path string) (isArchive bool, err error) {
	isZipName := strings.EqualFold(filepath.Ext(path), ".zip")
	if scanName.MatchString(path) && !isZipName || isZipName && !hasSeveralScans(path) {
		return false, nil
	}
	scans, err := l.listArchive(path)
	if errors.Is(err, fileio.ErrNotArchive) {
		return false, nil
	}
	l.paths = append(l.paths, l.removeCopies(path, scans)...)
	return true, err
}

var errNoScans = errors.New("the archive has no CEL files")

func (l *lister) listArchive(archive string) ([]string, error) {
	members, err := fileio.ListMembers(archive)
	if err != nil {
		return nil, err
	}
	var names, candidates []string
	for _, path := range slices.Sorted(slices.Values(members)) {
		name := filepath.Base(path)
		if names = append(names, name); strings.Contains(strings.ToLower(name), "cel") && !fileio.IsHidden(name) {
			candidates = append(candidates, path)
		}
	}
	scans := l.selectScans(archive, candidates)
	if len(scans) == 0 {
		return nil, fmt.Errorf("%s: %w among its %d files (%s)", archive, errNoScans, len(names), fileio.FormatList(names))
	}
	return scans, nil
}

// selectScans returns the paths that are named like scans, and warns of the other scans.
// Those are not read, since users rename a scan, as to a.CEL.bad, to exclude it.
func (l *lister) selectScans(source string, paths []string) (scans []string) {
	var omitted []string
	for _, path := range paths {
		isScan := scanName.MatchString(path)
		if !isScan {
			fileio.Inspect(File{Path: path}, readableFormats, func(s *fileio.Stream) { isScan = IsCELFormat(s.Format) })
		}
		switch {
		case isScan && HasScanName(path):
			scans = append(scans, path)
		case isScan || unsupportedCompressionName.MatchString(path):
			omitted = append(omitted, filepath.Base(path))
		}
	}
	if len(omitted) > 0 {
		l.addWarning("%s has scans that were not read, since their names do not end in .CEL or .CEL.gz: %s.", source, fileio.FormatList(omitted))
	}
	return scans
}

// removeCopies keeps the first of the scans whose paths differ only in their extensions and whose content is equal.
func (l *lister) removeCopies(source string, scans []string) (distinct []string) {
	pathsByStem := map[string][]string{}
	var copies []string
	for _, path := range scans {
		stem := filepath.Join(filepath.Dir(path), getStem(path))
		if others := pathsByStem[stem]; len(others) > 0 {
			digest := computeDigest(path)
			if digest != "" && slices.ContainsFunc(others, func(other string) bool { return computeDigest(other) == digest }) {
				copies = append(copies, filepath.Base(path))
				continue
			}
			l.addWarning("%s and %s differ in content, and count as two chips.", others[0], path)
		}
		pathsByStem[stem], distinct = append(pathsByStem[stem], path), append(distinct, path)
	}
	if len(copies) > 0 {
		l.addWarning("%s has copies of scans under another extension, which were skipped: %s.", source, fileio.FormatList(copies))
	}
	return distinct
}

// computeDigest hashes the decompressed content. It returns "" if the file is unreadable.
func computeDigest(path string) (digest string) {
	fileio.Inspect(File{Path: path}, readableFormats, func(s *fileio.Stream) {
		hash := sha256.New()
		if _, err := io.Copy(hash, s); err == nil {
			digest = string(hash.Sum(nil))
		}
	})
	return digest
}
