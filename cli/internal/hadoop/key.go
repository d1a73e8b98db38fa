//go:build ignore

package hadoop

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math/bits"
	"strconv"

	"github.com/onesort/onesort/engines"
)

// A shuffle key is ASCII text whose byte order, the only order that Hadoop is
// asked for, is the order of the output:
//
//	part  key  file  split  line
//
// The part is 0 unless the job is hash partitioned. The last three are the
// row's place in the input, which makes every shuffle key unique and keeps
// equal keys in input order. No field's code is the start of another code, so
// fields need no separator.

// A place is where a row comes from.
type place struct {
	file  int   // rank among the inputs
	split int64 // offset of the split in the file, as stored
	line  int64 // any number that rises within the split
}

func (p place) append(dst []byte) []byte {
	return appendNumber(appendNumber(appendNumber(dst, int64(p.file)), p.split), p.line)
}

// The ends of a text key sort below and above every hex digit.
const (
	textEnd         = '.'
	reversedTextEnd = '~'
)

func appendKey(dst []byte, order engines.Order, r engines.Record) []byte {
	switch {
	case order.KeyType == engines.Int && order.Reverse:
		return appendNumber(dst, ^r.Int)
	case order.KeyType == engines.Int:
		return appendNumber(dst, r.Int)
	case order.Reverse:
		for _, b := range r.Text {
			dst = append(dst, hexDigits[^b>>4], hexDigits[^b&15])
		}
		return append(dst, reversedTextEnd)
	}
	return append(hex.AppendEncode(dst, r.Text), textEnd)
}

// keySize returns the length of the key's code at the start of code, or a
// length beyond code if there is none.
func keySize(code []byte, t engines.KeyType) int {
	if t == engines.Int {
		return numberSize(code)
	}
	if end := bytes.IndexAny(code, string(textEnd)+string(reversedTextEnd)); end >= 0 {
		return end + 1
	}
	return len(code) + 1
}

// decodeKey undoes appendKey.
func decodeKey(code []byte, order engines.Order) (r engines.Record, err error) {
	if order.KeyType == engines.Int {
		r.Int, err = decodeNumber(code)
	} else {
		r.Text, err = hex.AppendDecode(nil, code[:len(code)-1])
	}
	if order.Reverse && order.KeyType == engines.Int {
		r.Int = ^r.Int
	} else if order.Reverse {
		for i, b := range r.Text {
			r.Text[i] = ^b
		}
	}
	return r, err
}

const hexDigits = "0123456789abcdef"

// appendNumber writes a letter that counts the hex digits, and the digits. The
// letters run up from 'a' for n ≥ 0, and down from 'Z' for n < 0, whose leading
// f digits are left out as zeros are for the others.
func appendNumber(dst []byte, n int64) []byte {
	digits := (bits.Len64(uint64(max(n, ^n))) + 3) / 4
	if n < 0 {
		dst = append(dst, 'Z'-byte(digits))
	} else {
		dst = append(dst, 'a'+byte(digits))
	}
	for shift := 4 * (digits - 1); shift >= 0; shift -= 4 {
		dst = append(dst, hexDigits[n>>shift&15])
	}
	return dst
}

func numberSize(code []byte) int {
	switch {
	case len(code) == 0:
		return 1
	case code[0] >= 'a':
		return 1 + int(code[0]-'a')
	}
	return 1 + int('Z'-code[0])
}

func decodeNumber(code []byte) (int64, error) {
	digits, err := strconv.ParseUint("0"+string(code[1:]), 16, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a number's code", code)
	}
	if code[0] < 'a' {
		digits |= ^uint64(0) << (4 * len(code[1:]))
	}
	return int64(digits), nil
}
