package rows

import (
	"bytes"
	"math"

	"github.com/onesort/onesort/engines"
)

// cut sets each line's key and value. A line with the wrong number of fields is voided.
func (s *strip) cut(data []byte, lines int, f *Form) {
	least, most := f.Key+1, math.MaxInt
	if f.Options.Values.needsColumn() {
		least = max(least, f.Value+1)
	}
	if f.Width > 0 {
		least, most = max(least, f.Width), f.Width
	}

	if width := s.narrowWidth(lines); least <= width && width <= most {
		if size := lineEndSize(data[s.starts[0]:s.starts[lines]], lines); size > 0 {
			s.cutColumns(lines, width, size, f)
			return
		}
	}
	s.cutLines(data, lines, least, most, f)
}

// narrowWidth returns 1 or 2 if every line has so many fields, or else 0.
func (s *strip) narrowWidth(lines int) int {
	switch {
	case s.fields[1] > s.starts[lines]:
		return 1
	case s.fieldCount >= lines && alternate(s.starts[:lines+1], s.fields[1:]):
		return 2
	}
	return 0
}

// lineEndSize returns the size that all line ends in text have, or else 0.
func lineEndSize(text []byte, lines int) uint32 {
	if bytes.IndexByte(text, '\r') < 0 {
		return 1
	}
	switch bytes.Count(text, []byte("\r")) + bytes.Count(text, []byte("\n")) {
	case lines:
		return 1
	case 2 * lines:
		return 2
	}
	return 0
}

// cutColumns serves lines that are all alike. The lists of marks are then the
// columns' bounds already.
func (s *strip) cutColumns(lines, width int, endSize uint32, f *Form) {
	column := func(dst []engines.Span, i int) {
		switch {
		case i == 1:
			zip(dst, s.fields[1:], s.starts[1:], endSize)
		case i == 0 && width == 2:
			zip(dst, s.starts[:], s.fields[1:], 1)
		default:
			zip(dst, s.starts[:], s.starts[1:], endSize)
		}
	}
	const wholeLine = -1
	column(s.keys[:lines], f.Key)
	switch f.Options.Values {
	case ValueLine:
		column(s.values[:lines], wholeLine)
	case ValueNone:
		clear(s.values[:lines])
	default:
		column(s.values[:lines], f.Value)
	}
}

// cutLines serves any lines, one at a time.
func (s *strip) cutLines(data []byte, lines, least, most int, f *Form) {
	key, value, kind := f.Key, f.Value, f.Options.Values
	next := 1 // the first of s.fields beyond the lines so far
	for i := range lines {
		start, end := s.starts[i], s.starts[i+1]-1
		first := next - 1
		for s.fields[next] <= end {
			next++
		}
		if end > start && data[end-1] == '\r' {
			end--
		}
		if width := next - first; width < least || width > most {
			s.void(i)
			continue
		}
		// The marks on either side of a line stand in for its own start and end.
		s.keys[i] = engines.Span{Start: max(s.fields[first+key], start), End: min(s.fields[first+key+1]-1, end)}
		switch kind {
		case ValueLine:
			s.values[i] = engines.Span{Start: start, End: end}
		case ValueNone:
			s.values[i] = engines.Span{}
		default:
			s.values[i] = engines.Span{Start: max(s.fields[first+value], start), End: min(s.fields[first+value+1]-1, end)}
		}
	}
}
