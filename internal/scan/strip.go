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

	Narrowest, Widest int  // fields in a row
	HasQuotes         bool // whether or not they count in this dialect
	HasBlanks         bool // [Strip.Blank] may be true of a row

	ends, separators, returns, quotes, spaces bitmap

	bounds  bitmap // ends and separators
	blank   bitmap // the ends of rows with only spaces, separators and quotes
	special bitmap // tabs, line ends, quotes and separators that are a field's text
	doubled bitmap // the second quote of each ""
	scratch bitmap

	dialect Dialect
	text    []byte
	from    int // where text lies in the data
	blocks  int

	hasTabs, hasSpecial, hasDoubled bool

	endSize uint32   // of every line end, or 0 if they differ
	fields  []uint32 // where each starts, and then where the next would
	pairs   bool     // every row has two fields, so first is not needed
	first   []uint32 // each row's first field, and the next row's
}

// Index reads the first rows of data[from:to], which starts with a row. It may
// find none. The separator must be one byte, and data must have [Slack].
func (s *Strip) Index(data []byte, from, to int, d Dialect) {
	if to-from > stripBytes {
		if to = from + stripBytes; data[to-1] == '\r' {
			to-- // its LF would be out of sight
		}
	}
	s.dialect, s.text, s.from, s.blocks = d, data[from:to], from, (to-from+blockBytes-1)/blockBytes
	ends, separators := s.match(&s.ends, '\n'), s.match(&s.separators, d.Separator[0])
	s.endSize, s.hasDoubled = 1, false
	if returns := s.match(&s.returns, '\r'); returns > 0 {
		ends = s.addReturns(ends, returns)
	}
	s.match(&s.spaces, ' ')
	s.HasQuotes = s.match(&s.quotes, '"') > 0
	s.hasTabs = d.Separator != Tab && s.match(&s.special, '\t') > 0
	if s.hasSpecial = s.hasTabs; !s.hasSpecial {
		clear(s.special[:s.blocks])
	}

	stop, lineEnds := s.firstEscape(), ends
	switch {
	case s.HasQuotes && d.Quoting&CSV != 0:
		stop = min(stop, s.maskQuoted())
		ends = s.count(&s.ends)
	case s.HasQuotes:
		s.hasSpecial = true
		for i, quotes := range s.quotes[:s.blocks] {
			s.special[i] |= quotes
		}
	}
	if d.Separator == Spaces {
		stop = min(stop, s.firstSpaceRun())
	}
	s.Stopped = stop < len(s.text)
	s.findShapes()

	s.fields = mem.Resize(s.fields, 1+ends+separators+listSlack)
	s.fields[0] = uint32(from)
	list(s.fields[1:], s.bounds[:s.blocks], uint32(from))
	if s.pairs = s.pairs && s.endSize > 0 && !s.Stopped; s.pairs {
		s.Rows, s.End, s.Narrowest, s.Widest = mem.Resize(s.Rows, ends), int(s.fields[2*ends]), 2, 2
		zip(s.Rows, s.fields, s.fields[1:], s.endSize)
	} else {
		s.listRows(ends, uint32(stop))
	}
	if s.Lines = len(s.Rows); lineEnds > ends {
		s.Lines = CountLines(data[from:s.End])
	}
}

// match sets the bits of the bytes that are c, and counts them.
func (s *Strip) match(b *bitmap, c byte) int {
	count := match(b[:s.blocks], s.text, c)
	if used := len(s.text) % blockBytes; used > 0 {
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

// listRows finds the rows that end before stop. A row's first field is the
// rank of the line end before it among the bounds, so the cost is the same
// however wide the rows are.
func (s *Strip) listRows(rows int, stop uint32) {
	var earlier [len(s.bounds)]uint32
	var sum uint32
	for i, word := range s.bounds[:s.blocks] {
		earlier[i] = sum
		sum += uint32(bits.OnesCount64(word))
	}
	s.first = mem.Resize(s.first, 1+rows+listSlack)
	list(s.first[1:], s.ends[:s.blocks], 0) // each offset is then replaced by its rank
	for s.first[0] = 0; s.first[rows] > stop; {
		rows--
	}
	s.first, s.Rows = s.first[:rows+1], mem.Resize(s.Rows, rows)

	from, start, previous := uint32(s.from), uint32(0), uint32(0)
	narrowest, widest, gap := uint32(stripBytes), uint32(0), max(s.endSize, 1)
	nexts, spans := s.first[1:], s.Rows[:rows]
	for i, next := range nexts {
		end := (next - 1) % stripBytes
		rank := earlier[end/blockBytes] + uint32(bits.OnesCount64(s.bounds[end/blockBytes]<<(^end%blockBytes)))
		narrowest, widest = min(narrowest, rank-previous), max(widest, rank-previous)
		spans[i], nexts[i] = engines.Span{Start: from + start, End: from + next - gap}, rank
		start, previous = next, rank
	}
	s.End, s.Narrowest, s.Widest = int(from+start), int(narrowest), int(widest)
	if s.endSize == 0 {
		for i, row := range spans {
			if row.End > row.Start && s.text[row.End-1-from] == '\r' {
				spans[i].End--
			}
		}
	}
}

// firstField returns the place in s.fields of a row's first field.
func (s *Strip) firstField(row int) int {
	if s.pairs {
		return 2 * row
	}
	return int(s.first[row])
}

// Width returns the number of fields in a row.
func (s *Strip) Width(row int) int { return s.firstField(row+1) - s.firstField(row) }

// EmptyAfter says whether a row has only empty fields after its first n.
func (s *Strip) EmptyAfter(row, n int) bool {
	surplus := s.Width(row) - n
	return surplus <= 0 || int(s.Rows[row].End-s.fields[s.firstField(row)+n]) == surplus-1
}

// Blank says whether a row has nothing but spaces, tabs, separators and quotes.
func (s *Strip) Blank(row int) bool {
	end := s.fields[s.firstField(row+1)] - 1 - uint32(s.from)
	return s.blank[end/blockBytes]>>(end%blockBytes)&1 != 0
}

// Has says whether c is in the strip, or just after it.
func (s *Strip) Has(c byte) bool { return s.match(&s.scratch, c) > 0 }
