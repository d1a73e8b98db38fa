package form

import (
	"bytes"
	"slices"
	"strings"

	"github.com/onesort/onesort/internal/keys"
	"github.com/onesort/onesort/internal/scan"
)

// marks are the separators that are tried besides a tab and spaces.
const marks = "\x01,;|"

// A reading is the sample as one dialect reads it.
type reading struct {
	scan.Dialect
	table
	rows []row

	// doubt is a row that only another quoting explains, though that fails elsewhere.
	doubt *row
}

func (d *detector) read(separator string, quoting scan.Quoting) *reading {
	r := &reading{Dialect: scan.Dialect{Separator: separator, Quoting: quoting}}
	r.rows = d.sample(r.Dialect)
	r.table = d.findTable(r.rows, separator)
	return r
}

func (r *reading) fits(x row) bool { return x.width == r.width && !x.malformed && !r.overfilled(x) }

func (r *reading) fitsAll() bool { return count(r.body, r.fits) == len(r.body) }

// fit is the share of the rows that the reading explains. Titles above a
// doubtful header count half.
func (r *reading) fit() float64 {
	misfits := float64(len(r.body) - count(r.body, r.fits))
	if r.evidence == weak || r.evidence == given && !r.named {
		misfits += float64(len(r.titles)) / 2
	}
	return 1 - misfits/float64(len(r.rows))
}

// validQuotes says whether a writer of RFC 4180 could have written the rows.
func (r *reading) validQuotes() bool {
	return !slices.ContainsFunc(r.rows[len(r.titles):], func(x row) bool {
		return x.malformed || x.bareQuote && r.Quoting == scan.CSV
	})
}

func (r *reading) hasNumbers() bool {
	return slices.ContainsFunc(r.columns, func(c column) bool { return c.mostly(c.numbers) })
}

// separates says whether the separator makes columns, and is not just a mark
// in some rows of a single column.
func (r *reading) separates() bool {
	if r.named || len(r.body) == 0 {
		return r.header != nil && (r.header.width > 1 || r.rowNames)
	}
	cut := 2 * count(r.body, func(x row) bool { return x.width > 1 })
	if r.Separator == scan.Spaces {
		return cut > len(r.body) && r.hasNumbers()
	}
	return cut > len(r.body) || cut == len(r.body) && (r.header != nil && r.header.width > 1 || r.hasNumbers())
}

// readBy settles the quoting for one separator.
func (d *detector) readBy(separator string) *reading {
	if quoting, ok := quotings[d.Quotes]; ok {
		r := d.read(separator, quoting)
		if quoting == scan.Backslash && !alwaysQuoted(separator) && !r.validQuotes() {
			return d.read(separator, scan.Escapes)
		}
		return r
	}

	r := d.read(separator, scan.CSV)
	if !(r.fitsAll() && r.validQuotes()) && bytes.IndexByte(d.head, '\\') >= 0 {
		for _, quoting := range []scan.Quoting{scan.Backslash, scan.Escapes} {
			other := d.read(separator, quoting)
			if other.width > 1 && other.fitsAll() && other.validQuotes() && other.hasEscapes() && !r.fitsAll() {
				r = other
				break
			}
		}
	}
	hadoop := separator == scan.Tab && r.header == nil && !r.quotesNumbers()
	if !hadoop && (r.validQuotes() || alwaysQuoted(separator)) {
		return r
	}

	// Quotes are bytes.
	var asBytes *reading
	if r.Quoting == scan.CSV && bytes.IndexByte(d.head, '"') < 0 {
		asBytes, r.Quoting = r, scan.NoQuotes
	} else {
		asBytes = d.read(separator, scan.NoQuotes)
	}
	if hadoop && asBytes.header == nil && r.width > 1 && r.fitsAll() {
		asBytes.width = r.width // so that the rows which quoting would explain stand out
	}
	if i := slices.IndexFunc(r.body, func(x row) bool { return (x.enclosing || x.multiline) && r.fits(x) }); i >= 0 && !hadoop {
		asBytes.doubt = &r.body[i]
	}
	return asBytes
}

// alwaysQuoted says whether files with this separator are CSV, whatever their rows are like.
func alwaysQuoted(separator string) bool { return separator == "," || separator == ";" }

// hasEscapes says whether a backslash stands before something that is special in this dialect.
func (r *reading) hasEscapes() bool {
	return slices.ContainsFunc(r.rows, func(x row) bool {
		return slices.ContainsFunc([]string{`"`, r.Separator, "\n", "\r"}, func(special string) bool {
			return (special != `"` || r.Quoting == scan.Backslash) && bytes.Contains(x.text, []byte(`\`+special))
		})
	})
}

// quotesNumbers says whether the first record has numbers, and all in quotes.
func (r *reading) quotesNumbers() bool {
	if len(r.body) == 0 || r.body[0].malformed {
		return false
	}
	numbers := slices.DeleteFunc(slices.Clone(r.body[0].cells), func(c cell) bool { return c.kind != number })
	return len(numbers) > 0 && !slices.ContainsFunc(numbers, func(c cell) bool { return !c.quoted })
}

// encloses says whether this reading is flawless, and has other's separator only within quotes.
func (r *reading) encloses(other *reading) bool {
	return r != other && r.Quoting&scan.CSV != 0 && r.fitsAll() && !slices.ContainsFunc(r.rows[len(r.titles):], func(x row) bool {
		return slices.ContainsFunc(x.cells, func(c cell) bool { return !c.quoted && bytes.Contains(c.text, []byte(other.Separator)) })
	}) && len(other.rows) > 0 && r.quotes(other.Separator)
}

func (r *reading) quotes(text string) bool {
	return slices.ContainsFunc(r.body, func(x row) bool { return bytes.Contains(x.text, []byte(text)) })
}

// groupsDigits says whether the separator is the thousands mark, and is found only in numbers.
func (d *detector) groupsDigits(r *reading) bool {
	return r.Separator == d.Thousands && !slices.ContainsFunc(r.body, func(x row) bool {
		return slices.ContainsFunc(bytes.Fields(x.text), func(word []byte) bool {
			return bytes.Contains(word, []byte(d.Thousands)) && !keys.LooksNumeric(word, d.Thousands)
		})
	})
}

// choose returns the reading that fits best, and another that fits as well, if
// there is one. A file that no separator cuts is a tab file of one column.
func (d *detector) choose() (best, rival *reading) {
	if d.Separator != "" {
		return d.readBy(d.Separator), nil
	}
	tab := d.readBy(scan.Tab)
	all := []*reading{tab}
	for separator := range strings.SplitSeq(marks+scan.Spaces, "") {
		if separator == scan.Spaces && (d.NoSpaces || slices.ContainsFunc(all, (*reading).settles)) {
			break
		}
		if bytes.Contains(d.head, []byte(separator)) {
			r := d.readBy(separator)
			if len(r.rows) == 0 && separator != scan.Spaces {
				return r, nil // nothing but separators
			}
			all = append(all, r)
		}
	}
	if slices.ContainsFunc(all, func(r *reading) bool { return r.named }) {
		all = slices.DeleteFunc(all, func(r *reading) bool { return !r.named })
	}
	fallback := all[0]
	all = slices.DeleteFunc(all, func(r *reading) bool { return !r.separates() || !r.named && d.groupsDigits(r) })
	all = slices.DeleteFunc(slices.Clone(all), func(r *reading) bool {
		return slices.ContainsFunc(all, func(other *reading) bool { return other.encloses(r) && !r.encloses(other) })
	})
	if len(all) == 0 {
		return fallback, nil
	}

	// A tab is seldom text, so it gives way only where some rows lack it.
	if all[0] == tab {
		lacking := slices.ContainsFunc(tab.body, func(x row) bool { return x.width == 1 })
		if i := slices.IndexFunc(all[1:], (*reading).settles); i >= 0 && lacking && all[1+i].Separator != scan.Spaces {
			return tab, all[1+i]
		}
		return tab, nil
	}
	slices.SortStableFunc(all, compareReadings)
	if len(all) > 1 && compareReadings(all[0], all[1]) == 0 && all[1].Separator != scan.Spaces {
		return all[0], all[1]
	}
	return all[0], nil
}

// settles says whether the reading has columns, and explains every row.
func (r *reading) settles() bool { return r.separates() && r.fitsAll() }

// compareReadings puts the better fit first, and then the one with a column of
// numbers. Spaces are in any text, so they need the better fit.
func compareReadings(a, b *reading) int {
	switch {
	case a.fit() > b.fit():
		return -1
	case a.fit() < b.fit():
		return 1
	case a.hasNumbers() == b.hasNumbers() || a.Separator == scan.Spaces || b.Separator == scan.Spaces:
		return 0
	case a.hasNumbers():
		return -1
	}
	return 1
}
