package rows

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/onesort/onesort/engines"
)

// mostTitles is how many rows above a header may be skipped with it.
const mostTitles = 10

// findHeader sets the columns, and returns the header's place in sample or -1.
func (f *Form) findHeader(sample []row) (int, error) {
	header, err := f.findColumns(sample)
	if err != nil || header >= 0 {
		return header, err
	}
	said := f.Options.Header
	if said != nil && !*said {
		return -1, nil
	}
	if f.Options.KeyType == engines.Text {
		if said != nil {
			return 0, nil
		}
		return -1, f.refuseLikelyHeader(sample)
	}

	top := sample[:min(len(sample), mostTitles+1)]
	if first := slices.IndexFunc(top, f.isRecord); first >= 0 {
		top = top[:first]
	}
	if header := f.lastHeading(top, namesCount); header >= 0 {
		return header, nil
	}
	if said != nil {
		return 0, nil
	}
	if header := f.lastHeading(top, isWord); header >= 0 && f.valuesHaveDigits(sample[header+1:]) {
		return header, nil
	}
	return -1, nil
}

// lastHeading returns the last row with no digit in key or value, and a key
// that matches; or -1.
func (f *Form) lastHeading(top []row, matches func(key []byte) bool) int {
	for i, r := range slices.Backward(top) {
		key, is := f.keyOf(r)
		value, _ := f.cell(r.text, f.Value)
		if is == notNumber && matches(key) && !hasDigit(key) && !hasDigit(value) {
			return i
		}
	}
	return -1
}

// valuesHaveDigits says whether there are records, and a row with no digit
// would stand out among them.
func (f *Form) valuesHaveDigits(body []row) bool {
	return slices.ContainsFunc(body, f.isRecord) && !slices.ContainsFunc(body, func(r row) bool {
		value, ok := f.cell(r.text, f.Value)
		return ok && !hasDigit(value) && f.isRecord(r)
	})
}

// refuseLikelyHeader stops a header from being sorted among text keys.
func (f *Form) refuseLikelyHeader(sample []row) error {
	first := sample[0]
	for column, name := range f.names(first.text) {
		if namesCount([]byte(name)) && f.holdsNumbers(sample[1:], column) {
			return fmt.Errorf("%s:%d: %s looks like a header; say --header to skip it, or --header=false to sort it",
				f.Name, first.number, Show(first.text))
		}
	}
	return nil
}

// holdsNumbers says whether most of a column's cells that are not missing are numbers.
func (f *Form) holdsNumbers(body []row, column int) bool {
	lead := 0
	for _, r := range body {
		text, _ := f.cell(r.text, column)
		if _, is := readInt(bare(text), f.Options.Thousands); is.numeric() {
			lead++
		} else if is != missing {
			lead--
		}
	}
	return lead > 0
}

// isWord counts bytes that are not UTF-8 as letters, which in GBK they are.
func isWord(text []byte) bool {
	return bytes.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || r == unicode.ReplacementChar })
}

var (
	countWords = []string{
		"clicks", "visits", "views", "pageviews", "hits", "count", "counts", "cnt", "pv", "freq", "frequency",
		"clicknum", "clickcount", "visitnum", "visitcount", "viewnum", "viewcount",
		"点击次数", "点击量", "点击数", "访问次数", "访问量", "浏览次数", "浏览量", "次数",
		"\xb5\xe3\xbb\xf7\xb4\xce\xca\xfd", "\xb5\xe3\xbb\xf7\xc1\xbf", // 点击次数 and 点击量 in GBK
	}
	// These name a count only in company, as in click_num.
	eventWords  = []string{"click", "visit", "view", "hit"}
	amountWords = []string{"num", "number", "total", "times"}
)

// namesCount says whether a header would call a count so: "clicks",
// "Total Views", "click_num", but not "click_id" or "discount".
func namesCount(name []byte) bool {
	if slices.Contains(countWords, string(name)) {
		return true
	}
	var event, amount bool
	for word := range strings.FieldsFuncSeq(strings.ToLower(string(name)), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if slices.Contains(countWords, word) {
			return true
		}
		event = event || slices.Contains(eventWords, word)
		amount = amount || slices.Contains(amountWords, word)
	}
	return event && amount
}
