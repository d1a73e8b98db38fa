package keys

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const noThousands = "none"

// A decimal is exactly digits × 10^exponent. No floating point is involved.
type decimal struct {
	negative bool
	digits   []byte // in ASCII, with no zero at either end; empty for zero
	exponent int
	pointed  bool // it was written with a point or an exponent
}

// A digitBuffer has room for the digits of any usual number.
type digitBuffer [48]byte

// readDecimal reads a number that has no unit. Its digits are put in buffer.
//
// Unless thousands says what a comma is, it is read only if commas is set, and
// only where it can mean one thing: as in 9,99 or 1,234.56, but not 1,200.
func readDecimal(buffer *digitBuffer, text []byte, thousands string, commas bool) (d decimal, _ problem) {
	if d, ok := readPlain(buffer, text); ok && thousands != "." && (thousands != "" || !grouped(bytes.TrimLeft(text, "+-"), '.')) {
		return d, none
	}
	text, ok := appendUsualForm(buffer[:0], trimSpace(text), thousands, commas)
	if !ok {
		return d, unreadable
	}
	d.negative, text = cutSign(text)
	text, exponent, hasExponent := bytes.Cut(text, []byte("e"))
	if hasExponent {
		d.exponent, ok = readExponent(exponent)
	}
	if !ok || !hasDigit(text) || has(text, '+') || has(text, '-') {
		return d, unreadable
	}
	if thousands == "" && !hasExponent && (grouped(text, ',') || grouped(text, '.')) {
		return d, ambiguousNumber
	}

	point, mark := byte('.'), byte(',')
	mayGroup := thousands != "" && thousands != noThousands
	if commas && !mayGroup && has(text, ',') {
		if bytes.LastIndexByte(text, ',') > bytes.LastIndexByte(text, '.') {
			point, mark = mark, point
		}
		mayGroup = thousands == ""
	}
	whole, decimals, hasPoint := bytes.Cut(text, []byte{point})
	if has(whole, mark) && (!mayGroup || !grouped(whole, mark)) || !allDigits(decimals) {
		return d, badlyGrouped
	}
	d.exponent, d.pointed = d.exponent-len(decimals), hasPoint || hasExponent
	d.digits = slices.DeleteFunc(text, func(c byte) bool { return !isDigit(c) })
	return d.trimmed(), none
}

// readPlain reads the commonest spelling: a sign or none, digits, and any decimals.
func readPlain(buffer *digitBuffer, text []byte) (d decimal, ok bool) {
	d.negative, text = cutSign(text)
	whole, decimals := text, []byte(nil)
	if point := bytes.IndexByte(text, '.'); point >= 0 {
		whole, decimals, d.pointed = text[:point], text[point+1:], true
	}
	if len(whole) == 0 || !allDigits(whole) || !allDigits(decimals) {
		return d, false
	}
	d.digits, d.exponent = append(append(buffer[:0], whole...), decimals...), -len(decimals)
	return d.trimmed(), true
}

// trimmed returns d without the zeros at either end of its digits.
func (d decimal) trimmed() decimal {
	digits := d.digits
	for len(digits) > 0 && digits[0] == '0' {
		digits = digits[1:]
	}
	for len(digits) > 0 && digits[len(digits)-1] == '0' {
		digits, d.exponent = digits[:len(digits)-1], d.exponent+1
	}
	if d.digits = digits; len(digits) == 0 {
		d.negative, d.exponent = false, 0
	}
	return d
}

// wholeDigits returns the number of digits before the point. For a number under
// 0.1 it is negative: minus the number of zeros that follow the point.
func (d decimal) wholeDigits() int { return len(d.digits) + d.exponent }

// appendUsualForm respells text in ASCII. Where thousands is a mark, that
// becomes ',', and the point becomes '.'. It fails on anything that is no part
// of a number.
func appendUsualForm(dst, text []byte, thousands string, commas bool) ([]byte, bool) {
	mark, _ := utf8.DecodeRuneInString(thousands)
	if thousands == "" || thousands == noThousands {
		mark = ','
	}
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRune(text[i:])
		i += size
		switch {
		case '0' <= r && r <= '9':
		case r == mark, unicode.IsSpace(mark) && unicode.Is(unicode.Zs, r):
			r = ','
		case r == ',': // a decimal comma
			r = '.'
			if !commas && mark != '.' && grouped(bytes.TrimLeft(text, "+-"), ',') {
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
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[0] == '-', text[1:]
	}
	return false, text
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

// trimSpace leaves tabs and line ends, so that a field which holds one is no
// number or time, and any that is can be written without quotes in tsv.
func trimSpace(text []byte) []byte {
	if len(text) == 0 || text[0]-'!' <= '~'-'!' && text[len(text)-1]-'!' <= '~'-'!' {
		return text
	}
	return bytes.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) && r != '\t' && r != '\n' && r != '\r' })
}

func has(text []byte, c byte) bool { return bytes.IndexByte(text, c) >= 0 }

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
