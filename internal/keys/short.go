package keys

import (
	"encoding/binary"
	"math/bits"

	"github.com/onesort/onesort/engines"
)

// This file is the fast path for numbers. What it does not accept goes to the
// careful path, which defines what it must do.

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// A shortReader reads numbers of up to eight bytes, such as prices, in one
// register and with no branch that depends on their length.
type shortReader struct {
	point, comma byte // what may stand before the decimals; a digit for neither
	mayGroup     bool // three decimals may be a group of digits
}

func (c *Column) shortReader() shortReader {
	r := shortReader{point: '.', comma: ',', mayGroup: c.Thousands == ""}
	switch c.Thousands {
	case ".":
		r.point = '0'
	case ",":
		r.comma = '0'
	}
	return r
}

// read accepts digits with at most one point between them. It returns their
// values, the first in the lowest byte, and how many stand before the point.
func (r shortReader) read(data []byte, field engines.Span) (digits uint64, whole int, ok bool) {
	size := field.Len()
	if size < 1 || size > 8 {
		return 0, 0, false
	}
	digits = (binary.LittleEndian.Uint64(data[field.End-8:]) ^ '0'*eachByte) >> (-8 * size & 63)
	others := (digits + (0x80-10)*eachByte | digits) & highBits
	if others == 0 {
		return digits, size, true
	}
	whole = bits.TrailingZeros64(others) / 8
	mark, decimals := byte(digits>>(8*whole&63))^'0', size-whole-1
	ambiguous := decimals == 3 && whole <= 3 && r.mayGroup && byte(digits) != 0
	ok = others&(others-1) == 0 && (mark == r.point || mark == r.comma) && whole > 0 && decimals > 0 && !ambiguous
	before := uint64(1)<<(8*whole&63) - 1
	return digits&before | digits>>8&^before, whole, ok
}

func encodeNumbers(c *Column, s *Strip, fields, codes []engines.Span) {
	c = c.withUnit(s, fields)
	bare, reader := c.withoutUnit(s, fields), c.shortReader()
	for i := 0; i < s.Len; i++ {
		if i += reader.encode(s, bare[i:s.Len], codes[i:]); i < s.Len {
			codes[i] = c.encodeOne(&numberType, s, i, fields[i])
		}
	}
}

// encode encodes fields up to the first that is not short, and counts them.
func (r shortReader) encode(s *Strip, fields, codes []engines.Span) (n int) {
	const longestCode = 5
	data, at := s.room(longestCode*len(fields)), len(s.Data)
	for ; n < len(fields); n++ {
		field, sign := fields[n], uint64(0)
		if data[field.Start] == '-' && field.Len() > 0 {
			field.Start, sign = field.Start+1, ^sign
		}
		digits, whole, ok := r.read(data, field)
		if !ok {
			break
		}
		code, size := uint64(zeroCode), 1
		if digits != 0 {
			zeros := bits.TrailingZeros64(digits) / 8
			digits >>= 8 * zeros & 63
			size += (bits.Len64(digits) + 15) / 16
			// Join the digits in pairs, and move the four pairs together.
			pairs := (10*digits + digits>>8) & 0x00ff00ff00ff00ff
			pairs = (pairs | pairs>>8) & 0x0000ffff0000ffff
			pairs = (pairs | pairs>>16) & 0xffffffff
			code = uint64(usualCode+whole-zeros) | (2*pairs+0x01010101)<<8
			code ^= 1<<(8*(size-1)&63) ^ sign // no pair follows the last
		}
		binary.LittleEndian.PutUint64(data[at:], code)
		codes[n], at = engines.Span{Start: uint32(at), End: uint32(at + size)}, at+size
	}
	s.Data = data[:at]
	return n
}
