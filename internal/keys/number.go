package keys

import (
	"encoding/binary"
)

// The code of a positive number starts with its count of whole digits, which
// orders numbers of different sizes. Its significant digits follow, two to a
// byte, so 9.99 takes three bytes. A negative number has the inverted code of
// its magnitude.
var numberType = keyType{
	name: Number, noun: "a number", hasZero: true,
	learn: learnUnit,
	encode: func(c *Column, dst, field []byte) ([]byte, problem) {
		var buffer digitBuffer
		d, p := c.readNumber(&buffer, field)
		return d.appendCode(dst), p
	},
	size: numberCodeSize,
}

func init() { numberType.encodeAll = encodeNumbers } // which refers to numberType

const (
	mostDigits      = 38   // as in SQL's DECIMAL(38)
	mostWholeDigits = 9999 // far past a float64's 308

	// The first byte of a code. Inverted, none is 0x00.
	zeroCode  = 0x80
	tinyCode  = 0x81 // two more bytes hold the count of whole digits
	usualCode = 0xc0 // plus that count, up to usualSize either way
	hugeCode  = 0xfe // like tinyCode
	usualSize = hugeCode - usualCode - 1
)

// LooksNumeric says whether a field was meant as a number with no unit, even
// if it is ambiguous or out of range.
func LooksNumeric(field []byte, thousands string) bool {
	var buffer digitBuffer
	_, p := readDecimal(&buffer, field, thousands, true)
	return p != unreadable
}

// readNumber reads a number that has the column's unit.
func (c *Column) readNumber(buffer *digitBuffer, field []byte) (decimal, problem) {
	unit, sign, text := cutUnit(trimSpace(field))
	d, p := readDecimal(buffer, text, c.Thousands, true)
	switch {
	case p != none:
	case string(unit) != c.Unit:
		p = otherUnit
	case len(d.digits) > mostDigits || max(d.wholeDigits(), -d.wholeDigits()) > mostWholeDigits:
		p = tooManyDigits
	default:
		d.negative = d.negative || sign == '-' && len(d.digits) > 0
		return d, none
	}
	return decimal{}, p
}

func (d decimal) appendCode(dst []byte) []byte {
	start, whole := len(dst), d.wholeDigits()
	switch {
	case len(d.digits) == 0:
		return append(dst, zeroCode)
	case whole < -usualSize:
		dst = binary.BigEndian.AppendUint16(append(dst, tinyCode), uint16(whole))
	case whole > usualSize:
		dst = binary.BigEndian.AppendUint16(append(dst, hugeCode), uint16(whole))
	default:
		dst = append(dst, byte(usualCode+whole))
	}
	dst = appendDigitPairs(dst, d.digits)
	if d.negative {
		invert(dst[start:])
	}
	return dst
}

// appendDigitPairs encodes the digits of a fraction, of which the last is not
// zero. Each byte is twice a pair's value, plus one if more pairs follow.
func appendDigitPairs(dst, digits []byte) []byte {
	for ; len(digits) > 2; digits = digits[2:] {
		dst = append(dst, 20*(digits[0]-'0')+2*(digits[1]-'0')+1)
	}
	last := 20 * (digits[0] - '0')
	if len(digits) == 2 {
		last += 2 * (digits[1] - '0')
	}
	return append(dst, last)
}

// digitPairsEnd returns the end of the pairs that start at key[from].
func digitPairsEnd(key []byte, from int, flip byte) int {
	for (key[from]^flip)&1 != 0 {
		from++
	}
	return from + 1
}

// numberCodeSize needs no flip, because an inverted code looks like that of the
// negated number.
func numberCodeSize(key []byte, _ byte) int {
	flip := key[0]>>7 - 1
	switch key[0] ^ flip {
	case zeroCode:
		return 1
	case tinyCode, hugeCode:
		return digitPairsEnd(key, 3, flip)
	}
	return digitPairsEnd(key, 1, flip)
}
