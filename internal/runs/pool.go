package runs

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

const (
	frameSize  = 32 << 10
	frameSlack = mem.Overrun // kept free at a frame's end, for wide loads and stores
)

// A frame is memory for pages. One that is longer than frameSize holds a single
// long record.
type frame struct {
	bytes []byte
	users atomic.Int32 // short runs share a frame
}

// A pool recycles frames, so that memory is mapped once and the garbage
// collector has no part in holding the cap.
type pool struct {
	limit int64 // on the bytes in use; 0 for none
	slabs mem.Slabs

	mu       sync.Mutex
	inUse    int64
	mapped   []*frame // idle
	released []*frame // idle, and given back to the system
}

// get returns a frame with room for n bytes, and one user.
func (p *pool) get(n int) (*frame, error) {
	size := max(n+frameSlack, frameSize)
	f, err := p.reserve(size)
	if err != nil {
		return nil, err
	}
	switch {
	case size > frameSize:
		f = &frame{bytes: make([]byte, size)}
	case f == nil:
		f = p.addSlab(p.slabs.New(frameSize))
	}
	f.users.Store(1)
	return f, nil
}

// reserve counts size bytes as used. It returns an idle frame if one will do.
func (p *pool) reserve(size int) (idle *frame, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.limit > 0 && p.inUse+int64(size) > p.limit {
		return nil, fmt.Errorf("%w to hold the input", engines.ErrMemory)
	}
	p.inUse += int64(size)
	switch {
	case size > frameSize:
		p.unmap(size)
	case len(p.mapped) > 0:
		idle = pop(&p.mapped)
	case len(p.released) > 0:
		idle = pop(&p.released)
	}
	return idle, nil
}

// addSlab cuts a slab into frames, and keeps all but the one it returns.
func (p *pool) addSlab(slab []byte) *frame {
	frames := make([]frame, len(slab)/frameSize)
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := len(frames) - 1; i >= 0; i-- {
		frames[i].bytes = slab[i*frameSize:][:frameSize:frameSize]
		p.mapped = append(p.mapped, &frames[i])
	}
	return pop(&p.mapped)
}

// put ends one use of f.
func (p *pool) put(f *frame) {
	if f.users.Add(-1) > 0 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.inUse -= int64(len(f.bytes))
	if len(f.bytes) > frameSize {
		mem.Release(f.bytes)
		f.bytes = nil
	} else {
		p.mapped = append(p.mapped, f)
	}
}

// unmap gives n bytes of idle frames back to the system, to pay for a long one.
func (p *pool) unmap(n int) {
	for ; n > 0 && len(p.mapped) > 0; n -= frameSize {
		f := pop(&p.mapped)
		mem.Release(f.bytes)
		p.released = append(p.released, f)
	}
}

func pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}
