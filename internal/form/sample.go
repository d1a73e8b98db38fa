package form

import (
	"bytes"
	"slices"
	"unicode"

	"github.com/onesort/onesort/internal/keys"
	"github.com/onesort/onesort/internal/scan"
)

// The sample is fixed by the file alone, so that no buffer's size can change a
// result. It is the first sampleRows rows that are not blank. The other limits
// bound the memory that long or wide rows can claim.
const (
	sampleRows  = 100
	sampleBytes = 1 << 20 // the row that crosses this is the last
	sampleCells = 1 << 15 // likewise
	mostColumns = 1 << 14 // of one row; a spreadsheet's limit
	longestCell = 1 << 10 // the rest of a field tells nothing more
)

// A kind is what a field looks like.
type kind uint8

const (
	word    kind = iota // has no digit
	missing             // empty, NULL or the like
	code                // has a digit, but is no number: A1, 2027-01-31
	number
)

// A cell is a sampled field.
type cell struct {
	text   []byte // without quotes and escapes
	kind   kind
	quoted bool
}

func (c cell) hasDigit() bool { return c.kind >= code }

func kindOf(text []byte, thousands string) kind {
	switch {
	case !bytes.ContainsFunc(text, unicode.IsDigit):
		if keys.IsMissing(text) {
			return missing
		}
		return word
	case keys.LooksNumeric(text, thousands):
		return number
	}
	return code
}

// A row is a sampled row, as one dialect reads it.
type row struct {
	text       []byte // without its line end
	start, end int    // in the head; end is after the line end
	cells      []cell

	width, filled int  // as Count and Filled of [scan.Scanner]
	malformed     bool // its quotes break the dialect's rules
	bareQuote     bool // a field that is not quoted holds a quote
	enclosing     bool // a quoted field holds the separator
	multiline     bool
}

// readRow reads the first row of text, and appends its fields to cells.
func readRow(cells []cell, d scan.Dialect, text []byte, thousands string) (r row, _ []cell) {
	first := len(cells)
	s := d.Scan(text)
	for s.Next() {
		field := text[s.Start:s.End]
		if s.Quoted {
			r.enclosing = r.enclosing || bytes.Contains(field, []byte(d.Separator))
		} else if !s.Escaped {
			r.bareQuote = r.bareQuote || bytes.IndexByte(field, '"') >= 0
		}
		if s.Count > mostColumns {
			continue
		}
		if field = field[:min(len(field), longestCell)]; s.Escaped {
			field = d.Unescape(nil, field, s.Quoted)
		}
		cells = append(cells, cell{field, kindOf(field, thousands), s.Quoted})
	}
	r.text, r.end, r.width, r.filled, r.malformed = text[:s.Length], s.Size, s.Count, s.Filled, s.Malformed()
	r.cells, r.multiline = slices.Clip(cells[first:]), scan.CountLines(r.text) > 0
	return r, cells
}

// names returns the row's fields as column names.
func (r row) names() []string {
	names := make([]string, min(r.filled, len(r.cells)))
	for i := range names {
		names[i] = string(bytes.Trim(bytes.TrimSpace(r.cells[i].text), `"`))
	}
	return names
}

// sample reads the first rows of the head by one dialect. It sets d.short if
// more of the file would add to them.
func (d *detector) sample(dialect scan.Dialect) []row {
	firstRow, firstCell := len(d.rows), len(d.cells)
	for start := 0; len(d.rows)-firstRow < sampleRows && len(d.cells)-firstCell < sampleCells && start < min(sampleBytes, len(d.head)); {
		var r row
		before := len(d.cells)
		r, d.cells = readRow(d.cells, dialect, d.head[start:], d.Thousands)
		r.start, r.end = start, start+r.end
		if start = r.end; start == len(d.head) && !d.whole {
			d.short = true // the row may go on, if only by the LF of a CRLF
			break
		}
		if r.filled > 0 || r.malformed {
			d.rows = append(d.rows, r)
		} else {
			d.cells = d.cells[:before]
		}
	}
	return slices.Clip(d.rows[firstRow:])
}

// without returns the elements of list that do not match, and leaves list as it is.
func without[T any](list []T, matches func(T) bool) []T {
	if !slices.ContainsFunc(list, matches) {
		return list
	}
	return slices.DeleteFunc(slices.Clone(list), matches)
}

// usualWidth returns the commonest number of fields among rows. Rows of one
// field are left out unless they are most. A tie goes to preferred, or else to
// the width that comes first.
func usualWidth(rows []row, preferred int) int {
	if 2*count(rows, func(r row) bool { return r.width == 1 }) > len(rows) {
		return 1
	}
	rowsOf := map[int]int{}
	for _, r := range rows {
		if r.width > 1 && !r.malformed {
			rowsOf[r.width]++
		}
	}
	usual := preferred
	for _, r := range rows {
		if rowsOf[r.width] > rowsOf[usual] {
			usual = r.width
		}
	}
	return usual
}

func count(rows []row, matches func(row) bool) (n int) {
	for _, r := range rows {
		if matches(r) {
			n++
		}
	}
	return n
}

// A column sums up one column of some rows, leaving out missing values.
type column struct {
	values  int
	digits  int // values with a digit
	numbers int
	years   int
	spaced  int // values with a space
	long    int // numbers of four digits or more, which a year would not stand out among
}

func columnsOf(rows []row, width int) []column {
	columns := make([]column, min(width, mostColumns))
	for _, r := range rows {
		for i, c := range r.cells[:min(len(r.cells), len(columns))] {
			if c.kind != missing && !r.malformed {
				columns[i].add(c)
			}
		}
	}
	return columns
}

func (c *column) add(value cell) {
	text := bytes.TrimSpace(value.text)
	c.values++
	if value.hasDigit() {
		c.digits++
	}
	if value.kind == number {
		c.numbers++
		if len(text) >= len("2027") {
			c.long++
		}
		if isYear(value) {
			c.years++
		}
	}
	if bytes.IndexByte(text, ' ') >= 0 {
		c.spaced++
	}
}

// mostly says whether n is at least half of the column's values, and not none.
func (c column) mostly(n int) bool { return n > 0 && 2*n >= c.values }

// resembles says whether a field with a digit could be one of the column's values.
func (c column) resembles(field cell) bool {
	if field.kind == number {
		return c.values == 0 || c.mostly(c.numbers)
	}
	spaced := bytes.IndexByte(bytes.TrimSpace(field.text), ' ') >= 0
	return field.kind == code && (c.values == 0 || c.mostly(c.digits) && c.digits > c.numbers && (!spaced || c.spaced > 0))
}
