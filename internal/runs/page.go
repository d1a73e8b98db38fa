package runs

import (
	"bytes"
	"encoding/binary"
	"math"
	"sort"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/internal/radix"
)

// A page is a header, a key column and a value column.
//
// Int keys have frame-of-reference encoding: they are stored as distances from
// the page's lowest key, each in just as many bytes as the largest needs, which
// is none if all keys are equal. Text keys and values are each a [column].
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

func newColumn(raw []byte, stride, length int) column {
	if stride != varying {
		return column{stride: stride, data: raw}
	}
	return column{varying, raw[:2*(length+1)], raw[2*(length+1):]}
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
	data   []byte // to the end of the page, which has eight bytes from any key
}

func (p page) ints() intColumn {
	stride := p.stride(keyStrideAt)
	return intColumn{int64(le.Uint64(p[lowestAt:])), stride, 1<<(8*stride) - 1, p[headerSize:p.size():p.size()]}
}

func (c *intColumn) at(i int) int64 {
	return c.lowest + int64(le.Uint64(c.data[i*c.stride:])&c.mask)
}

// prefetchKeys asks for the usual extent of a key column. The true one is in the
// header, which is not in cache yet.
func (p page) prefetchKeys() { mem.Prefetch(p[:min(len(p), headerSize+3*pageRecords)]) }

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
	if order.KeyType == engines.Int {
		return p.searchInts(radix.IntFlip(order), b, from, to)
	}
	texts := p.texts()
	past := func(i int) bool {
		c := bytes.Compare(texts.slice(i, i+1), b.key.Text)
		return c == 0 && !b.after || c != 0 && c < 0 == order.Reverse
	}
	switch {
	case from == to || !past(to-1):
		return to
	case past(from):
		return from
	}
	return from + sort.Search(to-from, func(i int) bool { return past(from + i) })
}

// searchInts is a branchless binary search. With no branch on the keys, the
// processor can wait for the cache misses of several searches at once.
func (p page) searchInts(flip int64, b *bound, from, to int) int {
	least := b.key.Int ^ flip // of the keys past b
	if b.after && least == math.MaxInt64 {
		return to
	} else if b.after {
		least++
	}
	ints := p.ints()
	for n := to - from; n > 0; n /= 2 {
		var before int
		if ints.at(from+n/2)^flip < least {
			before = 1
		}
		from += (n - n/2) & -before
	}
	return from
}
