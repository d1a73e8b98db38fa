package job

import (
	"encoding/binary"
	"math/bits"
)

const (
	maxIntSize = len("-9223372036854775808")
	asciiZeros = 0x3030303030303030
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
		b.extendPrefix(eightDigits(high%1e8)|asciiZeros, 8)
	}
}

func (b *band) extendPrefix(text uint64, size int) {
	binary.LittleEndian.PutUint64(b.prefix[b.prefixSize:], text)
	b.prefixSize += size
}

// leadingDigits returns the text of n, which is under 1e8, and its length.
func leadingDigits(n uint64) (text uint64, size int) {
	digits := eightDigits(n)
	zeros := bits.TrailingZeros64(digits|1<<56) / 8
	return (digits | asciiZeros) >> (8 * zeros & 63), 8 - zeros
}

// eightDigits spreads the digits of n over the bytes of a word, the first in
// the lowest. Each step halves all groups at once, dividing by multiplication.
func eightDigits(n uint64) uint64 {
	high := n * 109951163 >> 40
	fours := high | (n-high*1e4)<<32
	high = fours * 10486 >> 20 & 0x7f0000007f
	twos := high | (fours-high*100)<<16
	high = twos * 103 >> 10 & 0x000f000f000f000f
	return high | (twos-high*10)<<8
}
