package keys

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/scan"
)

// The code of an int is a byte that gives its sign and length, and then its
// significant bytes, the highest first. Counts take two or three bytes in all.
var intType = keyType{
	name: Int, noun: "an integer", hasZero: true,
	encode: func(c *Column, dst, field []byte) ([]byte, problem) {
		n, p := readInt(field, c.Thousands)
		return appendIntCode(dst, n), p
	},
	size:   func(key []byte, _ byte) int { return intCodeSize(key[0]) },
	decode: func(dst, code []byte, flip byte) []byte { return strconv.AppendInt(dst, decodeInt(code, flip), 10) },
}

func init() { intType.encodeAll = encodeInts } // which refers to intType

const longestIntCode = 9

// readInt reads any spelling of a whole number within int64.
func readInt(text []byte, thousands string) (int64, problem) {
	var buffer digitBuffer
	d, p := readDecimal(&buffer, text, thousands, false)
	if p != none {
		return 0, p
	}
	return d.int64()
}

func (d decimal) int64() (int64, problem) {
	const mostDigits = 19
	switch {
	case d.exponent < 0:
		return 0, fraction
	case d.wholeDigits() > mostDigits:
		return 0, beyondInt64
	}
	var n uint64
	for _, c := range d.digits {
		n = 10*n + uint64(c-'0')
	}
	for range d.exponent {
		n *= 10
	}
	switch {
	case d.negative && n <= -math.MinInt64:
		return -int64(n), none
	case n <= math.MaxInt64:
		return int64(n), none
	}
	return 0, beyondInt64
}

// readInts reads a column of ints into dst. A missing one is read as zero.
func (c *Column) readInts(s *Strip, dst []int64, fields []engines.Span) {
	i := scan.Ints(dst, s.Data, fields[:s.Len])
	if i == s.Len {
		return
	}
	trimmed := s.Spans()
	c.trimZeroDecimal(s, trimmed[i:], fields[i:])
	for ; i < s.Len; i++ {
		if i += scan.Ints(dst[i:], s.Data, trimmed[i:s.Len]); i < s.Len {
			var p problem
			if dst[i], p = readInt(s.Bytes(fields[i]), c.Thousands); p != none {
				c.admit(&intType, s, i, fields[i], p)
			}
		}
	}
}

// trimZeroDecimal copies fields to dst without a final ".0", which pandas adds
// to every count in a column that has a gap.
func (c *Column) trimZeroDecimal(s *Strip, dst, fields []engines.Span) {
	if c.Thousands == "." {
		copy(dst, fields)
		return
	}
	for i, field := range fields[:len(dst)] {
		if field.Len() > 2 && string(s.Data[field.End-2:field.End]) == ".0" {
			field.End -= 2
		}
		dst[i] = field
	}
}

// respellInts replaces each int that is not written plainly. Missing ones stay.
func (c *Column) respellInts(s *Strip, fields []engines.Span) {
	trimmed, ints := s.Spans(), s.scratchInts()
	c.trimZeroDecimal(s, trimmed, fields)
	for i := 0; i < len(fields); i++ {
		for end := i + scan.Ints(ints[i:], s.Data, trimmed[i:]); i < end; i++ {
			field := trimmed[i]
			if first := s.Data[field.Start]; first <= '0' && field.Len() > 1 && (first == '0' || s.Data[field.Start+1] == '0') {
				field = s.store(strconv.AppendInt(s.Data, ints[i], 10))
			}
			fields[i] = field
		}
		if i < len(fields) {
			if n, p := readInt(s.Bytes(fields[i]), c.Thousands); p == none {
				fields[i] = s.store(strconv.AppendInt(s.Data, n, 10))
			}
		}
	}
}

func encodeInts(c *Column, s *Strip, fields, codes []engines.Span) {
	ints := s.scratchInts()
	c.readInts(s, ints, fields)
	data, at := s.room(longestIntCode*s.Len), len(s.Data)
	for i, n := range ints[:s.Len] {
		end := at + putIntCode((*[longestIntCode]byte)(data[at:]), n)
		codes[i], at = engines.Span{Start: uint32(at), End: uint32(end)}, end
	}
	s.Data = data[:at]
}

func putIntCode(dst *[longestIntCode]byte, n int64) (size int) {
	sign := n >> 63
	length := (bits.Len64(uint64(n^sign)) + 7) / 8
	dst[0] = byte(0x80+length) ^ byte(sign)
	binary.BigEndian.PutUint64(dst[1:], uint64(n)<<(-8*length&63))
	return 1 + length
}

func appendIntCode(dst []byte, n int64) []byte {
	var code [longestIntCode]byte
	size := putIntCode(&code, n)
	return append(dst, code[:size]...)
}

// intCodeSize needs no flip, because the inverted code of n is the code of ^n.
func intCodeSize(first byte) int { return 1 + int(max(first, ^first)-0x80) }

func decodeInt(code []byte, flip byte) int64 {
	n := int64((code[0]^flip)>>7) - 1
	for _, b := range code[1:] {
		n = n<<8 | int64(b^flip)
	}
	return n
}
