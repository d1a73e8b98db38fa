package radix

import (
	"iter"
	"math/bits"
)

const (
	maxDigitBits = 11 // two tables of counts then fill half of a level 1 cache
	fewWords     = 40 // up to here, insertion beats counting
)

// A window selects the bits of a key that one round sorts by: the leading bits
// of its distance from the lowest key.
type window struct {
	lowest  uint64
	dropped uint // bits below the window, left to a later round
	width   uint
}

// newWindow suits n keys from lowest to highest.
func newWindow(lowest, highest uint64, n int) window {
	needed := uint(bits.Len64(highest - lowest))
	width := min(needed, 64-positionBits)
	if n > fewWords {
		width = min(needed, 2*uint(min(bits.Len(uint(n)), maxDigitBits)))
	}
	return window{lowest, needed - width, width}
}

func (w window) word(key, position uint64) uint64 {
	return (key-w.lowest)>>(w.dropped&63)<<positionBits | position
}

// sortWords orders words, whose positions rise, by their keys of the given width.
func sortWords(words, spare []uint64, width uint) {
	if len(words) <= fewWords {
		for i, word := range words {
			for ; i > 0 && words[i-1] > word; i-- {
				words[i] = words[i-1]
			}
			words[i] = word
		}
		return
	}
	const limit = 1<<maxDigitBits - 1 // masking with it spares the bounds checks
	digit := (width + 1) / 2
	mask := uint64(1)<<digit - 1
	var low, high [limit + 1]uint32
	for _, word := range words {
		low[word>>positionBits&mask&limit]++
		high[word>>((positionBits+digit)&63)&limit]++
	}
	var lowSum, highSum uint32
	for i := range mask + 1 {
		low[i&limit], lowSum = lowSum, lowSum+low[i&limit]
		high[i&limit], highSum = highSum, highSum+high[i&limit]
	}
	spare = spare[:len(words)]
	for _, word := range words {
		next := &low[word>>positionBits&mask&limit]
		spare[*next] = word
		*next++
	}
	for _, word := range spare {
		next := &high[word>>((positionBits+digit)&63)&limit]
		words[*next] = word
		*next++
	}
}

// ties yields each group of two or more sorted words with the same key.
func ties(words []uint64) iter.Seq[[]uint64] {
	return func(yield func([]uint64) bool) {
		for end := 1; end < len(words); end++ {
			start := end - 1
			for end < len(words) && words[start]^words[end] <= positionMask {
				end++
			}
			if end-start > 1 && !yield(words[start:end]) {
				return
			}
		}
	}
}
