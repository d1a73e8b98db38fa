package keys

import (
	"slices"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

// A Strip is a few hundred rows that are read a column at a time. A column is a
// slice of spans of Data, with one for each row. Whatever is made of the fields
// is appended to Data, so that it is a column too.
//
// A bad field cuts the strip short at its row. Later columns are read only up
// to there, so the fault that remains is that of the first bad row.
type Strip struct {
	Data []byte
	Len  int // the rows before the first bad one

	Cause string // why row Len is bad; "" if no row is
	Fatal bool   // that row may not be set aside

	// Missing lists the row of each missing field that was admitted. It may
	// list a row twice, or one beyond Len.
	Missing []int

	spans []engines.Span // the memory of the columns made so far
	ints  []int64
}

// Reset starts a strip of so many rows. Earlier columns become invalid.
func (s *Strip) Reset(data []byte, rows int) {
	s.Data, s.Len, s.Cause, s.Fatal = data, rows, "", false
	s.Missing, s.spans = s.Missing[:0], s.spans[:0]
}

// Refuse makes row the first bad one.
func (s *Strip) Refuse(row int, cause string, fatal bool) {
	s.Len, s.Cause, s.Fatal = row, cause, fatal
}

// Bytes returns the part of s.Data that span locates.
func (s *Strip) Bytes(span engines.Span) []byte { return s.Data[span.Start:span.End] }

// Spans returns a new column with any content.
func (s *Strip) Spans() []engines.Span {
	start := len(s.spans)
	s.spans = slices.Grow(s.spans, s.Len)[:start+s.Len]
	return s.spans[start:]
}

// scratchInts returns an int for each row, valid until the next call.
func (s *Strip) scratchInts() []int64 {
	s.ints = slices.Grow(s.ints[:0], s.Len)[:s.Len]
	return s.ints
}

// store takes data, which is s.Data with something appended, and locates that.
func (s *Strip) store(data []byte) engines.Span {
	span := engines.Span{Start: uint32(len(s.Data)), End: uint32(len(data))}
	s.Data = data
	return span
}

// room returns s.Data lengthened by n bytes, and enough more for wide stores.
func (s *Strip) room(n int) []byte {
	s.Data = slices.Grow(s.Data, n+mem.Overrun)
	return s.Data[:len(s.Data)+n+mem.Overrun]
}

// Assemble returns a column that holds each row's fields, with separator between
// them. Whatever else was appended to Data after start is lost.
func (s *Strip) Assemble(start int, columns [][]engines.Span, separator string) []engines.Span {
	if columns = s.coalesce(columns, separator); len(columns) == 1 {
		return columns[0]
	}
	end := len(s.Data)
	joined := s.join(columns, separator)
	if gap := uint32(end - start); gap > 0 {
		s.Data = append(s.Data[:start], s.Data[end:]...)
		for i, row := range joined {
			joined[i] = engines.Span{Start: row.Start - gap, End: row.End - gap}
		}
	}
	return joined
}

// coalesce makes one column of neighbours whose fields already lie side by side,
// with separator between them, as those of an input row often do.
func (s *Strip) coalesce(columns [][]engines.Span, separator string) [][]engines.Span {
	kept := columns[:1]
	for _, right := range columns[1:] {
		left := &kept[len(kept)-1]
		if len(separator) != 1 || !s.adjoin((*left)[:s.Len], right[:s.Len], separator[0]) {
			kept = append(kept, right)
			continue
		}
		both := s.Spans()
		for i, field := range (*left)[:s.Len] {
			both[i] = engines.Span{Start: field.Start, End: right[i].End}
		}
		*left = both
	}
	return kept
}

func (s *Strip) adjoin(left, right []engines.Span, separator byte) bool {
	for i, field := range left {
		if field.End+1 != right[i].Start || s.Data[field.End] != separator {
			return false
		}
	}
	return true
}

// join appends each row's fields to Data, with separator after each, and locates
// them without the last separator.
func (s *Strip) join(columns [][]engines.Span, separator string) []engines.Span {
	size := len(separator) * len(columns) * s.Len
	for _, column := range columns {
		size += int(mem.Measure(column[:s.Len]).Bytes)
	}
	// Every field lies before the room, so wide moves stay within data.
	data, at := s.room(size), len(s.Data)
	bytes, joined := mem.Uncheck(data), s.Spans()
	for i := range joined {
		start := at
		for _, column := range columns {
			field := column[i]
			bytes.From(at).Append(bytes, field)
			at += field.Len()
			if len(separator) == 1 {
				*bytes.Byte(at) = separator[0]
			} else if separator != "" {
				copy(data[at:], separator)
			}
			at += len(separator)
		}
		joined[i] = engines.Span{Start: uint32(start), End: uint32(at - len(separator))}
	}
	s.Data = data[:at]
	return joined
}
