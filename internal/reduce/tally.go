package reduce

import (
	"context"
	"strconv"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/keys"
)

// A TallySource counts or sums the rows of each key as they are read, so that a
// log of many visits to few goods leaves next to nothing to sort. This is hash
// aggregation. It suits records with no label, since only then does the order of
// rows not matter. Rows that it cannot take go on to the engine and its combiner.
type TallySource struct {
	engines.Source
	ExtraSplit func() int // numbers one more split, once Source has none left
	KeyType    engines.KeyType
	Sums       bool  // values are terms to add; otherwise each row counts one
	Memory     int64 // for each goroutine
	Counts     *Counts
}

// Each implements [engines.Source]. Each goroutine's totals follow the input in
// splits of their own.
func (s TallySource) Each(ctx context.Context, f func(split int, b *engines.Batch) error) error {
	t := newTable(s.Memory)
	// Where most keys are not in the table, looking for them costs more than it saves.
	const restingSplits = 15
	rest := 0
	err := s.Source.Each(ctx, func(split int, b *engines.Batch) error {
		if rest > 0 {
			rest--
			return f(split, b)
		}
		slots := len(t.slots)
		absorbed := t.absorb(b, s.Sums)
		s.Counts.In.Add(int64(absorbed))
		if grew := len(t.slots) > max(slots, cachedSlots); absorbed < b.Len() && !grew {
			rest = restingSplits
		}
		return f(split, b)
	})
	if err != nil {
		return err
	}
	s.Counts.Out.Add(int64(t.used))
	return s.eachTotal(t, func(b *engines.Batch) error { return f(s.ExtraSplit(), b) })
}

// eachTotal gives f the table's keys and totals, as [Count] and [Sum] combine them.
func (s TallySource) eachTotal(t *table, f func(*engines.Batch) error) error {
	defer t.release()
	batchBytes := int(min(s.Memory/8, 1<<20))
	b := &engines.Batch{KeyType: s.KeyType}
	var value []byte
	var short [shortKey]byte
	left := t.used
	for i := range t.slots {
		slot := &t.slots[i]
		if slot.size == 0 {
			continue
		}
		if s.Sums {
			sum := keys.ShortSum(slot.total, slot.fractions != 0)
			value = sum.AppendTerm(value[:0])
		} else {
			value = strconv.AppendInt(value[:0], slot.total, 10)
		}
		b.Append(engines.Record{Int: int64(slot.a), Text: t.text(slot, &short), Value: value})
		if left--; left == 0 || len(b.Data)+16*b.Len() >= batchBytes {
			if err := f(b); err != nil {
				return err
			}
			b.Reset(s.KeyType)
		}
	}
	return nil
}
