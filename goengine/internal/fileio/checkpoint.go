package fileio

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
)

// resumableGzip decompresses a gzip file from its start or from a checkpoint, which
// gives random access to a tar.gz archive. The offsets of its checkpoints are absolute.
type resumableGzip struct {
	offset int64 // of the next decompressed byte

	// checkpointLimit is the maximum offset of the checkpoint that is kept.
	checkpointLimit int64
	latest          flate.InflateCheckpoint
	shared          *flate.InflateCheckpoint // a copy of latest, or nil

	section    *io.SectionReader
	compressed *bufio.Reader
	inflater   io.Reader // nil before each gzip stream of the file
	checksum   uint32
	err        error
	isResumed  bool // the checksum was verified when the checkpoint was recorded
}

func newResumableGzip(raw io.ReaderAt, rawSize int64) *resumableGzip {
	section := io.NewSectionReader(raw, 0, rawSize)
	return &resumableGzip{section: section, compressed: bufio.NewReaderSize(section, BufferSize)}
}

func resumeGzip(raw io.ReaderAt, rawSize int64, checkpoint *flate.InflateCheckpoint) *resumableGzip {
	r := newResumableGzip(raw, rawSize)
	_, _ = r.section.Seek(checkpoint.CompressedOffset, io.SeekStart)
	r.inflater = flate.NewReaderOpts(r.compressed, flate.WithResumeFrom(*checkpoint))
	r.offset, r.isResumed = checkpoint.UncompressedOffset, true
	return r
}

func (r *resumableGzip) Read(p []byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	if r.inflater == nil {
		if _, err := gzip.NewReader(r.compressed); err != nil { // consumes only the header
			return 0, io.EOF // padding may follow the last stream
		}
		r.startStream()
	}
	n, err := r.inflater.Read(p)
	r.offset, r.checksum = r.offset+int64(n), crc32.Update(r.checksum, crc32.IEEETable, p[:n])
	if errors.Is(err, io.EOF) {
		var trailer [8]byte
		if _, err = io.ReadFull(r.compressed, trailer[:]); err == nil && !r.isResumed && binary.LittleEndian.Uint32(trailer[:]) != r.checksum {
			err = gzip.ErrChecksum
		}
		r.inflater, r.checksum = nil, 0
	}
	if err != nil {
		r.err = newCorruptDataError(err, r.offset)
	}
	return n, r.err
}

func (r *resumableGzip) startStream() {
	sectionOffset, _ := r.section.Seek(0, io.SeekCurrent)
	compressedStart, start := sectionOffset-int64(r.compressed.Buffered()), r.offset
	recordCheckpoint := func(checkpoint flate.InflateCheckpoint) {
		checkpoint.CompressedOffset += compressedStart
		checkpoint.UncompressedOffset += start
		if !checkpoint.Final && checkpoint.UncompressedOffset <= r.checkpointLimit {
			checkpoint.Window = append(r.latest.Window[:0], checkpoint.Window...)
			r.latest, r.shared = checkpoint, nil
		}
	}
	recordCheckpoint(flate.InflateCheckpoint{})
	r.inflater = flate.NewReaderOpts(r.compressed, flate.WithEobCallback(recordCheckpoint))
}

// getCheckpoint returns the last checkpoint at or before checkpointLimit.
func (r *resumableGzip) getCheckpoint() *flate.InflateCheckpoint {
	if r.shared == nil {
		r.shared = new(r.latest)
		r.shared.Window = slices.Clone(r.latest.Window)
	}
	return r.shared
}
