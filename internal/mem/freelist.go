package mem

import "sync"

// A FreeList keeps buffers for reuse. Unlike a [sync.Pool] it never drops one, so
// that no garbage builds up under a cap on memory. The zero value is ready.
type FreeList[T any] struct {
	mu   sync.Mutex
	idle []*T
}

// Get returns a value that was put back, or a new zero one.
func (p *FreeList[T]) Get() *T {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.idle) - 1
	if last < 0 {
		return new(T)
	}
	value := p.idle[last]
	p.idle = p.idle[:last]
	return value
}

// Put gives a value back.
func (p *FreeList[T]) Put(value *T) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, value)
}
