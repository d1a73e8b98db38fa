package check

import (
	"bytes"
	"fmt"
	"math/big"
	"strconv"

	"github.com/onesort/onesort/internal/message"
)

// A total adds decimal numbers exactly. Its zero value is 0.
type total struct {
	// small[n] counts units of 10^-n, so most numbers need no big arithmetic.
	small [8]int64
	large *big.Rat // the rest; nil if there is none
}

// add adds a number such as "-12.50". An empty one is a row to count.
func (t *total) add(number []byte) error {
	if len(number) == 0 {
		number = []byte("1")
	}
	var digits [20]byte
	whole, fraction, _ := bytes.Cut(number, []byte("."))
	if len(number) <= len(digits) && len(fraction) < len(t.small) {
		n, err := strconv.ParseInt(string(append(append(digits[:0], whole...), fraction...)), 10, 64)
		if units := &t.small[len(fraction)]; err == nil && (*units+n > *units) == (n > 0) {
			*units += n
			return nil
		}
	}
	n, ok := new(big.Rat), len(bytes.TrimLeft(number, "+-.0123456789")) == 0 // a Rat also reads "1/2" and "0x10"
	if ok {
		_, ok = n.SetString(string(number))
	}
	if !ok {
		return fmt.Errorf("cannot sum the value %s", message.Show(number))
	}
	if t.large != nil {
		n.Add(n, t.large)
	}
	t.large = n
	return nil
}

// appendTo appends the total with no trailing zeros.
func (t *total) appendTo(dst []byte) []byte {
	if *t == (total{small: [8]int64{t.small[0]}}) {
		return strconv.AppendInt(dst, t.small[0], 10)
	}
	sum, unit := new(big.Rat), int64(1)
	if t.large != nil {
		sum.Set(t.large)
	}
	for _, units := range t.small {
		if units != 0 {
			sum.Add(sum, big.NewRat(units, unit))
		}
		unit *= 10
	}
	decimals, _ := sum.FloatPrec()
	return append(dst, sum.FloatString(decimals)...)
}
