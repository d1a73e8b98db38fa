package merge

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/groups"
)

// ErrOrder is wrapped by the error for a row that is out of order.
var ErrOrder = errors.New("this row is out of order")

// A cursor is the place that the merge has reached in one input.
type cursor struct {
	Input

	// The next records are those of carried, and then those of rest. The end of
	// a batch is carried over, as rounds would be tiny if each had to stop there.
	carried, rest engines.Batch
	spare         engines.Batch // the memory of carried

	last           engines.Record // the key that rest ends with, in memory of its own
	started, ended bool

	window int            // records that this round may take
	bound  engines.Record // the last of them
}

// open sets a window of up to so many records. It is empty only at the input's end.
func (c *cursor) open(window int, order engines.Order) error {
	if c.carried.Len() == 0 && c.rest.Len() < window && !c.ended {
		c.spare.Reset(order.KeyType)
		moveFirst(&c.spare, &c.rest, c.rest.Len())
		c.carried = c.spare
	}
	err := c.refill(order)
	if c.window = min(window, c.carried.Len()+c.rest.Len()); c.window > 0 {
		c.bound = c.record(c.window - 1)
	}
	return err
}

func (c *cursor) record(i int) engines.Record {
	if i < c.carried.Len() {
		return c.carried.Record(i)
	}
	return c.rest.Record(i - c.carried.Len())
}

// refill reads on if rest is empty, and verifies the order of what it reads.
func (c *cursor) refill(order engines.Order) error {
	for c.rest.Len() == 0 && !c.ended {
		b, err := c.Next()
		if c.ended = b == nil; err != nil || c.ended {
			return err
		}
		if b.Len() == 0 {
			continue
		}
		if at := c.firstOutOfOrder(b, order); at >= 0 {
			return fmt.Errorf("%s: %w", c.Place(at), ErrOrder)
		}
		last := b.Record(b.Len() - 1)
		c.rest, c.started = *b, true
		c.last = engines.Record{Int: last.Int, Text: append(c.last.Text[:0], last.Text...)}
	}
	return nil
}

func (c *cursor) firstOutOfOrder(b *engines.Batch, order engines.Order) int {
	if c.started && order.Compare(c.last, b.Record(0)) > 0 {
		return 0
	}
	if _, ok := groups.Count(b, order); ok {
		return -1
	}
	at := 1
	for order.Compare(b.Record(at-1), b.Record(at)) <= 0 {
		at++
	}
	return at
}

// move moves the next n records to block.
func (c *cursor) move(block *engines.Batch, n int) {
	carried := min(n, c.carried.Len())
	moveFirst(block, &c.carried, carried)
	moveFirst(block, &c.rest, n-carried)
}

func moveFirst(dst, src *engines.Batch, n int) {
	if n == 0 {
		return
	}
	taken := src.Slice(0, n)
	dst.Ints = append(dst.Ints, taken.Ints...)
	dst.Texts = appendSpans(dst.Texts, dst, src, taken.Texts)
	dst.Values = appendSpans(dst.Values, dst, src, taken.Values)
	*src = src.Slice(n, src.Len())
}

// appendSpans copies the bytes of spans from src to dst, and appends their new
// places to column. Short fields of neighbouring rows lie close together, so one
// move of the whole stretch is cheaper than a move for each.
func appendSpans(column []engines.Span, dst, src *engines.Batch, spans []engines.Span) []engines.Span {
	stretch, needed := engines.Span{Start: math.MaxUint32}, 0
	for _, s := range spans {
		stretch, needed = engines.Span{Start: min(stretch.Start, s.Start), End: max(stretch.End, s.End)}, needed+s.Len()
	}
	column = slices.Grow(column, len(spans))
	if len(spans) == 0 || stretch.Len() > needed+16*len(spans) {
		for _, s := range spans {
			column = append(column, dst.Store(src.Bytes(s)))
		}
		return column
	}
	shift := dst.Store(src.Bytes(stretch)).Start - stretch.Start
	for _, s := range spans {
		column = append(column, engines.Span{Start: s.Start + shift, End: s.End + shift})
	}
	return column
}
