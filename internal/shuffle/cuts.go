package shuffle

import (
	"bytes"
	"slices"

	"github.com/onesort/onesort/engines"
)

// A Cut is where a range part starts: at a key and, among the records of that
// key, at a position in the input. The position lets several parts share a hot key.
type Cut struct {
	Key      engines.Record
	Position float64 // 0 at the start of the input, and 1 at its end
}

// LongestCut keeps long keys out of the plan. Any key makes a valid cut.
const LongestCut = 1 << 10

// ChooseCuts cuts a sample, which is in input order, into parts of equal size.
// With wholeKeys, all the records of a key go to one part.
func ChooseCuts(sample *engines.Batch, order engines.Order, parts int, wholeKeys bool) (cuts []Cut) {
	sorted := make([]int, sample.Len())
	for i := range sorted {
		sorted[i] = i
	}
	slices.SortStableFunc(sorted, func(a, b int) int { return order.Compare(sample.Record(a), sample.Record(b)) })
	for part := 1; part < parts && len(sorted) > 0; part++ {
		i := sorted[part*len(sorted)/parts]
		r := sample.Record(i)
		cut := Cut{Key: engines.Record{Int: r.Int, Text: bytes.Clone(r.Text[:min(len(r.Text), LongestCut)])}}
		if !wholeKeys && len(r.Text) <= LongestCut {
			cut.Position = float64(i) / float64(len(sorted))
		}
		cuts = append(cuts, cut)
	}
	slices.SortFunc(cuts, func(a, b Cut) int { return a.compare(order, b.Key, b.Position) }) // as shortening may have moved some
	return cuts
}

func (c *Cut) compare(order engines.Order, key engines.Record, position float64) int {
	if byKey := order.Compare(c.Key, key); byKey != 0 {
		return byKey
	}
	if c.Position < position {
		return -1
	} else if c.Position > position {
		return 1
	}
	return 0
}

// ByRange returns the partitioner for a map task that reads the input from one
// position to another, where about the given number of records is expected.
//
// A record's position comes from counting, never from timing. So every attempt at
// a task deals alike, and reducers may take their blocks from different attempts.
func ByRange(cuts []Cut, order engines.Order, from, to float64, records int64) Partitioner {
	position, step := from, (to-from)/float64(max(records, 1))
	return func(b *engines.Batch, i int) int {
		position = min(position+step, to)
		var key engines.Record
		if b.KeyType == engines.Text {
			key.Text = b.Bytes(b.Texts[i])
		} else {
			key.Int = b.Ints[i]
		}
		low, high := 0, len(cuts) // by hand, as this runs for every record
		for low < high {
			if middle := (low + high) / 2; cuts[middle].compare(order, key, position) <= 0 {
				low = middle + 1
			} else {
				high = middle
			}
		}
		return low
	}
}
