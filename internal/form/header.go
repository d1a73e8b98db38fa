package form

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/onesort/onesort/internal/scan"
)

// mostTitles is how many rows above a header may be skipped with it, besides comments.
const mostTitles = 10

// Evidence says how sure it is that a row is the header.
type evidence int

const (
	none      evidence = iota
	weak               // the user is asked
	suggested          // by two columns
	counting           // by a count's name
	given              // by an option
)

// A table is one way to divide the sampled rows into titles, a header and a body.
type table struct {
	titles   []row
	header   *row // nil if there is none
	body     []row
	evidence evidence
	named    bool // an option names one of the header's columns

	rowNames bool
	width    int      // of a usual row in the body
	columns  []column // of the body
}

// tableAt takes rows[i] for the header.
func tableAt(rows []row, i int, separator string) table {
	t := table{titles: rows[:i], header: &rows[i]}
	t.body = without(rows[i+1:], func(r row) bool { return sameHeader(r.text, t.header.text) })
	t.rowNames = t.hasRowNames(separator)
	// A row that does not fit the header, such as a total, says nothing about the others.
	fitting := without(t.body, t.overfilled)
	if t.width = t.header.width; !slices.ContainsFunc(fitting, func(r row) bool { return r.width == t.width }) {
		t.width = usualWidth(fitting, t.width)
	}
	if len(fitting) == 0 {
		fitting = t.body
	}
	t.columns = columnsOf(fitting, t.header.width+t.offset())
	return t
}

// offset is the number of fields before the first named column.
func (t *table) offset() int {
	if t.rowNames {
		return 1
	}
	return 0
}

func (t *table) overfilled(r row) bool {
	return t.header != nil && r.filled > t.header.filled+t.offset()
}

// hasRowNames says whether every row has one field more than the header, and
// the first counts 1, 2, 3. Under a single name those could as well be decimal
// commas, so there they need the quotes that R writes.
func (t *table) hasRowNames(separator string) bool {
	for i, r := range t.body {
		if r.width != t.header.width+1 || string(r.cells[0].text) != strconv.Itoa(i+1) ||
			t.header.width == 1 && separator != scan.Tab && !r.cells[0].quoted {
			return false
		}
	}
	return slices.ContainsFunc(t.body, func(r row) bool { return r.filled == r.width })
}

// covers says whether the header has a name for the fields of most rows.
func (t *table) covers() bool { return 2*count(t.body, t.overfilled) <= len(t.body) }

// findTable looks for the header among the first rows.
func (d *detector) findTable(rows []row, separator string) table {
	plain := table{body: rows, width: usualWidth(rows, 0)}
	plain.columns = columnsOf(rows, plain.width)
	if len(rows) == 0 || d.Header != nil && !*d.Header {
		return plain
	}
	top := rows[:topSize(rows)]
	if i := d.namedRow(top); i >= 0 {
		t := tableAt(rows, i, separator)
		t.evidence, t.named = given, true
		return t
	}

	// A file that may be Hadoop's own is read as it stands unless there is good reason.
	hadoop, said := separator == scan.Tab, d.Header != nil || d.Names != nil
	best, bestRank := plain, none
	for i, r := range top {
		if i > 0 && plain.isRecord(rows[i-1]) {
			break
		}
		t := tableAt(rows, i, separator)
		if r.malformed || r.width == 1 && !t.rowNames && usualWidth(t.body, 1) > 1 {
			continue
		}
		t.evidence = t.judge(hadoop && !said)
		if slices.ContainsFunc(t.titles, t.couldBeRecord) || said && t.evidence == weak && slices.ContainsFunc(t.titles, hasColumns) {
			continue
		}
		if !said && slices.ContainsFunc(t.titles, func(title row) bool { return t.hasLike(title, code) }) {
			if t.evidence = min(t.evidence, weak); hadoop {
				continue
			}
		}
		// A row that names every column beats one that does not, and then the lower wins.
		rank := t.evidence
		if t.covers() {
			rank += given
		}
		if t.evidence > none && rank >= bestRank {
			best, bestRank = t, rank
		}
	}
	if !said {
		return best
	}
	// There is a header. If it lacks a name that was given, that is reported with its columns.
	if best.header == nil {
		best = tableAt(rows, 0, separator)
	}
	best.evidence = given
	return best
}

// topSize returns how many of the first rows are near enough to the top to be the header.
func topSize(rows []row) int {
	titles := 0
	for i, r := range rows {
		if !isComment(r) {
			if titles++; titles > mostTitles {
				return i + 1
			}
		}
	}
	return len(rows)
}

func isComment(r row) bool { return bytes.HasPrefix(r.cells[0].text, []byte("#")) }

// namedRow returns the first row with the most of the names that options give,
// or -1. A title may be such a name too, so a row of one field comes last.
func (d *detector) namedRow(top []row) int {
	if d.Names == nil {
		return -1
	}
	best, bestScore := -1, 1
	for i, r := range top {
		score, header := min(r.filled, 2)-1, Form{Names: r.names()}
		for _, spellings := range d.Names {
			if slices.ContainsFunc(spellings, header.Has) {
				score += 2
			}
		}
		if score > bestScore && !r.malformed {
			best, bestScore = i, score
		}
	}
	return best
}

// judge weighs the signs that t.header is a header. In a file that may be
// Hadoop's own, only a column of digits under a word is a sign.
func (t *table) judge(hadoop bool) evidence {
	var suggesting, counts, against, years, resembling int
	for i, field := range t.header.cells[:min(len(t.header.cells), len(t.columns)-t.offset())] {
		below := t.columns[i+t.offset()]
		switch {
		case field.kind == word:
			if below.values > 0 && below.digits == below.values {
				suggesting++
			}
			// A count's name is sure enough to outweigh a few bad rows, or to stand alone.
			if (below.mostly(below.digits) || below.values == 0) && NamesCount(string(bytes.Trim(field.text, `" `))) {
				counts++
			}
		case field.kind == number && below.resembles(field):
			if against++; isYear(field) && !below.mostly(below.years) && (below.long == 0 || t.header.width > 2) {
				years++
			}
		case below.resembles(field), field.kind == missing && i > 0 && below.mostly(below.numbers):
			resembling++
		}
	}
	switch {
	case against == 0 && counts > 0 && (resembling == 0 || t.hasValues()):
		return counting
	case against == 0 && suggesting > 1:
		return suggested
	case against == 0 && suggesting == 1:
		return weak
	case hadoop || t.header.width == 1:
		return none
	case resembling == 0 && against == years && (years != 1 || len(t.body) > 0), isPandasDefault(*t.header):
		return weak
	}
	return none
}

// hasValues says whether the body has a number in it.
func (t *table) hasValues() bool {
	return slices.ContainsFunc(t.columns, func(c column) bool { return c.numbers > 0 })
}

func isYear(field cell) bool {
	year, _ := strconv.Atoi(string(field.text))
	return 1900 <= year && year < 2100
}

// isPandasDefault says whether r is ",0" or ",0,1" and so on: an index and
// columns that were never named.
func isPandasDefault(r row) bool {
	for i, field := range r.cells[1:] {
		if string(field.text) != strconv.Itoa(i) {
			return false
		}
	}
	return len(r.cells[0].text) == 0
}

// isRecord says whether r is plainly one of the body's rows, so that there is no
// need to look for a header below it.
func (t *table) isRecord(r row) bool {
	return len(t.body) > 2*mostTitles && r.filled == t.width && t.hasLike(r, number)
}

// hasLike says whether a row that is not a line of prose has a field of the
// given kind that resembles the values in its column.
func (t *table) hasLike(r row, k kind) bool {
	if r.malformed || r.width < t.width && (r.width == 1 || isComment(r)) {
		return false
	}
	for i, field := range r.cells[:min(len(r.cells), len(t.columns))] {
		if below := t.columns[i]; field.kind == k && below.values > 0 && below.resembles(field) {
			return true
		}
	}
	return false
}

// couldBeRecord says whether a row above the header is unsafe to skip as a
// title. A title has no number above numbers. It stops short of the last column,
// though a spreadsheet pads it with separators; only a count's name above
// numbers is sure enough to have longer titles.
func (t *table) couldBeRecord(r row) bool {
	long := r.filled >= min(t.header.filled, t.width) && !isComment(r) && !r.malformed
	return t.hasLike(r, number) || long && (t.evidence < counting || !t.hasValues())
}

// hasColumns says whether a row above a doubtful header could be the header itself.
func hasColumns(r row) bool { return r.filled > 1 && !isComment(r) }
