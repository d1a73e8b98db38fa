package radix

import (
	"iter"
	"math"
	"math/bits"
)

const (
	keyBits      = 64 - positionBits
	maxDigitBits = 11 // two tables of counts then fill half of a level 1 cache
	digitLimit   = 1<<maxDigitBits - 1
	fewWords     = 32 // up to here, insertion beats counting
)

// A window selects the bits of a key that a word has room for: the leading bits
// of its distance from the lowest key.
type window struct {
	lowest  uint64
	dropped uint // bits below the window, left to a later round
	width   uint
}

// windowOf suits keys once they are flipped. It has no width if all are equal.
func windowOf[K int64 | uint64](keys []K, flip uint64) window {
	lowest, highest := uint64(math.MaxUint64), uint64(0)
	for _, key := range keys {
		// This branch is nearly always predicted, where min and max would form a chain.
		if flipped := uint64(key) ^ flip; flipped < lowest || flipped > highest {
			lowest, highest = min(lowest, flipped), max(highest, flipped)
		}
	}
	needed := uint(bits.Len64(highest - lowest))
	return window{lowest, needed - min(needed, keyBits), min(needed, keyBits)}
}

func (w window) word(key, position uint64) uint64 {
	return (key-w.lowest)>>(w.dropped&63)<<positionBits | position
}

// repack gives words new keys, unless these are all equal.
func repack(words, keys []uint64) window {
	w := windowOf(keys, 0)
	if w.width > 0 {
		words = words[:len(keys)]
		for i, key := range keys {
			words[i] = w.word(key, words[i]&positionMask)
		}
	}
	return w
}

// sortWords orders words whose positions rise, and whose keys differ only in
// bits from to width-1.
//
// It counts on the leading bits only. With some 6 bits more than it takes to
// number the words, one random key in 64 is left tied, and insertion finishes
// those for less than a third pass would cost. Few words get narrow digits, as
// every pass has to sum a whole table of counts.
func sortWords(words, spare []uint64, from, width uint) {
	if len(words) <= fewWords {
		insertWords(words)
		return
	}
	digit := digitFor(len(words), width-from)
	uncounted := width - min(width, 2*digit)
	countTwoDigits(words, spare[:len(words)], positionBits+uncounted, digit)
	if uncounted > from {
		sortTied(words, spare, from, uncounted)
	}
}

// digitFor returns the bits in each of the two digits by which n words are counted.
func digitFor(n int, width uint) uint {
	digit := uint(bits.Len(uint(n)))/2 + 3
	if width <= 2*(digit+1) {
		digit = (width + 1) / 2 // a larger table costs less than a look for ties
	}
	return min(digit, maxDigitBits)
}

// sortTied finishes words that are in order but for their uncounted low bits. It
// looks only for a word that is out of place, and then sorts the group that it is
// tied with. Most groups are in order by chance, and cost no mispredicted branch.
func sortTied(words, spare []uint64, from, uncounted uint) {
	apart := uint64(1) << (positionBits + uncounted)
	for end := 1; end < len(words); end++ {
		word := words[end]
		if words[end-1] <= word {
			continue
		}
		start := end - 1
		for start > 0 && words[start-1]^word < apart {
			start--
		}
		for end++; end < len(words) && words[end]^word < apart; {
			end++
		}
		switch tied := words[start:end]; {
		case len(tied) == 2:
			tied[0], tied[1] = word, tied[0]
		case len(tied) <= fewWords:
			insertWords(tied)
		default:
			var differ uint64
			for _, other := range tied {
				differ |= other ^ word
			}
			sortWords(tied, spare, from, uint(bits.Len64(differ>>positionBits)))
		}
	}
}

func insertWords(words []uint64) {
	for i, word := range words {
		for ; i > 0 && words[i-1] > word; i-- {
			words[i] = words[i-1]
		}
		words[i] = word
	}
}

// countTwoDigits is a stable counting sort on the two digits above the given
// shift, the lower first. One read of the words fills both tables of counts.
func countTwoDigits(words, spare []uint64, shift, digit uint) {
	mask := (uint64(1)<<digit - 1) & digitLimit
	lowShift, highShift := shift&63, (shift+digit)&63
	var low, high [digitLimit + 1]uint32
	count(words, &low, &high, lowShift, digit, mask)
	startOffsets(low[:mask+1])
	startOffsets(high[:mask+1])
	scatter(spare, words, &low, lowShift, mask)
	scatter(words, spare, &high, highShift, mask)
}

// count is apart from its caller so that its few variables all get registers.
//
//go:noinline
func count(words []uint64, low, high *[digitLimit + 1]uint32, shift, digit uint, mask uint64) {
	mask &= digitLimit
	for _, word := range words {
		word >>= shift & 63
		low[word&mask]++
		high[word>>(digit&63)&mask]++
	}
}

// startOffsets turns the size of each bucket into the index of its start.
func startOffsets(counts []uint32) {
	var sum uint32
	for i, size := range counts {
		counts[i] = sum
		sum += size
	}
}

//go:noinline
func scatter(dst, src []uint64, next *[digitLimit + 1]uint32, shift uint, mask uint64) {
	mask &= digitLimit
	for _, word := range src {
		bucket := word >> (shift & 63) & mask
		at := next[bucket]
		next[bucket] = at + 1
		dst[at] = word
	}
}

// ties yields each group of two or more sorted words whose keys agree.
func ties(words []uint64) iter.Seq[[]uint64] {
	return func(yield func([]uint64) bool) {
		const apart = 1 << positionBits
		for end := 1; end < len(words); end++ {
			if words[end-1]^words[end] >= apart {
				continue
			}
			start := end - 1
			for end < len(words) && words[start]^words[end] < apart {
				end++
			}
			if !yield(words[start:end]) {
				return
			}
		}
	}
}
