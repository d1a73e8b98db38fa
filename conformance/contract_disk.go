package conformance

import (
	"os"
	"sync/atomic"

	"github.com/onesort/onesort/engines"
)

// A disk makes an engine's spill files, counts those still open, and can fail
// one operation.
type disk struct {
	failing string // "create", "write" or "read"
	left    atomic.Int64
	failed  atomic.Bool
	open    atomic.Int64
}

// failAt makes the nth operation of a kind fail with errInjected.
func (d *disk) failAt(kind string, n int64) {
	d.failing = kind
	d.left.Store(n)
}

func (d *disk) attempt(kind string) error {
	if kind != d.failing || d.left.Add(-1) != 0 {
		return nil
	}
	d.failed.Store(true)
	return errInjected
}

func (d *disk) create(dir string) (engines.TempFile, error) {
	if err := d.attempt("create"); err != nil {
		return nil, err
	}
	f, err := os.CreateTemp(dir, "spill")
	if err != nil {
		return nil, err
	}
	d.open.Add(1)
	return spillFile{d, f}, nil
}

type spillFile struct {
	disk *disk
	file *os.File
}

func (f spillFile) ReadAt(p []byte, offset int64) (int, error) {
	if err := f.disk.attempt("read"); err != nil {
		return 0, err
	}
	return f.file.ReadAt(p, offset)
}

func (f spillFile) WriteAt(p []byte, offset int64) (int, error) {
	if err := f.disk.attempt("write"); err != nil {
		return 0, err
	}
	return f.file.WriteAt(p, offset)
}

// Discard takes the hint at its word, so an engine that reads the range again
// finds zeros.
func (f spillFile) Discard(offset, length int64) {
	_, _ = f.file.WriteAt(make([]byte, length), offset) // a hint cannot fail
}

func (f spillFile) Close() error {
	if err := f.file.Close(); err != nil {
		return err
	}
	f.disk.open.Add(-1)
	return os.Remove(f.file.Name())
}
