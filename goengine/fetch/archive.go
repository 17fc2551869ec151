package fetch

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"psaa/goengine/affy/cel"
	"psaa/goengine/internal/fileio"
)

// Limits on the archive of a series. The largest have tens of thousands of scans.
const (
	maxArchiveSize = 1 << 40
	maxMemberCount = 1 << 20
)

var unsafeFileCharacter = regexp.MustCompile(`^\.|\.$|[^\w.+()@=, -]`)

func getBaseName(name string) string { return path.Base(strings.ReplaceAll(name, `\`, "/")) }

// makeFileName returns a name without a directory that is valid on every platform.
func makeFileName(name string) string {
	name = unsafeFileCharacter.ReplaceAllString(getBaseName(name), "_")
	if !filepath.IsLocal(name) { // a device name of Windows
		name = "_" + name
	}
	return name
}

func isScanMember(name string) bool {
	return cel.HasScanName(name) && !fileio.IsHidden(getBaseName(name))
}

// extractScans writes the archive's scans into directory, without their own directories, and checks them against list.
func extractScans(ctx context.Context, archivePath, directory string, list fileList) (paths []string, err error) {
	if err := cmp.Or(os.RemoveAll(directory), os.Mkdir(directory, 0o777)); err != nil {
		return nil, err
	}
	file, err := os.Open(archivePath)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	newArchiveError := func(format string, arguments ...any) error {
		return fmt.Errorf("%s is invalid: %s; fetch it again", filepath.Base(archivePath), fmt.Sprintf(format, arguments...))
	}
	archive, remainingSize, sizes := tar.NewReader(file), info.Size(), map[string]int64{}
	for memberCount := 1; ctx.Err() == nil; memberCount++ {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, newArchiveError("%v", err)
		}
		name := makeFileName(header.Name)
		_, isDuplicate := sizes[strings.ToLower(name)]
		switch remainingSize -= header.Size; {
		case memberCount > maxMemberCount:
			return nil, newArchiveError("the number of members exceeds the limit of %d", maxMemberCount)
		case remainingSize < 0:
			return nil, newArchiveError("member %s declares %d bytes, more than the archive has", name, header.Size)
		case header.Typeflag != tar.TypeReg || !isScanMember(header.Name):
			continue
		case isDuplicate:
			return nil, newArchiveError("it has several members named %s", name)
		}
		sizes[strings.ToLower(name)], paths = header.Size, append(paths, filepath.Join(directory, name))
		if err := writeFile(filepath.Join(directory, name), archive); errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, newArchiveError("it ends within member %s", name)
		} else if err != nil {
			return nil, err
		}
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	for _, name := range slices.Sorted(maps.Keys(list.scanSizes)) {
		if actual, expected := sizes[strings.ToLower(name)], list.scanSizes[name]; expected > 0 && actual != expected {
			return nil, newArchiveError("it has %d bytes of %s, and GEO lists %d", actual, name, expected)
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s has no CEL files", filepath.Base(archivePath))
	}
	return paths, nil
}

func writeFile(path string, content io.Reader) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Sync(), file.Close())
}
