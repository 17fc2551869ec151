package cache

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"

	"github.com/zeebo/xxh3"
)

// Key is a digest of everything that an entry depends on. Its Codec adds values to the digest.
type Key struct {
	Codec
	hasher *xxh3.Hasher
	buffer *bufio.Writer
}

// getBuildID distinguishes builds that have the same version number.
var getBuildID = sync.OnceValue(func() string {
	buildInfo, _ := debug.ReadBuildInfo()
	executable, _ := os.Executable()
	info, err := os.Stat(executable)
	if err != nil {
		return fmt.Sprint(buildInfo)
	}
	return fmt.Sprint(buildInfo, info.Size(), info.ModTime().UnixNano())
})

// NewKey starts a key with the identity of the program's build and the printed form of values.
func NewKey(values ...any) *Key {
	k := &Key{hasher: xxh3.New()}
	k.buffer = bufio.NewWriter(k.hasher)
	k.writer = k.buffer
	k.Add(getBuildID(), values)
	return k
}

// Add includes the printed form of values. A pointer below the top level would be printed as its address.
func (k *Key) Add(values ...any) { fmt.Fprintf(k.buffer, "%#v", values) }

// Invalidate marks a key whose input cannot be hashed.
func (k *Key) Invalidate(cause error) { k.err = cause }

// AddFile includes the content of a regular file, and invalidates the key for any other path.
// The digest of a large file is itself cached in store, under its path, size and modification time.
func (k *Key) AddFile(store *Store, path string) {
	const maxRehashedBytes = 32 << 20
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		k.Invalidate(fmt.Errorf("%s is not a regular file", path))
		return
	}
	if info.Size() <= maxRehashedBytes {
		store = nil
	}
	var digest xxh3.Uint128
	absolutePath, _ := filepath.Abs(path)
	fileKey := NewKey("file", absolutePath, info.Size(), info.ModTime().UnixNano())
	err = store.Memoize(fileKey, func(c *Codec) { c.TransferValue(&digest) }, func() (err error) {
		digest, err = hashFile(path)
		return err
	})
	if err != nil {
		k.Invalidate(err)
	}
	k.TransferValue(&digest)
}

func hashFile(path string) (xxh3.Uint128, error) {
	file, err := os.Open(path)
	if err != nil {
		return xxh3.Uint128{}, err
	}
	defer file.Close()
	hasher := xxh3.New()
	_, err = io.Copy(hasher, file)
	return hasher.Sum128(), err
}

// GetDigest returns the key as hexadecimal text, or "" if it is invalid.
func (k *Key) GetDigest() string {
	if k.err != nil || k.buffer.Flush() != nil {
		return ""
	}
	digest := k.hasher.Sum128().Bytes()
	return hex.EncodeToString(digest[:])
}
