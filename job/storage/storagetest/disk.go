// Package storagetest checks a [storage.FS], and makes the local one fail on cue.
package storagetest

import (
	"errors"
	"io"
	"io/fs"
	"iter"
	"sync/atomic"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job/storage"
)

// A Disk is the operating system's file system with a hook before every
// operation, on names and on open files alike.
type Disk struct {
	// Before hears of each operation, on any goroutine. If it returns an
	// error, the operation fails with that. A failed close still closes.
	Before func(op, name string) error

	// Basic takes away unnamed files and atomic swaps, which only Linux has.
	Basic bool

	// Free, if positive, is the free space in every folder.
	Free int64

	os   storage.OS
	open atomic.Int64
}

// OpenFiles returns the number of files that have been opened and not closed.
func (d *Disk) OpenFiles() int64 { return d.open.Load() }

func (d *Disk) before(op, name string) error {
	if d.Before == nil {
		return nil
	}
	return d.Before(op, name)
}

func (d *Disk) do(op, name string, operation func() error) error {
	if err := d.before(op, name); err != nil {
		return err
	}
	return operation()
}

func get[T any](d *Disk, op, name string, operation func(string) (T, error)) (result T, err error) {
	if err := d.before(op, name); err != nil {
		return result, err
	}
	return operation(name)
}

func (d *Disk) Stat(name string) (fs.FileInfo, error) { return get(d, "stat", name, d.os.Stat) }
func (d *Disk) Resolve(name string) (string, error)   { return get(d, "resolve", name, d.os.Resolve) }

func (d *Disk) ReadDir(name string) ([]fs.DirEntry, error) {
	return get(d, "readdir", name, d.os.ReadDir)
}

func (d *Disk) ScanDir(name string) iter.Seq2[fs.DirEntry, error] {
	if err := d.before("readdir", name); err != nil {
		return func(yield func(fs.DirEntry, error) bool) { yield(nil, err) }
	}
	return d.os.ScanDir(name)
}

func (d *Disk) CheckReplace(name string) error {
	return d.do("access", name, func() error { return d.os.CheckReplace(name) })
}

func (d *Disk) FreeSpace(dir string) (int64, error) {
	if d.Free > 0 {
		return d.Free, nil
	}
	return get(d, "statfs", dir, d.os.FreeSpace)
}

func (d *Disk) Mkdir(name string, like fs.FileInfo) error {
	return d.do("mkdir", name, func() error { return d.os.Mkdir(name, like) })
}

func (d *Disk) Rename(from, to string) error {
	return d.do("rename", to, func() error { return d.os.Rename(from, to) })
}

func (d *Disk) Exchange(a, b string) error {
	if d.Basic {
		return errors.ErrUnsupported
	}
	return d.do("exchange", b, func() error { return d.os.Exchange(a, b) })
}

func (d *Disk) Remove(name string) error {
	return d.do("remove", name, func() error { return d.os.Remove(name) })
}

func (d *Disk) SyncDir(name string) error {
	return d.do("syncdir", name, func() error { return d.os.SyncDir(name) })
}

func (d *Disk) Open(name string) (storage.File, error) {
	return openFile(d, "input", name, d.os.Open)
}

func (d *Disk) OpenDevice(name string) (io.WriteCloser, error) {
	return openFile(d, "output", name, d.os.OpenDevice)
}

func (d *Disk) CreateTemp(dir string) (engines.TempFile, error) {
	return openFile(d, "spill", dir, d.os.CreateTemp)
}

func (d *Disk) Create(name string, like fs.FileInfo) (storage.NewFile, error) {
	return openFile(d, "output", name, func(string) (storage.NewFile, error) { return d.os.Create(name, like) })
}

func (d *Disk) CreateUnnamed(dir string, like fs.FileInfo) (storage.UnnamedFile, error) {
	if d.Basic {
		return nil, errors.ErrUnsupported
	}
	return openFile(d, "output", dir, func(string) (storage.UnnamedFile, error) { return d.os.CreateUnnamed(dir, like) })
}

// openFile wraps any kind of file. Its operations are named after its role, as
// in "open input", "write spill" and "sync output".
func openFile[F io.Closer](d *Disk, role, name string, open func(string) (F, error)) (F, error) {
	inner, err := get(d, "open "+role, name, open)
	if err != nil {
		return inner, err
	}
	d.open.Add(1)
	return any(&file{disk: d, role: role, name: name, inner: inner}).(F), nil
}

// A file has the methods of every kind; its interface hides those that inner lacks.
type file struct {
	disk       *Disk
	role, name string
	inner      io.Closer
	closed     atomic.Bool
}

func on[T any](f *file, op string, operation func() (T, error)) (T, error) {
	return get(f.disk, op+" "+f.role, f.name, func(string) (T, error) { return operation() })
}

func (f *file) Read(p []byte) (int, error) {
	return on(f, "read", func() (int, error) { return f.inner.(io.Reader).Read(p) })
}

func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	return on(f, "read", func() (int, error) { return f.inner.(io.ReaderAt).ReadAt(p, offset) })
}

func (f *file) Write(p []byte) (int, error) {
	return on(f, "write", func() (int, error) { return f.inner.(io.Writer).Write(p) })
}

func (f *file) WriteAt(p []byte, offset int64) (int, error) {
	return on(f, "write", func() (int, error) { return f.inner.(io.WriterAt).WriteAt(p, offset) })
}

func (f *file) Stat() (fs.FileInfo, error) { return on(f, "stat", f.inner.(storage.File).Stat) }

func (f *file) Sync() error {
	return f.disk.do("sync "+f.role, f.name, f.inner.(storage.NewFile).Sync)
}

func (f *file) Link(name string) error {
	return f.disk.do("link", name, func() error { return f.inner.(storage.UnnamedFile).Link(name) })
}

func (f *file) Discard(offset, length int64) { f.inner.(engines.TempFile).Discard(offset, length) }

func (f *file) Close() error {
	if !f.closed.Swap(true) {
		f.disk.open.Add(-1)
	}
	return errors.Join(f.disk.before("close "+f.role, f.name), f.inner.Close())
}
