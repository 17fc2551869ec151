package fileio

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"
)

// A file in a tar, tar.gz or zip archive has a member path, such as "GSE1_RAW.tar/GSM1.CEL.gz", which
// any process can open in any order. Each process indexes an archive once, and nothing is extracted to disk.

const (
	maxMemberCount = 100_000
	tarBlockSize   = 512
)

// ErrNotArchive is returned for a file that is not a tar, tar.gz or zip archive.
var ErrNotArchive = errors.New("this is not a tar, tar.gz or zip archive")

var errTooManyMembers = fmt.Errorf("the archive has more than the limit of %d files; extract the required ones first", maxMemberCount)

// member locates a file in an archive.
type member struct {
	name       string
	size       int64                    // in a tar archive; negative for a link or device
	offset     int64                    // in the decompressed tar stream
	checkpoint *flate.InflateCheckpoint // in a tar.gz archive: the last before offset
	zipIndex   int                      // in a zip archive, or else -1
}

type archiveIndex struct {
	names   []string
	members map[string]member
}

type archiveKey struct {
	path               string
	size, modifiedTime int64
}

var archiveIndexes, _ = lru.New[archiveKey, func() (*archiveIndex, error)](64)

// getArchiveIndex builds the index once, even for concurrent callers.
func getArchiveIndex(archivePath string) (*archiveIndex, error) {
	info, err := os.Stat(archivePath)
	if err != nil {
		return nil, err
	}
	absolutePath, _ := filepath.Abs(archivePath)
	key := archiveKey{absolutePath, info.Size(), info.ModTime().UnixNano()}
	buildIndex := sync.OnceValues(func() (*archiveIndex, error) {
		index := &archiveIndex{members: map[string]member{}}
		return index, walkArchive(archivePath, func(m member) bool {
			if _, isRepeated := index.members[m.name]; !isRepeated {
				index.names = append(index.names, m.name)
			}
			index.members[m.name] = m // the last one wins, as on extraction
			return true
		})
	})
	if cached, isCached, _ := archiveIndexes.PeekOrAdd(key, buildIndex); isCached {
		buildIndex = cached
	}
	index, err := buildIndex()
	if err != nil {
		archiveIndexes.Remove(key)
	}
	return index, err
}

// ListMembers returns the member paths of an archive's files, in stored order.
func ListMembers(archivePath string) ([]string, error) {
	index, err := getArchiveIndex(archivePath)
	if err != nil {
		return nil, WrapError(archivePath, err)
	}
	paths := make([]string, len(index.names))
	for i, name := range index.names {
		paths[i] = filepath.Join(archivePath, name)
	}
	return paths, nil
}

// FindMember returns the first base name in an archive that satisfies predicate, or "". It reads no further.
func FindMember(archivePath string, predicate func(name string) bool) (found string) {
	_ = walkArchive(archivePath, func(m member) bool {
		if predicate(path.Base(m.name)) {
			found = path.Base(m.name)
		}
		return found == ""
	})
	return found
}

// SplitMemberPath returns the regular file that is a parent of memberPath, and the rest of the path.
// If there is none, it returns memberPath and "".
func SplitMemberPath(memberPath string) (diskPath, memberName string) {
	for child := memberPath; ; {
		if info, err := os.Stat(child); err == nil {
			if child == memberPath || !info.Mode().IsRegular() {
				return memberPath, ""
			}
			name, _ := filepath.Rel(child, memberPath)
			return child, filepath.ToSlash(name)
		}
		parent := filepath.Dir(child)
		if parent == child {
			return memberPath, ""
		}
		child = parent
	}
}

// CheckMember returns nil if memberPath names a file in an archive.
func CheckMember(memberPath string) error {
	_, _, err := findMember(memberPath)
	return WrapError(memberPath, err)
}

func findMember(memberPath string) (archivePath string, m member, err error) {
	archivePath, name := SplitMemberPath(memberPath)
	if name == "" {
		return "", m, fs.ErrNotExist
	}
	index, err := getArchiveIndex(archivePath)
	if errors.Is(err, ErrNotArchive) {
		return "", m, fs.ErrNotExist
	} else if err != nil {
		return "", m, err
	}
	m, isPresent := index.members[name]
	if !isPresent {
		return "", m, fmt.Errorf("%w in the archive", fs.ErrNotExist)
	}
	return archivePath, m, nil
}

// cleanMemberName returns a relative name that cannot leave its archive.
func cleanMemberName(name string) string {
	return path.Clean("/" + strings.ReplaceAll(strings.ToValidUTF8(name, "_"), `\`, "/"))[1:]
}

// walkArchive calls visit with each file until it returns false.
func walkArchive(archivePath string, visit func(member) bool) error {
	var format *Format
	var compression string
	Inspect(File{Path: archivePath}, nil, func(s *Stream) { format, compression = s.Format, s.Compression })
	if format == nil {
		return ErrNotArchive
	}
	file, size, err := openRegular(archivePath)
	if err != nil {
		return err
	}
	defer file.Close()
	switch {
	case format != Workbook && hasZipSignature(file):
		return walkZip(file, size, visit)
	case format != Tar:
		return ErrNotArchive
	case compression == "":
		section := io.NewSectionReader(file, 0, size)
		return walkTar(section, size, func(m *member) { m.offset, _ = section.Seek(0, io.SeekCurrent) }, visit)
	case compression == "gzip":
		return walkCompressedTar(file, size, visit)
	}
	return fmt.Errorf("the tar archive is compressed with %s, and only one layer of gzip is read directly; decompress it first", compression)
}

func walkZip(file io.ReaderAt, size int64, visit func(member) bool) error {
	archive, err := openZipDirectory(file, size)
	if err != nil {
		return err
	}
	for i, entry := range archive.File {
		if !entry.FileInfo().IsDir() && !visit(member{name: cleanMemberName(entry.Name), zipIndex: i}) {
			break
		}
	}
	return nil
}

func walkCompressedTar(file io.ReaderAt, size int64, visit func(member) bool) error {
	content := newResumableGzip(file, size)
	isComplete := true
	err := walkTar(content, GetDecompressedLimit(size), func(m *member) {
		m.offset, m.checkpoint = content.offset, content.getCheckpoint()
		content.checkpointLimit = m.offset + m.size
	}, func(m member) bool {
		isComplete = visit(m)
		return isComplete
	})
	if err == nil && isComplete { // the checksum follows the last member
		_, err = io.Copy(io.Discard, io.LimitReader(content, ratioExemptSize))
	}
	return err
}

// walkTar reads the headers of a tar stream of at most maxSize bytes. locate sets the offset of the current member.
func walkTar(content io.Reader, maxSize int64, locate func(*member), visit func(member) bool) error {
	entries := tar.NewReader(content)
	earlier := map[string]member{}
	var last member
	for count := 0; count <= maxMemberCount; count++ {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			// archive/tar accepts a stream that ends between two members, without the end-of-archive blocks.
			var end member
			if locate(&end); end.offset >= last.offset+last.size+tarBlockSize {
				return nil
			}
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return newTarError(err, last.name)
		}
		last = member{name: cleanMemberName(header.Name), size: header.Size, zipIndex: -1}
		if locate(&last); last.size > maxSize-last.offset {
			return fmt.Errorf("the archive is truncated or oversized: %s declares %d bytes, and at most %d can follow; download it again, or extract it first",
				Quote(last.name), last.size, max(0, maxSize-last.offset))
		}
		m := last
		if target, isKnown := earlier[cleanMemberName(header.Linkname)]; header.Typeflag == tar.TypeLink && isKnown {
			m, m.name = target, last.name
		} else if header.Typeflag != tar.TypeReg {
			m.size = -1
		}
		if earlier[m.name] = m; header.Typeflag != tar.TypeDir && !visit(m) {
			return nil
		}
	}
	return errTooManyMembers
}

func newTarError(cause error, lastName string) error {
	if isEndOfData(cause) {
		return fmt.Errorf("the archive is truncated in or after %s; copy or download it again", Quote(lastName))
	}
	return fmt.Errorf("in or after %s: %w", Quote(lastName), cause)
}

// memberReader is the stored content of a member. Reader is an io.SectionReader if the archive is a plain tar.
type memberReader struct {
	io.Reader
	io.Closer
	size     int64
	zipEntry *zip.File
}

func openMember(memberPath string) (*memberReader, error) {
	archivePath, m, err := findMember(memberPath)
	if err != nil {
		return nil, err
	}
	if m.size < 0 {
		return nil, errors.New("this member of the archive is a link or a special file; extract the archive first")
	}
	file, size, err := openRegular(archivePath)
	if err != nil {
		return nil, err
	}
	r := &memberReader{Closer: file, size: m.size}
	switch {
	case m.zipIndex >= 0:
		err = r.openZipEntry(file, size, m.zipIndex)
	case m.checkpoint != nil:
		content := resumeGzip(file, size, m.checkpoint)
		_, err = io.CopyN(io.Discard, content, m.offset-content.offset)
		r.Reader = io.LimitReader(content, m.size)
	default:
		r.Reader = io.NewSectionReader(file, m.offset, m.size)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return r, nil
}

func (r *memberReader) openZipEntry(file io.ReaderAt, size int64, index int) error {
	archive, err := openZipDirectory(file, size)
	if err != nil {
		return err
	}
	if index >= len(archive.File) {
		return errors.New("the archive changed while it was being read")
	}
	r.zipEntry, r.size = archive.File[index], size
	r.Reader, err = openZipContent(r.zipEntry, size)
	return err
}

func (s *Stream) openMember(memberPath string, preferred []*Format) error {
	r, err := openMember(memberPath)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, func() { r.Close() })
	if r.zipEntry != nil {
		return s.decompressZipContent(r.Reader, r.zipEntry, r.size)
	}
	if section, isSeekable := r.Reader.(*io.SectionReader); isSeekable {
		return s.openSeekable(section, r.size, preferred)
	}
	s.MaxSize, s.sizeHint = min(r.size, MaxContentSize), min(r.size, MaxContentSize)
	return s.decompress(r, s.MaxSize)
}

// OpenStored returns the bytes of a regular file or of a member of an archive, which may themselves be compressed.
func OpenStored(filePath string) (io.ReadCloser, error) {
	if _, name := SplitMemberPath(filePath); name != "" {
		r, err := openMember(filePath)
		if err != nil {
			return nil, WrapError(filePath, err)
		}
		return r, nil
	}
	file, _, err := openRegular(filePath)
	if err != nil {
		return nil, WrapError(filePath, err)
	}
	return file, nil
}

// openRegular does not open a named pipe, since that blocks until it has a writer.
func openRegular(filePath string) (*os.File, int64, error) {
	info, err := os.Stat(filePath)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, errors.New("this is a directory, pipe or device, not a regular file")
	}
	file, err := os.Open(filePath)
	return file, info.Size(), err
}
