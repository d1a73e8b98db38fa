package scan

import (
	"math/bits"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

// stripBytes lets a strip of short rows, and all that is made of it, stay in
// the first-level cache.
const stripBytes = 8 << 10

// A bitmap has one bit for each byte of a strip.
type bitmap [stripBytes / blockBytes]uint64

// A Strip finds the rows and fields in a few kilobytes of text at once.
//
// It builds a structural index, as in Langdale and Lemire's simdjson. Vector
// comparisons give a bitmap for each byte that matters. Arithmetic on those
// bitmaps, 64 bytes at a time, removes the separators and line ends that lie
// within quotes. The bits that remain become lists of offsets, from which any
// column can be gathered with no branch on the text.
//
// The arithmetic holds only for strict RFC 4180, so the strip ends before the
// first row with anything else: a quote in mid-field, an escape, a run of
// spaces as a separator. Such a row is left to a [Scanner].
type Strip struct {
	Rows    []engines.Span // without their line ends
	End     int            // after the last row's line end
	Lines   int            // physical lines up to End
	Stopped bool           // the row at End needs a Scanner

	HasQuotes bool // whether or not they count in this dialect
	HasBlanks bool // [Strip.Blank] may be true of a row
	Pairs     bool // every row has two fields

	ends, separators, returns, quotes, spaces, backslashes bitmap

	blank   bitmap // the ends of rows with only spaces, separators and quotes
	special bitmap // tabs, line ends, quotes and separators that are a field's text

	dialect        Dialect
	from           int
	blocks         int
	hasSpecial     bool
	firstBackslash int      // or -1 until that is asked
	endSize        uint32   // of every line end, or 0 if they differ
	starts         []uint32 // of the rows, and of the one after them
	fields         []uint32 // the offsets after separators, between two sentinels
	before         []uint32 // for each of starts, the separators before it; unset for Pairs
}

// Index reads the first rows of data[from:to], which starts with a row. It may
// find none. The separator must be one byte, and data must have [Slack].
func (s *Strip) Index(data []byte, from, to int, d Dialect) {
	if to-from > stripBytes {
		if to = from + stripBytes; data[to-1] == '\r' {
			to-- // its LF would be out of sight
		}
	}
	s.dialect, s.from, s.blocks = d, from, (to-from+blockBytes-1)/blockBytes
	s.firstBackslash = -1
	text := data[from:to]
	ends, separators := s.match(&s.ends, text, '\n'), s.match(&s.separators, text, d.Separator[0])
	s.endSize = 1
	if returns := s.match(&s.returns, text, '\r'); returns > 0 {
		ends = s.addReturns(ends, returns)
	}
	s.match(&s.spaces, text, ' ')
	s.HasQuotes = s.match(&s.quotes, text, '"') > 0
	if s.hasSpecial = d.Separator != Tab && s.match(&s.special, text, '\t') > 0; !s.hasSpecial {
		clear(s.special[:s.blocks])
	}

	stop, lineEnds := len(text), ends
	if d.Quoting&Escapes != 0 && s.match(&s.backslashes, text, '\\') > 0 {
		stop = s.firstEscape(stop)
	}
	switch {
	case s.HasQuotes && d.Quoting&CSV != 0:
		stop = min(stop, s.maskQuoted(len(text)))
		ends, separators = s.count(&s.ends), s.count(&s.separators)
	case s.HasQuotes:
		s.hasSpecial = true
		for i, quotes := range s.quotes[:s.blocks] {
			s.special[i] |= quotes
		}
	}
	if d.Separator == Spaces {
		stop = min(stop, s.firstSpaceRun(len(text)))
	}
	s.findBlanks()
	s.Stopped = stop < len(text)
	s.listRows(data, ends, separators, uint32(from+stop))
	if s.Lines = len(s.Rows); lineEnds > ends {
		s.Lines = CountLines(data[from:s.End])
	}
}

// match sets the bits of the bytes in text that are c, and counts them.
func (s *Strip) match(b *bitmap, text []byte, c byte) int {
	count := match(b[:s.blocks], text, c)
	if used := len(text) % blockBytes; used > 0 {
		count -= bits.OnesCount64(b[s.blocks-1] >> used)
		b[s.blocks-1] &= 1<<used - 1
	}
	return count
}

func (s *Strip) count(b *bitmap) (n int) {
	for _, word := range b[:s.blocks] {
		n += bits.OnesCount64(word)
	}
	return n
}

// listRows turns the bitmaps into lists, and keeps the rows that end by stop.
func (s *Strip) listRows(data []byte, ends, separators int, stop uint32) {
	from := uint32(s.from)
	s.starts, s.fields = mem.Resize(s.starts, 1+ends+listSlack), mem.Resize(s.fields, 1+separators+listSlack)
	list(s.starts[1:], s.ends[:s.blocks], from)
	list(s.fields[1:], s.separators[:s.blocks], from)
	s.starts[0], s.fields[0], s.fields[1+separators] = from, 0, from+stripBytes+1
	for s.starts[ends] > stop {
		ends--
	}
	s.starts, s.End = s.starts[:ends+1], int(s.starts[ends])

	s.Rows = mem.Resize(s.Rows, ends)
	zip(s.Rows, s.starts, s.starts[1:], max(s.endSize, 1))
	if s.endSize == 0 {
		for i, row := range s.Rows {
			if row.End > row.Start && data[row.End-1] == '\r' {
				s.Rows[i].End--
			}
		}
	}
	if s.Pairs = s.endSize > 0 && separators >= ends && alternate(s.starts, s.fields[1:]); !s.Pairs {
		s.rankStarts()
	}
}

// rankStarts counts the separators before each row from the bitmap, which
// costs the same however wide the rows are.
func (s *Strip) rankStarts() {
	var earlier [len(s.separators)]uint32
	var sum uint32
	for i, word := range s.separators[:s.blocks] {
		earlier[i] = sum
		sum += uint32(bits.OnesCount64(word))
	}
	s.before = mem.Resize(s.before, len(s.starts))
	s.before[0] = 0
	before, first := s.before[1:], uint32(s.from+1)
	for i, next := range s.starts[1:] {
		end := (next - first) % stripBytes
		before[i] = earlier[end/blockBytes] + uint32(bits.OnesCount64(s.separators[end/blockBytes]<<(^end%blockBytes)))
	}
}

// HasBackslashes says whether the strip, which lies in data, has a backslash.
func (s *Strip) HasBackslashes(data []byte) bool {
	if s.firstBackslash < 0 {
		s.firstBackslash = s.from + indexOrLen(data[s.from:s.End], '\\')
	}
	return s.firstBackslash < s.End
}

// Width returns the number of fields in a row.
func (s *Strip) Width(row int) int {
	if s.Pairs {
		return 2
	}
	return int(s.before[row+1]-s.before[row]) + 1
}

// EmptyAfter says whether a row has only empty fields after its first n, n > 0.
func (s *Strip) EmptyAfter(row, n int) bool {
	surplus, first := s.Width(row)-n, row
	if !s.Pairs {
		first = int(s.before[row])
	}
	return surplus <= 0 || int(s.Rows[row].End-s.fields[first+n]) == surplus-1
}

// Blank says whether a row has nothing but spaces, tabs, separators and quotes.
func (s *Strip) Blank(row int) bool {
	end := s.starts[row+1] - 1 - uint32(s.from)
	return s.blank[end/blockBytes]>>(end%blockBytes)&1 != 0
}

// Column sets dst to each row's field in a column, or its last field if it is
// too short, without quotes. A field with escapes is copied to the end of
// b.Data. Column says whether the fields are clean: free of tabs, line ends,
// quotes and separators.
func (s *Strip) Column(dst []engines.Span, column int, b *engines.Batch) (clean bool) {
	dst = dst[:len(s.Rows)]
	switch {
	case s.Pairs && column == 0:
		zip(dst, s.starts, s.fields[1:], 1)
	case s.Pairs:
		zip(dst, s.fields[1:], s.starts[1:], s.endSize)
	default:
		before, fields, skip := s.before[:len(dst)+1], s.fields, uint32(min(column, stripBytes))
		for i, row := range s.Rows[:len(dst)] {
			// A separator in another row stands in for this row's start or end.
			k := min(before[i]+skip, before[i+1])
			dst[i] = engines.Span{Start: max(fields[k], row.Start), End: min(fields[k+1]-1, row.End)}
		}
	}
	unquote := s.HasQuotes && s.dialect.Quoting&CSV != 0
	if unquote {
		data := b.Data
		for i, field := range dst {
			var quoted uint32
			if data[field.Start] == '"' {
				quoted = 1
			}
			dst[i] = engines.Span{Start: field.Start + quoted, End: field.End - quoted}
		}
	}
	if !s.hasSpecial {
		return true
	}
	clean = true
	for i, field := range dst {
		if !s.holdsSpecial(field) {
			continue
		}
		clean = false
		if text := b.Bytes(field); unquote && indexOrLen(text, '"') < len(text) {
			dst[i].Start = uint32(len(b.Data))
			b.Data = s.dialect.Unescape(b.Data, text, true)
			dst[i].End = uint32(len(b.Data))
		}
	}
	return clean
}

func (s *Strip) holdsSpecial(field engines.Span) bool {
	start, end := field.Start-uint32(s.from), field.End-uint32(s.from)
	word := s.special[start/blockBytes] &^ (1<<(start%blockBytes) - 1)
	for block := start / blockBytes; block < end/blockBytes; block++ {
		if word != 0 {
			return true
		}
		word = s.special[block+1]
	}
	return word&(1<<(end%blockBytes)-1) != 0
}
