package storage

import (
	"bufio"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/onesort/onesort/internal/codec"
)

const (
	aheadChunks    = 4
	aheadChunkSize = 256 << 10
	storedBuffer   = 32 << 10
)

// chunkPool spares a job of many small files from allocating for each.
var chunkPool = sync.Pool{New: func() any { return new([aheadChunkSize]byte) }}

// A readAhead reads and decodes on a goroutine of its own, a few chunks ahead
// of its caller.
type readAhead struct {
	in     Input
	source countingReader // belongs to the goroutine

	start   sync.Once
	chunks  chan textChunk
	quit    chan struct{}
	stopped chan struct{}

	current textChunk
	taken   int // bytes of current that have been read
}

// A textChunk is the text that the stored bytes between two offsets decode to.
type textChunk struct {
	buffer   *[aheadChunkSize]byte
	size     int
	from, to int64
	hasBOM   bool  // the input began with a byte-order mark
	err      error // what follows the text
}

func newReadAhead(in Input, stored io.Reader) *readAhead {
	return &readAhead{
		in:      in,
		source:  countingReader{reader: stored},
		chunks:  make(chan textChunk, aheadChunks-2), // each side holds one more
		quit:    make(chan struct{}),
		stopped: make(chan struct{}),
	}
}

func (a *readAhead) read(ctx context.Context, p []byte) (int, error) {
	if err := context.Cause(ctx); err != nil {
		return 0, err
	}
	a.start.Do(func() { go a.run() })
	for a.taken == a.current.size {
		if a.current.buffer != nil {
			chunkPool.Put(a.current.buffer)
			a.current.buffer = nil
		}
		if a.current.err != nil {
			return 0, a.current.err
		}
		select {
		case a.current = <-a.chunks:
			a.taken = 0
		case <-a.quit:
			return 0, named(a.in.Name, io.ErrClosedPipe)
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		}
	}
	n := copy(p, a.current.buffer[a.taken:a.current.size])
	a.taken += n
	return n, nil
}

func (a *readAhead) stored() int64 {
	c := a.current
	if c.size == 0 {
		return c.to
	}
	return c.from + (c.to-c.from)*int64(a.taken)/int64(c.size)
}

// stop returns a channel that is closed once the source is no longer in use.
func (a *readAhead) stop() <-chan struct{} {
	close(a.quit)
	a.start.Do(func() { close(a.stopped) })
	return a.stopped
}

func (a *readAhead) run() {
	defer close(a.stopped)
	stored := bufio.NewReaderSize(&a.source, storedBuffer)
	text, err := a.in.format.decompress(stored, a.in.Memory)
	if err != nil {
		a.send(textChunk{err: named(a.in.Name, a.explain(err))})
		return
	}
	text = explainingReader{text, a.explain}
	var c textChunk
	if !a.in.Verbatim {
		if text, c.hasBOM, err = codec.Text(text); err != nil {
			a.send(textChunk{err: named(a.in.Name, err)})
			return
		}
	}

	for c.err == nil {
		c = textChunk{buffer: chunkPool.Get().(*[aheadChunkSize]byte), from: c.to, hasBOM: c.hasBOM}
		for c.size < aheadChunkSize && c.err == nil {
			var n int
			n, c.err = text.Read(c.buffer[c.size:])
			c.size += n
			if a.in.Size < 0 && !a.in.Compressed {
				break // a pipe may have no more for a long time
			}
		}
		if c.err != io.EOF { //nolint:errorlint // only a bare EOF is a clean end
			c.err = named(a.in.Name, c.err)
		}
		c.to = a.source.count - int64(stored.Buffered())
		if !a.send(c) {
			return
		}
	}
}

func (a *readAhead) send(c textChunk) bool {
	select {
	case a.chunks <- c:
		return true
	case <-a.quit:
		return false
	}
}

// explain tells a failure to read the stored bytes from a failure to decode them.
func (a *readAhead) explain(err error) error {
	if a.source.err != nil {
		return a.source.err
	}
	if err == nil || err == io.EOF { //nolint:errorlint // only a bare EOF is a clean end
		return err
	}
	return a.in.format.explain(err, a.in.Memory)
}

type explainingReader struct {
	reader  io.Reader
	explain func(error) error
}

func (r explainingReader) Read(p []byte) (int, error) {
	n, err := r.reader.Read(p)
	if err != nil {
		err = r.explain(err)
	}
	return n, err
}

// A countingReader remembers how much it has read, and any failure.
type countingReader struct {
	reader io.Reader
	count  int64
	err    error
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.reader.Read(p)
	r.count += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}
