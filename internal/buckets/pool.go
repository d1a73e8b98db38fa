package buckets

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

// Each quarter of the keys has slabs of its own. They can then go back to the system
// as the output passes them, and an output in memory grows into the same pages.
const zones = 4

// Every zone has a slab that is partly empty. That is too much for a small sort, or
// under a low cap.
const leastZoned, leastZonedCap = 16 << 20, 256 << 20

// A pool hands out chunks of one size, and takes them back. A bucket that is
// distributed again thus moves into the memory that it leaves.
type pool struct {
	chunkSize int
	free      atomic.Int64 // bytes that may yet be allocated
	slabs     mem.Slabs

	mu        sync.Mutex
	allocated int
	fresh     [zones][]chunk
	used      []chunk
}

// A slab is the memory of some chunks.
type slab struct {
	bytes []byte
	idle  int // bytes in those that are among the pool's used ones
}

type chunk struct {
	bytes []byte
	slab  *slab
	read  int // how many of its bytes; guarded by the pool's lock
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
func (p *pool) take(dst []chunk, zone int) ([]chunk, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.used) > 0 {
		dst = takeFew(dst, &p.used)
		for _, c := range dst {
			c.slab.idle -= p.chunkSize
		}
		return dst, nil
	}
	if p.allocated < leastZoned || p.slabs.Cap > 0 && p.slabs.Cap < leastZonedCap {
		zone = 0
	}
	if len(p.fresh[zone]) == 0 {
		p.mu.Unlock()
		s := &slab{bytes: p.slabs.New(p.chunkSize)}
		p.mu.Lock()
		if err := p.reserve(len(s.bytes)); err != nil {
			return nil, err
		}
		p.allocated += len(s.bytes)
		for bytes := range slices.Chunk(s.bytes, p.chunkSize) {
			p.fresh[zone] = append(p.fresh[zone], chunk{bytes: bytes, slab: s})
		}
	}
	return takeFew(dst, &p.fresh[zone]), nil
}

func takeFew(dst []chunk, from *[]chunk) []chunk {
	const few = 8
	rest := max(len(*from)-few, 0)
	dst, *from = append(dst, (*from)[rest:]...), (*from)[:rest]
	return dst
}

// consume notes that some bytes of a stream have been read, and takes back each
// chunk that has none left. It returns the slabs that are then empty, if the sort
// is large enough for them to matter.
func (p *pool) consume(s *stream, from, to int, empty []*slab) []*slab {
	p.mu.Lock()
	defer p.mu.Unlock()
	for from < to {
		c, start := &s.chunks[from/p.chunkSize], from/p.chunkSize*p.chunkSize
		end := min(start+p.chunkSize, s.total.bytes)
		if c.read += min(to, end) - from; c.read == end-start {
			p.used = append(p.used, chunk{bytes: c.bytes, slab: c.slab})
			if c.slab.idle += p.chunkSize; c.slab.idle == len(c.slab.bytes) && p.allocated >= leastZoned {
				empty = append(empty, c.slab)
			}
		}
		from = end
	}
	return empty
}
