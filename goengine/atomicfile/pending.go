package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// pendingFile is a temporary file in the directory of the file that it will replace.
type pendingFile struct {
	*os.File
	targetPath string
}

var (
	pendingMutex sync.Mutex
	pendingFiles = map[*pendingFile]struct{}{}
)

// AbortAll removes the temporary file of every Write in progress, and blocks those and all later calls.
// It is for a process that is about to exit without running its deferred functions.
func AbortAll() {
	pendingMutex.Lock() // never unlocked
	for pending := range pendingFiles {
		pending.remove()
	}
}

// createPending gives the file the permissions of targetPath or, if that does not exist, those of the umask.
func createPending(targetPath string) (*pendingFile, error) {
	permissions := fs.FileMode(0o666)
	existing, statErr := os.Stat(targetPath)
	if statErr == nil {
		permissions = existing.Mode().Perm()
	}
	pendingMutex.Lock()
	defer pendingMutex.Unlock()
	directory, _ := filepath.Split(targetPath)
	file, err := os.OpenFile(directory+".psaa-"+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
	if err != nil {
		return nil, err
	}
	if statErr == nil {
		_ = file.Chmod(permissions) // restores the bits that the umask cleared; FAT and SMB do not support it
	}
	pending := &pendingFile{file, targetPath}
	pendingFiles[pending] = struct{}{}
	return pending, nil
}

func (p *pendingFile) commit() error {
	if err := errors.Join(p.Sync(), p.Close()); err != nil {
		return err
	}
	return os.Rename(p.Name(), p.targetPath)
}

// discard has no effect on the target after commit.
func (p *pendingFile) discard() {
	pendingMutex.Lock()
	defer pendingMutex.Unlock()
	p.remove()
	delete(pendingFiles, p)
}

func (p *pendingFile) remove() {
	_ = p.Close() // Windows cannot remove an open file
	_ = os.Remove(p.Name())
}
