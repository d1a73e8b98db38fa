package rows

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/onesort/onesort/engines"
)

// otherSeparators are tried on a file whose records have no tab.
const otherSeparators = "\x01,;|"

func onlySeparators(line []byte) bool {
	for _, c := range line {
		if isDigit(c) || strings.IndexByte(" \t\""+otherSeparators, c) < 0 {
			return false
		}
	}
	return true
}

// findDialect picks the separator that fits the most rows. A file with none is
// a tab file of one column.
func findDialect(sample []row, opts Options) (Dialect, error) {
	if opts.Separator != "" {
		return dialectOf(opts.separator()), nil
	}
	empty := func(r row) bool { return onlySeparators(r.text) }
	if slices.ContainsFunc(sample, empty) {
		if filled := slices.DeleteFunc(slices.Clone(sample), empty); len(filled) > 0 {
			sample = filled
		}
	}
	if 2*count(sample, holds(tab)) > len(sample) {
		return dialectOf(tab), nil
	}

	var best []string
	if opts.KeyType == engines.Int {
		best = bestByKeys(sample, opts)
	}
	switch {
	case len(best) == 0:
		best = bestByWidth(sample, opts)
	case best[0] == spaces:
		// In "96,item 7" the number after the space may be part of a name.
		if marks := bestByWidth(sample, opts); len(marks) > 0 && count(sample, holds(marks[0])) == len(sample) {
			if best = marks; count(sample, holds(spaces)) == len(sample) {
				best = append(best, spaces)
			}
		}
	}
	switch {
	case len(best) == 0 || best[0] == tab:
		return dialectOf(tab), nil
	case len(best) > 1:
		return Dialect{}, fmt.Errorf("both %q and %q could separate its columns; choose with --separator", best[0], best[1])
	}
	return dialectOf(best[0]), nil
}

// bestByKeys returns the separators that put a number in the most key fields.
func bestByKeys(sample []row, opts Options) []string {
	fit := func(separator string) int {
		f := Form{Options: opts, Dialect: dialectOf(separator)}
		if _, err := f.findColumns(sample); err != nil {
			return 0
		}
		return count(sample, func(r row) bool {
			if !holds(separator)(r) {
				return false
			}
			text, is := f.keyOf(r)
			return is != notNumber && len(text) > 0 || namesCount(text)
		})
	}
	best, score := bestOf(sample, fit)

	// Titles have spaces and numbers too, so spaces must win by more than those.
	if slices.ContainsFunc(sample, holds(spaces)) {
		if n := fit(spaces); n > score+mostTitles || n > 0 && score == 0 {
			best, score = []string{spaces}, n
		}
	}
	if opts.Key == "1" {
		alone := count(sample, func(r row) bool {
			_, is := readInt(r.text, opts.Thousands)
			return is.numeric()
		})
		if alone > score || alone == score && slices.Contains(best, opts.Thousands) {
			return []string{tab}
		}
	}
	return best
}

// bestByWidth returns the separators that cut the most rows into equally many fields.
func bestByWidth(sample []row, opts Options) []string {
	best, score := bestOf(sample, func(separator string) int {
		rowsOfWidth, most := map[int]int{}, 0
		for _, r := range sample {
			if width := dialectOf(separator).width(r.text); width > 1 {
				rowsOfWidth[width]++
				most = max(most, rowsOfWidth[width])
			}
		}
		return most
	})
	// Where one column will do, a mark in a few rows is part of their text.
	oneWillDo := (opts.Key == "1" || isName(opts.Key)) && !opts.Values.needsColumn()
	if oneWillDo && score > 0 && 2*count(sample, holds(best[0])) <= len(sample) {
		return nil
	}
	return best
}

// bestOf returns the separators with the highest fit above 0, a tab first.
func bestOf(sample []row, fit func(separator string) int) (best []string, score int) {
	for separator := range strings.SplitSeq(tab+otherSeparators, "") {
		if !slices.ContainsFunc(sample, holds(separator)) {
			continue
		}
		if n := fit(separator); n > score {
			best, score = []string{separator}, n
		} else if n == score && n > 0 {
			best = append(best, separator)
		}
	}
	return best, score
}

func holds(separator string) func(row) bool {
	return func(r row) bool { return bytes.IndexByte(r.text, separator[0]) >= 0 }
}

func count(rows []row, matches func(row) bool) (n int) {
	for _, r := range rows {
		if matches(r) {
			n++
		}
	}
	return n
}
