package output

import (
	"iter"
	"math"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/groups"
	"github.com/onesort/onesort/internal/radix"
)

// HashPart returns the part, out of parts, that Hadoop gives r's key.
func HashPart(keyType engines.KeyType, r engines.Record, parts int) int {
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
// the more rows of one part come together, so keys with few rows are regrouped.
func (c *chunk) addHashed(b *engines.Batch) {
	const manyTies, regrouped = 32, 1024
	for from, to := 0, 0; from < b.Len() && c.err == nil; from = to {
		if to = groups.End(b, from); to-from >= manyTies {
			c.addToPart(HashPart(b.KeyType, b.Record(from), c.Parts), b.Slice(from, to))
			continue
		}
		to = min(from+regrouped, b.Len())
		for part, rows := range c.byPart.regroup(b.Slice(from, to), c.Parts) {
			c.addToPart(part, rows)
		}
	}
}

// A partSorter is the scratch memory for grouping records by their hash part.
type partSorter struct {
	sorter  radix.Sorter
	places  engines.Batch // each record's part, and its index as an empty span
	grouped engines.Batch
}

// regroup yields each part that has records of b, with those records in order.
func (s *partSorter) regroup(b engines.Batch, parts int) iter.Seq2[int, engines.Batch] {
	s.places.Reset(engines.Int)
	for i := range b.Len() {
		s.places.Ints = append(s.places.Ints, int64(HashPart(b.KeyType, b.Record(i), parts)))
		s.places.Values = append(s.places.Values, engines.Span{Start: uint32(i), End: uint32(i)})
	}
	places, grouped := s.sorter.Sort(&s.places), &s.grouped
	grouped.Reset(b.KeyType)
	for _, place := range places.Values {
		if b.KeyType == engines.Text {
			grouped.Texts = append(grouped.Texts, b.Texts[place.Start])
		} else {
			grouped.Ints = append(grouped.Ints, b.Ints[place.Start])
		}
		grouped.Values = append(grouped.Values, b.Values[place.Start])
	}
	return func(yield func(int, engines.Batch) bool) {
		for g := (groups.Group{Batch: places}); g.Next(); {
			rows := grouped.Slice(g.From, g.To)
			if rows.Data = b.Data; !yield(int(places.Ints[g.From]), rows) {
				return
			}
		}
	}
}
