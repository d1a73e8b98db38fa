package rows

import (
	"bytes"
	"slices"

	"github.com/onesort/onesort/engines"
)

// The quick path takes the input in strips that stay in the first-level cache,
// and makes three passes over each:
//
//  1. mark lists where its line ends, separators and quotes are;
//  2. cut turns those lists into a key span and a value span for each line;
//  3. the keys are read, or checked, as a column.
//
// It knows no rule but the shape of a plain row. A line that is anything else
// gets an empty key span, or fails the third pass, and goes to the careful path.

// parseQuickly needs a separator of one byte.
func (p *Parser) parseQuickly(from, to int) {
	if p.strip == nil {
		p.strip = new(strip)
	}
	s, b := p.strip, p.batch
	b.Data = slices.Grow(b.Data, Slack)
	for reserved := false; from < to; {
		lines := 0
		if from >= lookBehind {
			lines = s.mark(b.Data, from, min(from+stripBytes, to), p.form.Dialect)
		}
		if lines == 0 { // at the very start, very long, or with no end
			_, size := cutLine(b.Data[from:to])
			if !p.parseCarefully(from, from+size) {
				return
			}
			from += size
			continue
		}
		end := int(s.starts[lines])
		if !reserved {
			p.reserve(expectedRows(b.Data[from:to], float64(end-from)/float64(lines)))
			reserved = true
		}
		if !p.parseStrip(lines) {
			return
		}
		from = end
	}
}

// expectedRows estimates the rows in text from the length of its first lines.
// It leaves out the last line, which alone may be longer than a split.
func expectedRows(text []byte, lineLength float64) int {
	const shortestRow = 2 // a shorter line is blank
	lastLine := bytes.LastIndexAny(text[:max(len(text)-len("\r\n"), 0)], "\r\n") + 1
	return 1 + int(float64(lastLine)/max(lineLength, shortestRow))
}

// reserve makes room for about so many records, so that columns seldom grow twice.
func (p *Parser) reserve(records int) {
	b := p.batch
	if cap(b.Values)-len(b.Values) >= records-records/8 {
		return // the estimate is too rough to pay for a larger buffer
	}
	records += records / 16
	b.Values = slices.Grow(b.Values, records)
	if p.form.Options.KeyType == engines.Int {
		b.Ints = slices.Grow(b.Ints, records)
	} else {
		b.Texts = slices.Grow(b.Texts, records)
	}
}

// parseStrip appends the marked lines' records. It says whether to go on.
func (p *Parser) parseStrip(lines int) bool {
	s, f, data := p.strip, p.form, p.batch.Data
	if f.Separator == spaces && !s.singleSpaced(data[:cap(data)]) {
		return p.parseCarefully(int(s.starts[0]), int(s.starts[lines]))
	}
	s.cut(data, lines, f)
	s.unquote(data, lines, f)
	if f.Options.Values == ValueInt {
		s.voidUnread(data, s.values[:lines])
		s.voidPadded(data, s.values[:lines])
	}
	if f.printsPairs() && f.Options.KeyType == engines.Int {
		s.voidPadded(data, s.keys[:lines])
	}
	for i := 0; i < lines; i++ {
		i += p.takePlain(s.keys[i:lines], s.values[i:lines])
		if i < lines && !p.parseCarefully(int(s.starts[i]), int(s.starts[i+1])) {
			return false
		}
	}
	return true
}

// takePlain appends records up to the first that is not plain, and counts them.
func (p *Parser) takePlain(keys, values []engines.Span) int {
	b := p.batch
	var n int
	if p.form.Options.KeyType == engines.Int {
		b.Ints = slices.Grow(b.Ints, len(keys))
		n = readInts(b.Ints[len(b.Ints):cap(b.Ints)], b.Data, keys)
		b.Ints = b.Ints[:len(b.Ints)+n]
	} else {
		n = countFilled(b.Data, keys)
		b.Texts = append(b.Texts, keys[:n]...)
	}
	b.Values = append(b.Values, values[:n]...)
	p.stats.Lines += n
	return n
}

// countFilled counts the leading keys that show their line not to be blank.
func countFilled(data []byte, keys []engines.Span) int {
	for i, key := range keys {
		if key.Start >= key.End || data[key.Start] == ' ' {
			return i
		}
	}
	return len(keys)
}
