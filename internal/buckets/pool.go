package buckets

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

// A pool hands out chunks of one size, and takes them back. A bucket that is
// distributed again thus moves into the memory that it leaves.
type pool struct {
	chunkSize int
	free      atomic.Int64 // bytes that may yet be allocated
	slabs     mem.Slabs

	mu   sync.Mutex
	idle [][]byte
}

var errFull = fmt.Errorf("%w to hold the input", engines.ErrMemory)

// reserve counts size bytes as allocated, and fails if they do not fit.
func (p *pool) reserve(size int) error {
	if p.free.Add(int64(-size)) < 0 {
		return errFull
	}
	return nil
}

// take fills dst, which is empty, with a few chunks, so that workers seldom meet at the lock.
func (p *pool) take(dst [][]byte) ([][]byte, error) {
	const few = 8
	for {
		p.mu.Lock()
		rest := max(len(p.idle)-few, 0)
		dst, p.idle = append(dst, p.idle[rest:]...), p.idle[:rest]
		p.mu.Unlock()
		if len(dst) > 0 {
			return dst, nil
		}
		slab := p.slabs.New(p.chunkSize)
		if err := p.reserve(len(slab)); err != nil {
			return nil, err
		}
		p.mu.Lock()
		p.idle = slices.AppendSeq(p.idle, slices.Chunk(slab, p.chunkSize))
		p.mu.Unlock()
	}
}

// consume notes that some bytes of a stream have been read, and takes back each
// chunk that has none left.
func (p *pool) consume(s *stream, from, to int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for from < to {
		c, start := &s.chunks[from/p.chunkSize], from/p.chunkSize*p.chunkSize
		end := min(start+p.chunkSize, s.total.bytes)
		if c.read += min(to, end) - from; c.read == end-start {
			p.idle = append(p.idle, c.bytes)
		}
		from = end
	}
}
