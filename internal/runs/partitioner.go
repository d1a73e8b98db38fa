package runs

import (
	"cmp"
	"container/heap"
	"sync"

	"github.com/onesort/onesort/engines"
)

// A partitioner cuts the merged output of some runs into partitions of about
// equal size, which workers can then sort independently. It is a k-way merge by
// heap that looks at only the first key of each page: the order in which a merge
// would need the pages, which Knuth calls forecasting.
//
// It takes pages in that order until it has enough. The first record of the next
// page is then the partition's end. Of each run, only the last page taken can
// reach past that end, and it is carried into the next partition too, where
// [MergeSort.trim] finds the place by binary search. Ties go to the earlier run.
// That keeps the merge stable, and lets one hot key be cut like any others.
type partitioner struct {
	ms     *MergeSort
	target int // cost of a partition

	mu      sync.Mutex
	cursors []cursor
	waiting cursorHeap // those with pages left
	cuts    int
	err     error
}

// A cursor is the place that a partitioner has reached in one run.
type cursor struct {
	pages pageReader
	run   int
	next  page // nil after the last
	first engines.Record
	ends  *frame // the frame that next is the last page of, if it is

	taken   []page // for the partition being cut
	carried bool   // taken[0] is from an earlier partition
	pinned  *frame // the frame that the last of taken is the last page of
}

// A partition is part of the output, as the pages that hold its records.
type partition struct {
	number     int
	pages      []runPage
	start, end boundary
	done       []*frame // no later partition needs these
}

type runPage struct {
	page    page
	run     int32
	carried bool
}

// A boundary is the place in the output just before the first record of a page.
type boundary struct {
	key engines.Record
	run int32 // -1 at the end of the output
}

func (ms *MergeSort) newPartitioner(runs []*Run, discard bool) *partitioner {
	// 768 KiB is sorted within a level 2 cache. Each run costs a search in every
	// partition, so many runs want longer partitions. These come out uneven, and
	// a third of the scratch is left for that.
	target := min(max(768<<10, len(runs)*(2<<10)), ms.scratch*2/3)
	c := &partitioner{ms: ms, target: target, cursors: make([]cursor, len(runs))}
	c.waiting.order = ms.opts.Order
	for i, run := range runs {
		cur := &c.cursors[i]
		cur.pages, cur.run = newPageReader(&ms.pool, run, discard), i
		if c.err = cmp.Or(c.err, c.advance(cur)); cur.next != nil {
			c.waiting.cursors = append(c.waiting.cursors, cur)
		}
	}
	heap.Init(&c.waiting)
	return c
}

// cut fills s with the next partition, and reports whether there was one.
func (c *partitioner) cut(s *partition) (bool, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil || c.waiting.Len() == 0 {
		return false, c.err
	}
	*s = partition{number: c.cuts, pages: s.pages[:0], start: c.boundary()}
	c.cuts++
	for cost := 0; cost < c.target && c.waiting.Len() > 0; {
		cur := c.waiting.cursors[0]
		cost += cur.next.length()*recordCost + cur.next.size()
		s.unpin(cur)
		cur.taken, cur.pinned = append(cur.taken, cur.next), cur.ends
		if c.err = c.advance(cur); c.err != nil {
			return false, c.err
		}
		if cur.next == nil {
			heap.Pop(&c.waiting)
		} else {
			heap.Fix(&c.waiting, 0)
		}
	}
	s.end = c.boundary()
	for i := range c.cursors {
		s.addPages(&c.cursors[i])
	}
	return true, nil
}

func (c *partitioner) advance(cur *cursor) (err error) {
	if cur.next, cur.ends, err = cur.pages.next(); cur.next != nil {
		cur.first = cur.next.key(c.ms.opts.KeyType, 0)
	}
	return err
}

func (c *partitioner) boundary() boundary {
	if c.waiting.Len() == 0 {
		return boundary{run: -1}
	}
	return boundary{c.waiting.cursors[0].first, int32(c.waiting.cursors[0].run)}
}

// addPages moves the pages taken from one run into s. The last of them stays
// with the cursor as well, and its frame stays pinned, if some of its records may
// lie past the end of s. A page of one record has none that do.
func (s *partition) addPages(cur *cursor) {
	if len(cur.taken) == 0 {
		return
	}
	for i, p := range cur.taken {
		s.pages = append(s.pages, runPage{p, int32(cur.run), i == 0 && cur.carried})
	}
	if len(cur.taken) == 1 && cur.carried && s.end.run >= 0 {
		return // the same page is carried once more
	}
	last := cur.taken[len(cur.taken)-1]
	clear(cur.taken)
	cur.taken, cur.carried = cur.taken[:0], last.length() > 1 && s.end.run >= 0
	if cur.carried {
		cur.taken = append(cur.taken, last)
	} else {
		s.unpin(cur)
	}
}

// unpin has the cursor's pinned frame freed when s is done.
func (s *partition) unpin(cur *cursor) {
	if cur.pinned != nil {
		s.done = append(s.done, cur.pinned)
		cur.pinned = nil
	}
}

// trim appends to pieces the records of s. Unlike cutting, it needs no lock.
//
// Records with a boundary's own key lie before the boundary if their run is no
// later than the boundary's, and after it otherwise. So where both boundaries
// have one key, the runs outside theirs have nothing in s and are not searched.
func (ms *MergeSort) trim(pieces []Piece, s *partition) []Piece {
	start, end := bound{key: s.start.key}, bound{key: s.end.key}
	oneKey := s.end.run >= 0 && ms.opts.Compare(start.key, end.key) == 0
	for i, p := range s.pages {
		if i+prefetchAhead < len(s.pages) && !oneKey {
			s.pages[i+prefetchAhead].page.prefetchKeys()
		}
		if oneKey && (p.run < s.start.run || p.run > s.end.run) {
			continue
		}
		from, to := 0, p.page.length()
		if p.carried {
			start.after = p.run <= s.start.run
			from = p.page.search(ms.opts.Order, &start, from, to)
		}
		if lastOfRun := i+1 == len(s.pages) || s.pages[i+1].run != p.run; lastOfRun && s.end.run >= 0 {
			end.after = p.run <= s.end.run
			to = p.page.search(ms.opts.Order, &end, from, to)
		}
		pieces = ms.appendPiece(pieces, p.page, from, to)
	}
	return pieces
}

// A cursorHeap has on top the cursor whose next page comes first in the output.
type cursorHeap struct {
	order   engines.Order
	cursors []*cursor
}

func (h *cursorHeap) Len() int      { return len(h.cursors) }
func (h *cursorHeap) Swap(i, j int) { h.cursors[i], h.cursors[j] = h.cursors[j], h.cursors[i] }
func (h *cursorHeap) Push(c any)    { h.cursors = append(h.cursors, c.(*cursor)) }
func (h *cursorHeap) Pop() any      { return pop(&h.cursors) }

func (h *cursorHeap) Less(i, j int) bool {
	a, b := h.cursors[i], h.cursors[j]
	c := h.order.Compare(a.first, b.first)
	return c < 0 || c == 0 && a.run < b.run
}
