package job

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"strconv"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

var newline = []byte{'\n'}

// A rowFormat turns records into output rows.
type rowFormat struct {
	keyType   engines.KeyType
	valueOnly bool
	separator []byte
}

func (j Job) rowFormat() rowFormat {
	return rowFormat{j.KeyType, j.KeepLine, []byte(cmp.Or(j.OutputSeparator, "\t"))}
}

// AppendRow appends to dst the output row of r, with its line end.
func (j Job) AppendRow(dst []byte, r engines.Record) []byte {
	var digits [maxIntSize]byte
	for _, field := range j.rowFormat().fields(r, digits[:0]) {
		dst = append(dst, field...)
	}
	return dst
}

const maxIntSize = len("-9223372036854775808")

// fields returns the parts of r's row. An int key is written in digits.
func (f rowFormat) fields(r engines.Record, digits []byte) [4][]byte {
	switch {
	case f.valueOnly:
		return [4][]byte{r.Value, newline}
	case f.keyType == engines.Int:
		r.Text = strconv.AppendInt(digits, r.Int, 10)
	}
	return [4][]byte{r.Text, f.separator, r.Value, newline}
}

// rowSlack is the room that fill needs for a row, beyond its text key and value.
const rowSlack = 32 + mem.Overrun

// fill is the fast way to the rows that fields describes. It appends those of
// b for as long as they fit in dst's capacity, and returns how many did.
func (f rowFormat) fill(dst []byte, b *engines.Batch) ([]byte, int) {
	switch {
	case f.valueOnly:
		return fillValues(dst, b)
	case len(f.separator) != 1:
		return dst, 0
	case f.keyType == engines.Text:
		return fillTexts(dst, b, f.separator[0])
	}
	return fillInts(dst, b, f.separator[0])
}

func fillValues(dst []byte, b *engines.Batch) ([]byte, int) {
	at, room, data := len(dst), dst[:cap(dst)], b.Data
	for i, value := range b.Values {
		if at+value.Len()+rowSlack > len(room) {
			return room[:at], i
		}
		at = mem.Copy(room, at, data, int(value.Start), int(value.End))
		room[at] = '\n'
		at++
	}
	return room[:at], b.Len()
}

func fillTexts(dst []byte, b *engines.Batch, separator byte) ([]byte, int) {
	at, room, data, keys := len(dst), dst[:cap(dst)], b.Data, b.Texts[:b.Len()]
	for i, value := range b.Values {
		key := keys[i]
		if at+key.Len()+value.Len()+rowSlack > len(room) {
			return room[:at], i
		}
		at = mem.Copy(room, at, data, int(key.Start), int(key.End))
		room[at] = separator
		at = mem.Copy(room, at+1, data, int(value.Start), int(value.End))
		room[at] = '\n'
		at++
	}
	return room[:at], b.Len()
}

func fillInts(dst []byte, b *engines.Batch, separator byte) ([]byte, int) {
	at, room, data, keys := len(dst), dst[:cap(dst)], b.Data, b.Ints[:b.Len()]
	var shortKey uint64 // the last key's text and the separator, if they fit
	shortSize := 0
	for i, value := range b.Values {
		if at+value.Len()+rowSlack > len(room) {
			return room[:at], i
		}
		switch key := keys[i]; {
		case shortSize > 0 && key == keys[i-1]:
			binary.LittleEndian.PutUint64(room[at:at+8], shortKey)
			at += shortSize
		case uint64(key) < 1e7:
			shortKey, shortSize = leadingDigits(uint64(key))
			shortKey |= uint64(separator) << (8 * shortSize & 63)
			shortSize++
			binary.LittleEndian.PutUint64(room[at:at+8], shortKey)
			at += shortSize
		default:
			shortSize = 0
			at += putInt((*[32]byte)(room[at:at+32]), key)
			room[at] = separator
			at++
		}
		at = mem.Copy(room, at, data, int(value.Start), int(value.End))
		room[at] = '\n'
		at++
	}
	return room[:at], b.Len()
}

// putInt writes n in decimal, eight digits at a time, and returns its length.
func putInt(dst *[32]byte, n int64) int {
	dst[0] = '-'
	at := int(uint64(n) >> 63)
	rest := uint64((n ^ n>>63) - n>>63)
	groups := 0
	var low [2]uint64
	for ; rest >= 1e8; groups++ {
		low[groups&1], rest = rest%1e8, rest/1e8
	}
	text, size := leadingDigits(rest)
	binary.LittleEndian.PutUint64(dst[at:], text)
	for at += size; groups > 0; at += 8 {
		groups--
		binary.LittleEndian.PutUint64(dst[at:], eightDigits(low[groups&1])|asciiZeros)
	}
	return at
}

const asciiZeros = 0x3030303030303030

// leadingDigits returns the text of n, which is under 1e8, and its length.
func leadingDigits(n uint64) (text uint64, size int) {
	digits := eightDigits(n)
	zeros := bits.TrailingZeros64(digits|1<<56) / 8
	return (digits | asciiZeros) >> (8 * zeros & 63), 8 - zeros
}

// eightDigits spreads the digits of n over the bytes of a word, the first in
// the lowest. Each step halves all groups at once, dividing by multiplication.
func eightDigits(n uint64) uint64 {
	high := n / 1e4
	fours := high | (n-high*1e4)<<32
	high = fours * 10486 >> 20 & 0x7f0000007f
	twos := high | (fours-high*100)<<16
	high = twos * 103 >> 10 & 0x000f000f000f000f
	return high | (twos-high*10)<<8
}
