package scan

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/onesort/onesort/engines"
)

// These kernels work on eight bytes at a time in any machine's registers. They
// define what the vector kernels must do.

const (
	eachByte = 0x0101010101010101
	lowBits  = 0x7f * eachByte
	highBits = 0x80 * eachByte

	// LookBehind is how far before a field's end reading it may start.
	LookBehind = 24
)

// matchWords sets one of masks for each block of text, with a bit for each byte
// that is c. It returns how many there are.
func matchWords(masks []uint64, text []byte, c byte) (count int) {
	if bytes.IndexByte(text, c) < 0 {
		clear(masks)
		return 0
	}
	for i := range masks {
		masks[i] = maskOf(text[i*blockBytes:], c)
		count += bits.OnesCount64(masks[i])
	}
	return count
}

// maskOf returns a bit for each byte of text's first block, set if it is c.
func maskOf(text []byte, c byte) uint64 {
	block, pattern := (*[blockBytes]byte)(text), uint64(c)*eachByte
	eight := func(i int) uint64 {
		word := binary.LittleEndian.Uint64(block[i:]) ^ pattern
		zeros := highBits &^ (word&lowBits + lowBits | word)
		return zeros * 0x0002040810204081 >> 56 << i // the product gathers the high bits
	}
	return eight(0) | eight(8) | eight(16) | eight(24) | eight(32) | eight(40) | eight(48) | eight(56)
}

// listWords writes the offset after each set bit of masks, which start at offset.
func listWords(dst []uint32, masks []uint64, offset uint32) {
	n := 0
	for _, mask := range masks {
		for ; mask != 0; mask &= mask - 1 {
			dst[n] = offset + uint32(bits.TrailingZeros64(mask)) + 1
			n++
		}
		offset += blockBytes
	}
}

// readIntWords reads fields into dst up to the first that is not a minus sign
// or none and then 1 to 19 digits, within int64. It returns how many it read.
func readIntWords(dst []int64, data []byte, fields []engines.Span) int {
	dst = dst[:len(fields)]
	for i, field := range fields {
		var negative int64
		if data[field.Start] == '-' {
			negative = 1
		}
		digits := int64(field.End) - int64(field.Start) - negative
		if digits < 1 || digits > 19 {
			return i
		}
		tail := (*[LookBehind]byte)(data[field.End-LookBehind:])
		low := lastDigits(tail[16:], digits)
		n, faults := valueOf(low), nonDigits(low)
		if digits > 8 {
			middle, high := lastDigits(tail[8:], digits-8), lastDigits(tail[:], max(digits-16, 0))
			n += 1e8*valueOf(middle) + 1e16*valueOf(high)
			faults |= nonDigits(middle) | nonDigits(high)
		}
		if faults != 0 || n > math.MaxInt64 {
			return i
		}
		dst[i] = (int64(n) ^ -negative) + negative
	}
	return len(fields)
}

// lastDigits loads eight bytes as digit values, and zeroes all but the last n.
func lastDigits(text []byte, n int64) uint64 {
	return (binary.LittleEndian.Uint64(text) ^ '0'*eachByte) &^ (math.MaxUint64 >> uint64(8*n))
}

func nonDigits(digits uint64) uint64 { return (digits + (0x80-10)*eachByte | digits) & highBits }

// valueOf joins digits into pairs, those into fours, and those into a number.
func valueOf(digits uint64) uint64 {
	pairs := digits * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	fours := pairs * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return fours * (10000<<32 + 1) >> 32
}

// zipWords fills dst with spans that start at the even entries of starts, and end
// gap before the odd entries of ends.
func zipWords(dst []engines.Span, starts, ends []uint32, gap uint32) {
	for i := range dst {
		dst[i] = engines.Span{Start: starts[2*i], End: ends[2*i+1] - gap}
	}
}
