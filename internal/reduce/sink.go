package reduce

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/groups"
	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/internal/turn"
)

// A Sink reduces sorted blocks, and writes the results to Next as blocks of its
// own numbering. It must be closed.
//
// The keys that lie wholly within a block are reduced at once, on the goroutine
// that brings it. The first key and the last may have more values in other
// blocks, so they wait for the block's turn, and go through the open group.
type Sink struct {
	Reducer   *Reducer
	Next      engines.Sink
	Describe  func(engines.Record) string // names a record's key in a message
	BatchSize int                         // memory for the results of one block before its turn

	buffers mem.FreeList[engines.Batch]
	queue   turn.Queue

	// These belong to whoever has the turn.
	open   openGroup
	blocks int            // numbers given out so far
	unsent *engines.Batch // has the last of those numbers, and is yet to be written
}

// Write implements [engines.Sink].
func (s *Sink) Write(ctx context.Context, block int, b *engines.Batch) error {
	if b.Len() == 0 {
		return s.queue.Do(block, func() error { return nil })
	}
	w := blockReducer{Sink: s, ctx: ctx, block: block, results: s.buffers.Get()}
	defer s.buffers.Put(w.results)
	w.results.Reset(b.KeyType)
	w.group = groups.Group{Batch: b}
	w.group.Next()
	w.head = b.Slice(0, w.group.To)
	reduceErr := w.reduceInner()

	number := -1
	err := s.queue.Run(ctx, block, func() error {
		if reduceErr != nil {
			// The rows before a key that fails may reach the limit, and then it does not matter.
			return cmp.Or(w.flush(), reduceErr)
		}
		if err := w.takeTurn(); err != nil || w.group.From == b.Len() {
			return err
		}
		// The results are written after the turn, so that they are formatted in parallel.
		s.unsent = w.results
		s.blocks++
		err := s.open.add(ctx, s, b.Slice(w.group.From, b.Len()))
		if s.unsent != nil {
			s.unsent, number = nil, s.blocks-1
		}
		return err
	})
	if number >= 0 {
		err = cmp.Or(s.Next.Write(ctx, number, w.results), err)
	}
	return err
}

// send writes the next block, for a caller that has the turn.
func (s *Sink) send(ctx context.Context, b *engines.Batch) error {
	if unsent := s.unsent; unsent != nil {
		s.unsent = nil
		if err := s.Next.Write(ctx, s.blocks-1, unsent); err != nil {
			return err
		}
	}
	s.blocks++
	return s.Next.Write(ctx, s.blocks-1, b)
}

// full reports whether a batch of results must be sent before it takes more.
func (s *Sink) full(b *engines.Batch, bytes int) bool { return bytes+16*b.Len() >= s.BatchSize }

// Complete follows the last block, and writes the last key's rows.
func (s *Sink) Complete(ctx context.Context) error {
	if err := s.queue.Check(); err != nil {
		return err
	}
	return s.open.finish(ctx)
}

// Close drops the values of a key that was left open.
func (s *Sink) Close() { s.open.abort() }

// A blockReducer is the work on one block.
type blockReducer struct {
	*Sink
	ctx     context.Context
	block   int
	group   groups.Group
	head    engines.Batch // the first key's records, until the turn is taken
	results *engines.Batch
	err     error // of sending
}

// reduceInner reduces the keys after the first, and leaves the group at the last.
func (w *blockReducer) reduceInner() (err error) {
	g, b := &w.group, w.group.Batch
	values, emit := g.Values, w.emit
	var scratch, value []byte
	for err == nil && w.err == nil && g.Next() && g.To < b.Len() {
		size := b.Values[g.From].Len()
		if b.KeyType == engines.Text {
			size += b.Texts[g.From].Len()
		}
		switch {
		case size > w.BatchSize: // only the open group has room for a long row
			if err = w.flush(); err == nil {
				err = cmp.Or(w.open.add(w.ctx, w.Sink, b.Slice(g.From, g.To)), w.open.finish(w.ctx))
			}
		case w.Reducer.fold == nil:
			err = w.Reducer.Reduce(g.Key(), values, emit)
		default:
			if value, err = w.Reducer.finalFold(&scratch, b, b.Values[g.From:g.To]); err == nil {
				w.emit(value)
			}
		}
	}
	if err != nil && w.err == nil {
		return w.withKey(err, g.Key())
	}
	return w.err
}

// withKey names the key whose sum is too large.
func (s *Sink) withKey(err error, key engines.Record) error {
	if large, ok := errors.AsType[*rangeError](err); ok && s.Describe != nil {
		key.Value = large.value
		return fmt.Errorf("the sum for key %s is %w", s.Describe(key), large.error)
	}
	return err
}

// emit adds a result under the group's key. It does without
// [engines.Batch.Append], whose records would slow a count by a third.
func (w *blockReducer) emit(value []byte) {
	b, results := w.group.Batch, w.results
	if b.KeyType == engines.Text {
		results.Texts = append(results.Texts, results.Store(b.Bytes(b.Texts[w.group.From])))
	} else {
		results.Ints = append(results.Ints, b.Ints[w.group.From])
	}
	results.Values = append(results.Values, results.Store(value))
	if w.full(results, len(results.Data)) {
		_ = w.flush() // it keeps its error
	}
}

// flush takes the turn early, and sends the results so far.
func (w *blockReducer) flush() error {
	if w.takeTurn() == nil {
		w.err = w.send(w.ctx, w.results)
	}
	w.results.Reset(w.results.KeyType)
	return w.err
}

// takeTurn waits for the earlier blocks, and hands the first key to the open group.
func (w *blockReducer) takeTurn() error {
	head := w.head
	if w.head = (engines.Batch{}); head.Len() == 0 {
		return w.err
	}
	if w.err = w.queue.Await(w.ctx, w.block); w.err == nil {
		w.err = w.open.add(w.ctx, w.Sink, head)
	}
	if w.err == nil && head.Len() < w.group.Batch.Len() {
		w.err = w.open.finish(w.ctx)
	}
	return w.err
}
