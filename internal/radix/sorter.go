// Package radix sorts a batch that fits in cache. It is the one sort kernel of
// all the engines.
//
// It is a most-significant-digit radix sort of tags, in which each step is a
// two-pass least-significant-digit sort. Each record becomes a 64-bit word: the
// leading bits of its key above its position in the batch. Two counting passes
// order the words by as many bits as tell most records apart. Each group that is
// still tied is then sorted in the same way on the bits that follow. Positions
// keep equal keys in input order, and no record's bytes move.
package radix

import (
	"slices"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

const (
	positionBits = 20
	positionMask = 1<<positionBits - 1

	// MaxRecords is the size of the largest batch that can be sorted.
	MaxRecords = 1 << positionBits

	// RecordCost is the scratch memory that sorting takes, in bytes a record.
	RecordCost = 20
)

// A Sorter sorts one batch after another in the same scratch memory.
type Sorter struct {
	Order engines.Order

	table
	outliers table
	sorted   engines.Batch
}

// A table is two columns of scratch. The sorted keys and values end up in them
// too, while they are still in cache.
type table struct{ words, spare []uint64 }

func (t *table) resize(n int) { t.words, t.spare = mem.Resize(t.words, n), mem.Resize(t.spare, n) }

// Sort returns b's records in order. The result shares b.Data, may be b itself,
// and is valid until the next call.
func (s *Sorter) Sort(b *engines.Batch) *engines.Batch { return s.SortAfter(b, 0) }

// SortAfter is Sort for a batch whose text keys are known to start with the same
// prefix, of so many bytes.
func (s *Sorter) SortAfter(b *engines.Batch, prefix int) *engines.Batch {
	if s.inOrder(b) {
		return b
	}
	sorted := &s.sorted
	*sorted = engines.Batch{KeyType: b.KeyType, Data: b.Data}
	if b.KeyType == engines.Text {
		sorted.Texts, sorted.Values = s.sortAllTexts(b, uint32(prefix))
	} else if start, ok := s.denseRange(b.Ints); ok {
		sorted.Ints, sorted.Values = s.sortDense(b.Ints, b.Values, start)
	} else {
		sorted.Ints, sorted.Values = s.sortInts(&s.table, b.Ints, b.Values)
	}
	return sorted
}

func (s *Sorter) inOrder(b *engines.Batch) bool {
	switch {
	case b.KeyType == engines.Text:
		return slices.IsSortedFunc(b.Texts, func(x, y engines.Span) int {
			return s.compareTexts(b.Bytes(x), b.Bytes(y))
		})
	case s.Order.Reverse:
		for i := 1; i < len(b.Ints); i++ {
			if b.Ints[i] > b.Ints[i-1] {
				return false
			}
		}
		return true
	default:
		return slices.IsSorted(b.Ints)
	}
}

// flip returns the mask that makes unsigned keys rise in the sorter's order.
func (s *Sorter) flip() uint64 { return uint64(IntFlip(s.Order)) }

// permute fills dst, which may be the memory of words.
func permute[T any](dst, src []T, words []uint64) {
	dst = dst[:len(words)]
	for i, word := range words {
		dst[i] = src[word&positionMask]
	}
}
