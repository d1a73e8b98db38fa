// Package tempfile makes scratch files that cannot outlive the process.
package tempfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/onesort/onesort/engines"
)

// Create makes a file in dir, or in [DefaultDir] if dir is empty. Only this
// user can read it, and the system deletes it when it is closed or the process
// ends, however that happens. Its errors name the folder.
func Create(dir string) (engines.TempFile, error) {
	if dir == "" {
		dir = DefaultDir()
	}
	f, err := create(dir)
	if err != nil {
		return nil, inFolder(dir, err)
	}
	return &file{f, dir}, nil
}

// DefaultDir returns the system's folder for temporary files or, if that one
// is held in memory, where spilling would save nothing, one that is on disk.
func DefaultDir() string {
	cache, _ := os.UserCacheDir() // empty if there is none
	return firstOnDisk(os.TempDir(), "/var/tmp", cache, ".")
}

// firstOnDisk falls back on the preferred folder if no other will do.
func firstOnDisk(preferred string, others ...string) string {
	if inMemory(preferred) {
		for _, dir := range others {
			if writable(dir) && !inMemory(dir) {
				return dir
			}
		}
	}
	return preferred
}

type file struct {
	file *os.File
	dir  string
}

func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	return n, inFolder(f.dir, err)
}

func (f *file) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.file.WriteAt(p, offset)
	return n, inFolder(f.dir, err)
}

func (f *file) Discard(offset, length int64) { punchHole(f.file, offset, length) }

func (f *file) Close() error { return inFolder(f.dir, f.file.Close()) }

// inFolder names the folder in place of the file, which has no name that would
// mean anything to a user. It leaves nil and io.EOF as they are.
func inFolder(dir string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s temporary file in %s: %w", e.Op, dir, e.Err)
	}
	return err
}
