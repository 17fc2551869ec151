package fileio

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/klauspost/compress/zip"
)

const zipSignature = "PK\x03\x04"

// maxInspectedCount limits the files of a zip archive among which one is selected by its content.
const maxInspectedCount = 1000

func hasZipSignature(raw io.ReaderAt) bool {
	var word [len(zipSignature)]byte
	n, _ := raw.ReadAt(word[:], 0)
	return string(word[:n]) == zipSignature
}

func openZipDirectory(raw io.ReaderAt, size int64) (*zip.Reader, error) {
	archive, err := zip.NewReader(raw, size)
	switch {
	case err != nil && !errors.Is(err, zip.ErrInsecurePath):
		return nil, fmt.Errorf("the zip archive is truncated or corrupt (%w); copy or download it again", err)
	case len(archive.File) > maxMemberCount:
		return nil, errTooManyMembers
	}
	return archive, nil
}

// openZip opens an archive's only member, or else its only member in a preferred format.
// The content of a workbook is the archive itself.
func (s *Stream) openZip(raw io.ReaderAt, size int64, preferred []*Format) error {
	s.Format, s.Reader = Zip, bufio.NewReader(io.NewSectionReader(raw, 0, size))
	archive, err := openZipDirectory(raw, size)
	if err != nil {
		return err
	}
	var members []*zip.File
	var names []string
	for _, member := range archive.File {
		if member.Name == "[Content_Types].xml" || member.Name == "mimetype" {
			s.Format = Workbook
			return nil
		}
		if !member.FileInfo().IsDir() && !IsHidden(path.Base(member.Name)) {
			members, names = append(members, member), append(names, member.Name)
		}
	}
	if len(members) > 1 && len(members) <= maxInspectedCount {
		members = selectMembers(members, size, preferred)
	}
	if len(members) == 1 {
		return s.openZipMember(members[0], size)
	}
	return fmt.Errorf("the zip archive has %d files (%s), and the one to read is ambiguous; extract it first", len(names), FormatList(names))
}

// selectMembers returns the members in a preferred format. Plain text, such as a README, has the lowest priority.
func selectMembers(members []*zip.File, archiveSize int64, preferred []*Format) []*zip.File {
	if len(preferred) == 0 {
		return nil
	}
	var specific, plain []*zip.File
	for _, member := range members {
		var content Stream
		if content.openZipMember(member, archiveSize) == nil && slices.Contains(preferred, content.Format) {
			if content.Format == Text {
				plain = append(plain, member)
			} else {
				specific = append(specific, member)
			}
		}
		content.close()
	}
	if len(specific) > 0 {
		return specific
	}
	return plain
}

func (s *Stream) openZipMember(member *zip.File, archiveSize int64) error {
	content, err := openZipContent(member, archiveSize)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, func() { content.Close() })
	return s.decompressZipContent(content, member, archiveSize)
}

func getCompressedSize(member *zip.File, archiveSize int64) int64 {
	return int64(min(member.CompressedSize64, uint64(archiveSize), MaxContentSize))
}

func openZipContent(member *zip.File, archiveSize int64) (io.ReadCloser, error) {
	if member.UncompressedSize64 > uint64(min(GetDecompressedLimit(getCompressedSize(member, archiveSize)), MaxContentSize)) {
		return nil, errTooLarge
	}
	content, err := member.Open()
	if err != nil {
		return nil, newCorruptDataError(err, 0)
	}
	return content, nil
}

func (s *Stream) decompressZipContent(content io.Reader, member *zip.File, archiveSize int64) error {
	compressedSize := getCompressedSize(member, archiveSize)
	s.sizeHint = min(int64(member.UncompressedSize64), 20*compressedSize)
	return s.decompress(s.addLayer(content, "zip", compressedSize), compressedSize)
}
