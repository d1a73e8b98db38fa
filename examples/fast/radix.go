package fast

import (
	"encoding/binary"
	"slices"

	"github.com/onesort/onesort/engines"
)

// A sorter sorts one batch after another in the same memory.
type sorter struct {
	order       engines.Order
	tags, spare []tag
	sorted      engines.Batch
}

// A tag stands for a record while it is sorted, so that no bytes have to move.
type tag struct {
	key   uint64 // an int key, or the first eight bytes of a text key
	index int
}

// sort returns b's records in stable order. The result shares b.Data.
func (s *sorter) sort(b *engines.Batch) *engines.Batch {
	s.tags, s.spare = s.tags[:0], slices.Grow(s.spare[:0], b.Len())[:b.Len()]
	for i, key := range b.Ints {
		s.tags = append(s.tags, tag{uint64(key) ^ 1<<63, i})
	}
	for i, key := range b.Texts {
		var first [8]byte
		copy(first[:], b.Bytes(key))
		s.tags = append(s.tags, tag{binary.BigEndian.Uint64(first[:]), i})
	}
	s.radixSort()
	if b.KeyType == engines.Text { // the tags are in order but for longer keys' ties
		slices.SortStableFunc(s.tags, func(x, y tag) int { return s.order.Compare(b.Record(x.index), b.Record(y.index)) })
	}
	s.sorted.Reset(b.KeyType)
	for _, t := range s.tags {
		if b.KeyType == engines.Text {
			s.sorted.Texts = append(s.sorted.Texts, b.Texts[t.index])
		} else {
			s.sorted.Ints = append(s.sorted.Ints, b.Ints[t.index])
		}
		s.sorted.Values = append(s.sorted.Values, b.Values[t.index])
	}
	s.sorted.Data = b.Data
	return &s.sorted
}

// radixSort makes a counting pass for each byte in which the tags differ, the
// lowest first.
func (s *sorter) radixSort() {
	var differ uint64
	for _, t := range s.tags {
		differ |= t.key ^ s.tags[0].key
	}
	var flip byte
	if s.order.Reverse {
		flip = 0xff
	}
	for shift := 0; shift < 64; shift += 8 {
		if byte(differ>>shift) == 0 {
			continue
		}
		var next [256]int
		for _, t := range s.tags {
			next[byte(t.key>>shift)^flip]++
		}
		start := 0
		for digit, count := range next {
			next[digit], start = start, start+count
		}
		for _, t := range s.tags {
			digit := byte(t.key>>shift) ^ flip
			s.spare[next[digit]] = t
			next[digit]++
		}
		s.tags, s.spare = s.spare, s.tags
	}
}
