package form

import (
	"bytes"
	"cmp"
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

// choose returns the reading that fits best, and another that fits as well, if
// there is one. A file that no separator cuts is a tab file of one column.
func (d *detector) choose() (best, rival *reading) {
	if d.Separator != "" {
		return d.readBy(d.Separator), nil
	}
	var all []*reading
	for separator := range strings.SplitSeq(scan.Tab+marks+scan.Spaces, "") {
		// Spaces are in any text, so they are the last resort.
		if !bytes.Contains(d.head, []byte(separator)) ||
			separator == scan.Spaces && (d.NoSpaces || slices.ContainsFunc(all, func(r *reading) bool { return r.named || d.Names == nil && r.fitsAll() })) {
			continue
		}
		switch r := d.readBy(separator); {
		case len(r.rows) == 0: // nothing but separators
			return r, nil
		case r.separates() && (r.named || !d.groupsDigits(r)):
			all = append(all, r)
		}
	}

	if slices.ContainsFunc(all, func(r *reading) bool { return r.named }) {
		all = slices.DeleteFunc(all, func(r *reading) bool { return !r.named })
	} else if len(all) == 0 || d.Names != nil {
		if single := d.readBy(scan.Tab); len(all) == 0 || single.named {
			return single, nil
		}
	}
	// Where quotes explain every use of a mark, that is no separator.
	if quoting := without(all, func(r *reading) bool { return len(all) == 1 || !r.quotesAll(all) }); len(quoting) == 1 {
		return quoting[0], nil
	}

	// A tab is seldom text, so it is in doubt only where some rows lack it.
	if tab := all[0]; tab.Separator == scan.Tab {
		i := slices.IndexFunc(all[1:], func(r *reading) bool { return r.Separator != scan.Spaces && r.fitsAll() })
		if i >= 0 && slices.ContainsFunc(tab.body, func(x row) bool { return x.width == 1 }) {
			return tab, all[1+i]
		}
		return tab, nil
	}
	slices.SortStableFunc(all, func(a, b *reading) int { return cmp.Compare(b.score(), a.score()) })
	if len(all) > 1 && all[0].score() == all[1].score() {
		return all[0], all[1]
	}
	return all[0], nil
}

func (r *reading) fits(x row) bool { return x.width == r.width && !x.malformed && !r.overfilled(x) }

func (r *reading) fitsAll() bool { return count(r.body, r.fits) == len(r.body) }

// score is the share of the rows that the reading explains, in which titles
// above a doubtful header count half. Of two readings that explain as much, the
// one with a column of numbers is the better, and spaces are the worse.
func (r *reading) score() float64 {
	const tieBreak = 1e-9
	misfits := float64(len(r.body) - count(r.body, r.fits))
	if r.evidence == weak || r.evidence == given && !r.named {
		misfits += float64(len(r.titles)) / 2
	}
	score := 1 - misfits/float64(len(r.rows))
	switch {
	case r.Separator == scan.Spaces:
		return score - tieBreak
	case r.hasNumbers():
		return score + tieBreak
	}
	return score
}

func (r *reading) hasNumbers() bool {
	return slices.ContainsFunc(r.columns, func(c column) bool { return c.mostly(c.numbers) })
}

// separates says whether the separator makes columns, and is not just a mark
// in some rows of a single column.
func (r *reading) separates() bool {
	cuts := func(x row) bool { return x.width > 1 || x.malformed && x.enclosing }
	cutsHeader := r.header != nil && (cuts(*r.header) || r.rowNames)
	if r.named || len(r.body) == 0 {
		return cutsHeader
	}
	lead := 2*count(r.body, cuts) - len(r.body)
	if r.Separator == scan.Spaces {
		return lead > 0 && r.hasNumbers()
	}
	return lead > 0 || lead == 0 && (cutsHeader || r.hasNumbers())
}

// quotesAll says whether the reading explains every row, and has the separators
// of the others only within quotes.
func (r *reading) quotesAll(all []*reading) bool {
	bare := func(c cell) bool {
		return !c.quoted && slices.ContainsFunc(all, func(other *reading) bool { return bytes.Contains(c.text, []byte(other.Separator)) })
	}
	return r.fitsAll() && !slices.ContainsFunc(r.rows[len(r.titles):], func(x row) bool { return slices.ContainsFunc(x.cells, bare) })
}

// groupsDigits says whether the separator is the thousands mark, and is found only in numbers.
func (d *detector) groupsDigits(r *reading) bool {
	return r.Separator == d.Thousands && !slices.ContainsFunc(r.body, func(x row) bool {
		return slices.ContainsFunc(bytes.Fields(x.text), func(word []byte) bool {
			return bytes.Contains(word, []byte(d.Thousands)) && !keys.LooksNumeric(word, d.Thousands)
		})
	})
}
