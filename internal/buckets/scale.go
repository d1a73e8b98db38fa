package buckets

import (
	"math"
	"math/bits"
)

// A scale maps words to cells, and never a higher word to a lower cell.
//
// A word's distance from the origin is turned into a float, whose leading bits are
// the cell. So cells widen with the distance, which suits counts with a long tail.
// The first and the last cell take in all the words outside the sample's span.
type scale struct {
	origin, end uint64  // words outside these count as these
	coarse      uint64  // low bits that are dropped, so that any distance is an int64
	unit        float64 // up to this distance cells have one width
	shift       uint64  // drops the float's bits that are too fine
	first       uint64  // what is left of the unit's
}

// newScale lays cells over a sorted sample, a few for each of so many ranges.
func newScale(sample []uint64, ranges int) scale {
	const mantissaBits = 52
	cellBits := uint64(bits.Len(uint(ranges)) + 1) // for each doubling of the distance
	last := sample[len(sample)-1]
	s := scale{origin: max(sample[0], 1) - 1, shift: mantissaBits - cellBits}
	if s.end = s.origin + min(math.MaxInt64, ^s.origin); last-s.origin > math.MaxInt64/2 {
		s.end, s.coarse = math.MaxUint64, 1
	}
	s.unit = float64(max((sample[len(sample)/2]-s.origin)>>s.coarse, 1<<cellBits))
	s.first = s.cell(s.origin)
	s.end = s.cellStart(last, s.end)
	return s
}

func (s *scale) cell(word uint64) uint64 {
	distance := (min(max(word, s.origin), s.end) - s.origin) >> (s.coarse & 63)
	return math.Float64bits(float64(int64(distance))+s.unit)>>(s.shift&63) - s.first
}

// cellStart returns the first word in a later cell than low's, or high if that is less.
func (s *scale) cellStart(low, high uint64) uint64 {
	for cell := s.cell(low); high-low > 1; {
		if middle := low + (high-low)/2; s.cell(middle) == cell {
			low = middle
		} else {
			high = middle
		}
	}
	return high
}

// isCrowded reports whether more than n of some sorted words are in the first one's cell.
func (s *scale) isCrowded(words []uint64, n int) bool {
	return len(words) > n && s.cell(words[n]) == s.cell(words[0])
}
