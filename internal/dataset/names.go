package dataset

import (
	"strings"
	"unicode"
)

// NameValue makes text fit to be a value in a benchmark's name, where a space
// would end the name, a slash the value, and a final "-8" would be GOMAXPROCS.
func NameValue(text string) string {
	text = strings.Map(func(r rune) rune {
		if r == '/' || unicode.IsSpace(r) || !unicode.IsPrint(r) {
			return '_'
		}
		return r
	}, text)
	stem := strings.TrimRight(text, "0123456789")
	if before, ok := strings.CutSuffix(stem, "-"); ok && stem != text {
		return before + "_" + text[len(stem):]
	}
	return text
}
