package keys

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/onesort/onesort/engines"
)

// A unit is a currency sign or "%". All numbers of a column have the same, or none.

// cutUnit takes a currency sign or "%" off either end of a number. It also
// takes a sign that stands before the unit, as in -$5.
func cutUnit(text []byte) (unit []byte, sign byte, number []byte) {
	isUnit := func(r rune) bool { return r == '%' || r == '$' || r >= utf8.RuneSelf && unicode.Is(unicode.Sc, r) }
	if r, size := utf8.DecodeLastRune(text); isUnit(r) {
		return text[len(text)-size:], 0, text[:len(text)-size]
	}
	_, unsigned := cutSign(text)
	r, size := utf8.DecodeRune(unsigned)
	if !isUnit(r) {
		return nil, 0, text
	}
	if number = unsigned[size:]; len(unsigned) < len(text) {
		sign = text[0]
		if _, rest := cutSign(trimSpace(number)); len(rest) < len(trimSpace(number)) {
			return nil, 0, text // two signs
		}
	}
	return unsigned[:size], sign, number
}

// unitOf returns the unit of a field, if the field is a number.
func (c *Column) unitOf(field []byte) (string, bool) {
	unit, _, number := cutUnit(trimSpace(field))
	return string(unit), LooksNumeric(number, c.Thousands)
}

// learnUnit takes the unit of the sample's first number.
func learnUnit(c *Column, sample [][]byte) {
	for _, field := range sample {
		if unit, ok := c.unitOf(field); ok {
			c.Unit = unit
			return
		}
	}
	c.UnitUnknown = true
}

// withUnit returns c with its unit known, if it can be. Where the sample had no
// number, the first that any goroutine meets decides.
func (c *Column) withUnit(s *Strip, fields []engines.Span) *Column {
	if !c.UnitUnknown {
		return c
	}
	for i := 0; i < s.Len && c.lateUnit.Load() == nil; i++ {
		if unit, ok := c.unitOf(s.Bytes(fields[i])); ok {
			c.lateUnit.CompareAndSwap(nil, unit)
		}
	}
	unit, _ := c.lateUnit.Load().(string)
	return &Column{Key: c.Key, Role: c.Role, Options: c.Options, Words: c.Words, Unit: unit, UnitUnknown: true}
}

// LateUnit returns the unit that was first met after the sample, if any was.
func (c *Column) LateUnit() (unit string, met bool) {
	unit, met = c.lateUnit.Load().(string)
	return unit, met
}

// withoutUnit returns the fields without the column's unit. A field that does
// not start or end with it becomes empty, which leaves it to the careful path.
func (c *Column) withoutUnit(s *Strip, fields []engines.Span) []engines.Span {
	if c.Unit == "" {
		return fields
	}
	bare, unit := s.Spans(), []byte(c.Unit)
	for i, field := range fields[:len(bare)] {
		switch text := s.Bytes(field); {
		case bytes.HasPrefix(text, unit):
			field.Start += uint32(len(unit))
		case bytes.HasSuffix(text, unit):
			field.End -= uint32(len(unit))
			if field.Len() > 0 && s.Data[field.End-1] == ' ' {
				field.End--
			}
		default:
			field.Start = field.End
		}
		bare[i] = field
	}
	return bare
}
