package radix

import "math"

const signBit = 1 << 63

// sortAllInts is the first round, which can read the keys in sequence.
func (s *Sorter) sortAllInts(keys []int64) {
	flip := s.flip() ^ signBit
	lowest, highest := uint64(math.MaxUint64), uint64(0)
	for _, key := range keys {
		lowest, highest = min(lowest, uint64(key)^flip), max(highest, uint64(key)^flip)
	}
	w := newWindow(lowest, highest, len(keys))
	words := s.words[:len(keys)]
	for i, key := range keys {
		words[i] = w.word(uint64(key)^flip, uint64(i))
	}
	s.finishInts(keys, words, w)
}

// finishInts sorts words by their window, then each tie by the bits below it.
func (s *Sorter) finishInts(keys []int64, words []uint64, w window) {
	sortWords(words, s.spare, w.width)
	if w.dropped == 0 {
		return
	}
	flip := s.flip() ^ signBit
	for tied := range ties(words) {
		loaded := s.spare[:len(tied)]
		for i, word := range tied {
			loaded[i] = uint64(keys[word&positionMask]) ^ flip
		}
		if w := repack(tied, loaded); w.width > 0 {
			s.finishInts(keys, tied, w)
		}
	}
}

// repack gives words new keys, unless these are all equal: the window that it
// returns then has no width.
func repack(words, keys []uint64) window {
	lowest, highest := uint64(math.MaxUint64), uint64(0)
	for _, key := range keys {
		lowest, highest = min(lowest, key), max(highest, key)
	}
	w := newWindow(lowest, highest, len(keys))
	if w.width > 0 {
		for i, key := range keys {
			words[i] = w.word(key, words[i]&positionMask)
		}
	}
	return w
}
