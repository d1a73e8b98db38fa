package storage

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"path"

	"github.com/onesort/onesort/engines"
)

// An FS is the little that a job needs of a file system. Names are paths with
// forward slashes. An error for a missing file matches [fs.ErrNotExist]. An FS
// is safe for concurrent use.
type FS interface {
	// Stat describes a file, following symbolic links.
	Stat(name string) (fs.FileInfo, error)

	// ReadDir lists a folder in any order.
	ReadDir(name string) ([]fs.DirEntry, error)

	Open(name string) (File, error)

	// Create and Mkdir make a new file or folder. They fail if it exists or
	// its parent does not. It takes the permissions of like, which Stat gave
	// for a file in the same folder, or the default ones if like is nil.
	Create(name string, like fs.FileInfo) (NewFile, error)
	Mkdir(name string, like fs.FileInfo) error

	// Rename moves a file or folder atomically, replacing any file at to.
	Rename(from, to string) error

	// Remove deletes a file or an empty folder.
	Remove(name string) error
}

// A File is open for reading. ReadAt is safe for concurrent use, and does not
// move the position of Read.
type File interface {
	io.ReadCloser
	io.ReaderAt

	// Stat describes the file as it is now, not as it was when opened.
	Stat() (fs.FileInfo, error)
}

// A NewFile is open for writing. What was written is durable once Sync and
// then Close have succeeded.
type NewFile interface {
	io.WriteCloser
	Sync() error
}

// A Disk is an FS with the further abilities of a local one. CreateUnnamed,
// Exchange and FreeSpace may fail with [errors.ErrUnsupported].
type Disk interface {
	FS

	// ScanDir is ReadDir for a folder that may be too large to hold in memory.
	// It stops after an error. An FS that is no Disk may have this method too.
	ScanDir(name string) iter.Seq2[fs.DirEntry, error]
	// CheckReplace refuses a file or folder that a rename cannot replace, or
	// should not because the user may not write it.
	CheckReplace(name string) error
	// Resolve returns an absolute name free of symbolic links. The file and
	// its folders need not exist.
	Resolve(name string) (string, error)

	// OpenDevice opens a device, a FIFO or a name such as /dev/stdout for writing.
	OpenDevice(name string) (io.WriteCloser, error)

	// CreateUnnamed makes a file in dir that vanishes unless it is linked.
	CreateUnnamed(dir string, like fs.FileInfo) (UnnamedFile, error)

	// Exchange swaps two files or folders atomically.
	Exchange(a, b string) error

	// SyncDir makes a folder's entries durable.
	SyncDir(name string) error

	CreateTemp(dir string) (engines.TempFile, error)
	FreeSpace(dir string) (int64, error)
}

// An UnnamedFile is a NewFile that no folder lists yet.
type UnnamedFile interface {
	NewFile

	// Link gives the open file a name that is not in use.
	Link(name string) error
}

// asDisk lets the code above treat every file system alike.
func asDisk(fsys FS) Disk {
	if disk, ok := fsys.(Disk); ok {
		return disk
	}
	return plainFS{fsys}
}

// plainFS is a Disk with none of the further abilities.
type plainFS struct{ FS }

func (plainFS) Resolve(name string) (string, error)         { return path.Clean(name), nil }
func (plainFS) OpenDevice(string) (io.WriteCloser, error)   { return nil, errors.ErrUnsupported }
func (plainFS) Exchange(_, _ string) error                  { return errors.ErrUnsupported }
func (plainFS) SyncDir(string) error                        { return nil }
func (plainFS) CreateTemp(string) (engines.TempFile, error) { return nil, errors.ErrUnsupported }
func (plainFS) FreeSpace(string) (int64, error)             { return 0, errors.ErrUnsupported }

func (plainFS) CreateUnnamed(string, fs.FileInfo) (UnnamedFile, error) {
	return nil, errors.ErrUnsupported
}

func (p plainFS) ScanDir(name string) iter.Seq2[fs.DirEntry, error] {
	if scanner, ok := p.FS.(interface {
		ScanDir(string) iter.Seq2[fs.DirEntry, error]
	}); ok {
		return scanner.ScanDir(name)
	}
	return func(yield func(fs.DirEntry, error) bool) {
		entries, err := p.ReadDir(name)
		yieldEntries(yield, entries, err)
	}
}

// yieldEntries reports whether the scan may go on.
func yieldEntries(yield func(fs.DirEntry, error) bool, entries []fs.DirEntry, err error) bool {
	if err != nil {
		yield(nil, err)
		return false
	}
	for _, entry := range entries {
		if !yield(entry, nil) {
			return false
		}
	}
	return true
}

var errReadOnly = fmt.Errorf("will not be replaced, as you may not write it: %w", fs.ErrPermission)

func (p plainFS) CheckReplace(name string) error {
	info, err := p.Stat(name)
	if err == nil && info.Mode()&0o222 == 0 {
		return errReadOnly
	}
	return err
}
