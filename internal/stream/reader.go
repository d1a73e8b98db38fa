// Package stream moves reading and writing to goroutines of their own, so that
// they overlap a job's other work, and so that a job can end while they block.
package stream

import (
	"context"
	"io"
	"sync"

	"github.com/onesort/onesort/internal/codec"
)

const (
	readChunks = 4
	// ReadMemory is what a Reader holds besides its decoder, if it may.
	ReadMemory = 1 << 20
)

// chunkPool spares a job of many small files from allocating for each.
var chunkPool sync.Pool

func newChunk(size int) *[]byte {
	if buffer, ok := chunkPool.Get().(*[]byte); ok && len(*buffer) == size {
		return buffer
	}
	return new(make([]byte, size))
}

// ReadOptions say how stored bytes become text.
type ReadOptions struct {
	Decoders *codec.Cache
	Format   codec.Format
	Window   int64 // the largest that zstd data may have; 0 for any
	Memory   int   // for chunks of text
	Verbatim bool  // only decompress, without [codec.Text]
}

// A Reader reads and decodes a few chunks ahead of its caller.
type Reader struct {
	ctx     context.Context
	start   func() // starts the goroutine; nil once it has been called
	chunks  chan textChunk
	quit    chan struct{}
	stopped chan struct{}

	current textChunk
	taken   int // bytes of current that have been read
}

// A textChunk is the text that the stored bytes between two offsets decode to.
type textChunk struct {
	buffer   *[]byte
	size     int
	from, to int64
	hasBOM   bool  // the input began with a byte-order mark
	err      error // what follows the text
}

// NewReader returns a Reader of source, which must be stopped. Once ctx ends,
// reads fail, even those that are waiting on a pipe.
func NewReader(ctx context.Context, source io.Reader, opts ReadOptions) *Reader {
	r := &Reader{
		ctx:     ctx,
		chunks:  make(chan textChunk, readChunks-2), // each side holds one more
		quit:    make(chan struct{}),
		stopped: make(chan struct{}),
	}
	r.start = func() { go r.run(source, opts) }
	return r
}

func (r *Reader) Read(p []byte) (int, error) {
	if err := context.Cause(r.ctx); err != nil {
		return 0, err
	}
	if r.start != nil {
		r.start()
		r.start = nil
	}
	for r.taken == r.current.size {
		if r.current.buffer != nil {
			chunkPool.Put(r.current.buffer)
			r.current.buffer = nil
		}
		if r.current.err != nil {
			return 0, r.current.err
		}
		select {
		case r.current = <-r.chunks:
			r.taken = 0
		case <-r.quit:
			return 0, io.ErrClosedPipe
		case <-r.ctx.Done():
			return 0, context.Cause(r.ctx)
		}
	}
	n := copy(p, (*r.current.buffer)[r.taken:r.current.size])
	r.taken += n
	return n, nil
}

// HasBOM reports whether the text had a byte-order mark, once Read has returned.
func (r *Reader) HasBOM() bool { return r.current.hasBOM }

// Stored estimates how many stored bytes lie behind the text that Read has returned.
func (r *Reader) Stored() int64 {
	c := r.current
	if c.size == 0 {
		return c.to
	}
	return c.from + (c.to-c.from)*int64(r.taken)/int64(c.size)
}

// Stop returns a channel that is closed once the source is no longer in use.
func (r *Reader) Stop() <-chan struct{} {
	close(r.quit)
	if r.start != nil {
		r.start = nil
		close(r.stopped)
	}
	return r.stopped
}

func (r *Reader) run(source io.Reader, opts ReadOptions) {
	defer close(r.stopped)
	decoder := opts.Decoders.Decoder(source, opts.Format, opts.Window)
	defer opts.Decoders.Put(decoder)
	var c textChunk
	text := io.Reader(decoder)
	if !opts.Verbatim {
		text, c.hasBOM, c.err = codec.Text(decoder)
	}
	for {
		c.buffer, c.size, c.from = newChunk(opts.Memory/readChunks), 0, c.to
		for c.size < len(*c.buffer) && c.err == nil {
			var n int
			n, c.err = text.Read((*c.buffer)[c.size:])
			c.size += n
			if opts.Format == codec.Plain && n > 0 {
				break // a pipe may have no more for a long time
			}
		}
		c.to = decoder.Offset()
		select {
		case r.chunks <- c:
		case <-r.quit:
			return
		}
		if c.err != nil {
			return
		}
	}
}
