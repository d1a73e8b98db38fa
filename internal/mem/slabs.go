package mem

import (
	"os"
	"slices"
	"sync"
)

// maxArena is the most that is taken from the Go heap at a time, ahead of its use.
const maxArena = 64 << 20

// Slabs are the large allocations that a sort cuts its buffers from. Fresh memory
// is a large part of a sort's cost, so a slab is mapped in one call, and is one huge
// page once the sort is large: that is several times cheaper than a fault for each
// page. Slabs are safe for concurrent use.
type Slabs struct {
	Cap int64 // the sort's, or 0; an arena is at most a 32nd of it

	mu      sync.Mutex
	huge    []byte   // the pages that are left of the last arena
	edges   [][]byte // and of its two ends
	advised [][]byte
	all     [][]byte
	total   int
	backoff Backoff
}

// New returns a slab that the caller is about to fill, of one or more units. Slabs
// grow with the sort, so that a small one maps little that it does not use. The
// slab's capacity is its own too, and may be given to [Release].
func (s *Slabs) New(unit int) []byte {
	s.mu.Lock()
	slab, huge := s.cut(unit)
	s.all, s.total = append(s.all, slab), s.total+len(slab)
	s.mu.Unlock()

	cost := populate(Aligned(slab, os.Getpagesize()))
	if huge {
		s.mu.Lock()
		s.backoff.Took(cost)
		s.mu.Unlock()
	}
	return slab[:len(slab)/unit*unit]
}

func (s *Slabs) cut(unit int) (slab []byte, huge bool) {
	for len(s.edges) > 0 {
		if slab, s.edges = s.edges[0], s.edges[1:]; len(slab) >= unit {
			return slab, false
		}
	}
	limit := maxArena
	if s.Cap > 0 {
		limit = int(min(s.Cap/32, maxArena))
	}
	arenaSize := min(s.total, limit)
	if arenaSize < 2*HugePage || !s.backoff.Due() {
		return make([]byte, max(min(s.total/2, limit, HugePage)/unit, 1)*unit), false
	}
	if len(s.huge) == 0 {
		s.addArena(arenaSize)
	}
	slab, s.huge = s.huge[:HugePage:HugePage], s.huge[HugePage:]
	return slab, true
}

// addArena asks for many huge pages at once, since that request has to wait for every
// thread that is mapping memory. The Go heap does not align to huge pages, and what
// lies before and after them counts against a cap, so it must be used too.
func (s *Slabs) addArena(size int) {
	arena := make([]byte, size)
	s.huge = Aligned(arena, HugePage)
	start := size - cap(s.huge)
	s.edges, s.advised = [][]byte{arena[:start:start], arena[start+len(s.huge):]}, append(s.advised, s.huge)
	adviseHuge(s.huge, true)
}

// Release gives the memory of a large sort back to the system at once, on so many
// goroutines: under a cap, whatever comes next may need it.
func (s *Slabs) Release(workers int) {
	if s.total < 2*HugePage {
		return // the collector can have that
	}
	Release(s.huge)
	for _, pages := range s.advised {
		adviseHuge(pages, false) // or the Go heap's later use of it would take whole huge pages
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
