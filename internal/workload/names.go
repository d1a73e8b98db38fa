package workload

import (
	"strconv"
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

// FormatCount writes a number of rows exactly, as "20M", "300k" or "1234".
func FormatCount(n int64) string { return abbreviate(n, 1000, "kMG") }

// FormatSize writes a number of bytes exactly, as --memory takes it.
func FormatSize(n int64) string { return abbreviate(n, 1024, "KMG") }

func abbreviate(n, base int64, prefixes string) string {
	suffix := ""
	for _, prefix := range prefixes {
		if n == 0 || n%base != 0 {
			break
		}
		n, suffix = n/base, string(prefix)
	}
	return strconv.FormatInt(n, 10) + suffix
}
