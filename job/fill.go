package job

import (
	"encoding/binary"
	"strconv"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

// rowSlack is the room that fill needs for a row, beyond its text key and value.
const rowSlack = 32 + mem.Overrun

// fill is the fast way to the rows that [rowFormat.fields] describes. It appends
// the first rows of b within dst's capacity, and returns how many. It stops at
// one that lacks room to be copied in wide moves, at either end.
func (f rowFormat) fill(dst []byte, b *engines.Batch) ([]byte, int) {
	switch {
	case f.valueOnly:
		return fillAfter(dst, nil, b.Data, b.Values)
	case len(f.separator) != 1:
		return dst, 0
	case f.keyType == engines.Text:
		return fillTexts(dst, b, f.separator[0])
	}
	return fillInts(dst, b, f.separator[0])
}

// fillAfter writes rows that all start with the same head, of up to 16 bytes.
func fillAfter(dst, head, data []byte, values []engines.Span) ([]byte, int) {
	var padded [16]byte
	headSize := copy(padded[:], head)
	out, at, lastAt := mem.Uncheck(dst), len(dst), cap(dst)-rowSlack
	in, lastEnd := mem.Uncheck(data), len(data)-mem.Overrun
	for i, value := range values {
		start, size := int(value.Start), value.Len()
		if at+size > lastAt || start+size > lastEnd {
			return dst[:at], i
		}
		*out.Block(at) = padded
		at += headSize
		mem.Copy(out.Block(at), in.Block(start), size)
		at += size + 1
		*out.Byte(at - 1) = '\n'
	}
	return dst[:at], len(values)
}

func fillTexts(dst []byte, b *engines.Batch, separator byte) ([]byte, int) {
	out, at, lastAt := mem.Uncheck(dst), len(dst), cap(dst)-rowSlack
	in, lastEnd := mem.Uncheck(b.Data), len(b.Data)-mem.Overrun
	keys := b.Texts[:len(b.Values)]
	for i, value := range b.Values {
		key := keys[i]
		if at+key.Len()+value.Len() > lastAt || max(int(key.Start)+key.Len(), int(value.Start)+value.Len()) > lastEnd {
			return dst[:at], i
		}
		mem.Copy(out.Block(at), in.Block(int(key.Start)), key.Len())
		at += key.Len() + 1
		*out.Byte(at - 1) = separator
		mem.Copy(out.Block(at), in.Block(int(value.Start)), value.Len())
		at += value.Len() + 1
		*out.Byte(at - 1) = '\n'
	}
	return dst[:at], b.Len()
}

func fillInts(dst []byte, b *engines.Batch, separator byte) ([]byte, int) {
	const manyTies, lookAgain = 16, 256
	var current band
	var head [maxIntSize + 1]byte
	done := 0
	for n := -1; n != 0 && done < b.Len(); done += n {
		key := b.Ints[done]
		if done+manyTies < b.Len() && b.Ints[done+manyTies] == key && -1e14 < key && key < 1e15 {
			dst, n = fillAfter(dst, append(strconv.AppendInt(head[:0], key, 10), separator), b.Data, b.Values[done:groupEnd(b, done)])
		} else {
			current.moveTo(key)
			end := min(done+lookAgain, b.Len())
			dst, n = fillBand(dst, &current, separator, b.Data, b.Ints[done:end], b.Values[done:end])
		}
	}
	return dst, done
}

// fillBand writes rows for as long as their keys are in b.
func fillBand(dst []byte, b *band, separator byte, data []byte, keys []int64, values []engines.Span) ([]byte, int) {
	out, at, lastAt := mem.Uncheck(dst), len(dst), cap(dst)-rowSlack
	in, lastEnd := mem.Uncheck(data), len(data)-mem.Overrun
	keys = keys[:len(values)]
	for i, value := range values {
		m, start, size := magnitude(keys[i], b.sign), int(value.Start), value.Len()
		if m-b.least >= b.width || at+size > lastAt || start+size > lastEnd {
			return dst[:at], i
		}
		*out.Block(at) = b.prefix
		at += b.prefixSize
		binary.LittleEndian.PutUint64(out.Word(at), eightDigits(m-b.base)>>(-8*b.digits&63))
		at += b.digits + 1
		*out.Byte(at - 1) = separator
		mem.Copy(out.Block(at), in.Block(start), size)
		at += size + 1
		*out.Byte(at - 1) = '\n'
	}
	return dst[:at], len(values)
}
