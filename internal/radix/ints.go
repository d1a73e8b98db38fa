package radix

import (
	"slices"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

// intFlip returns the mask that makes int keys rise, unsigned, in the sorter's order.
func (s *Sorter) intFlip() uint64 { return s.flip() ^ 1<<63 }

// sortInts returns keys and their values in order, in the memory of t.
func (s *Sorter) sortInts(t *table, keys []int64, values []engines.Span) ([]int64, []engines.Span) {
	t.resize(len(keys))
	flip := s.intFlip()
	words, w := t.words[:len(keys)], windowOf(keys, flip)
	for i, key := range keys {
		words[i] = w.word(uint64(key)^flip, uint64(i))
	}
	sortWords(words, t.spare, 0, w.width)

	sortedKeys, sortedValues := mem.As[int64](words)[:len(words)], mem.As[engines.Span](t.spare)[:len(words)]
	if w.dropped > 0 {
		sortLowBits(t, keys, flip)
		permute(sortedValues, values, words)
		permute(sortedKeys, keys, words)
		return sortedKeys, sortedValues
	}
	for i, word := range words {
		sortedKeys[i], sortedValues[i] = int64((word>>positionBits+w.lowest)^flip), values[word&positionMask]
	}
	return sortedKeys, sortedValues
}

// sortLowBits orders words that are tied by the bits that they had no room for.
func sortLowBits(t *table, keys []int64, flip uint64) {
	for tied := range ties(t.words) {
		loaded := t.spare[:len(tied)]
		for i, word := range tied {
			loaded[i] = uint64(keys[word&positionMask]) ^ flip
		}
		if w := repack(tied, loaded); w.width > 0 {
			sortWords(tied, t.spare, 0, w.width)
		}
	}
}

// denseKeys is how many neighbouring keys one counting pass can place.
const denseKeys = digitLimit - 1

// denseRange looks for a narrow range that holds most keys, as it does for
// counts, whose long tail is few rows. It returns the range's flipped start.
//
// The range is centred on the middle three quarters of a small sample. A sample
// that misleads costs only time, as the keys outside are sorted too.
func (s *Sorter) denseRange(keys []int64) (start uint64, ok bool) {
	var sample [32]uint64
	if len(keys) < 2*denseKeys {
		return 0, false
	}
	for i := range sample {
		sample[i] = uint64(keys[i*(len(keys)/len(sample))]) ^ s.intFlip()
	}
	slices.Sort(sample[:])
	low, high := sample[len(sample)/8], sample[len(sample)*7/8]
	margin := (denseKeys - (high - low)) / 2
	return low - margin, high-low < denseKeys && low >= margin && high+margin+2 > high
}

// sortDense is a counting sort with a bucket for each key of a dense range, so it
// needs one pass and no words. The other keys go to a bucket at either end, and
// are sorted there.
func (s *Sorter) sortDense(keys []int64, values []engines.Span, start uint64) ([]int64, []engines.Span) {
	s.resize(len(keys))
	flip := s.intFlip()
	bucket := func(key int64) uint64 {
		flipped := uint64(key) ^ flip
		if flipped-start < denseKeys {
			return flipped - start + 1
		}
		if flipped < start {
			return 0
		}
		return digitLimit
	}
	var next [digitLimit + 1]uint32
	for _, key := range keys {
		next[bucket(key)&digitLimit]++
	}
	below, above := int(next[0]), int(next[digitLimit])
	startOffsets(next[:])
	sortedKeys, sortedValues := mem.As[int64](s.words)[:len(keys)], mem.As[engines.Span](s.spare)[:len(keys)]
	values = values[:len(keys)]
	for i, key := range keys {
		b := bucket(key) & digitLimit
		at := next[b]
		next[b] = at + 1
		sortedKeys[at], sortedValues[at] = key, values[i]
	}
	for _, end := range [...][2]int{{0, below}, {len(keys) - above, len(keys)}} {
		endKeys, endValues := s.sortInts(&s.outliers, sortedKeys[end[0]:end[1]], sortedValues[end[0]:end[1]])
		copy(sortedKeys[end[0]:], endKeys)
		copy(sortedValues[end[0]:], endValues)
	}
	return sortedKeys, sortedValues
}
