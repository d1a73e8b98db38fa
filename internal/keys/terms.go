package keys

import (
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
