package radix

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

const fewTexts = 3 // up to here, comparing whole keys beats another round

// sortAllTexts returns the keys and values of b in order.
func (s *Sorter) sortAllTexts(b *engines.Batch, depth uint32) (keys, values []engines.Span) {
	s.resize(b.Len())
	for i := range s.words {
		s.words[i] = uint64(i)
	}
	s.sortTexts(b, s.words, depth)
	keys, values = mem.As[engines.Span](s.words), mem.As[engines.Span](s.spare)
	permute(values, b.Values, s.words)
	permute(keys, b.Texts, s.words)
	return keys, values
}

// sortTexts orders words whose keys agree in their first depth bytes.
//
// It is a string radix sort with key caching. A round skips the prefix that all
// the keys share, copies the next few bytes of each into its word, and sorts the
// words without looking at a key again. Keys that are still tied, and have not
// ended, get another round.
func (s *Sorter) sortTexts(b *engines.Batch, words []uint64, depth uint32) {
	if len(words) <= fewTexts {
		s.insertTexts(b, words, depth)
		return
	}
	depth += commonPrefix(b, words, depth)
	differ, covered := s.loadRound(b, words, depth)
	if differ == 0 {
		return // past all that they share, keys can be alike only by ending
	}
	sortWords(words, s.spare, uint(bits.TrailingZeros64(differ)), uint(bits.Len64(differ)))
	if covered == 0 {
		return
	}
	for tied := range ties(words) {
		if b.Texts[tied[0]&positionMask].Len() > int(depth+covered) {
			s.sortTexts(b, tied, depth+covered)
		}
	}
}

func rest(b *engines.Batch, word uint64, depth uint32) []byte {
	key := b.Texts[word&positionMask]
	return b.Data[key.Start+depth : key.End]
}

// commonPrefix returns how many bytes all keys share after the first depth.
func commonPrefix(b *engines.Batch, words []uint64, depth uint32) uint32 {
	shared := rest(b, words[0], depth)
	for i := len(words) - 1; i > 0 && len(shared) > 0; i-- {
		if len(shared) <= 8 {
			i = skipMatches(b, words[:i+1], depth, shared)
		}
		if key := rest(b, words[i], depth); !bytes.HasPrefix(key, shared) {
			n := 0
			for n < len(key) && key[n] == shared[n] {
				n++
			}
			shared = shared[:n]
		}
	}
	return uint32(len(shared))
}

// skipMatches is the fast way to check for a prefix of up to eight bytes. It goes
// backwards, and returns the index of the first word that may lack it, or 0.
func skipMatches(b *engines.Batch, words []uint64, depth uint32, prefix []byte) int {
	var padded [8]byte
	copy(padded[:], prefix)
	want, mask := binary.BigEndian.Uint64(padded[:]), mem.FirstBytes(uint(len(prefix)))
	keys, in, lastStart := b.Texts, mem.Uncheck(b.Data), len(b.Data)-8
	for i := len(words) - 1; i > 0; i-- {
		key := keys[words[i]&positionMask]
		start := int(key.Start + depth)
		if start > lastStart || start+len(prefix) > int(key.End) || binary.BigEndian.Uint64(in.Word(start))&mask != want {
			return i
		}
	}
	return 0
}

func (s *Sorter) insertTexts(b *engines.Batch, words []uint64, depth uint32) {
	for i, word := range words {
		for ; i > 0 && s.compareTexts(rest(b, words[i-1], depth), rest(b, word, depth)) > 0; i-- {
			words[i] = words[i-1]
		}
		words[i] = word
	}
}

func (s *Sorter) compareTexts(x, y []byte) int {
	if s.Order.Reverse {
		return bytes.Compare(y, x)
	}
	return bytes.Compare(x, y)
}
