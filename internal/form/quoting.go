package form

import (
	"bytes"
	"slices"

	"github.com/onesort/onesort/internal/scan"
)

// readBy settles the quoting for one separator. RFC 4180 comes first, then
// Spark's backslashes, then no quoting, then MySQL's. A tab file with no header
// is Hadoop's own input, and has no quoting unless its numbers show that it does.
func (d *detector) readBy(separator string) *reading {
	// Files with other separators are as often written with no regard for quotes.
	isCSV := separator == "," || separator == ";"
	if quoting, ok := quotings[d.Quotes]; ok {
		r := d.read(separator, quoting)
		if quoting == scan.Backslash && !isCSV && !r.validQuotes() {
			return d.read(separator, scan.Escapes)
		}
		return r
	}

	quoted := d.orEscaped(d.read(separator, scan.CSV))
	hadoop := separator == scan.Tab && quoted.header == nil && !quoted.quotesNumbers()
	if !hadoop && (isCSV || quoted.validQuotes()) {
		return quoted
	}
	plain := new(*quoted)
	if plain.Quoting = scan.NoQuotes; bytes.ContainsAny(d.head, `"\`) {
		plain = d.read(separator, scan.NoQuotes)
	}
	if !hadoop || plain.header != nil {
		if i := slices.IndexFunc(quoted.body, func(x row) bool { return (x.enclosing || x.multiline) && quoted.fits(x) }); i >= 0 {
			plain.doubt = &quoted.body[i]
		}
		return d.orEscaped(plain)
	}
	// The usual width is the one that some quoting gives every row, so that the
	// rows which need that quoting stand out as bad, however many they are.
	for _, other := range []*reading{quoted, d.orEscaped(plain)} {
		if other.width > 1 && other.fitsAll() {
			plain.width = other.width
			break
		}
	}
	return plain
}

// orEscaped returns r, unless it has a flaw that backslash escapes would mend.
func (d *detector) orEscaped(r *reading) *reading {
	if r.fitsAll() && r.validQuotes() || bytes.IndexByte(d.head, '\\') < 0 {
		return r
	}
	if other := d.read(r.Separator, r.Quoting|scan.Escapes); other.width > 1 && other.fitsAll() && other.validQuotes() {
		return other
	}
	return r
}

// validQuotes says whether a program that quotes fields could have written the rows.
func (r *reading) validQuotes() bool {
	return r.Quoting&scan.CSV == 0 || !slices.ContainsFunc(r.rows[len(r.titles):], func(x row) bool { return x.malformed || x.bareQuote })
}

// quotesNumbers says whether the first record has numbers, and all in quotes.
func (r *reading) quotesNumbers() bool {
	if len(r.body) == 0 || r.body[0].malformed {
		return false
	}
	numbers := without(r.body[0].cells, func(c cell) bool { return c.kind != number })
	return len(numbers) > 0 && !slices.ContainsFunc(numbers, func(c cell) bool { return !c.quoted })
}
