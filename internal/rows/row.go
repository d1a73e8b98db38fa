package rows

import (
	"bytes"
	"slices"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/form"
	"github.com/onesort/onesort/internal/message"
	"github.com/onesort/onesort/internal/scan"
)

// parseRow applies every rule to the first row of Data[from:to]. It returns the
// bytes and lines that the row takes, and whether to go on.
func (p *Parser) parseRow(from, to int) (size, lines int, ok bool) {
	f, text := p.form, p.batch.Data[from:to]
	s := f.Scan(text)
	p.fields = p.fields[:0]
	special := false
	for s.Next() {
		if special = special || s.Quoted || s.Escaped; s.Count <= p.least {
			p.fields = append(p.fields, s.Field)
		}
	}
	if lines = 1; special {
		lines += scan.CountLines(text[:s.Length])
	}
	row := spanOf(from, from+s.Length)

	switch fault := p.check(&s, from, lines); {
	case fault != nil:
		return s.Size, lines, p.flush() && p.report(row, *fault)
	case s.Filled == 0 && !f.Verbatim:
		p.stats.Blank++
		return s.Size, lines, true
	}
	t := &p.pending
	t.Rows = append(t.Rows, row)
	for i, column := range p.columns {
		t.Columns[i] = append(t.Columns[i], p.locate(p.fields[column], from))
	}
	const mostPending = 256
	return s.Size, lines, len(t.Rows) < mostPending || p.flush()
}

// flush hands the pending rows to the builder, and says whether to go on.
func (p *Parser) flush() bool {
	t := &p.pending
	ok := p.build(t, 0)
	t.Rows = t.Rows[:0]
	for i, column := range t.Columns {
		t.Columns[i] = column[:0]
	}
	return ok
}

// locate returns the span of a field's text in the row at offset.
func (p *Parser) locate(field scan.Field, offset int) engines.Span {
	b, span := p.batch, spanOf(offset+field.Start, offset+field.End)
	switch {
	case field.Escaped:
		start := len(b.Data)
		b.Data = p.form.Unescape(slices.Grow(b.Data, span.Len()+scan.Slack), b.Bytes(span), field.Quoted)
		return spanOf(start, len(b.Data))
	case span.Len() == 0:
		return spanOf(offset, offset) // the field may lie at the very end of Data
	}
	return span
}

func spanOf(start, end int) engines.Span {
	return engines.Span{Start: uint32(start), End: uint32(end)}
}

// check returns what is wrong with the shape of the row at offset, which s has read.
func (p *Parser) check(s *scan.Scanner, offset, lines int) *Fault {
	f, row := p.form, p.batch.Data[offset:offset+s.Length]
	tooLong := p.LongestRow > 0 && len(row) > p.LongestRow
	switch {
	case s.OpenQuote && tooLong:
		return p.fatalf("a quote in %s is not closed (see --quotes), or %s", message.Show(row), form.TooLong(p.LongestRow, p.Printer))
	case s.OpenQuote:
		return p.fatalf("a quote in %s is never closed (see --quotes)", message.Show(row))
	case tooLong:
		return &Fault{form.TooLong(p.LongestRow, p.Printer), true}
	case f.IsHeader(row):
		return p.faultf("%s is the header again; give files that were joined as separate inputs", message.Show(row))
	case s.AfterQuote:
		// A stray quote that reaches over a line end may have swallowed good rows.
		return &Fault{p.Printer.Sprintf("text follows a closing quote in %s (see --quotes)", message.Show(row)), lines > 1}
	case s.Filled == 0 && !f.Verbatim:
		return nil
	}
	if s.Count != f.Fields && !f.QuotesGiven && !f.Verbatim {
		if fault := p.otherQuoting(offset, s); fault != nil {
			return fault
		}
	}
	switch {
	case f.Overfilled(s.Filled):
		return p.faultf("%s has a field past the header's last name, in column %d; it may be a total, or hold a stray %s",
			message.Show(row), s.Filled, f.SeparatorName())
	case s.Count < p.least:
		return &Fault{Cause: p.builder.Lacks(row, s.Count-p.offset())}
	case !f.Allows(s.Count):
		return p.faultf("%s has %d fields where other rows have %d; one may hold a stray %s (see --separator)",
			message.Show(row), s.Count, f.Fields, f.SeparatorName())
	}
	return nil
}

func (p *Parser) faultf(format string, args ...any) *Fault {
	return &Fault{Cause: p.Printer.Sprintf(format, args...)}
}

func (p *Parser) fatalf(format string, args ...any) *Fault {
	return &Fault{Cause: p.Printer.Sprintf(format, args...), Fatal: true}
}

// report passes on a bad row, and says whether to go on. Rows come in order.
func (p *Parser) report(row engines.Span, fault Fault) bool {
	raw := p.batch.Bytes(row)
	switch {
	case bytes.IndexByte(raw, 0) >= 0:
		fault.Cause += "; its zero bytes suggest a binary file, or UTF-16 with no byte-order mark"
	case p.form.Stray != nil && bytes.Equal(raw, p.form.Stray):
		fault.Cause += p.Printer.Sprintf("; if it is a header or a title, say --header or --skip")
	}
	p.counted.lines += scan.CountLines(p.batch.Data[p.counted.offset:row.Start])
	p.counted.offset = int(row.Start)
	p.stats.Bad++
	return p.bad(BadRow{p.counted.lines, raw, fault})
}
