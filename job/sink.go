package job

import (
	"context"
	"hash/maphash"
	"sync"
	"sync/atomic"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/turn"
)

// A sink is the job's [engines.Sink]. It reduces and formats each block on the
// goroutine that brings it, and gives the rows to the result in block order.
type sink struct {
	blank   chunk // what a new chunk starts as
	ahead   int   // blocks that may wait, formatted, while their workers go on
	reducer *Reducer
	queue   turn.Queue
	records atomic.Int64

	mu   sync.Mutex
	idle []*chunk

	// These belong to whoever has the turn.
	open    openGroup
	groups  int64
	lastKey keyPrint
}

func newSink(j Job, b budget, r *result) *sink {
	s := &sink{ahead: 2 * b.workers, reducer: j.Reduce}
	s.blank = chunk{format: j.rowFormat(), result: r, capacity: int(b.chunkSize)}
	s.open = openGroup{reducer: j.Reduce, order: engines.Order{KeyType: j.KeyType}, rows: s.blank}
	return s
}

// Write implements [engines.Sink].
func (s *sink) Write(ctx context.Context, block int, b *engines.Batch) error {
	if err := s.queue.Await(ctx, block-s.ahead); err != nil {
		return err
	}
	if b.Len() == 0 {
		return s.queue.Do(block, func() error { return nil })
	}
	s.records.Add(int64(b.Len()))
	c := s.newChunk()
	c.reserve(b)
	countGroups := s.groupCounter(b)
	if s.reducer != nil {
		return s.reduce(ctx, block, b, c, countGroups)
	}
	c.takeTurn = func() error { return s.queue.Await(ctx, block) }
	c.addBatch(b)
	return s.queue.Do(block, func() error {
		countGroups()
		c.takeTurn = nil
		return s.recycle(c)
	})
}

// reduce handles the keys that lie wholly within b at once. The first and the
// last may have more values in other blocks, so they wait for the turn.
func (s *sink) reduce(ctx context.Context, block int, b *engines.Batch, c *chunk, countGroups func()) error {
	head := groupEnd(b, 0)
	c.takeTurn = func() error {
		if err := s.queue.Await(ctx, block); err != nil {
			return err
		}
		if err := s.open.add(b.Slice(0, head)); err != nil || head == b.Len() {
			return err
		}
		return s.open.finish()
	}
	tail, reduceErr := s.reducer.reduceInner(c, b, head)
	return s.queue.Run(ctx, block, func() error {
		countGroups()
		// Rows before a key that fails may reach the limit, and then it does not matter.
		if err := s.recycle(c); err != nil {
			return err
		}
		if reduceErr != nil || tail == b.Len() {
			return reduceErr
		}
		return s.open.add(b.Slice(tail, b.Len()))
	})
}

func (s *sink) newChunk() *chunk {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.idle) - 1; last >= 0 {
		c := s.idle[last]
		s.idle = s.idle[:last]
		return c
	}
	return new(s.blank)
}

func (s *sink) recycle(c *chunk) error {
	if c.flush(); c.err != nil {
		return c.err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, c)
	return nil
}

func (s *sink) started() bool { return s.records.Load() > 0 }

// finish follows the last block.
func (s *sink) finish() error { return s.open.finish() }

func (s *sink) abort() { s.open.abort() }

// A keyPrint stands in for a key, which may be too long to keep.
type keyPrint struct {
	set  bool
	hash uint64
}

var keySeed = maphash.MakeSeed()

func printOf(r engines.Record) keyPrint {
	return keyPrint{true, uint64(r.Int) ^ maphash.Bytes(keySeed, r.Text)}
}

// groupCounter counts the distinct keys of b. The function that it returns adds
// them to the total, and must be called in turn.
func (s *sink) groupCounter(b *engines.Batch) func() {
	groups := countKeys(b)
	first, last := printOf(b.Record(0)), printOf(b.Record(b.Len()-1))
	return func() {
		if first == s.lastKey {
			groups--
		}
		s.groups, s.lastKey = s.groups+groups, last
	}
}
