package mem

import (
	"os"
	"slices"
	"sync"
	"time"
)

// Slabs are the large allocations that a sort cuts its buffers from. Fresh memory
// is a large part of a sort's cost, so a slab is mapped in one call, and in huge
// pages once the sort is large: that is several times cheaper than a fault for
// each page. Slabs are safe for concurrent use.
type Slabs struct {
	Cap int64 // the sort's, or 0; a slab is at most a 32nd of it

	mu      sync.Mutex
	all     [][]byte
	total   int
	backoff Backoff
}

// New returns a slab that the caller is about to fill, of one or more units. Slabs
// grow with the sort, so that a small one maps little that it does not use.
func (s *Slabs) New(unit int) []byte {
	s.mu.Lock()
	size := min(s.total/2, HugePage+unit)
	if s.Cap > 0 {
		size = int(min(int64(size), s.Cap/32))
	}
	size = max(size/unit, 1) * unit
	s.total += size
	huge := size >= HugePage && s.backoff.Due()
	s.mu.Unlock()

	slab := make([]byte, size)
	var cost time.Duration
	if pages := Aligned(slab, os.Getpagesize()); huge {
		cost = populateHuge(pages)
	} else {
		populate(pages)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.all = append(s.all, slab); huge {
		s.backoff.Took(cost)
	}
	return slab
}

// Release gives the memory of a large sort back to the system at once, on so many
// goroutines: under a cap, whatever comes next may need it.
func (s *Slabs) Release(workers int) {
	if s.total < 2*HugePage {
		return // the collector can have that
	}
	var releasing sync.WaitGroup
	for share := range slices.Chunk(s.all, len(s.all)/workers+1) {
		releasing.Go(func() {
			for _, slab := range share {
				Release(slab)
			}
		})
	}
	releasing.Wait()
}
