package rows

import (
	"slices"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/form"
	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/internal/message"
	"github.com/onesort/onesort/internal/scan"
)

// A BadRow is a row that gives no record.
type BadRow struct {
	Line int    // physical lines before it, within one call of Parse
	Raw  []byte // the row without its line end, untouched
	Fault
}

// A Parser holds one goroutine's scratch space. Its zero value is ready.
//
// It has two paths. The quick one takes a [scan.Strip] of rows at a time, and
// knows no rule but the shape of an ordinary row. Any other row goes to the
// careful path in row.go, which alone decides what is wrong with it.
type Parser struct {
	LongestRow int // in bytes; 0 for no limit
	Printer    message.Printer

	// Above is up to [ContextBytes] of the file just before the text to parse,
	// if the caller has them. They show whether a row may be the rest of another.
	Above []byte

	form    *form.Form
	builder Builder
	batch   *engines.Batch
	bad     func(BadRow) bool
	stats   Stats
	from    int

	columns []int // the builder's, as places among a row's fields
	least   int   // fields that those take
	counted struct{ offset, lines int }

	strip         *scan.Strip
	table         Table
	spans         [][]engines.Span // the strip's columns
	fields        []scan.Field     // of the careful path's row
	pending       Table            // its rows that the builder has not seen yet
	onlyCarefully bool             // for tests
}

// Parse appends to b the records of b.Data[from:to], which are whole rows. from
// must be at least [scan.LookBehind]. Parse changes none of those bytes, but may
// append to b.Data.
//
// It calls bad for each bad row, and stops if that returns false.
func (p *Parser) Parse(f *form.Form, builder Builder, b *engines.Batch, from, to int, bad func(BadRow) bool) Stats {
	if from < scan.LookBehind {
		panic("rows: no room before the text")
	}
	p.start(f, builder, b, from, bad)
	b.Data = slices.Grow(b.Data, scan.Slack)
	quick := len(f.Separator) == 1 && !p.onlyCarefully
	for ok, reserved := true, false; ok && from < to; {
		careful := to
		if quick {
			s := p.strip
			if s.Index(b.Data, from, to, f.Dialect); len(s.Rows) > 0 && !reserved {
				p.reserve(to-from, s.End-from, len(s.Rows))
				reserved = true
			}
			ok, from = p.parseStrip(), s.End
			// Where rows that need care come close together, indexing is wasted on them.
			const fewRows, pause = 4, 1 << 10
			switch careful = from; {
			case s.Stopped && len(s.Rows) < fewRows:
				careful = min(from+pause, to)
			case s.Stopped || len(s.Rows) == 0: // or the row is long, or has no line end
				careful++
			}
		}
		for ok && from < careful {
			var size, lines int
			size, lines, ok = p.parseRow(from, to)
			from, p.stats.Rows, p.stats.Lines = from+size, p.stats.Rows+1, p.stats.Lines+lines
		}
		ok = ok && p.flush()
	}
	b.Data = slices.Grow(b.Data, scan.Slack)
	p.batch, p.bad = nil, nil
	return p.stats
}

func (p *Parser) start(f *form.Form, builder Builder, b *engines.Batch, from int, bad func(BadRow) bool) {
	p.form, p.builder, p.batch, p.bad, p.stats, p.from = f, builder, b, bad, Stats{}, from
	p.counted.offset, p.counted.lines = from, 0
	p.columns, p.least = p.columns[:0], 0
	for _, column := range builder.Columns() {
		p.columns = append(p.columns, column+p.offset())
		p.least = max(p.least, column+p.offset()+1)
	}
	if p.strip == nil {
		p.strip = new(scan.Strip)
	}
	if n := len(p.columns); n != len(p.spans) {
		p.spans, p.table.Columns, p.pending.Columns = make([][]engines.Span, n), make([][]engines.Span, n), make([][]engines.Span, n)
		p.table.Clean, p.pending.Clean = make([]bool, n), make([]bool, n)
	}
}

// offset is the number of fields before column 0.
func (p *Parser) offset() int {
	if p.form.RowNames {
		return 1
	}
	return 0
}

// reserve makes room for the records in size bytes, going by a first stretch of
// rows, so that the batch's columns seldom grow twice.
func (p *Parser) reserve(size, stretch, rows int) {
	const shortestRow = 2 // a shorter one is blank
	const most = 1 << 20  // with more, a few short rows may be followed by one long one
	b, records := p.batch, min(size*rows/stretch, size/shortestRow)
	if cap(b.Values)-len(b.Values) >= records-records/8 || size > most && stretch < 4<<10 {
		return // the estimate is too rough to pay for a larger buffer
	}
	records += records / 16
	b.Values = slices.Grow(b.Values, records)
	if b.KeyType == engines.Int {
		b.Ints = slices.Grow(b.Ints, records)
	} else {
		b.Texts = slices.Grow(b.Texts, records)
	}
}

// parseStrip appends the records of the indexed rows. It says whether to go on.
func (p *Parser) parseStrip() bool {
	s, t := p.strip, &p.table
	if len(s.Rows) == 0 {
		return true
	}
	for i, column := range p.columns {
		p.spans[i] = mem.Resize(p.spans[i], len(s.Rows))
		t.Clean[i] = s.Column(p.spans[i], column, p.batch)
	}
	for from, doubts := 0, p.doubts(); from < len(s.Rows); {
		odd := p.nextOdd(from, doubts)
		if odd > from {
			t.Rows = s.Rows[:odd]
			for i, column := range p.spans {
				t.Columns[i] = column[:odd]
			}
			if !p.build(t, from) {
				return false
			}
		}
		for from = odd; from < len(s.Rows) && p.surelyBlank(from); from++ {
			p.stats.Blank++
		}
		if from == odd && odd < len(s.Rows) {
			if _, _, ok := p.parseRow(int(s.Rows[odd].Start), s.End); !ok || !p.flush() {
				return false
			}
			from++
		}
	}
	p.stats.Rows += len(s.Rows)
	p.stats.Lines += s.Lines
	return true
}

func (p *Parser) surelyBlank(row int) bool {
	s := p.strip
	return s.HasBlanks && !p.form.Verbatim && s.Blank(row) && (!s.HasQuotes || s.Clean(s.Rows[row:row+1]))
}

// nextOdd returns the first row of the strip, starting at from, that may be
// blank, misshapen or the header; or else the number of rows.
func (p *Parser) nextOdd(from int, doubts doubts) int {
	s, f := p.strip, p.form
	// The line above the first row is out of the strip's sight.
	if from == 0 && s.Width(0) != f.Fields {
		return 0
	}
	if !doubts.shape && !doubts.header && !s.HasBlanks {
		return len(s.Rows)
	}
	for i := from; i < len(s.Rows); i++ {
		if s.HasBlanks && s.Blank(i) || doubts.header && f.IsHeader(p.batch.Bytes(s.Rows[i])) {
			return i
		}
		if width := s.Width(i); doubts.shape && (!p.allows(width, doubts) || f.Overfilled(width) && !s.EmptyAfter(i, f.MostFilled)) {
			return i
		}
	}
	return len(s.Rows)
}

// doubts are what cannot be ruled out for a whole strip at once.
type doubts struct{ shape, header, quoting bool }

func (p *Parser) doubts() (d doubts) {
	s, f := p.strip, p.form
	usual := s.Narrowest == f.Fields && s.Widest == f.Fields
	d.quoting = !usual && !f.QuotesGiven && !f.Verbatim && (s.HasQuotes || s.Has('\\'))
	d.shape = !p.allows(s.Narrowest, d) || !p.allows(s.Widest, d) || f.Overfilled(s.Widest)
	d.header = len(f.Header) > 0 && s.EndsIn(f.Header[len(f.Header)-1])
	return d
}

func (p *Parser) allows(width int, d doubts) bool {
	return width >= p.least && (width == p.form.Fields || !d.quoting && p.form.Allows(width))
}

// build hands rows to the builder, and reports those that it refuses.
func (p *Parser) build(t *Table, from int) bool {
	for from < len(t.Rows) {
		next, fault := p.builder.Append(p.batch, t, from, &p.stats)
		if cap(p.batch.Data)-len(p.batch.Data) < scan.Slack {
			p.batch.Data = slices.Grow(p.batch.Data, scan.Slack)
		}
		if fault == nil {
			break
		}
		if !p.report(t.Rows[next], *fault) {
			return false
		}
		from = next + 1
	}
	return true
}
