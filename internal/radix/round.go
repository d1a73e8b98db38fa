package radix

import (
	"encoding/binary"
	"math/bits"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

// In each round a word holds some bytes of its text key, padded with zeros, and
// then how many bytes were left, which puts "a" before "a\x00".
//
// Of those bytes it holds only the bits in which the keys differ. So it has room
// for eight digits, or eight letters of one case, and always for five bytes. The
// counting passes gain as well, as they waste nothing on constant bits.
const (
	leftBits   = 4
	textBits   = keyBits - leftBits
	roundBytes = 8
)

// loadRound gives words their keys for the round at depth. It returns the bits
// in which those differ, and how many bytes they cover: 0 if all that are left.
func (s *Sorter) loadRound(b *engines.Batch, words []uint64, depth uint32) (differ uint64, covered uint32) {
	texts := s.spare[:len(words)]
	varying, lefts := loadTexts(words, texts, b.Texts, b.Data, depth)
	for covered = roundBytes; bits.OnesCount64(varying) > textBits; {
		covered--
		varying &= mem.FirstBytes(uint(covered))
	}
	extract(texts, varying)
	differ = packTexts(words, texts, s.flip()&^positionMask, uint64(covered))
	if lefts <= covered {
		covered = 0
	}
	return differ >> positionBits, covered
}

// loadTexts puts the next eight bytes of each word's key in texts, and how many
// it has left, up to nine, in the word. It returns the bits in which those
// bytes differ, and a number that no word's bytes left exceed.
func loadTexts(words, texts []uint64, keys []engines.Span, data []byte, depth uint32) (varying uint64, lefts uint32) {
	in, lastStart := mem.Uncheck(data), len(data)-8
	var ones, zeros uint64
	texts = texts[:len(words)]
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
		kept := mem.FirstBytes(uint(left))
		texts[i], words[i] = text&kept, uint64(left)<<positionBits|word&positionMask
		ones, zeros, lefts = ones|text&kept, zeros|^text&kept, lefts|left
	}
	return ones & zeros, lefts
}

// packTexts puts each text in its word, and returns the bits in which they differ.
func packTexts(words, texts []uint64, flip, covered uint64) (differ uint64) {
	some, all := uint64(0), ^uint64(0)
	texts = texts[:len(words)]
	for i, word := range words {
		word = (texts[i]<<(positionBits+leftBits) | min(word, (covered+1)<<positionBits|word&positionMask)) ^ flip
		words[i], some, all = word, some|word, all&word
	}
	return some ^ all
}
