package output

import (
	"encoding/binary"
	"math/bits"
)

const (
	maxIntSize  = len("-9223372036854775808")
	safeIntSize = len("999999999999999999") // no number this short is beyond int64
	asciiZeros  = 0x3030303030303030
)

// A band is ints whose text has one length, and differs only in the last eight
// digits. Sorted keys stay in a band for long, so the rest is worked out once.
type band struct {
	sign       int64  // 0 or -1
	least      uint64 // magnitude
	width      uint64
	base       uint64 // the part of the magnitude that prefix stands for
	prefix     [16]byte
	prefixSize int
	digits     int // after the prefix

	texts [128]uint64 // those digits, of some keys
}

var powersOfTen = [...]uint64{0, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

func magnitude(n, sign int64) uint64 { return uint64((n ^ sign) - sign) }

// moveTo makes b the band of n.
func (b *band) moveTo(n int64) {
	b.sign, b.prefix[0] = n>>63, '-'
	b.prefixSize = int(-b.sign)
	m := magnitude(n, b.sign)
	if m < 1e8 {
		_, b.digits = leadingDigits(m)
		b.base, b.least = 0, max(powersOfTen[b.digits-1], uint64(-b.sign))
		b.width = powersOfTen[b.digits] - b.least
		return
	}
	high := m / 1e8
	b.base, b.least, b.width, b.digits = high*1e8, high*1e8, min(1e8, 1<<63-high*1e8+uint64(-b.sign)), 8
	if high < 1e8 {
		b.extendPrefix(leadingDigits(high))
	} else {
		b.extendPrefix(leadingDigits(high / 1e8))
		b.extendPrefix(eightDigits(high%1e8), 8)
	}
}

// digitsOf fills b.texts for the first keys that are in b, and returns how many.
func (b *band) digitsOf(keys []int64) int {
	keys = keys[:min(len(keys), len(b.texts))]
	for i := b.digitsInVectors(keys); i < len(keys); i++ {
		m := magnitude(keys[i], b.sign)
		if m-b.least >= b.width {
			return i
		}
		b.texts[i] = eightDigits(m-b.base) >> (-8 * b.digits & 63)
	}
	return len(keys)
}

func (b *band) extendPrefix(text uint64, size int) {
	binary.LittleEndian.PutUint64(b.prefix[b.prefixSize:], text)
	b.prefixSize += size
}

// leadingDigits returns the text of n, which is under 1e8, and its length.
func leadingDigits(n uint64) (text uint64, size int) {
	text = eightDigits(n)
	zeros := bits.TrailingZeros64(text^asciiZeros|1<<56) / 8
	return text >> (8 * zeros & 63), 8 - zeros
}

// fourDigits holds the text of each number under 10,000, its first digit in
// the lowest byte. Making it takes a few microseconds.
var fourDigits [1 << 14]uint32

func init() {
	for high := range uint32(100) {
		for low := range uint32(100) {
			fourDigits[100*high+low] = high/10 | high%10<<8 | low/10<<16 | low%10<<24 | asciiZeros>>32
		}
	}
}

// eightDigits returns the text of n, which is under 1e8, with leading zeros.
func eightDigits(n uint64) uint64 {
	const inTable = uint64(len(fourDigits) - 1)
	high := n * 109951163 >> 40 // n / 1e4
	return uint64(fourDigits[high&inTable]) | uint64(fourDigits[(n-high*1e4)&inTable])<<32
}
