package radix

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

// In each round a word holds a few bytes of its text key, padded with zeros,
// and then how many bytes were left, which puts "a" before "a\x00".
const (
	roundBytes = 5
	fewTexts   = 3 // up to here, comparing whole keys beats another round
)

// sortAllTexts returns the keys and values of b in order.
func (s *Sorter) sortAllTexts(b *engines.Batch) (keys, values []engines.Span) {
	s.resize(b.Len())
	for i := range s.words {
		s.words[i] = uint64(i)
	}
	s.sortTexts(b, s.words, 0)
	keys, values = mem.As[engines.Span](s.words), mem.As[engines.Span](s.spare)
	permute(values, b.Values, s.words)
	permute(keys, b.Texts, s.words)
	return keys, values
}

// sortTexts orders words whose keys agree in their first depth bytes.
func (s *Sorter) sortTexts(b *engines.Batch, words []uint64, depth uint32) {
	if len(words) <= fewTexts {
		s.insertTexts(b, words, depth)
		return
	}
	depth += commonPrefix(b, words, depth)
	width := loadTexts(words, b.Texts, b.Data, depth, s.flip()&^positionMask)
	if width == 0 {
		return // past all that they share, keys can be alike only by ending
	}
	sortWords(words, s.spare, width)
	for tied := range ties(words, 0) {
		if b.Texts[tied[0]&positionMask].Len() > int(depth+roundBytes) {
			s.sortTexts(b, tied, depth+roundBytes)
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

// loadTexts gives words their keys for the round at depth, and returns the width
// of the bits in which those differ.
func loadTexts(words []uint64, keys []engines.Span, data []byte, depth uint32, flip uint64) uint {
	in, lastStart := mem.Uncheck(data), len(data)-8
	some, all := uint64(0), ^uint64(0)
	for i, word := range words {
		key := keys[word&positionMask]
		start := int(key.Start + depth)
		var text uint64
		if start <= lastStart {
			text = binary.BigEndian.Uint64(in.Word(start))
		} else {
			for j, c := range data[start:] {
				text |= uint64(c) << ((56 - 8*j) & 63)
			}
		}
		left := min(key.End-uint32(start), roundBytes+1)
		word = (text&keptBytes[left&7] | uint64(left)<<positionBits | word&positionMask) ^ flip
		words[i], some, all = word, some|word, all&word
	}
	return uint(bits.Len64((some ^ all) >> positionBits))
}

// keptBytes masks the bytes of a round, by how many the key has left.
var keptBytes = [8]uint64{0, 0xff << 56, 0xffff << 48, 0xffffff << 40, 0xffffffff << 32, 0xffffffffff << 24, 0xffffffffff << 24}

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
