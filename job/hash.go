package job

import (
	"iter"
	"math"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/radix"
)

// HashPartition returns the part, out of parts, that Hadoop gives r's key.
func HashPartition(keyType engines.KeyType, r engines.Record, parts int) int {
	hash := int32(r.Int)
	if keyType == engines.Text {
		hash = 1
		for _, c := range r.Text {
			hash = 31*hash + int32(int8(c))
		}
	} else if int64(hash) != r.Int {
		hash ^= int32(r.Int >> 32) // as java.lang.Long does
	}
	return int(hash&math.MaxInt32) % parts
}

// addHashed adds rows that go to many parts. Formatting and writing cost less
// the more rows of one part come together, so keys with few rows are regrouped,
// unless a limit has to count them in order.
func (c *chunk) addHashed(b *engines.Batch) {
	const manyTies, regrouped = 32, 1024
	for from, to := 0, 0; from < b.Len() && c.err == nil; from = to {
		if to = groupEnd(b, from); to-from >= manyTies || c.result.job.Limit != nil {
			c.addToPart(c.result.partOf(b.Record(from)), b.Slice(from, to))
			continue
		}
		to = min(from+regrouped, b.Len())
		for part, rows := range c.dealer.deal(b.Slice(from, to), c.result.hashParts) {
			c.addToPart(part, rows)
		}
	}
}

// A dealer is the scratch memory for grouping records by their hash part.
type dealer struct {
	sorter radix.Sorter
	places engines.Batch // each record's part, and its index as an empty span
	dealt  engines.Batch
}

// deal yields each part that has records of b, with those records in order.
func (d *dealer) deal(b engines.Batch, parts int) iter.Seq2[int, engines.Batch] {
	d.places.Reset(engines.Int)
	for i := range b.Len() {
		d.places.Ints = append(d.places.Ints, int64(HashPartition(b.KeyType, b.Record(i), parts)))
		d.places.Values = append(d.places.Values, engines.Span{Start: uint32(i), End: uint32(i)})
	}
	places, dealt := d.sorter.Sort(&d.places), &d.dealt
	dealt.Reset(b.KeyType)
	for _, place := range places.Values {
		if b.KeyType == engines.Text {
			dealt.Texts = append(dealt.Texts, b.Texts[place.Start])
		} else {
			dealt.Ints = append(dealt.Ints, b.Ints[place.Start])
		}
		dealt.Values = append(dealt.Values, b.Values[place.Start])
	}
	return func(yield func(int, engines.Batch) bool) {
		for g := (group{batch: places}); g.next(); {
			rows := dealt.Slice(g.from, g.to)
			if rows.Data = b.Data; !yield(int(places.Ints[g.from]), rows) {
				return
			}
		}
	}
}
