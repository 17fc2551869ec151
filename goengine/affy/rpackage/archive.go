package rpackage

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"psaa/goengine/internal/fileio"
)

const maxMemberCount = 10000

var annotationPackagePattern = regexp.MustCompile(`^pd\.|(cdf|probe|\.db)$`)

func isPackageArchive(stream io.Reader) bool {
	const maxInspectedCount = 3 // macOS and git put metadata first
	archive := tar.NewReader(stream)
	for range maxInspectedCount {
		header, err := archive.Next()
		if err != nil {
			break
		}
		root, rest, _ := strings.Cut(path.Clean(header.Name), "/")
		if rest == "DESCRIPTION" || annotationPackagePattern.MatchString(root) && (rest != "" || header.Typeflag == tar.TypeDir) {
			return true
		}
		if header.Size > fileio.PrefixSize {
			break
		}
	}
	return false
}

// readArchive reads the data files of a tarball into memory.
func (p *Package) readArchive(stream *fileio.Stream) error {
	archive := tar.NewReader(stream)
	remainingSize := stream.MaxSize
	for range maxMemberCount {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return stream.VerifyChecksum()
		}
		if err != nil {
			return wrapArchiveError(err)
		}
		if header.Size > remainingSize {
			return fmt.Errorf("the archive is truncated or oversized: member %s declares %d bytes, and the limit for this file's content is %d",
				fileio.Quote(header.Name), header.Size, stream.MaxSize)
		}
		remainingSize -= header.Size
		if _, name, _ := strings.Cut(path.Clean(header.Name), "/"); header.Typeflag == tar.TypeReg && dataFilePattern.MatchString(name) {
			member := File{Path: filepath.Join(p.path, name), Data: make([]byte, header.Size)}
			if _, err := io.ReadFull(archive, member.Data); err != nil {
				return wrapArchiveError(err)
			}
			p.members[name] = member
		}
	}
	return fmt.Errorf("the archive exceeds the limit of %d members", maxMemberCount)
}

func wrapArchiveError(err error) error {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the archive is truncated; copy or download the file again")
	case errors.Is(err, tar.ErrHeader):
		return errors.New("this is not an R package tarball or .rda file, or it is corrupt")
	}
	return err
}

// Extract writes the package's data files into directory. It decompresses them, so the directory is faster to read than a tarball.
func (p *Package) Extract(directory string) error {
	for name, member := range p.members {
		filePath := filepath.Join(directory, name)
		if err := os.MkdirAll(filepath.Dir(filePath), 0o777); err != nil {
			return err
		}
		file, err := os.Create(filePath)
		if err != nil {
			return err
		}
		err = fileio.Read(member, nil, func(stream *fileio.Stream) error {
			if _, err := io.Copy(file, stream); err != nil {
				return fmt.Errorf("cannot extract it: %w", err)
			}
			return nil
		})
		if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
			return err
		}
	}
	return nil
}
