package buckets

import (
	"math"
	"math/bits"
	"slices"
)

// A table divides all 64-bit words into ranges, and finds the range of a word with
// no branch that is hard to predict.
//
// A search tree would take ten steps for a thousand ranges. Instead a word's
// position on a [scale] names a cell, and an index gives the first range that the
// cell overlaps. Ranges start where cells do if they can, so for evenly spread
// words, and for counts with a long tail, that is the answer. Where a cell is
// shared, a binary search goes on from there: for about seven steps, if the words
// are in a few narrow clusters.
type table struct {
	highest []uint64 // the last word of each range, then padding for the search
	ranges  int

	scale scale
	cells []uint16
	step  uint64 // the search's first, which suffices for the most crowded cell
}

// shared marks a cell that overlaps several ranges.
const shared = 1 << 15

// newTable puts about perRange words of a sorted sample in each range. A word that
// occurs so often gets a range to itself. More ranges start at the given words.
func newTable(sample []uint64, perRange int, starts ...uint64) table {
	t := table{scale: newScale(sample, len(sample)/perRange)}
	filled := 0
	for i := 0; i < len(sample); {
		word, n := sample[i], 1
		for i+n < len(sample) && sample[i+n] == word {
			n++
		}
		switch filled += n; {
		case n >= perRange:
			starts, filled = append(starts, word, word+1), 0
		case filled > perRange && t.scale.cell(sample[i-1]) < t.scale.cell(word):
			starts, filled = append(starts, t.scale.cellStart(sample[i-1], word)), n
		case filled > 2*perRange || filled > perRange && t.scale.isCrowded(sample[i:], perRange):
			starts, filled = append(starts, word), n
		}
		i += n
	}
	for _, start := range append(starts, 0) {
		t.highest = append(t.highest, start-1)
	}
	slices.Sort(t.highest)
	t.highest = slices.Compact(t.highest)
	t.ranges = len(t.highest)
	t.index()
	return t
}

// index fills in the cells.
func (t *table) index() {
	s := &t.scale
	count := s.cell(math.MaxUint64) + 1
	t.cells = make([]uint16, count, count+1) // a vector load may take one more
	filled, crowd := uint64(0), 1
	for at, highest := range t.highest {
		last := s.cell(highest)
		for ; filled <= last; filled++ {
			t.cells[filled] = uint16(at)
		}
		if highest < math.MaxUint64 && s.cell(highest+1) == last {
			t.cells[last] |= shared
			crowd = max(crowd, at+1-int(t.cells[last]&^shared))
		}
	}
	steps := bits.Len(uint(crowd))
	t.step = 1 << (steps - 1)
	t.highest = append(t.highest, slices.Repeat([]uint64{math.MaxUint64}, 1<<steps)...)
}

// bounds returns the first and the last word of range i.
func (t *table) bounds(i int) (lowest, highest uint64) {
	if i == 0 {
		return 0, t.highest[0]
	}
	return t.highest[i-1] + 1, t.highest[i]
}

// find puts in found the range of each of words, after it is xored with flip. Each
// step is a pass over a strip of words, so no load has to wait for the one before.
func (t *table) find(found []uint16, words []uint64, flip uint64) {
	const strip = 256 // so short that most have no word from a rare shared cell
	for from := 0; from < len(words); from += strip {
		found, words := found[from:], words[from:min(from+strip, len(words))]
		if lookUp(found, words, flip, t.cells, &t.scale) == 0 {
			continue
		}
		for step := t.step; step > 0; step /= 2 {
			search(found, words, flip, t.highest[step-1:], step)
		}
	}
}

// lookUpPortably finds the first range of each word's cell, and marks its result
// if any of those is shared.
func lookUpPortably(found []uint16, words []uint64, flip uint64, cells []uint16, s *scale) (marks uint16) {
	found = found[:len(words)]
	for i, word := range words {
		entry := cells[s.cell(word^flip)]
		found[i], marks = entry&^shared, marks|entry
	}
	return marks & shared
}

// searchPortably takes one step of the binary search for each word.
func searchPortably(found []uint16, words []uint64, flip uint64, highest []uint64, step uint64) {
	found = found[:len(words)]
	for i, word := range words {
		at := uint64(found[i])
		_, past := bits.Sub64(highest[at], word^flip, 0)
		found[i] = uint16(at + step&-past)
	}
}
