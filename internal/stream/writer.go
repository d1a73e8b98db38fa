package stream

import (
	"context"
	"errors"
	"io"

	"github.com/onesort/onesort/internal/mem"
)

// A Writer takes writes for the price of a copy. It gathers them in chunks,
// which a goroutine writes out in order while the caller goes on. Chunks to be
// compressed each get a goroutine for that first.
//
// A [MemoryFile] has no wait to overlap, so plain text goes there on the
// caller's goroutine, and a large write goes without the copy.
type Writer struct {
	ctx     context.Context // ends with the first failure
	fail    context.CancelCauseFunc
	buffers *Buffers
	inline  MemoryFile // nil unless the caller's goroutine writes
	current *chunk
	empty   bool // no chunk has been sent
	queue   chan *chunk
	closed  bool
	stopped chan struct{} // closed when the destination is no longer in use
}

// A MemoryFile is a destination that never waits for a device.
type MemoryFile interface {
	io.Writer

	// UseHugePages lets it hold a huge page of the process's memory at a time.
	UseHugePages()
}

// largeWrite is worth a system call of its own.
const largeWrite = 32 << 10

// ErrFinished is the error of a Writer that has been stopped.
var ErrFinished = errors.New("already committed or aborted")

// NewWriter returns a Writer to dst, which must be stopped. Once ctx ends, writes
// fail, even those that are waiting on a pipe.
func NewWriter(ctx context.Context, dst io.Writer, b *Buffers) *Writer {
	w := &Writer{buffers: b, empty: true, queue: make(chan *chunk, cap(b.free)), stopped: make(chan struct{})}
	w.ctx, w.fail = context.WithCancelCause(ctx)
	if file, ok := dst.(MemoryFile); ok && b.encoders == nil {
		if w.inline = file; cap(b.free)*b.chunkSize >= b.chunkSize+mem.HugePage {
			file.UseHugePages() // in place of all chunks but one
		}
	}
	go w.drain(dst)
	return w
}

func (w *Writer) Write(p []byte) (int, error) {
	if w.inline != nil && len(p) >= largeWrite {
		if w.current != nil {
			w.send()
		}
		if w.writeTo(w.inline, p); w.ctx.Err() != nil {
			return 0, context.Cause(w.ctx)
		}
		return len(p), nil
	}
	written := 0
	for written < len(p) {
		if err := w.takeChunk(); err != nil {
			return written, err
		}
		c := w.current
		n := min(len(p)-written, cap(c.data)-len(c.data))
		c.data = append(c.data, p[written:written+n]...)
		written += n
		if len(c.data) == cap(c.data) {
			w.send()
		}
	}
	return written, nil
}

// takeChunk makes sure of a current chunk.
func (w *Writer) takeChunk() error {
	if err := context.Cause(w.ctx); err != nil || w.current != nil {
		return err
	}
	b := w.buffers
	if len(b.free) == 0 && b.unmade > 0 {
		b.free <- b.makeChunk()
	}
	select {
	case w.current = <-b.free:
		return nil
	case <-w.ctx.Done():
		return context.Cause(w.ctx)
	}
}

func (w *Writer) send() {
	c := w.current
	w.current, w.empty = nil, false
	if w.inline != nil {
		w.writeChunk(w.inline, c)
		return
	}
	if encoders := w.buffers.encoders; encoders != nil {
		go func() {
			encode := <-encoders
			err := context.Cause(w.ctx)
			if err == nil {
				c.encoded, err = encode(c.encoded[:0], c.data)
			}
			encoders <- encode
			c.ready <- err
		}()
	}
	w.queue <- c
}

func (w *Writer) drain(dst io.Writer) {
	defer close(w.stopped)
	for c := range w.queue {
		w.writeChunk(dst, c)
	}
}

// writeChunk writes c, once it is encoded, and frees it.
func (w *Writer) writeChunk(dst io.Writer, c *chunk) {
	if w.buffers.encoders == nil {
		w.writeTo(dst, c.data)
	} else if err := <-c.ready; err != nil {
		w.fail(err)
	} else {
		w.writeTo(dst, c.encoded)
	}
	c.data = c.data[:0]
	w.buffers.free <- c
}

// writeTo does nothing after a failure.
func (w *Writer) writeTo(dst io.Writer, p []byte) {
	if w.ctx.Err() == nil && len(p) > 0 {
		if _, err := dst.Write(p); err != nil {
			w.fail(err)
		}
	}
}

// Flush writes all that is left. After it the Writer can only be stopped.
func (w *Writer) Flush() error {
	if w.current != nil || w.empty { // an empty compressed file still has a header
		if err := w.takeChunk(); err != nil {
			return err
		}
		w.send()
	}
	w.closeQueue()
	select {
	case <-w.stopped:
	case <-w.ctx.Done():
	}
	return context.Cause(w.ctx)
}

// Stop drops what is not yet written, and makes further writes fail. It returns
// a channel that is closed once the destination is no longer in use.
func (w *Writer) Stop() <-chan struct{} {
	w.fail(ErrFinished)
	w.closeQueue()
	return w.stopped
}

func (w *Writer) closeQueue() {
	if !w.closed {
		w.closed = true
		close(w.queue)
	}
}
