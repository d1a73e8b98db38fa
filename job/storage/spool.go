package storage

import (
	"context"
	"io"
)

// A spool takes writes for the price of a copy. It gathers them in chunks,
// which a goroutine writes out in order while the caller goes on. Chunks to be
// compressed each get a goroutine for that first.
type spool struct {
	ctx     context.Context // ends with the first failure
	fail    context.CancelCauseFunc
	buffers *buffers
	current *chunk
	empty   bool // no chunk has been sent
	queue   chan *chunk
	closed  bool
	stopped chan struct{} // closed when the writer is no longer in use
}

type chunk struct {
	data   []byte
	packed []byte
	ready  chan error // receives once packed is complete
}

// buffers are the memory of a spool, which the next spool can take over.
// Chunks are made on demand, so that a small output costs little.
type buffers struct {
	chunkSize int
	unmade    int
	free      chan *chunk
	packers   chan packer // nil without compression

	huge bool   // chunks after the first are cut from huge pages
	slab []byte // what is left of those
}

func (b *buffers) makeChunk() *chunk {
	if len(b.slab) == 0 {
		if first := b.unmade == cap(b.free); b.huge && !first {
			b.slab = deviceMemory(b.unmade * b.chunkSize)
		} else {
			b.slab = make([]byte, b.chunkSize)
		}
	}
	c := &chunk{data: b.slab[:0:b.chunkSize], ready: make(chan error, 1)}
	b.slab = b.slab[b.chunkSize:]
	b.unmade--
	return c
}

func newBuffers(chunks, chunkSize int) *buffers {
	return &buffers{chunkSize: chunkSize, unmade: chunks, free: make(chan *chunk, chunks)}
}

func newSpool(ctx context.Context, w io.Writer, b *buffers) *spool {
	s := &spool{buffers: b, empty: true, queue: make(chan *chunk, cap(b.free)), stopped: make(chan struct{})}
	s.ctx, s.fail = context.WithCancelCause(ctx)
	go s.drain(w)
	return s
}

func (s *spool) write(p []byte) (int, error) {
	written := 0
	for written < len(p) {
		if err := s.takeChunk(); err != nil {
			return written, err
		}
		c := s.current
		n := min(len(p)-written, cap(c.data)-len(c.data))
		c.data = append(c.data, p[written:written+n]...)
		written += n
		if len(c.data) == cap(c.data) {
			s.send()
		}
	}
	return written, nil
}

// takeChunk makes sure of a current chunk.
func (s *spool) takeChunk() error {
	if err := context.Cause(s.ctx); err != nil || s.current != nil {
		return err
	}
	b := s.buffers
	if len(b.free) == 0 && b.unmade > 0 {
		b.free <- b.makeChunk()
	}
	select {
	case s.current = <-b.free:
		return nil
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
	}
}

func (s *spool) send() {
	c := s.current
	s.current, s.empty = nil, false
	if packers := s.buffers.packers; packers != nil {
		go func() {
			pack := <-packers
			err := context.Cause(s.ctx)
			if err == nil {
				c.packed, err = pack(c.packed[:0], c.data)
			}
			packers <- pack
			c.ready <- err
		}()
	}
	s.queue <- c
}

func (s *spool) drain(w io.Writer) {
	defer close(s.stopped)
	for c := range s.queue {
		data, err := c.data, error(nil)
		if s.buffers.packers != nil {
			err = <-c.ready
			data = c.packed
		}
		if err == nil && s.ctx.Err() == nil && len(data) > 0 {
			_, err = w.Write(data)
		}
		if err != nil {
			s.fail(err)
		}
		c.data = c.data[:0]
		s.buffers.free <- c
	}
}

// flush writes all that is left. After it the spool can only be stopped.
func (s *spool) flush() error {
	if s.current != nil || s.empty { // an empty compressed file still has a header
		if err := s.takeChunk(); err != nil {
			return err
		}
		s.send()
	}
	s.closeQueue()
	select {
	case <-s.stopped:
	case <-s.ctx.Done():
	}
	return context.Cause(s.ctx)
}

// stop drops what is not yet written, and makes further writes fail. It returns
// a channel that is closed once the writer is no longer in use.
func (s *spool) stop() <-chan struct{} {
	s.fail(errFinished)
	s.closeQueue()
	return s.stopped
}

func (s *spool) closeQueue() {
	if !s.closed {
		s.closed = true
		close(s.queue)
	}
}
