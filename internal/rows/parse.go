package rows

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/onesort/onesort/engines"
)

// Slack is the room that a batch's Data must have beyond its length, so that
// the parser can read whole words at its end.
const Slack = 64

// A BadRow is a line that gives no record.
type BadRow struct {
	Line   int    // from 0 within one call of Parse
	Offset int    // in the batch's Data
	Raw    []byte // the line without its end, untouched
	Cause  string // with the field, and the flag that would help
	Fatal  bool   // later rows cannot be trusted, so it may not be set aside
}

// Stats count what one call of Parse saw.
type Stats struct {
	Lines   int // of every kind
	Blank   int
	Missing int // rows skipped or given a zero under Options.Missing
}

// A Parser holds one goroutine's scratch space. Its zero value is ready.
type Parser struct {
	form  *Form
	batch *engines.Batch
	bad   func(BadRow) bool
	stats Stats
	strip *strip
}

// Parse appends to b the records of b.Data[from:to], which are whole lines.
// Their spans point into b.Data. Parse may rewrite bytes within a good line,
// and append to b.Data a field that does not fit there.
//
// It calls bad for each bad row, and stops if that returns false.
func (p *Parser) Parse(f *Form, b *engines.Batch, from, to int, bad func(BadRow) bool) Stats {
	p.form, p.batch, p.bad, p.stats = f, b, bad, Stats{}
	if len(f.Separator) == 1 {
		p.parseQuickly(from, to)
	} else {
		p.parseCarefully(from, to)
	}
	return p.stats
}

// parseCarefully applies every rule to each line. It says whether to go on.
func (p *Parser) parseCarefully(from, to int) bool {
	for from < to {
		line, size := cutLine(p.batch.Data[from:to])
		p.stats.Lines++
		if fault := p.parseLine(line, from); fault != nil {
			if !p.bad(BadRow{p.stats.Lines - 1, from, line, fault.cause, fault.fatal}) {
				return false
			}
		}
		from += size
	}
	return true
}

// parseLine appends the record of the line at offset, if it has one.
func (p *Parser) parseLine(line []byte, offset int) *fault {
	f, b := p.form, p.batch
	switch {
	case f.printsPairs():
		return p.parsePair(line, offset)
	case f.Empty() && !isSpace(line):
		return undetected()
	case f.Printed && f.blank(line):
		return &fault{cause: "the row is blank"}
	case f.Empty() || f.blank(line):
		p.stats.Blank++
		return nil
	}
	key, value, fault := f.pick(line)
	if fault != nil {
		return fault
	}

	var keyInt, valueInt int64
	var keyMissing, valueMissing bool
	if f.Options.KeyType == engines.Int {
		if keyInt, keyMissing, fault = f.intField("key", line, key); fault != nil {
			return fault
		}
	}
	if f.Options.Values == ValueInt {
		if valueInt, valueMissing, fault = f.intField("value", line, value); fault != nil {
			return fault
		}
	}
	if keyMissing || valueMissing {
		p.stats.Missing++
		if f.Options.Missing == MissingSkip {
			return nil
		}
	}

	if f.Options.KeyType == engines.Int {
		b.Ints = append(b.Ints, keyInt)
	} else {
		b.Texts = append(b.Texts, p.locate(line, offset, key))
	}
	var span engines.Span
	switch f.Options.Values {
	case ValueBytes:
		span = p.locate(line, offset, value)
	case ValueLine:
		span = spanOf(offset, offset+len(line))
	case ValueInt:
		var digits [20]byte
		span = p.replace(offset, value, strconv.AppendInt(digits[:0], valueInt, 10))
	}
	b.Values = append(b.Values, span)
	return nil
}

// pick finds the key and the value in a line, and checks the line's shape.
func (f *Form) pick(line []byte) (key, value field, _ *fault) {
	needsValue := f.Options.Values.needsColumn()
	s := f.scan(line)
	for s.next() {
		if s.count-1 == f.Key {
			key = s.field
		}
		if s.count-1 == f.Value && needsValue {
			value = s.field
		}
	}
	switch {
	case s.openQuote:
		return key, value, openQuote(line)
	case s.afterQuote:
		return key, value, f.faultf(line, "text follows a closing quote in %s", Show(line))
	case s.count <= f.Key:
		return key, value, f.noKey(line, s.count)
	case s.count <= f.Value && needsValue:
		return key, value, f.noValue(line)
	case s.count != f.Width && f.Width > 0:
		return key, value, f.wrongWidth(line, s.count)
	}
	for _, field := range [...]field{key, value} {
		if text := line[field.start:field.end]; bytes.IndexByte(text, '\t') >= 0 {
			return key, value, f.faultf(line, "%s holds a tab, which separates the output's columns", Show(text))
		}
	}
	return key, value, nil
}

func (f *Form) intField(role string, line []byte, at field) (n int64, isMissing bool, _ *fault) {
	text := at.text(line)
	n, is := readInt(text, f.Options.Thousands)
	if is == integer || is == missing && f.Options.Missing != MissingError {
		return n, is == missing, nil
	}
	return 0, false, f.badInt(role, line, text, is)
}

// locate returns the span of a field's text, which it unescapes if need be.
func (p *Parser) locate(line []byte, offset int, at field) engines.Span {
	if at.escaped {
		return p.replace(offset, at, at.text(line))
	}
	return spanOf(offset+at.start, offset+at.end)
}

// replace stores text in place of a field, or else at the end of the batch.
func (p *Parser) replace(offset int, at field, text []byte) engines.Span {
	f, b := p.form, p.batch
	stillNeeded := f.Options.Values == ValueLine || f.Key == f.Value
	if stillNeeded || len(text) > at.end-at.start {
		b.Data = slices.Grow(b.Data, len(text)+Slack)
		return b.Store(text)
	}
	start := offset + at.start
	return spanOf(start, start+copy(b.Data[start:], text))
}

func spanOf(start, end int) engines.Span {
	return engines.Span{Start: uint32(start), End: uint32(end)}
}
