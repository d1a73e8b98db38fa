package runs

import (
	"encoding/binary"
	"sort"

	"github.com/onesort/onesort/engines"
)

// A page is a header, a key column and a value column.
//
// Int keys are stored as distances from the page's lowest key, each in just as
// many bytes as the largest needs: none, if all keys are equal. Text keys and
// values are each a [column].
type page []byte

// Where the header's fields lie.
const (
	sizeAt        = 0  // uint32: bytes in the page
	valuesAt      = 4  // uint32: where the value column starts
	lowestAt      = 8  // int64: the lowest int key
	keyStrideAt   = 16 // int32: bytes in each key, or varying
	valueStrideAt = 20 // int32: bytes in each value, or varying
	lengthAt      = 24 // uint16: records in the page
	headerSize    = 26
)

const (
	pageRecords = 512
	pageBytes   = 4 << 10 // of keys and values, unless the page is one longer record

	varying = -1
)

var le = binary.LittleEndian

func (p page) size() int   { return int(le.Uint32(p[sizeAt:])) }
func (p page) length() int { return int(le.Uint16(p[lengthAt:])) }

func (p page) stride(at int) int { return int(int32(le.Uint32(p[at:]))) }

// A column is a list of byte strings. They have one length, the stride, or else
// are preceded by the uint16 offset of each and of their end.
type column struct {
	stride  int
	offsets []byte
	data    []byte
}

func newColumn(bytes []byte, stride, length int) column {
	if stride != varying {
		return column{stride: stride, data: bytes}
	}
	return column{varying, bytes[:2*(length+1)], bytes[2*(length+1):]}
}

func (p page) texts() column { return newColumn(p[headerSize:], p.stride(keyStrideAt), p.length()) }

func (p page) values() column {
	return newColumn(p[le.Uint32(p[valuesAt:]):], p.stride(valueStrideAt), p.length())
}

func (c *column) offset(i int) int {
	if c.stride != varying {
		return i * c.stride
	}
	return int(le.Uint16(c.offsets[2*i:]))
}

func (c *column) slice(from, to int) []byte { return c.data[c.offset(from):c.offset(to)] }

// An intColumn reads a page's int keys.
type intColumn struct {
	lowest int64
	stride int
	mask   uint64
	data   []byte // to the end of the frame, so that eight bytes can always be read
}

func (p page) ints() intColumn {
	stride := p.stride(keyStrideAt)
	return intColumn{int64(le.Uint64(p[lowestAt:])), stride, 1<<(8*stride) - 1, p[headerSize:cap(p)]}
}

func (c *intColumn) at(i int) int64 {
	return c.lowest + int64(le.Uint64(c.data[i*c.stride:])&c.mask)
}

// key returns record i without its value.
func (p page) key(keyType engines.KeyType, i int) engines.Record {
	if keyType == engines.Text {
		texts := p.texts()
		return engines.Record{Text: texts.slice(i, i+1)}
	}
	ints := p.ints()
	return engines.Record{Int: ints.at(i)}
}

// A bound is a place in the output: just before or just after a key's records.
type bound struct {
	key   engines.Record
	after bool
}

// search returns the index of the first record in from:to that lies past b.
func (p page) search(order engines.Order, b *bound, from, to int) int {
	var past func(i int) bool
	if order.KeyType == engines.Text {
		texts := p.texts()
		past = func(i int) bool {
			c := order.Compare(engines.Record{Text: texts.slice(i, i+1)}, b.key)
			return c > 0 || c == 0 && !b.after
		}
	} else {
		ints, flip := p.ints(), flipInts(order.Reverse)
		past = func(i int) bool {
			key := ints.at(i)
			return key^flip > b.key.Int^flip || key == b.key.Int && !b.after
		}
	}
	switch {
	case from == to || !past(to-1):
		return to
	case past(from):
		return from
	}
	return from + sort.Search(to-from, func(i int) bool { return past(from + i) })
}

// flipInts returns the mask that makes int keys rise in output order.
func flipInts(reverse bool) int64 {
	if reverse {
		return -1
	}
	return 0
}
