package runs

import (
	"math/bits"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

// A layout is the measure of a page that is about to be written.
type layout struct {
	length       int
	keys, values columnLayout
	lowest       int64
}

type columnLayout struct{ stride, size int }

func (l layout) size() int { return headerSize + l.keys.size + l.values.size }

// measure lays out a page for up to most records of a sorted batch, from the
// one at from. It takes at least one.
func measure(b *engines.Batch, from, most int) layout {
	l := layout{length: min(most, b.Len()-from)}
	if b.KeyType == engines.Text {
		size := 0
		for i := range l.length {
			if size += b.Texts[from+i].Len() + b.Values[from+i].Len(); size > pageBytes {
				l.length = max(i, 1)
				break
			}
		}
		l.keys, _ = measureColumn(b.Texts[from:][:l.length])
		l.values, _ = measureColumn(b.Values[from:][:l.length])
		return l
	}
	l.values, l.length = measureColumn(b.Values[from:][:l.length])
	first, last := b.Ints[from], b.Ints[from+l.length-1]
	l.lowest = min(first, last)
	stride := (bits.Len64(uint64(max(first, last)-l.lowest)) + 7) / 8
	// Keys are read eight bytes at a time, and what follows the page may be in use.
	l.keys = columnLayout{stride, stride*l.length + max(8-l.values.size, 0)}
	return l
}

// measureColumn lays out as many of spans as a page can hold, and says how many.
func measureColumn(spans []engines.Span) (columnLayout, int) {
	stride := spans[0].Len()
	size, differ, n := stride, 0, 1
	for ; n < len(spans) && size+spans[n].Len() <= pageBytes; n++ {
		size += spans[n].Len()
		differ |= spans[n].Len() ^ stride
	}
	if differ != 0 {
		return columnLayout{varying, size + 2*(n+1)}, n
	}
	return columnLayout{stride, size}, n
}

// pack writes the page that l describes. It may scribble on the mem.Overrun
// bytes after it.
func pack(dst []byte, l layout, b *engines.Batch, from int) {
	dst = dst[:l.size()+mem.Overrun]
	values := headerSize + l.keys.size
	le.PutUint32(dst[sizeAt:], uint32(l.size()))
	le.PutUint32(dst[valuesAt:], uint32(values))
	le.PutUint64(dst[lowestAt:], uint64(l.lowest))
	le.PutUint32(dst[keyStrideAt:], uint32(l.keys.stride))
	le.PutUint32(dst[valueStrideAt:], uint32(l.values.stride))
	le.PutUint16(dst[lengthAt:], uint16(l.length))
	if b.KeyType == engines.Text {
		packColumn(dst[headerSize:], l.keys, b.Data, b.Texts[from:][:l.length])
	} else if l.keys.stride > 0 {
		packInts(dst[headerSize:], l.keys.stride, l.lowest, b.Ints[from:][:l.length])
	}
	packColumn(dst[values:], l.values, b.Data, b.Values[from:][:l.length])
}

func packInts(dst []byte, stride int, lowest int64, keys []int64) {
	out := mem.Uncheck(dst[:len(keys)*stride+8])
	for i, key := range keys {
		le.PutUint64(out.Word(i*stride), uint64(key-lowest))
	}
}

func packColumn(dst []byte, l columnLayout, data []byte, spans []engines.Span) {
	if l.stride == varying {
		offset := 0
		for i, span := range spans {
			le.PutUint16(dst[2*i:2*i+2], uint16(offset))
			offset += span.Len()
		}
		le.PutUint16(dst[2*len(spans):], uint16(offset))
		dst = dst[2*(len(spans)+1):]
	}
	for at := 0; len(spans) > 0 && l.size > 0; {
		var n int
		if at, n = copyFields(dst, at, data, spans); n < len(spans) {
			at += copy(dst[at:], data[spans[n].Start:spans[n].End])
			n++
		}
		spans = spans[n:]
	}
}

// copyFields copies fields to dst[at:] up to one that is too near the end of
// data for wide moves, and returns where and after how many it stopped. The
// layout has made sure of the room in dst.
func copyFields(dst []byte, at int, data []byte, spans []engines.Span) (end, n int) {
	start, in, spans := mem.Uncheck(dst), mem.Uncheck(data), spans[:mem.Readable(spans, data)]
	out := start.From(at)
	for _, span := range spans {
		out = out.Append(in, span)
	}
	return out.Offset(start), len(spans)
}
