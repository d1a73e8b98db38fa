package form

import (
	"slices"
	"strings"
	"unicode"
)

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

// NamesCount says whether a header would call a count so: "clicks",
// "Total Views", "click_num", but not "click_id" or "discount".
func NamesCount(name string) bool {
	if slices.Contains(countWords, name) {
		return true
	}
	var event, amount bool
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if slices.Contains(countWords, word) {
			return true
		}
		event = event || slices.Contains(eventWords, word)
		amount = amount || slices.Contains(amountWords, word)
	}
	return event && amount
}
