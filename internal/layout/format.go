package layout

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/keys"
	"github.com/onesort/onesort/internal/message"
)

// A rowFormat says how the fields of an output row are written.
type rowFormat struct {
	csv       bool
	separator string

	// A field is special if it holds one of these bytes: csv quotes it, and tsv
	// cannot hold it.
	specials [4]byte
}

const notInTSV = "%s holds a tab or a line end, which tsv cannot hold (see --output-format csv)"

func newRowFormat(s Spec) rowFormat {
	if s.OutputFormat != CSV {
		return rowFormat{false, cmp.Or(s.OutputSeparator, "\t"), [4]byte{'\n', '\r', '\t', '\t'}}
	}
	separator := cmp.Or(s.OutputSeparator, ",")
	return rowFormat{true, separator, [4]byte{'\n', '\r', '"', separator[0]}}
}

func (f *rowFormat) special(text []byte) bool {
	for _, c := range text {
		if c == f.specials[0] || c == f.specials[1] || c == f.specials[2] || c == f.specials[3] {
			return true
		}
	}
	return false
}

// countOrdinary counts the fields before the first special one. It tests eight
// bytes at a time, from a field's end, since there is always data before it.
func (f *rowFormat) countOrdinary(data []byte, fields []engines.Span) int {
	const eachByte, highBits = 0x0101010101010101, 0x8080808080808080
	third, fourth := uint64(f.specials[2])*eachByte, uint64(f.specials[3])*eachByte
	for i, field := range fields {
		var suspects uint64
		for end := int(field.End); end > int(field.Start); end -= 8 {
			before := uint64(1)<<(8*max(8+int(field.Start)-end, 0)&63) - 1
			word := binary.LittleEndian.Uint64(data[end-8:]) | before
			// A byte borrows in these subtractions if it is up to '\r', or equal.
			suspects |= (word-('\r'+1)*eachByte)&^word | ((word^third)-eachByte)&^(word^third) | ((word^fourth)-eachByte)&^(word^fourth)
		}
		if suspects&highBits != 0 && f.special(data[field.Start:field.End]) {
			return i
		}
	}
	return len(fields)
}

// refuseSpecial cuts the strip short at the first field that tsv cannot hold.
func (f *rowFormat) refuseSpecial(s *keys.Strip, fields []engines.Span, printer message.Printer) {
	if row := f.countOrdinary(s.Data, fields[:s.Len]); row < s.Len {
		s.Refuse(row, printer.Sprintf(notInTSV, message.Show(s.Bytes(fields[row]))), false)
	}
}

// quote returns a column as CSV writes it. If it is alone in its rows, empty
// fields are quoted too, because readers skip a blank line.
func (f *rowFormat) quote(s *keys.Strip, fields []engines.Span, alone bool) []engines.Span {
	quoted := s.Spans()
	copy(quoted, fields)
	replace := func(i int) {
		start := len(s.Data)
		s.Data = appendQuoted(s.Data, s.Bytes(quoted[i]))
		quoted[i] = engines.Span{Start: uint32(start), End: uint32(len(s.Data))}
	}
	for i := 0; i < len(quoted); i++ {
		if i += f.countOrdinary(s.Data, quoted[i:]); i < len(quoted) {
			replace(i)
		}
	}
	for i := 0; alone && i < len(quoted); i++ {
		if len(bytes.TrimSpace(s.Bytes(quoted[i]))) == 0 {
			replace(i)
		}
	}
	return quoted
}

// quoteFrom quotes the field at row[start:], if the format asks for that.
func (f *rowFormat) quoteFrom(row []byte, start int) []byte {
	if !f.csv || !f.special(row[start:]) {
		return row
	}
	return slices.Delete(appendQuoted(row, row[start:]), start, len(row))
}

func appendQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	for {
		end := bytes.IndexByte(text, '"') + 1
		if end == 0 {
			return append(append(dst, text...), '"')
		}
		dst, text = append(append(dst, text[:end]...), '"'), text[end:]
	}
}
