package fetch

import (
	"cmp"
	"context"
	"crypto/md5"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// remoteFile is a file on a server, and what its repository publishes about it.
type remoteFile struct {
	url     string
	size    int64  // 0 if unpublished
	md5     string // empty if unpublished
	maxSize int64
}

// download is the transfer of one file. It continues a partial file, also one that an earlier process left.
type download struct {
	remoteFile
	name          string
	file          *os.File
	validatorPath string // has the ETag or date of the version that file is a prefix of
	progress      Progress

	size, totalSize int64
}

// downloadFile downloads remote to path, through path.part. The caller must hold a lock for path.
func (c *client) downloadFile(ctx context.Context, remote remoteFile, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path+".part", os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	d := &download{remoteFile: remote, name: filepath.Base(path), file: file, validatorPath: path + ".validator", progress: c.progress}
	d.size, err = file.Seek(0, io.SeekEnd)
	// The retry limit applies only to attempts that make no progress, so a large file survives many interruptions.
	for previousSize := int64(-1); d.size > previousSize; {
		previousSize = d.size
		if err = c.get(ctx, remote.url, d.setRange, d.readResponse); err == nil || isPermanent(err) || ctx.Err() != nil {
			break
		}
	}
	if err = cmp.Or(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err == nil || d.size == 0 {
		os.Remove(file.Name())
		os.Remove(d.validatorPath)
	}
	return err
}

// setRange requests the rest of the file, provided that a changed file would be detected.
func (d *download) setRange(request *http.Request) error {
	request.Header.Del("Range")
	request.Header.Del("If-Range")
	validator, _ := os.ReadFile(d.validatorPath)
	if d.size > 0 && (len(validator) > 0 || d.md5 != "") {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", d.size))
		if len(validator) > 0 {
			request.Header.Set("If-Range", string(validator))
		}
	}
	return nil
}

// discardContent empties the partial file, so that the next attempt starts over, and returns cause.
func (d *download) discardContent(cause error) error {
	d.size = 0
	return cmp.Or(d.file.Truncate(0), cause)
}

func (d *download) readResponse(response *http.Response) error {
	if err := d.acceptHeader(response); err != nil {
		return err
	}
	d.progress(d.name, d.size, d.totalSize)
	if _, err := io.Copy(d, response.Body); err != nil {
		return err
	}
	if d.size < d.totalSize {
		return fmt.Errorf("the transfer ended after %d of %d bytes", d.size, d.totalSize)
	}
	return d.verifyChecksum()
}

// acceptHeader sets the offset at which the response's body belongs, and the total size.
func (d *download) acceptHeader(response *http.Response) error {
	switch contentRange := response.Header.Get("Content-Range"); response.StatusCode {
	case http.StatusOK:
		validator := response.Header.Get("ETag")
		if validator == "" || strings.HasPrefix(validator, "W/") { // If-Range accepts no weak ETag
			validator = response.Header.Get("Last-Modified")
		}
		if err := cmp.Or(d.discardContent(nil), os.WriteFile(d.validatorPath, []byte(validator), 0o666)); err != nil {
			return err
		}
		d.totalSize = response.ContentLength
	case http.StatusPartialContent:
		var first, last int64
		if _, err := fmt.Sscanf(contentRange, "bytes %d-%d/%d", &first, &last, &d.totalSize); err != nil || first != d.size {
			return d.discardContent(fmt.Errorf("the server sent the range %q; expected one from byte %d", contentRange, d.size))
		}
	case http.StatusRequestedRangeNotSatisfiable:
		return d.discardContent(fmt.Errorf("the server rejected the range from byte %d", d.size))
	default:
		return newStatusError(response)
	}
	switch expectedSize := d.remoteFile.size; {
	case max(d.totalSize, expectedSize) > d.maxSize:
		return newSizeLimitError(d.maxSize)
	case expectedSize > 0 && d.totalSize >= 0 && d.totalSize != expectedSize:
		return d.discardContent(permanentError{fmt.Errorf("the server sends %d bytes, and the published size is %d", d.totalSize, expectedSize)})
	case expectedSize > 0:
		d.totalSize = expectedSize
	}
	return nil
}

// Write appends to the partial file and reports progress.
func (d *download) Write(data []byte) (int, error) {
	limit := d.maxSize
	if d.totalSize >= 0 {
		limit = d.totalSize
	}
	if d.size+int64(len(data)) > limit {
		return 0, d.discardContent(newSizeLimitError(limit))
	}
	count, err := d.file.WriteAt(data, d.size)
	d.size += int64(count)
	d.progress(d.name, d.size, d.totalSize)
	return count, err
}

func (d *download) verifyChecksum() error {
	if d.md5 == "" {
		return nil
	}
	hash := md5.New() // the only checksum that Bioconductor publishes
	if _, err := io.Copy(hash, io.NewSectionReader(d.file, 0, d.size)); err != nil {
		return err
	}
	if actual := hex.EncodeToString(hash.Sum(nil)); !strings.EqualFold(actual, d.md5) {
		return d.discardContent(fmt.Errorf("its MD5 checksum is %s, and the published one is %.32q", actual, d.md5))
	}
	return nil
}

// acquireLock waits until no other fetch that shares the cache works on name. The lock ends with the process at the latest.
func (f *fetcher) acquireLock(ctx context.Context, name string) (lock *flock.Flock, err error) {
	const pollInterval = 100 * time.Millisecond
	directory := filepath.Join(f.cacheDirectory, "locks")
	lock = flock.New(filepath.Join(directory, name), flock.SetPermissions(0o666))
	if err = os.MkdirAll(directory, 0o777); err == nil {
		_, err = lock.TryLockContext(ctx, pollInterval)
	}
	if err != nil && !errors.Is(err, ctx.Err()) {
		err = fmt.Errorf("cannot write to the cache (%w); set PSAA_CACHE to a writable directory", err)
	}
	return lock, err
}
