package storage

import (
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/tempfile"
)

// OS is the operating system's file system. Its methods are those of [Disk].
type OS struct{}

func (OS) ReadDir(name string) ([]fs.DirEntry, error)      { return os.ReadDir(name) }
func (OS) Rename(from, to string) error                    { return os.Rename(from, to) }
func (OS) Remove(name string) error                        { return os.Remove(name) }
func (OS) Stat(name string) (fs.FileInfo, error)           { return os.Stat(name) }
func (OS) Open(name string) (File, error)                  { return os.Open(name) }
func (OS) CreateTemp(dir string) (engines.TempFile, error) { return tempfile.Create(dir) }

func (OS) ScanDir(name string) iter.Seq2[fs.DirEntry, error] {
	const batch = 1024
	return func(yield func(fs.DirEntry, error) bool) {
		dir, err := os.Open(name)
		if err != nil {
			yield(nil, err)
			return
		}
		defer dir.Close()
		for more := true; more; {
			entries, err := dir.ReadDir(batch)
			if more = len(entries) == batch; !more {
				dir.Close() // so that a walk of a deep tree holds few descriptors
			}
			if errors.Is(err, io.EOF) || !yieldEntries(yield, entries, err) {
				return
			}
		}
	}
}

func (OS) Create(name string, like fs.FileInfo) (NewFile, error) {
	f, err := createLike(name, os.O_CREATE|os.O_EXCL, parent(name), like)
	if err != nil {
		return nil, err
	}
	return newLocalFile(f), nil
}

// createLike opens the file for reading too, without which it could not be mapped.
func createLike(name string, flag int, dir string, like fs.FileInfo) (*os.File, error) {
	if like == nil {
		return os.OpenFile(name, os.O_RDWR|flag, 0o666)
	}
	f, err := os.OpenFile(name, os.O_RDWR|flag, like.Mode().Perm()&0o700)
	if err == nil {
		copyAccess(f, dir, like)
	}
	return f, err
}

func (OS) Mkdir(name string, like fs.FileInfo) error {
	if like == nil {
		return os.Mkdir(name, 0o777)
	}
	if err := os.Mkdir(name, 0o700); err != nil {
		return err
	}
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	copyAccess(f, parent(name), like)
	return f.Close()
}

func (o OS) Resolve(name string) (string, error) {
	if !filepath.IsAbs(name) && filepath.VolumeName(name) == "" && !strings.HasPrefix(name, "/") {
		dir, err := os.Getwd()
		if err != nil {
			return "", err
		}
		name = join(dir, name)
	}
	resolved, err := filepath.EvalSymlinks(name)
	if !errors.Is(err, fs.ErrNotExist) {
		return filepath.ToSlash(resolved), err
	}

	// The name is new, or is a link to a name that is.
	dir, base := filepath.Split(strings.TrimRight(name, "/"))
	if base == "" || base == ".." {
		return "", err
	}
	if dir, err = o.Resolve(dir); err != nil {
		return "", err
	}
	target, err := os.Readlink(join(dir, base))
	if err != nil {
		return join(dir, base), nil
	}
	if !filepath.IsAbs(target) {
		target = join(dir, target)
	}
	return o.Resolve(target)
}
