package hdfs

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"sync"

	"github.com/colinmarc/hdfs/v2"
)

// A file serves any number of reads at once. Each borrows a cursor, which has
// a DataNode connection of its own, and one that goes on where an earlier read
// ended keeps that connection.
type file struct {
	fsys     *fileSystem
	name     string
	info     fs.FileInfo // as opened
	position int64       // of Read

	mu   sync.Mutex
	idle []*cursor
}

type cursor struct {
	reader *hdfs.FileReader
	offset int64
}

func (f *file) Read(p []byte) (int, error) {
	n, err := f.ReadAt(p, f.position)
	f.position += int64(n)
	return n, err
}

func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	left := f.info.Size() - offset
	if left <= 0 {
		return 0, io.EOF
	}
	wanted := p[:min(int64(len(p)), left)]
	c, err := f.borrow(offset)
	if err != nil {
		return 0, err
	}
	n, err := c.readAt(wanted, offset)
	if err != nil { // a DataNode hangs up on a cursor that rests for minutes
		n, err = c.readAt(wanted, offset)
	}
	f.mu.Lock()
	f.idle = append(f.idle, c)
	f.mu.Unlock()
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, explain(err)
}

func (c *cursor) readAt(p []byte, offset int64) (int, error) {
	if offset != c.offset {
		if _, err := c.reader.Seek(offset, io.SeekStart); err != nil {
			return 0, err
		}
	}
	n, err := io.ReadFull(c.reader, p)
	c.offset = offset + int64(n)
	return n, err
}

func (f *file) borrow(offset int64) (*cursor, error) {
	if c := f.takeIdle(offset); c != nil {
		return c, nil
	}
	reader, err := f.fsys.client.Open(f.name)
	if err != nil {
		return nil, explain(err)
	}
	if !f.is(reader.Stat()) {
		return nil, errors.New("the file was replaced while it was being read")
	}
	return &cursor{reader: reader}, nil
}

// takeIdle prefers a cursor that is at offset already.
func (f *file) takeIdle(offset int64) *cursor {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.idle) == 0 {
		return nil
	}
	i := max(0, slices.IndexFunc(f.idle, func(c *cursor) bool { return c.offset == offset }))
	c := f.idle[i]
	f.idle = slices.Delete(f.idle, i, i+1)
	return c
}

func (f *file) is(info fs.FileInfo) bool {
	return status(info).GetFileId() == status(f.info).GetFileId()
}

// Stat describes the file that was opened, even if another has taken its name.
func (f *file) Stat() (fs.FileInfo, error) {
	info, err := f.fsys.Stat(f.name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !f.is(info) {
		return f.info, nil
	}
	return info, err
}

func (f *file) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var err error
	for _, c := range f.idle {
		err = errors.Join(err, c.reader.Close())
	}
	f.idle = nil
	return err
}
