package gen

import (
	"encoding/binary"
	"math/bits"
	"strconv"
)

// A row is all that a shape may make one line from.
type row struct {
	number          int64
	seed            uint64 // the same for every row
	idBits, keyBits uint64 // random, and independent of each other
}

// newRow takes a row's random bits from its own place in a SplitMix64 stream.
func newRow(seed uint64, number int64) row {
	state := seed + 2*uint64(number)*golden
	return row{number, seed, mix(state), mix(state + golden)}
}

// golden is SplitMix64's increment.
const golden = 0x9e3779b97f4a7c15

// mix is SplitMix64's output function. It turns random bits into fresh ones.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// below scales random bits to a number from 0 to n-1, by their high end.
func below(n int64, random uint64) int64 {
	scaled, _ := bits.Mul64(random, uint64(n))
	return int64(scaled)
}

// oneOf chooses by the high end of random bits.
func oneOf(choices []string, random uint64) string {
	return choices[below(int64(len(choices)), random)]
}

func appendInt(dst []byte, n int64) []byte {
	if 0 <= n && n < 10 { // most clicks
		return append(dst, '0'+byte(n))
	}
	return strconv.AppendInt(dst, n, 10)
}

// append7Digits appends n, which is below ten million, with leading zeros. It
// halves the number three times over, in ever narrower lanes of one word.
func append7Digits(dst []byte, n int64) []byte {
	quads := uint64(n/10_000) | uint64(n%10_000)<<32
	hundreds := quads * 10486 >> 20 & 0x0000007f_0000007f
	pairs := hundreds | (quads-100*hundreds)<<16
	tens := pairs * 103 >> 10 & 0x000f_000f_000f_000f
	digits := tens | (pairs-10*tens)<<8 | 0x30303030_30303030
	return binary.LittleEndian.AppendUint64(dst, digits>>8)[:len(dst)+7]
}

// append8Letters appends eight letters from A to P, made of the low half of
// each random byte.
func append8Letters(dst []byte, random uint64) []byte {
	return binary.LittleEndian.AppendUint64(dst, random&0x0f0f0f0f_0f0f0f0f+0x41414141_41414141)
}
