package keys

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"github.com/onesort/onesort/internal/message"
)

// A Sum adds decimals exactly. Its zero value is zero.
//
// It takes terms: plain decimals such as -12.50, which [Column.Terms] makes of
// fields. A partial sum is a term too, and may be of any size, so only the total
// can be out of range, whatever the order of adding. A sum of ints has a lower
// limit than others, so a whole term that is not of ints ends with a point: "3.".
type Sum struct {
	small    int64    // in units of 10^-scale
	large    *big.Int // likewise: the rest, once small would have overflowed
	scale    int
	decimals bool // a term was not an int
}

const mostSafeDigits = 18 // no number this short is beyond int64

var powersOfTen = [mostSafeDigits + 1]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// Add adds a term.
func (s *Sum) Add(term []byte) error {
	negative, text := cutSign(term)
	var n int64
	point := -1
	for i, c := range text {
		switch {
		case isDigit(c):
			n = 10*n + int64(c-'0')
			s.decimals = s.decimals || point >= 0 && c != '0'
		case c == '.' && point < 0 && i > 0:
			point = i
		default:
			return notTerm(term)
		}
	}
	scale := 0
	if point >= 0 {
		scale = len(text) - point - 1
		s.decimals = s.decimals || scale == 0
	}
	if negative {
		n = -n
	}
	switch {
	case len(text) == 0 || len(text) > longestTerm:
		return notTerm(term)
	case len(text) > mostSafeDigits || !s.addSmall(n, scale):
		s.addLarge(term, scale)
	}
	return nil
}

// longestTerm is more than any partial sum of fields needs.
const longestTerm = 4 * mostDigits

func notTerm(text []byte) error {
	return fmt.Errorf("cannot sum %s: not a plain decimal number", message.Show(text))
}

// addSmall adds n × 10^-scale, unless that would overflow.
func (s *Sum) addSmall(n int64, scale int) bool {
	small, ok := s.small, true
	if scale < s.scale {
		n, ok = timesPowerOfTen(n, s.scale-scale)
	} else if scale > s.scale {
		small, ok = timesPowerOfTen(small, scale-s.scale)
		ok = ok && s.large == nil
	}
	sum := small + n
	if !ok || (sum > small) != (n > 0) {
		return false
	}
	s.small, s.scale = sum, max(s.scale, scale)
	return true
}

func timesPowerOfTen(n int64, exponent int) (int64, bool) {
	if exponent > mostSafeDigits {
		return 0, false
	}
	high, low := bits.Mul64(uint64(max(n, -n)), uint64(powersOfTen[exponent]))
	return n * powersOfTen[exponent], high == 0 && low <= math.MaxInt64
}

func (s *Sum) addLarge(term []byte, scale int) {
	whole, decimals, _ := bytes.Cut(term, []byte("."))
	n, _ := new(big.Int).SetString(string(whole)+string(decimals), 10)
	sum := s.units()
	lower := sum
	if scale < s.scale {
		lower = n
	}
	lower.Mul(lower, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(scale-s.scale, s.scale-scale))), nil))
	s.small, s.large, s.scale = 0, sum.Add(sum, n), max(s.scale, scale)
}

// units returns the sum in units of 10^-scale.
func (s *Sum) units() *big.Int {
	sum := big.NewInt(s.small)
	if s.large != nil {
		sum.Add(sum, s.large)
	}
	return sum
}

// AppendTerm appends the sum so far, as a term that can be added to others.
func (s *Sum) AppendTerm(dst []byte) []byte {
	start := len(dst)
	if dst = s.appendPlain(dst); s.decimals && !has(dst[start:], '.') {
		dst = append(dst, '.')
	}
	return dst
}

// AppendTotal appends the sum with no trailing zeros. It fails if a sum of ints
// is beyond int64, or if another has more than 38 digits. The error completes
// the sentence "the sum is".
func (s *Sum) AppendTotal(dst []byte) ([]byte, error) {
	start := len(dst)
	dst = s.appendPlain(dst)
	total := dst[start:]
	if len(total) <= mostSafeDigits {
		return dst, nil
	}
	if !s.decimals {
		if _, err := strconv.ParseInt(string(total), 10, 64); err != nil {
			return dst, fmt.Errorf("%s, which is beyond int64", total)
		}
	}
	if digits := bytes.TrimLeft(total, "-0"); len(digits)-bytes.Count(digits, []byte(".")) > mostDigits {
		return dst, fmt.Errorf("%s, which has more than %d digits", total, mostDigits)
	}
	return dst, nil
}

func (s *Sum) appendPlain(dst []byte) []byte {
	if s.large == nil && s.scale == 0 {
		return strconv.AppendInt(dst, s.small, 10)
	}
	var buffer digitBuffer
	var units []byte
	if s.large == nil {
		units = strconv.AppendInt(buffer[:0], s.small, 10)
	} else {
		units = s.units().Append(nil, 10)
	}
	d := decimal{exponent: -s.scale}
	d.negative, d.digits = cutSign(units)
	return d.trimmed().appendPlain(dst)
}

// appendPlain writes d with no exponent and no needless zero.
func (d decimal) appendPlain(dst []byte) []byte {
	if d.negative {
		dst = append(dst, '-')
	}
	switch whole := d.wholeDigits(); {
	case len(d.digits) == 0:
		return append(dst, '0')
	case d.exponent >= 0:
		return appendZeros(append(dst, d.digits...), d.exponent)
	case whole <= 0:
		return append(appendZeros(append(dst, "0."...), -whole), d.digits...)
	default:
		return append(append(append(dst, d.digits[:whole]...), '.'), d.digits[whole:]...)
	}
}

func appendZeros(dst []byte, n int) []byte {
	for range n {
		dst = append(dst, '0')
	}
	return dst
}
