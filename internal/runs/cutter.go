package runs

import (
	"cmp"
	"container/heap"
	"sync"

	"github.com/onesort/onesort/engines"
)

// A cutter cuts the merged output of some runs into stretches of about equal
// size, looking at one key in each page.
//
// It takes pages in the order of their first records until it has enough. The
// first record of the next page is then the stretch's end. Of each run, only the
// last page taken can reach past that end, and it is carried into the next
// stretch. Ties go to the earlier run, so one hot key is cut like any others.
type cutter struct {
	kit    *Kit
	target int // cost of a stretch

	mu      sync.Mutex
	cursors []cursor
	waiting cursorHeap // those with pages left
	cuts    int
	err     error
}

// A cursor is the place that a cutter has reached in one run.
type cursor struct {
	pages pageReader
	run   int
	next  page // nil after the last
	first engines.Record
	ends  *frame // the frame that next is the last page of, if it is

	taken   []page // for the stretch being cut
	carried bool   // taken[0] is from an earlier stretch
	pinned  *frame // the frame that the last of taken is the last page of
}

// A stretch is part of the output, as the pages that hold its records.
type stretch struct {
	number     int
	pages      []runPage
	start, end edge
	done       []*frame // no later stretch needs these
}

type runPage struct {
	page    page
	run     int32
	carried bool
}

// An edge is the place in the output just before the first record of a page.
type edge struct {
	key engines.Record
	run int32 // -1 at the end of the output
}

func (k *Kit) newCutter(runs []*Run, discard bool) *cutter {
	// Each run costs a search in every stretch, so more runs want longer stretches.
	target := min(max(768<<10, len(runs)*(2<<10)), k.scratch*2/3)
	c := &cutter{kit: k, target: target, cursors: make([]cursor, len(runs))}
	c.waiting.order = k.opts.Order
	for i, run := range runs {
		cur := &c.cursors[i]
		cur.pages, cur.run = newPageReader(&k.pool, run, discard), i
		if c.err = cmp.Or(c.err, c.advance(cur)); cur.next != nil {
			c.waiting.cursors = append(c.waiting.cursors, cur)
		}
	}
	heap.Init(&c.waiting)
	return c
}

// cut fills s with the next stretch, and reports whether there was one.
func (c *cutter) cut(s *stretch) (bool, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil || c.waiting.Len() == 0 {
		return false, c.err
	}
	*s = stretch{number: c.cuts, pages: s.pages[:0], start: c.edge()}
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
	s.end = c.edge()
	for i := range c.cursors {
		s.addPages(&c.cursors[i])
	}
	return true, nil
}

func (c *cutter) advance(cur *cursor) (err error) {
	if cur.next, cur.ends, err = cur.pages.next(); cur.next != nil {
		cur.first = cur.next.key(c.kit.opts.KeyType, 0)
	}
	return err
}

func (c *cutter) edge() edge {
	if c.waiting.Len() == 0 {
		return edge{run: -1}
	}
	return edge{c.waiting.cursors[0].first, int32(c.waiting.cursors[0].run)}
}

// addPages moves the pages taken from one run into s.
func (s *stretch) addPages(cur *cursor) {
	if len(cur.taken) == 0 {
		return
	}
	for i, p := range cur.taken {
		s.pages = append(s.pages, runPage{p, int32(cur.run), i == 0 && cur.carried})
	}
	if len(cur.taken) == 1 && cur.carried && s.end.run >= 0 {
		return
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

func (s *stretch) unpin(cur *cursor) {
	if cur.pinned != nil {
		s.done = append(s.done, cur.pinned)
		cur.pinned = nil
	}
}

// trim appends to pieces the records of s. Unlike cutting, it needs no lock.
func (k *Kit) trim(pieces []Piece, s *stretch) []Piece {
	start, end := bound{key: s.start.key}, bound{key: s.end.key}
	oneKey := s.end.run >= 0 && k.opts.Compare(start.key, end.key) == 0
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
			from = p.page.search(k.opts.Order, &start, from, to)
		}
		if lastOfRun := i+1 == len(s.pages) || s.pages[i+1].run != p.run; lastOfRun && s.end.run >= 0 {
			end.after = p.run <= s.end.run
			to = p.page.search(k.opts.Order, &end, from, to)
		}
		pieces = k.appendPiece(pieces, p.page, from, to)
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
