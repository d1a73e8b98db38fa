package output

import (
	"encoding/binary"
	"strconv"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/groups"
	"github.com/onesort/onesort/internal/mem"
)

// rowSlack is the room that fill needs for a row, beyond its text key and value.
const rowSlack = 48 + mem.Overrun

// A short is text that is copied in one move.
type short struct {
	padded [16]byte
	size   int
}

func shortOf(text []byte) (s short, fits bool) {
	s.size = copy(s.padded[:], text)
	return s, s.size == len(text)
}

// fill is the fast way to the rows that [Format.fields] describes. It appends
// the first rows of b within dst's capacity, and returns how many. It stops at
// one that lacks room to be copied in wide moves, at either end.
func (f Format) fill(dst []byte, b *engines.Batch) ([]byte, int) {
	switch separator, fits := shortOf(f.Separator); {
	case f.Separator == nil:
		return fillAfter(dst, short{}, b.Data, b.Values)
	case !fits:
		return dst, 0
	case b.KeyType == engines.Text:
		return fillTexts(dst, b, separator)
	default:
		return fillInts(dst, b, separator)
	}
}

// fillAfter writes rows that all start with the same head.
func fillAfter(dst []byte, head short, data []byte, values []engines.Span) ([]byte, int) {
	out, at, lastAt := mem.Uncheck(dst), len(dst), cap(dst)-rowSlack
	in, lastEnd := mem.Uncheck(data), len(data)-mem.Overrun
	for i, value := range values {
		start, size := int(value.Start), value.Len()
		if at+size > lastAt || start+size > lastEnd {
			return dst[:at], i
		}
		*out.Block(at) = head.padded
		at += head.size
		mem.Copy(out.Block(at), in.Block(start), size)
		at += size + 1
		*out.Byte(at - 1) = '\n'
	}
	return dst[:at], len(values)
}

func fillTexts(dst []byte, b *engines.Batch, separator short) ([]byte, int) {
	out, at, lastAt := mem.Uncheck(dst), len(dst), cap(dst)-rowSlack
	in, lastEnd := mem.Uncheck(b.Data), len(b.Data)-mem.Overrun
	keys := b.Texts[:len(b.Values)]
	for i, value := range b.Values {
		key := keys[i]
		if at+key.Len()+value.Len() > lastAt || max(int(key.Start)+key.Len(), int(value.Start)+value.Len()) > lastEnd {
			return dst[:at], i
		}
		mem.Copy(out.Block(at), in.Block(int(key.Start)), key.Len())
		at += key.Len()
		*out.Block(at) = separator.padded
		at += separator.size
		mem.Copy(out.Block(at), in.Block(int(value.Start)), value.Len())
		at += value.Len() + 1
		*out.Byte(at - 1) = '\n'
	}
	return dst[:at], b.Len()
}

func fillInts(dst []byte, b *engines.Batch, separator short) ([]byte, int) {
	const manyTies, lookAgain = 16, 256
	var current band
	var text [maxIntSize + len(separator.padded)]byte
	done := 0
	for n := -1; n != 0 && done < b.Len(); done += n {
		key := b.Ints[done]
		if done+manyTies < b.Len() && b.Ints[done+manyTies] == key {
			if head, fits := shortOf(append(strconv.AppendInt(text[:0], key, 10), separator.padded[:separator.size]...)); fits {
				dst, n = fillAfter(dst, head, b.Data, b.Values[done:groups.End(b, done)])
				continue
			}
		}
		current.moveTo(key)
		end := min(done+lookAgain, b.Len())
		dst, n = fillBand(dst, &current, separator, b.Data, b.Ints[done:end], b.Values[done:end])
	}
	return dst, done
}

// fillBand writes rows for as long as their keys are in b.
func fillBand(dst []byte, b *band, separator short, data []byte, keys []int64, values []engines.Span) ([]byte, int) {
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
		at += b.digits
		*out.Block(at) = separator.padded
		at += separator.size
		mem.Copy(out.Block(at), in.Block(start), size)
		at += size + 1
		*out.Byte(at - 1) = '\n'
	}
	return dst[:at], len(values)
}
