package hdfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sort"
	"sync/atomic"
	"time"

	"github.com/onesort/onesort/job/hdfs/internal/pb"
	"github.com/onesort/onesort/job/hdfs/internal/rpc"
	"github.com/onesort/onesort/job/hdfs/internal/transfer"
	"github.com/onesort/onesort/job/storage"
)

// readRounds is how often every replica of a block is tried. Between rounds the
// NameNode is asked again, as replicas move and their tokens expire.
const readRounds = 3

var errReplaced = errors.New("the file was replaced while it was being read")

// A file is open for reading. Each ReadAt asks the DataNodes for just its own
// bytes, while Read keeps a stream open to the end of the block.
type file struct {
	fileSystem
	name   string
	info   fileInfo // as opened
	blocks atomic.Pointer[[]transfer.Block]
	cursor cursor // of Read
}

func (f fileSystem) Open(name string) (storage.File, error) {
	info, err := f.stat(name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, errors.New("is a folder")
	}
	if err := info.checkLayout(); err != nil {
		return nil, err
	}
	opened := &file{fileSystem: f, name: name, info: info}
	opened.cursor = cursor{file: opened, end: info.Size()}
	if err := opened.locate(); err != nil {
		return nil, err
	}
	return opened, nil
}

// locate asks where the file's blocks are.
func (f *file) locate() error {
	response, err := f.call("getBlockLocations", about(f.name).AddInt(2, 0).AddInt(3, f.info.Size()))
	if err != nil {
		return err
	}
	located := response.Get(1) // LocatedBlocksProto
	if located.Bool(3) {
		// Its length is not known, and its last row may be only half there.
		return errors.New(`the file is still open for writing; wait for its writer or, if that has died, run "hdfs debug recoverLease -path" on it`)
	}
	var blocks []transfer.Block
	var size int64
	for _, m := range located.All(2) {
		b := transfer.ParseBlock(m)
		if b.Offset != size {
			return pb.ErrMalformed
		}
		blocks, size = append(blocks, b), size+b.Size()
	}
	same := func(a, b transfer.Block) bool { return a.Number() == b.Number() }
	if earlier := f.blocks.Load(); size != f.info.Size() || earlier != nil && !slices.EqualFunc(*earlier, blocks, same) {
		return errReplaced
	}
	f.blocks.Store(&blocks)
	return nil
}

func (f *file) Read(p []byte) (int, error) { return f.cursor.Read(p) }

func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	c := cursor{file: f, offset: offset, end: min(offset+int64(len(p)), f.info.Size())}
	defer c.disconnect()
	n, err := io.ReadFull(&c, p)
	if err == io.ErrUnexpectedEOF { //nolint:errorlint // only ReadFull's own means the end of the file
		err = io.EOF
	}
	return n, err
}

// Stat describes the file that was opened, even if another has taken its name.
func (f *file) Stat() (fs.FileInfo, error) {
	info, err := f.stat(f.name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.id() != f.info.id() {
		return f.info, nil
	}
	return info, err
}

func (f *file) Close() error {
	f.cursor.disconnect()
	return nil
}

// A cursor reads a range of a file, from one replica after another.
type cursor struct {
	*file
	offset, end int64

	stream  *transfer.Reader // nil between blocks, and after a failure
	replica transfer.Replica // that stream reads
}

func (c *cursor) Read(p []byte) (int, error) {
	if c.offset >= c.end {
		return 0, io.EOF
	}
	if len(p) == 0 {
		return 0, nil
	}
	var cause error
	for round := 1; ; round++ {
		blocks := *c.blocks.Load()
		b := blocks[sort.Search(len(blocks), func(i int) bool { return blocks[i].Offset > c.offset })-1]
		if c.stream != nil {
			if n, err := c.readStream(b, p); err == nil {
				return n, nil
			}
		}
		for _, c.replica = range slices.SortedStableFunc(slices.Values(b.Replicas), c.dataNodes.ByHealth) {
			if err := context.Cause(c.ctx); err != nil {
				return 0, err
			}
			stream, err := c.dataNodes.Read(c.ctx, b, c.replica, c.offset-b.Offset, min(c.end-b.Offset, b.Size()))
			if err == nil {
				c.stream = stream
				var n int
				if n, err = c.readStream(b, p); err == nil {
					return n, nil
				}
			}
			c.dataNodes.NoteFailure(c.replica)
			// As text, so that no cause can pass for the end of the file.
			cause = fmt.Errorf("the DataNode at %s: %s", c.replica.Address(c.dataNodes.UseHostNames), err.Error())
		}

		if round == readRounds {
			return 0, fmt.Errorf("no replica can give the bytes at %d: %w", c.offset, cmp.Or(cause, errors.New("the block is missing")))
		}
		if err := rpc.Sleep(c.ctx, time.Duration(round*round)*c.nameNode.ShortestPause); err != nil {
			return 0, err
		}
		if err := c.locate(); err != nil {
			return 0, err
		}
	}
}

// readStream gives bytes or an error, never both.
func (c *cursor) readStream(b transfer.Block, p []byte) (int, error) {
	n, err := c.stream.Read(p)
	c.offset += int64(n)
	if err != nil || c.offset == min(c.end, b.Offset+b.Size()) {
		c.disconnect()
	}
	return n, err
}

func (c *cursor) disconnect() {
	if c.stream != nil {
		c.stream.Close()
		c.stream = nil
	}
}
