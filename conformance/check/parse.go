package check

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/message"
)

// parse makes records of the block's lines, up to the first malformed one.
func (b *block) parse() error {
	text := b.Data
	if len(text) == 0 {
		return errUnproven // a line that is very long or has no end
	}
	var malformed error
	if at := bytes.IndexByte(text, '\r'); at >= 0 {
		text = text[:bytes.LastIndexByte(text[:at], '\n')+1]
		malformed = b.placeOf(bytes.Count(text, newline)).faultf(Format, "the line holds a carriage return")
	}
	for start := 0; start < len(text); {
		tab, end := index(text, start, '\t'), index(text, start, '\n')
		if tab > end {
			return b.placeOf(b.Len()).faultf(Format, "%s has no tab", message.Show(text[start:end]))
		}
		if b.KeyType == engines.Text {
			b.Texts = append(b.Texts, engines.Span{Start: uint32(start), End: uint32(tab)})
		} else if key, ok := plainInt(text, start, tab); ok {
			b.Ints = append(b.Ints, key)
		} else {
			return b.placeOf(b.Len()).faultf(Format, "the key in %s is not a plainly written integer", message.Show(text[start:end]))
		}
		b.Values = append(b.Values, engines.Span{Start: uint32(tab + 1), End: uint32(end)})
		start = end + 1
	}
	return malformed
}

// The functions below work on eight bytes at a time (SWAR), as most fields are
// too short to repay a call of bytes.IndexByte or strconv.ParseInt.
const (
	ones  = 0x0101010101010101
	highs = 0x80 * ones
)

// index returns the place of the first c from at on, or len(text).
func index(text []byte, at int, c byte) int {
	for ; at+8 <= len(text); at += 8 {
		x := binary.LittleEndian.Uint64(text[at:]) ^ uint64(c)*ones
		if zeros := (x - ones) &^ x & highs; zeros != 0 {
			return at + bits.TrailingZeros64(zeros)/8
		}
	}
	for at < len(text) && text[at] != c {
		at++
	}
	return at
}

// plainInt reads text[start:end] if it is an integer exactly as strconv prints it.
func plainInt(text []byte, start, end int) (int64, bool) {
	first, sign := start, int64(1)
	if end-start > 1 && text[start] == '-' {
		first, sign = start+1, -1
	}
	size := end - first
	if size < 1 || size > 16 || first+8 > len(text) || text[first] == '0' && end-start > 1 {
		var printed [20]byte
		n, _ := strconv.ParseInt(string(text[start:min(end, start+len(printed))]), 10, 64)
		return n, bytes.Equal(text[start:end], strconv.AppendInt(printed[:0], n, 10))
	}
	if size <= 8 {
		n, ok := digits(binary.LittleEndian.Uint64(text[first:]), size)
		return sign * n, ok
	}
	high, highOK := digits(binary.LittleEndian.Uint64(text[first:]), size-8)
	low, lowOK := digits(binary.LittleEndian.Uint64(text[end-8:]), 8)
	return sign * (high*1e8 + low), highOK && lowOK
}

// digits reads the first n bytes of a word, from 1 to 8, as a decimal number.
func digits(word uint64, n int) (int64, bool) {
	x := (word ^ '0'*ones) << (uint(64-8*n) & 63)
	ok := (x|(x+0x76*ones))&highs == 0 // no byte is over 9
	x = x * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	x = x * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(x * (10000<<32 + 1) >> 32), ok
}
