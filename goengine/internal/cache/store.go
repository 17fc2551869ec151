// Package cache stores the results of computations on disk, under a digest of their inputs.
// A missing, corrupt or unwritable entry is never an error: the result is computed again.
package cache

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
)

const (
	entrySuffix = ".entry"
	bufferSize  = 1 << 16
)

// Store is a directory of entries that concurrent processes may share. A nil *Store stores nothing.
// An entry is its key, the output of a Codec, and a checksum of both.
type Store struct {
	Directory string
	MaxBytes  int64 // above this total, the least recently used entries are deleted
}

// Memoize reads the entry for key through transfer. If there is no valid entry, it calls
// compute, which must assign every value that transfer visits, and stores those values.
func (s *Store) Memoize(key *Key, transfer func(*Codec), compute func() error) error {
	if s.Load(key, transfer) {
		return nil
	}
	if err := compute(); err != nil {
		return err
	}
	s.Save(key, transfer)
	return nil
}

// Load reports whether it read a valid entry. Otherwise the values that transfer visits are unspecified.
func (s *Store) Load(key *Key, transfer func(*Codec)) bool {
	digest := key.GetDigest()
	if s == nil || digest == "" {
		return false
	}
	path := filepath.Join(s.Directory, digest+entrySuffix)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	hasher, storedDigest := xxh3.New(), ""
	codec := Codec{reader: io.TeeReader(bufio.NewReaderSize(file, bufferSize), hasher), remainingBytes: info.Size()}
	codec.TransferString(&storedDigest)
	transfer(&codec)
	var storedChecksum uint64
	checksum := hasher.Sum64()
	codec.TransferValue(&storedChecksum)
	if codec.err != nil || storedDigest != digest || storedChecksum != checksum {
		return false
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // for eviction
	return true
}

// Save stores an entry, if the directory is writable.
func (s *Store) Save(key *Key, transfer func(*Codec)) {
	digest := key.GetDigest()
	if s == nil || digest == "" || os.MkdirAll(s.Directory, 0o777) != nil {
		return
	}
	// The suffix lets eviction delete the partial file of a killed process.
	file, err := os.CreateTemp(s.Directory, "partial-*"+entrySuffix)
	if err != nil {
		return
	}
	hasher := xxh3.New()
	buffer := bufio.NewWriterSize(io.MultiWriter(file, hasher), bufferSize)
	codec := Codec{writer: buffer}
	codec.TransferString(&digest)
	transfer(&codec)
	err = buffer.Flush()
	codec.writer = file
	codec.TransferValue(new(hasher.Sum64()))
	if errors.Join(err, codec.err, file.Close()) != nil || os.Rename(file.Name(), filepath.Join(s.Directory, digest+entrySuffix)) != nil {
		_ = os.Remove(file.Name())
		return
	}
	s.evictEntries()
}

func (s *Store) evictEntries() {
	entries, _ := os.ReadDir(s.Directory)
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), entrySuffix) {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(p, q fs.FileInfo) int { return cmp.Compare(q.ModTime().UnixNano(), p.ModTime().UnixNano()) })
	keptBytes := int64(0)
	for _, info := range infos {
		if keptBytes+info.Size() <= s.MaxBytes {
			keptBytes += info.Size()
		} else {
			_ = os.Remove(filepath.Join(s.Directory, info.Name()))
		}
	}
}
