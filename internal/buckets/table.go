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
// distance from the lowest in the sample is turned into a float, whose leading
// bits name a cell, and an index gives the first range that the cell overlaps. A
// binary search goes on from there, for as many steps as the most crowded cell
// needs. Cells widen with the distance, so that is one or two steps for counts
// with a long tail as well as for evenly spread words, and about seven for a few
// narrow clusters.
type table struct {
	highest []uint64 // the last word of each range, then padding for the search
	ranges  int

	scale scale
	cells []uint16
	step  uint64 // the search's first
}

// A scale maps words to cells, and never a higher word to a lower cell.
type scale struct {
	origin uint64  // no cell lies below
	unit   float64 // up to this distance cells have one width
	shift  uint    // drops the float's bits that are too fine
	first  uint64  // what is left of the unit's
}

func (s scale) cell(word uint64) uint64 {
	distance := max(word, s.origin) - s.origin
	return math.Float64bits(float64(int64(distance/2))+s.unit)>>(s.shift&63) - s.first
}

// newTable puts about perRange words of a sorted sample in each range. A word that
// occurs so often gets a range to itself. More ranges start at the given words.
func newTable(sample []uint64, perRange int, starts ...uint64) table {
	filled := 0
	for rest := sample; len(rest) > 0; {
		word, n := rest[0], 1
		for n < len(rest) && rest[n] == word {
			n++
		}
		if n >= perRange {
			starts, filled = append(starts, word, word+1), 0
		} else if filled += n; filled > perRange {
			starts, filled = append(starts, word), n
		}
		rest = rest[n:]
	}
	var t table
	for _, start := range append(starts, 0) {
		t.highest = append(t.highest, start-1)
	}
	slices.Sort(t.highest)
	t.highest = slices.Compact(t.highest)
	t.ranges = len(t.highest)
	t.index(sample)
	return t
}

// index lays cells over the span of the sample. The first and the last cell take
// in all the words outside it.
func (t *table) index(sample []uint64) {
	const mantissaBits = 52
	cellBits := bits.Len(uint(t.ranges)) + 1 // for each doubling of the distance
	s := scale{origin: sample[0], shift: uint(mantissaBits - cellBits)}
	s.unit = float64(max((sample[len(sample)/2]-s.origin)/2, 1<<(cellBits-1)))
	s.first = s.cell(s.origin)
	t.scale, t.cells = s, make([]uint16, s.cell(sample[len(sample)-1])+1)
	at, crowd := 0, 0
	for c := 1; c < len(t.cells); c++ {
		for s.cell(t.highest[at]) < uint64(c) {
			at++
		}
		t.cells[c], crowd = uint16(at), max(crowd, at-int(t.cells[c-1]))
	}
	steps := bits.Len(uint(max(crowd, t.ranges-1-at, 1)))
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
// step is a pass over all the words, so no load has to wait for the one before.
func (t *table) find(found []uint16, words []uint64, flip uint64) {
	const strip = 1024 // words that stay in a level 1 cache between the passes
	for from := 0; from < len(words); from += strip {
		found, words := found[from:], words[from:min(from+strip, len(words))]
		lookUp(found, words, flip, t.cells, t.scale)
		for step := t.step; step > 0; step /= 2 {
			search(found, words, flip, t.highest[step-1:], step)
		}
	}
}

// lookUp and search are apart from their caller so that their variables all get
// registers.
//
//go:noinline
func lookUp(found []uint16, words []uint64, flip uint64, cells []uint16, s scale) {
	found = found[:len(words)]
	for i, word := range words {
		found[i] = cells[min(s.cell(word^flip), uint64(len(cells)-1))]
	}
}

//go:noinline
func search(found []uint16, words []uint64, flip uint64, highest []uint64, step uint64) {
	found = found[:len(words)]
	for i, word := range words {
		at := uint64(found[i])
		_, past := bits.Sub64(highest[at], word^flip, 0)
		found[i] = uint16(at + step&-past)
	}
}
