package inmem

import (
	"slices"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/radix"
)

// recordCost is the memory for one record in the buffer, besides its bytes.
const recordCost = 16 + radix.RecordCost

// smallInput is the size up to which one sort costs less than making buckets. A
// larger buffer pays only if it can be shrunk and used again.
const smallInput = 512 << 10

// A buffer holds the first records, in as much memory as is sorted in cache.
type buffer struct {
	opts engines.Options
	room int

	records, spare engines.Batch
	sorter         radix.Sorter
	cutoff         *engines.Record // the last within the limit so far
}

func newBuffer(opts engines.Options) *buffer {
	_, room := radix.Budget(opts)
	if !shrinks(opts) {
		room = min(room, smallInput)
	}
	return &buffer{opts: opts, room: room, records: engines.Batch{KeyType: opts.KeyType}, sorter: radix.Sorter{Order: opts.Order}}
}

func shrinks(opts engines.Options) bool { return opts.Limit > 0 || opts.Combine != nil }

// add copies records of b until the buffer is full, and returns how many. It may
// first drop from b those that are past the limit.
func (buf *buffer) add(b *engines.Batch) (int, error) {
	if !shrinks(buf.opts) {
		return buf.addWhole(b), nil
	}
	if buf.cutoff != nil {
		radix.KeepBefore(b, buf.opts.Order, *buf.cutoff)
	}
	for i := range b.Len() {
		r := b.Record(i)
		if buf.costWith(r) > buf.room {
			// Shrinking must free half of the room, or it would be needed too often.
			if err := buf.shrink(); err != nil || buf.costWith(r) > buf.room/2 {
				return i, err
			}
		}
		buf.records.Append(r)
	}
	return b.Len(), nil
}

// addWhole copies all of b or none. A few large copies, which take the bytes
// between the fields along, are much faster than one for each record.
func (buf *buffer) addWhole(b *engines.Batch) int {
	held := &buf.records
	if b.Len() == 0 || (held.Len()+b.Len())*recordCost+len(held.Data)+len(b.Data) > buf.room {
		return 0
	}
	shift := held.Store(b.Data).Start
	if b.KeyType == engines.Text {
		held.Texts = appendShifted(held.Texts, b.Texts, shift)
	} else {
		held.Ints = append(held.Ints, b.Ints...)
	}
	held.Values = appendShifted(held.Values, b.Values, shift)
	return b.Len()
}

func appendShifted(dst, spans []engines.Span, shift uint32) []engines.Span {
	dst = slices.Grow(dst, len(spans))
	for _, s := range spans {
		dst = append(dst, engines.Span{Start: s.Start + shift, End: s.End + shift})
	}
	return dst
}

func (buf *buffer) costWith(r engines.Record) int {
	return (buf.records.Len()+1)*recordCost + len(buf.records.Data) + len(r.Text) + len(r.Value)
}

// shrink applies the combiner, or else the limit.
func (buf *buffer) shrink() error {
	buf.spare.Reset(buf.opts.KeyType)
	switch limit := buf.opts.Limit; {
	case buf.opts.Combine != nil:
		if err := buf.opts.Combine(&buf.spare, buf.sorted()); err != nil {
			return err
		}
	case limit > 0 && limit < int64(buf.records.Len()):
		first := buf.sorted().Slice(0, int(limit))
		for r := range first.Records() {
			buf.spare.Append(r)
		}
		buf.cutoff = new(first.Record(first.Len() - 1).Clone())
	default:
		return nil
	}
	buf.records, buf.spare = buf.spare, buf.records
	return nil
}

func (buf *buffer) sorted() *engines.Batch { return buf.sorter.Sort(&buf.records) }
