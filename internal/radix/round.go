package radix

import (
	"encoding/binary"
	"math/bits"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

// In each round a word holds a few bytes of its text key, padded with zeros,
// and then how many bytes were left, which puts "a" before "a\x00".
const (
	textShift = positionBits + 4

	// Five bytes always fit. Eight do if they differ only in their low bits, as
	// digits do, and letters of one case.
	wideBytes   = 5
	narrowBytes = 8
	narrowBits  = (64 - textShift) / narrowBytes
)

// loadRound gives words their keys for the round at depth. It returns the bits
// in which those differ, and how many bytes they cover: 0 if all that are left.
func (s *Sorter) loadRound(b *engines.Batch, words []uint64, depth uint32) (differ uint64, covered uint32) {
	texts, flip := s.spare[:len(words)], s.flip()&^positionMask
	byteBits, lefts := loadTexts(words, texts, b.Texts, b.Data, depth)
	if byteBits <= narrowBits {
		differ, covered = packNarrow(words, texts, flip, byteBits), narrowBytes
	} else {
		differ, covered = packWide(words, texts, flip), wideBytes
	}
	if lefts <= covered {
		covered = 0
	}
	return differ >> positionBits, covered
}

// loadTexts puts the next eight bytes of each word's key in texts, and how many
// it has left, up to nine, in the word. It returns how many low bits tell the
// bytes in one place apart, and a number that no word's bytes left exceed.
func loadTexts(words, texts []uint64, keys []engines.Span, data []byte, depth uint32) (byteBits uint, lefts uint32) {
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
		left := min(key.End-uint32(start), narrowBytes+1)
		kept := keptBytes[left&15]
		texts[i], words[i] = text&kept, uint64(left)<<positionBits|word&positionMask
		ones, zeros, lefts = ones|text&kept, zeros|^text&kept, lefts|left
	}
	differ := ones & zeros
	differ |= differ >> 32
	differ |= differ >> 16
	return uint(bits.Len8(uint8(differ | differ>>8))), lefts
}

// keptBytes masks the bytes of a text, by how many the key has left.
var keptBytes = func() (masks [16]uint64) {
	for left := range masks {
		masks[left] = ^(^uint64(0) >> (8 * left))
	}
	return masks
}()

func packWide(words, texts []uint64, flip uint64) (differ uint64) {
	some, all := uint64(0), ^uint64(0)
	texts = texts[:len(words)]
	for i, word := range words {
		word = (texts[i]>>textShift<<textShift | min(word, (wideBytes+1)<<positionBits|word&positionMask)) ^ flip
		words[i], some, all = word, some|word, all&word
	}
	return some ^ all
}

// packNarrow closes the gaps between the low bits of a text's bytes, as a PEXT
// instruction would: first within pairs of bytes, then fours, then all eight.
func packNarrow(words, texts []uint64, flip uint64, byteBits uint) (differ uint64) {
	const everyByte, oddBytes, oddPairs = 0x0101010101010101, 0x00ff00ff00ff00ff, 0x0000ffff0000ffff
	gap := 8 - byteBits
	low := everyByte * uint64(0xff>>gap)
	// Adding a part of a number to it 2^n-1 times moves that part up by n bits.
	byOne, byTwo, byFour := uint64(1)<<gap-1, uint64(1)<<(2*gap)-1, uint64(1)<<(4*gap)-1
	texts = texts[:len(words)]
	for i, word := range words {
		text := texts[i] & low
		text += text & oddBytes * byOne
		text += text & oddPairs * byTwo
		text += uint64(uint32(text)) * byFour
		word = (text<<(gap&63) | word) ^ flip
		words[i] = word
		differ |= word ^ words[0]
	}
	return differ
}
