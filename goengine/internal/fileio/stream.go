package fileio

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/ulikunitz/xz"
)

// Limits on decompressed content. Real files have compression ratios below 20.
const (
	MaxContentSize      = 1<<31 - 1
	maxCompressionRatio = 100
	ratioExemptSize     = 32 << 20 // content up to this size may have any ratio
	maxLayerCount       = 2        // web servers sometimes gzip a gzipped file
)

// BufferSize is the size of a Stream's buffer, and so the maximum length of a line.
const BufferSize = 128 << 10

// Stream is the decompressed content of a File.
type Stream struct {
	*bufio.Reader
	Format      *Format
	Compression string // the compression layers, outermost first, between spaces
	MaxSize     int64  // an upper bound on the content's size

	sizeHint int64
	closers  []func()
}

var (
	bufferPool = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, BufferSize) }}
	gzipPool   = sync.Pool{New: func() any { return new(gzip.Reader) }}
)

func (s *Stream) close() {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
}

func (s *Stream) open(f File, preferred []*Format) error {
	switch {
	case f.Data != nil:
		return s.openSeekable(bytes.NewReader(f.Data), int64(len(f.Data)), preferred)
	case f.Reader != nil:
		return s.openSequential(f.Reader)
	}
	if _, memberName := SplitMemberPath(f.Path); memberName != "" {
		return s.openMember(f.Path, preferred)
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, func() { file.Close() })
	switch info, err := file.Stat(); {
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("this is a directory, not a file")
	case info.Mode().IsRegular():
		return s.openSeekable(file, info.Size(), preferred)
	}
	return s.openSequential(file)
}

func (s *Stream) openSequential(r io.Reader) error {
	s.MaxSize = MaxContentSize
	return s.decompress(r, MaxContentSize)
}

func (s *Stream) openSeekable(raw io.ReaderAt, size int64, preferred []*Format) error {
	s.MaxSize, s.sizeHint = size, min(size, MaxContentSize)
	if hasZipSignature(raw) {
		return s.openZip(raw, size, preferred)
	}
	err := s.decompress(io.NewSectionReader(raw, 0, size), size)
	if size > MaxContentSize { // after the format is detected, which Inspect needs
		return errTooLarge
	}
	if err != nil || s.Compression != "gzip" {
		return err
	}
	var word [4]byte
	if n, _ := raw.ReadAt(word[:], size-4); n == len(word) {
		s.sizeHint = min(int64(binary.LittleEndian.Uint32(word[:])), 20*size, MaxContentSize) // gzip's ISIZE field
	}
	return nil
}

// decompress removes the compression layers of r and detects the format of the content.
func (s *Stream) decompress(r io.Reader, compressedSize int64) error {
	for layer := 0; ; layer++ {
		buffer := bufferPool.Get().(*bufio.Reader)
		buffer.Reset(r)
		s.closers = append(s.closers, func() { buffer.Reset(nil); bufferPool.Put(buffer) })
		s.Reader = buffer
		prefix, err := buffer.Peek(PrefixSize)
		if err != nil && !errors.Is(err, io.EOF) {
			s.Format = detectFormat(prefix)
			return err
		}
		compression := detectCompression(prefix)
		if layer == maxLayerCount || compression == "" {
			s.Format = detectFormat(prefix)
			return nil
		}
		decompressor, err := s.newDecompressor(compression, buffer)
		if err != nil {
			return newCorruptDataError(err, 0)
		}
		r = s.addLayer(decompressor, compression, compressedSize)
	}
}

// detectCompression returns the name of the compression whose magic number starts prefix, or "".
func detectCompression(prefix []byte) string {
	switch {
	case bytes.HasPrefix(prefix, []byte("\x1f\x8b")):
		return "gzip"
	case bytes.HasPrefix(prefix, []byte("\xfd7zXZ\x00")):
		return "xz"
	case len(prefix) > 4 && bytes.HasPrefix(prefix, []byte("BZh")) && bytes.HasPrefix(prefix[4:], []byte("1AY&SY")):
		return "bzip2"
	}
	return ""
}

func (s *Stream) newDecompressor(compression string, compressed *bufio.Reader) (io.Reader, error) {
	switch compression {
	case "xz":
		return xz.NewReader(compressed)
	case "bzip2":
		return bzip2.NewReader(compressed), nil
	}
	decompressor := gzipPool.Get().(*gzip.Reader)
	s.closers = append(s.closers, func() { gzipPool.Put(decompressor) })
	return decompressor, decompressor.Reset(compressed)
}

var errTooLarge = fmt.Errorf("the content is past the limit of 2 GiB, or of %d times the compressed size; "+
	"check that it is the right file, and if it is compressed, decompress it first", maxCompressionRatio)

func newCorruptDataError(cause error, offset int64) error {
	if isEndOfData(cause) {
		return fmt.Errorf("the compressed data is truncated after %d decompressed bytes; copy or download the file again", offset)
	}
	return fmt.Errorf("the compressed data is corrupt after %d decompressed bytes (%w); copy or download the file again", offset, cause)
}

// GetDecompressedLimit returns the maximum accepted size of the content of compressedSize bytes.
func GetDecompressedLimit(compressedSize int64) int64 {
	return max(ratioExemptSize, maxCompressionRatio*compressedSize)
}

// addLayer records a compression layer and limits the size of its output.
func (s *Stream) addLayer(decompressor io.Reader, compression string, compressedSize int64) io.Reader {
	const maxDeflateRatio = 1032
	s.Compression = strings.TrimSpace(s.Compression + " " + compression)
	s.MaxSize = min(GetDecompressedLimit(compressedSize), MaxContentSize)
	if s.Compression == "gzip" || s.Compression == "zip" {
		s.MaxSize = min(s.MaxSize, maxDeflateRatio*compressedSize)
	}
	return &limitedDecompressor{decompressor: decompressor, limit: s.MaxSize}
}

// limitedDecompressor fails after limit bytes, and adds the offset to the decompressor's errors.
type limitedDecompressor struct {
	decompressor  io.Reader
	offset, limit int64
}

func (d *limitedDecompressor) Read(p []byte) (int, error) {
	n, err := d.decompressor.Read(p)
	d.offset += int64(n)
	switch {
	case d.offset > d.limit:
		return 0, errTooLarge
	case err == nil || errors.Is(err, io.EOF):
		return n, err
	}
	return n, newCorruptDataError(err, d.offset)
}

// VerifyChecksum reads compressed content to its end, where the checksum is.
func (s *Stream) VerifyChecksum() error {
	if s.Compression == "" {
		return nil
	}
	_, err := s.Discard(MaxContentSize)
	if errors.Is(err, io.EOF) || IsTrailingData(err) {
		return nil
	}
	return err
}

// IsTrailingData reports whether err is caused by bytes that follow a complete gzip stream, such as padding.
func IsTrailingData(err error) bool { return errors.Is(err, gzip.ErrHeader) }

// ReadAll returns the remaining content.
func (s *Stream) ReadAll() ([]byte, error) {
	content := bytes.NewBuffer(make([]byte, 0, s.sizeHint+bytes.MinRead))
	n, err := content.ReadFrom(io.LimitReader(s.Reader, MaxContentSize))
	if n == MaxContentSize {
		return nil, errTooLarge
	}
	return content.Bytes(), err
}
