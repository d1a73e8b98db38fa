package scan

import (
	"math/bits"

	"github.com/onesort/onesort/engines"
)

// Column sets dst to each row's field in a column, or its last field if it is
// too short, without quotes. A field with "" is copied to the end of b.Data.
// It says whether the fields are [Strip.Clean].
func (s *Strip) Column(dst []engines.Span, column int, b *engines.Batch) (clean bool) {
	dst = dst[:len(s.Rows)]
	switch {
	case s.pairs && column == 0:
		zip(dst, s.fields, s.fields, 1)
	case s.pairs:
		zip(dst, s.fields[1:], s.fields[1:], s.endSize)
	default:
		first, fields, skip := s.first[:len(dst)+1], s.fields, uint32(min(column, stripBytes))
		for i, row := range s.Rows[:len(dst)] {
			k := min(first[i]+skip, first[i+1]-1)
			dst[i] = engines.Span{Start: fields[k], End: min(fields[k+1]-1, row.End)}
		}
	}
	if !s.HasQuotes || s.dialect.Quoting&CSV == 0 {
		return s.Clean(dst)
	}
	data, anyQuoted := b.Data, uint32(0)
	for i, field := range dst {
		var quoted uint32
		if data[field.Start] == '"' {
			quoted = 1
		}
		dst[i] = engines.Span{Start: field.Start + quoted, End: field.End - quoted}
		anyQuoted |= quoted
	}
	if anyQuoted == 0 && !s.hasTabs {
		return true // every other special byte lies within quotes
	}
	if s.hasDoubled {
		s.unescape(dst, b)
	}
	return s.Clean(dst)
}

// unescape walks the doubled quotes and the fields side by side.
func (s *Strip) unescape(fields []engines.Span, b *engines.Batch) {
	for block, word := range s.doubled[:s.blocks] {
		for ; word != 0; word &= word - 1 {
			at := uint32(s.from + block*blockBytes + bits.TrailingZeros64(word))
			for len(fields) > 0 && fields[0].End <= at {
				fields = fields[1:]
			}
			if len(fields) > 0 && fields[0].Start <= at {
				start := len(b.Data)
				b.Data = s.dialect.Unescape(b.Data, b.Bytes(fields[0]), true)
				fields[0], fields = engines.Span{Start: uint32(start), End: uint32(len(b.Data))}, fields[1:]
			}
		}
	}
}

// Clean says whether the fields that [Strip.Column] gave are free of tabs, line
// ends, quotes and separators.
func (s *Strip) Clean(fields []engines.Span) bool {
	if !s.hasSpecial {
		return true
	}
	for _, field := range fields {
		if int(field.Start) >= s.End {
			return false // it was copied for its quotes
		}
		start, end := field.Start-uint32(s.from), field.End-uint32(s.from)
		word := s.special[start/blockBytes] &^ (1<<(start%blockBytes) - 1)
		for block := start / blockBytes; block < end/blockBytes; block++ {
			if word != 0 {
				return false
			}
			word = s.special[block+1]
		}
		if word&(1<<(end%blockBytes)-1) != 0 {
			return false
		}
	}
	return true
}
