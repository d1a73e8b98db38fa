package rows

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const noThousands = "none"

// A reading is what a field turned out to be when an integer was wanted.
type reading uint8

const (
	integer      reading = iota
	fraction             // 2.5
	outOfRange           // beyond int64
	ambiguous            // 1,000 or 1.000, and no --thousands to say which
	badlyGrouped         // digits and marks that fit no rule, such as 1,00
	missing              // empty, NULL or the like
	notNumber
)

// numeric says whether the field was meant as a number, usable or not.
func (r reading) numeric() bool { return r < missing }

var missingSpellings = []string{"", `\N`, "NULL", "NaN", "NA", "N/A", "#N/A", "None"}

// readInt reads text as an int64, exactly: no floating point is involved.
func readInt(text []byte, thousands string) (int64, reading) {
	text = bytes.TrimSpace(text)
	plain := text
	if thousands != "." {
		plain = bytes.TrimSuffix(text, []byte(".0")) // as pandas writes a column that once had a gap
	}
	if n, ok := PlainInt(plain); ok {
		return n, integer
	}
	for _, spelling := range missingSpellings {
		if bytes.EqualFold(text, []byte(spelling)) {
			return 0, missing
		}
	}

	var scratch [48]byte
	text, ok := appendUsualForm(scratch[:0], text, thousands)
	if !ok {
		return 0, notNumber
	}
	negative, text := cutSign(text)
	text, exponentText, hasExponent := bytes.Cut(text, []byte("e"))
	exponent, ok := readExponent(exponentText)
	if hasExponent && !ok || bytes.ContainsAny(text, "+-") || !hasDigit(text) {
		return 0, notNumber
	}
	if thousands == "" && !hasExponent && (grouped(text, ',') || grouped(text, '.')) {
		return 0, ambiguous
	}

	whole, decimals, _ := bytes.Cut(text, []byte("."))
	marked := bytes.Contains(whole, []byte(","))
	if marked && (thousands == "" || thousands == noThousands || !grouped(whole, ',')) || !allDigits(decimals) {
		return 0, badlyGrouped
	}
	return scaled(negative, text, exponent-len(decimals))
}

// PlainInt reads the commonest spelling, a few ASCII digits.
func PlainInt(text []byte) (n int64, ok bool) {
	const mostSafeDigits = 18
	if len(text) == 0 || len(text) > mostSafeDigits {
		return 0, false
	}
	for _, c := range text {
		if c-'0' > 9 {
			return 0, false
		}
		n = 10*n + int64(c-'0')
	}
	return n, true
}

// appendUsualForm respells text in ASCII, with ',' between groups of digits and
// '.' for the point. It fails on anything that is no part of a number.
func appendUsualForm(dst, text []byte, thousands string) ([]byte, bool) {
	mark, _ := utf8.DecodeRuneInString(thousands)
	if thousands == "" || thousands == noThousands {
		mark = ','
	}
	for _, r := range string(text) {
		switch {
		case r == mark, unicode.IsSpace(mark) && unicode.Is(unicode.Zs, r):
			r = ','
		case r == ',' && mark != ',': // a decimal comma
			r = '.'
			if mark != '.' && grouped(bytes.TrimLeft(text, "+-"), ',') {
				return nil, false
			}
		case r == 'E':
			r = 'e'
		case unicode.IsDigit(r):
			r = '0' + digitValue(r)
		case !strings.ContainsRune("+-.e", r):
			return nil, false
		}
		dst = append(dst, byte(r))
	}
	return dst, true
}

// digitValue relies on Unicode's promise that digits come in runs from 0 to 9.
func digitValue(digit rune) rune {
	first := digit
	for unicode.IsDigit(first - 1) {
		first--
	}
	return (digit - first) % 10
}

func cutSign(text []byte) (negative bool, rest []byte) {
	if rest, ok := bytes.CutPrefix(text, []byte("-")); ok {
		return true, rest
	}
	return false, bytes.TrimPrefix(text, []byte("+"))
}

func readExponent(text []byte) (int, bool) {
	negative, digits := cutSign(text)
	if len(digits) == 0 || !allDigits(digits) {
		return 0, false
	}
	// Out of range, ParseInt gives the largest value, which serves as well.
	n, _ := strconv.ParseInt(string(digits), 10, 30)
	if negative {
		n = -n
	}
	return int(n), true
}

// grouped says whether text is digits in groups, as 1,234,567 or India's 12,34,567.
func grouped(text []byte, mark byte) bool {
	first, rest, more := bytes.Cut(text, []byte{mark})
	if !more || len(first) == 0 || len(first) > 3 || first[0] == '0' || !allDigits(first) {
		return false
	}
	for more {
		var group []byte
		group, rest, more = bytes.Cut(rest, []byte{mark})
		if fits := len(group) == 3 || more && len(group) == 2; !fits || !allDigits(group) {
			return false
		}
	}
	return true
}

// scaled returns the digits of text, which it overwrites, times ten to the exponent.
func scaled(negative bool, text []byte, exponent int) (int64, reading) {
	digits := text[:0]
	for _, c := range text {
		if isDigit(c) {
			digits = append(digits, c)
		}
	}
	digits = bytes.TrimLeft(digits, "0")
	significant := bytes.TrimRight(digits, "0")
	exponent += len(digits) - len(significant)

	const mostDigits = 19
	switch {
	case len(significant) == 0:
		return 0, integer
	case exponent < 0:
		return 0, fraction
	case len(significant)+exponent > mostDigits:
		return 0, outOfRange
	}
	var n uint64
	for _, c := range significant {
		n = 10*n + uint64(c-'0')
	}
	for range exponent {
		n *= 10
	}
	switch {
	case negative && n <= -math.MinInt64:
		return -int64(n), integer
	case n <= math.MaxInt64:
		return int64(n), integer
	}
	return 0, outOfRange
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func allDigits(text []byte) bool {
	for _, c := range text {
		if !isDigit(c) {
			return false
		}
	}
	return true
}

func hasDigit(text []byte) bool { return bytes.ContainsFunc(text, unicode.IsDigit) }
