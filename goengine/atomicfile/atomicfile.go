// Package atomicfile writes files atomically: through a temporary file that is renamed over the target.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Write sets the content of path to what writeContent writes. If writeContent fails, the disk is full or the
// process is killed, an existing file is unchanged. A stream (see IsStream) is written in place and never truncated.
func Write(path string, writeContent func(io.Writer) error) error {
	target := resolveTarget(path)
	if target.isStream {
		stream, err := target.openStream()
		if err != nil {
			return wrapWriteError(path, err)
		}
		return errors.Join(writeBuffered(path, stream, writeContent), stream.Close())
	}
	pending, err := createPending(target.path)
	if err != nil {
		return wrapWriteError(path, err)
	}
	defer pending.discard()
	if err := writeBuffered(path, pending, writeContent); err != nil {
		return err
	}
	return wrapWriteError(path, pending.commit())
}

// WriteBytes is Write for content in memory.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// IsStream reports whether path names a device, a pipe or an open file descriptor such as /dev/stdout.
func IsStream(path string) bool { return resolveTarget(path).isStream }

// CheckWritable returns the error that Write would return on creating its temporary file for path.
func CheckWritable(path string) error {
	target := resolveTarget(path)
	if target.isStream {
		return nil
	}
	pending, err := createPending(target.path)
	if err == nil {
		pending.discard()
	}
	return wrapWriteError(path, err)
}

func writeBuffered(path string, file io.Writer, writeContent func(io.Writer) error) error {
	w := bufio.NewWriterSize(file, 1<<16)
	contentErr := writeContent(w)
	// bufio.Writer retains its first error, which distinguishes a failed write from a failure of writeContent.
	if err := w.Flush(); err != nil {
		return wrapWriteError(path, err)
	}
	return contentErr
}

// wrapWriteError replaces the temporary file's name in err with path.
func wrapWriteError(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
