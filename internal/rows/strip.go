package rows

import (
	"bytes"

	"github.com/onesort/onesort/engines"
)

const (
	stripBytes = 4096
	blockBytes = 64                        // marked at a time, one bit each
	mostMarks  = stripBytes + 2*blockBytes // with sentinels, and what marking writes past a list's end
)

// A strip holds what is known of a few kilobytes of lines. Each list of marks
// holds, in rising order, the offsets just after the bytes in question.
type strip struct {
	starts [mostMarks]uint32 // after line ends, and the first line's start
	fields [mostMarks]uint32 // after separators, between two sentinels
	odd    [mostMarks]uint32 // after quotes that count, and tabs that do not separate

	fieldCount, oddCount int

	keys, values [mostMarks]engines.Span
	ints         [stripBytes]int64
}

// mark lists the marks of data[from:to], and counts the lines that end there.
func (s *strip) mark(data []byte, from, to int, d Dialect) (lines int) {
	// The separator is never odd, so it stands in for a quote that does not count.
	separator, quote := d.Separator[0], d.Separator[0]
	if d.Quoted {
		quote = '"'
	}
	blocks := (to - from + blockBytes - 1) / blockBytes
	text := data[from : from+blocks*blockBytes+1]
	lines, fields, odd := markBlocks(s.starts[1:], s.fields[1:], s.odd[:], text, uint32(from), separator, quote)

	s.starts[0], s.fields[0], s.fields[fields+1], s.oddCount = uint32(from), 0, uint32(from+mostMarks), odd
	s.fieldCount = fields
	for s.starts[lines] > uint32(to) {
		lines--
	}
	return lines
}

// singleSpaced says whether every space lies between two fields, so that it is
// a separator like any other.
func (s *strip) singleSpaced(data []byte) bool {
	for _, after := range s.fields[1 : 1+s.fieldCount] {
		if after-1 == s.starts[0] || data[after-2] <= ' ' || data[after] <= ' ' {
			return false
		}
	}
	return true
}

// void leaves a line to the careful path.
func (s *strip) void(line int) {
	empty := engines.Span{Start: s.starts[line], End: s.starts[line]}
	s.keys[line], s.values[line] = empty, empty
}

// unquote takes the quotes off keys and values, in lines whose quotes all
// enclose whole fields, and voids the other lines that have odd marks.
func (s *strip) unquote(data []byte, lines int, f *Form) {
	odd := s.odd[:s.oddCount]
	for i := 0; i < lines && len(odd) > 0; i++ {
		n := 0
		for n < len(odd) && odd[n] < s.starts[i+1] {
			n++
		}
		if n == 0 {
			continue
		}
		if enclose(data, odd[:n], s.starts[i], f.Separator[0]) {
			s.keys[i] = inside(data, s.keys[i])
			if f.Options.Values.needsColumn() {
				s.values[i] = inside(data, s.values[i])
			}
		} else {
			s.void(i)
		}
		odd = odd[n:]
	}
}

// enclose says whether a line's odd marks are pairs of quotes, each around one
// whole field with no separator in it.
func enclose(data []byte, odd []uint32, lineStart uint32, separator byte) bool {
	for ; len(odd) >= 2; odd = odd[2:] {
		first, last := odd[0]-1, odd[1]-1
		opens := data[first] == '"' && (first == lineStart || data[first-1] == separator)
		closes := data[last] == '"' && (data[last+1] == separator || data[last+1] == '\n' || data[last+1] == '\r')
		if !opens || !closes || bytes.IndexByte(data[first:last], separator) >= 0 {
			return false
		}
	}
	return len(odd) == 0
}

func inside(data []byte, field engines.Span) engines.Span {
	if field.Start < field.End && data[field.Start] == '"' {
		return engines.Span{Start: field.Start + 1, End: field.End - 1}
	}
	return field
}

// voidUnread voids each line whose field is not a plain integer.
func (s *strip) voidUnread(data []byte, fields []engines.Span) {
	for i := 0; i < len(fields); i++ {
		if i += readInts(s.ints[:], data, fields[i:]); i < len(fields) {
			s.void(i)
		}
	}
}

// voidPadded voids each line whose field starts with a needless zero.
func (s *strip) voidPadded(data []byte, fields []engines.Span) {
	for i, field := range fields {
		if c := data[field.Start]; c <= '0' && field.Len() > 1 && (c == '0' || data[field.Start+1] == '0') {
			s.void(i)
		}
	}
}
