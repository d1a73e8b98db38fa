package keys

import (
	"bytes"
	"crypto/subtle"
	"strconv"

	"github.com/onesort/onesort/engines"
)

// A Tuple makes one key for an engine of a row's keys, and takes it apart again.
// All goroutines share it.
//
// The engine sorts in the direction of the last key, so the codes of keys that
// go the other way are inverted. Nothing follows the last key, so if it is a
// text, it needs no code.
type Tuple struct {
	Order engines.Order
	parts []part
}

type part struct {
	*Column
	keyType *keyType
	flip    byte // XORed with each byte of a code
	missing byte // the whole code of a missing key
	raw     bool // it is the field itself, not a code
}

// NewTuple takes settled columns, the most significant first.
func NewTuple(columns []*Column) *Tuple {
	last := columns[len(columns)-1]
	t := &Tuple{Order: engines.Order{KeyType: engines.Text, Reverse: last.Desc}}
	if len(columns) == 1 && last.Type == Int && !last.placesMissing() {
		t.Order.KeyType = engines.Int
	}
	for _, c := range columns {
		t.parts = append(t.parts, part{
			Column: c, keyType: typeNamed(c.Type),
			flip:    allOnesIf(c.Desc != last.Desc),
			missing: allOnesIf((c.Missing == MissingLast) != last.Desc),
			raw:     c == last && c.Type == Text,
		})
	}
	return t
}

func allOnesIf(condition bool) byte {
	if condition {
		return 0xff
	}
	return 0
}

// Plain says whether the engine's key is simply one int or text field.
func (t *Tuple) Plain() bool { return t.Order.KeyType == engines.Int || t.parts[0].raw }

// ReadInts reads the keys of a tuple whose order is of ints.
func (t *Tuple) ReadInts(s *Strip, dst []int64, fields []engines.Span) {
	t.parts[0].readInts(s, dst, fields)
}

// ReadTexts returns the keys of a tuple whose order is of texts. It is given a
// column of fields for each key, and overwrites that list.
func (t *Tuple) ReadTexts(s *Strip, columns [][]engines.Span) []engines.Span {
	start := len(s.Data)
	for i := range t.parts {
		if p := &t.parts[i]; !p.raw {
			columns[i] = p.encode(s, columns[i])
		}
	}
	return s.Assemble(start, columns, "")
}

func (p *part) encode(s *Strip, fields []engines.Span) []engines.Span {
	codes, start, missingBefore := s.Spans(), len(s.Data), len(s.Missing)
	if p.keyType.encodeAll != nil {
		p.keyType.encodeAll(p.Column, s, fields, codes)
	} else {
		for i := 0; i < s.Len; i++ {
			codes[i] = p.encodeOne(p.keyType, s, i, fields[i])
		}
	}
	if p.flip != 0 {
		invert(s.Data[start:])
	}
	if p.placesMissing() {
		code := s.store(append(s.Data, p.missing))
		for _, row := range s.Missing[missingBefore:] {
			codes[row] = code
		}
	}
	return codes
}

var allOnes = bytes.Repeat([]byte{0xff}, 512)

func invert(code []byte) {
	for len(code) > 0 {
		code = code[subtle.XORBytes(code, code, allOnes):]
	}
}

func (p *part) size(key []byte) int {
	switch {
	case p.raw:
		return len(key)
	case p.placesMissing() && key[0] == p.missing:
		return 1
	}
	return p.keyType.size(key, p.flip)
}

// Cut takes the code of key i off the front of rest, which is what follows the
// earlier keys in a record's Text.
func (t *Tuple) Cut(i int, rest []byte) (code, after []byte) {
	if t.Order.KeyType == engines.Int {
		return nil, nil
	}
	size := t.parts[i].size(rest)
	return rest[:size], rest[size:]
}

// AppendText appends the text of key i, whose column is not labelled. It is
// given the key's code, and the record's Int.
func (t *Tuple) AppendText(dst []byte, i int, code []byte, n int64) []byte {
	switch p := &t.parts[i]; {
	case t.Order.KeyType == engines.Int:
		return strconv.AppendInt(dst, n, 10)
	case p.raw:
		return append(dst, code...)
	default:
		return p.keyType.decode(dst, code, p.flip)
	}
}

// AppendResult appends the code of a count or a sum's total, in the given
// direction, to the start of a key in t's order.
func (t *Tuple) AppendResult(dst, result []byte, desc bool) []byte {
	var buffer digitBuffer
	d, _ := readPlain(&buffer, result)
	start := len(dst)
	if dst = d.appendCode(dst); desc != t.Order.Reverse {
		invert(dst[start:])
	}
	return dst
}
