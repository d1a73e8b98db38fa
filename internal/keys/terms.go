package keys

import (
	"math"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/scan"
)

// Terms returns a column of numbers as terms of a [Sum]. Most fields are terms
// as they stand.
func (c *Column) Terms(s *Strip, fields []engines.Span) []engines.Span {
	c = c.withUnit(s, fields)
	bare := c.withoutUnit(s, fields)
	i := scan.Ints(s.scratchInts(), s.Data, bare[:s.Len])
	if i == s.Len {
		return bare
	}
	terms, reader := s.Spans(), c.shortReader()
	copy(terms, bare)
	reader.comma = '0' // a term has none
	for ; i < s.Len; i++ {
		if _, _, ok := reader.read(s.Data, terms[i]); !ok {
			terms[i] = c.term(s, i, fields[i])
		}
	}
	return terms
}

// term is the careful path for the field of one row.
func (c *Column) term(s *Strip, row int, field engines.Span) engines.Span {
	var buffer digitBuffer
	d, p := c.readNumber(&buffer, s.Bytes(field))
	if p == none && max(d.wholeDigits(), 0)+max(-d.exponent, 0) > mostDigits {
		p = tooManyDigits
	}
	if p != none {
		c.admit(&numberType, s, row, field, p)
		d = decimal{}
	}
	data := d.appendPlain(s.Data)
	if _, p := d.int64(); p == beyondInt64 && d.pointed {
		data = append(data, '.') // 1e30 was not meant as an int
	}
	return s.store(data)
}

// A table of many sums keeps each in an int64, as a whole number of short units.
const (
	shortScale = 7

	ShortOne = 10_000_000    // the number 1
	NotShort = math.MinInt64 // stands for a term that was not read
)

// ShortTerms reads terms into dst in short units. It may refuse any term, and
// does refuse decimals of more than eight bytes.
func ShortTerms(dst []int64, data []byte, terms []engines.Span) {
	i := 0
	if scannable(data, terms) {
		i = scan.Ints(dst, data, terms)
	}
	for j, n := range dst[:i] {
		if dst[j] = n * ShortOne; n > math.MaxInt64/ShortOne || n < -math.MaxInt64/ShortOne {
			dst[j] = NotShort
		}
	}
	for ; i < len(terms); i++ {
		term, sign := terms[i], int64(1)
		if dst[i] = NotShort; term.End < 8 || term.Len() == 0 {
			continue
		}
		if data[term.Start] == '-' {
			term.Start, sign = term.Start+1, -1
		}
		if digits, whole, ok := (shortReader{point: '.', comma: '0'}).read(data, term); ok {
			// Join the digits into pairs, those into fours, and those into a number.
			pairs := digits * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
			fours := pairs * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
			dst[i] = sign * int64(fours*(10000<<32+1)>>32) * powersOfTen[whole-1]
		}
	}
}

// scannable says whether scan.Ints may read terms, which a user's function may have made.
func scannable(data []byte, terms []engines.Span) bool {
	for _, term := range terms {
		if term.End < scan.LookBehind || int(term.Start) >= len(data) {
			return false
		}
	}
	return true
}

// ShortSum returns a sum of short units. decimals says that a term was not whole.
func ShortSum(units int64, decimals bool) Sum {
	sum := Sum{small: units, scale: shortScale, decimals: decimals}
	for sum.scale > 0 && sum.small%10 == 0 {
		sum.small, sum.scale = sum.small/10, sum.scale-1
	}
	return sum
}

// IsTotal says whether a term is short, and written as [Sum.AppendTotal] would write it.
func IsTotal(term []byte) bool {
	return len(term) > 0 && len(term) <= mostSafeDigits && term[0] != '0' && allDigits(term)
}
