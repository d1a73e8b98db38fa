package mem

import (
	"os"
	"slices"
	"sync"
	"time"
)

const (
	hugePage = 2 << 20

	// A huge page is usually mapped in a tenth of this time, and the same memory
	// in small pages in half of it.
	slowHugePage = time.Millisecond
)

// Slabs are the large allocations that a sort cuts its buffers from. Fresh memory
// is a large part of a sort's cost, so a slab is mapped in one call, and in huge
// pages once the sort is large: that is several times cheaper than a fault for
// each page. Slabs are safe for concurrent use.
type Slabs struct {
	Cap int64 // the sort's, or 0; a slab is at most a 32nd of it

	mu    sync.Mutex
	all   [][]byte
	total int

	// A huge page is slow if the kernel must first compact memory, or a virtual
	// machine must get it back from its host. Then the next slabs take small pages,
	// twice as many each time that it happens again.
	backoff, small int
}

// New returns a slab that the caller is about to fill, of one or more units. Slabs
// grow with the sort, so that a small one maps little that it does not use.
func (s *Slabs) New(unit int) []byte {
	s.mu.Lock()
	size := min(s.total/2, hugePage+unit)
	if s.Cap > 0 {
		size = int(min(int64(size), s.Cap/32))
	}
	size = max(size/unit, 1) * unit
	s.total += size
	huge := size >= hugePage && s.small == 0
	s.small = max(s.small-1, 0)
	s.mu.Unlock()

	slab := make([]byte, size)
	slow := false
	if pages := aligned(slab, os.Getpagesize()); huge {
		slow = populateHuge(pages) > slowHugePage
	} else {
		populate(pages)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.all = append(s.all, slab)
	if slow {
		s.backoff = 2*s.backoff + 1
		s.small = s.backoff
	} else if huge {
		s.backoff /= 2
	}
	return slab
}

// Release gives the memory of a large sort back to the system at once, on so many
// goroutines: under a cap, whatever comes next may need it.
func (s *Slabs) Release(workers int) {
	if s.total < 2*hugePage {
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
