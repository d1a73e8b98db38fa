package radix

import (
	"bytes"
	"encoding/binary"

	"github.com/onesort/onesort/engines"
)

const (
	chunkBytes = 7 // of a text key in each round; the eighth byte is for length
	fewTexts   = 4 // up to here, comparing whole keys beats another round
)

// sortTexts orders words whose keys agree in their first depth bytes.
func (s *Sorter) sortTexts(b *engines.Batch, words []uint64, depth uint32) {
	if len(words) <= fewTexts {
		s.insertTexts(b, words, depth)
		return
	}
	flip := s.flip()
	var w window
	for ; ; depth += chunkBytes {
		chunks := s.spare[:len(words)]
		for i, word := range words {
			key := b.Texts[word&positionMask]
			chunks[i] = chunk(b.Data, key.Start+depth, key.End) ^ flip
		}
		if w = repack(words, chunks); w.width > 0 {
			break
		}
		if byte(chunks[0]^flip) <= chunkBytes {
			return // the keys end here, all equal
		}
	}
	sortWords(words, s.spare, w.width)
	for tied := range ties(words) {
		switch {
		case w.dropped > 0:
			s.sortTexts(b, tied, depth)
		case b.Texts[tied[0]&positionMask].Len() > int(depth+chunkBytes):
			s.sortTexts(b, tied, depth+chunkBytes)
		}
	}
}

// chunk returns a number that orders as the start of data[start:end] does: its
// first seven bytes, padded with zeros, and then its length, counted up to
// eight. The length puts "a" before "a\x00".
func chunk(data []byte, start, end uint32) uint64 {
	var word uint64
	if rest := data[start:]; len(rest) >= 8 {
		word = binary.BigEndian.Uint64(rest)
	} else {
		for i, c := range rest {
			word |= uint64(c) << (56 - 8*i)
		}
	}
	length := min(end-start, chunkBytes+1)
	return word&^(^uint64(0)>>(8*min(length, chunkBytes)&63)) | uint64(length)
}

func (s *Sorter) insertTexts(b *engines.Batch, words []uint64, depth uint32) {
	rest := func(word uint64) []byte { return b.Bytes(b.Texts[word&positionMask])[depth:] }
	for i, word := range words {
		for ; i > 0 && s.compareTexts(rest(words[i-1]), rest(word)) > 0; i-- {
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
