package dataset

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dgryski/go-farm"
)

// Content identifies what a file or a folder holds.
type Content struct {
	Bytes       int64  `json:"bytes"`
	Fingerprint string `json:"fingerprint"`
}

// FarmHash has no streaming form, so each chunk is hashed together with the
// fingerprint so far. Results files store the outcome: these cannot change.
const (
	chunkBytes       = 256 << 10
	fingerprintBytes = 16
)

// Read reads all of a file or folder, which leaves it in the page cache. The
// names within a folder are part of its fingerprint.
func Read(ctx context.Context, path string) (Content, error) {
	var d Digest
	err := EachFile(path, os.O_RDONLY, func(name string, file *os.File) error { return d.Add(ctx, name, file) })
	return d.Content(), err
}

// A Digest takes the fingerprint of one file after another.
type Digest struct {
	size int64
	buf  [fingerprintBytes + chunkBytes]byte // the fingerprint so far, and a chunk
}

// Add reads a file to its end.
func (d *Digest) Add(ctx context.Context, name string, file io.Reader) error {
	chunk := d.buf[fingerprintBytes:]
	d.absorb(copy(chunk, name))
	for ctx.Err() == nil {
		n, err := io.ReadFull(file, chunk)
		d.absorb(n)
		d.size += int64(n)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (d *Digest) absorb(n int) {
	low, high := farm.Fingerprint128(d.buf[:fingerprintBytes+n])
	binary.BigEndian.PutUint64(d.buf[:], high)
	binary.BigEndian.PutUint64(d.buf[8:], low)
}

// Content identifies all that was added.
func (d *Digest) Content() Content {
	return Content{d.size, hex.EncodeToString(d.buf[:fingerprintBytes])}
}

// EachFile opens the file at path, or each file under it in lexical order, with
// the given flag, and calls f with it and its name within path.
func EachFile(path string, flag int, f func(name string, file *os.File) error) error {
	root, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name, err := filepath.Rel(root, path)
		if err != nil {
			return err
		}
		file, err := os.OpenFile(path, flag, 0)
		if err != nil {
			return err
		}
		return errors.Join(f(filepath.ToSlash(name), file), file.Close())
	})
}

// Sync waits until the file at path, or each file under it, is on disk.
func Sync(path string) error {
	return EachFile(path, os.O_WRONLY, func(_ string, file *os.File) error { return file.Sync() })
}
