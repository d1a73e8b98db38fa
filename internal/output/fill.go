package output

import (
	"encoding/binary"
	"strconv"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/groups"
	"github.com/onesort/onesort/internal/mem"
)

// rowSlack is the room that fill needs for its wide moves, after the last row.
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
func (f Format) fill(dst []byte, b *engines.Batch) (_ []byte, done int) {
	const stripRows = 512 // stay in cache between being measured and being copied
	separator, fits := shortOf(f.Separator)
	for fits && done < b.Len() {
		strip := b.Slice(done, min(done+stripRows, b.Len()))
		if strip = strip.Slice(0, f.fitting(&strip, cap(dst)-len(dst)-rowSlack)); strip.Len() == 0 {
			break
		}
		start := mem.Uncheck(dst)
		out, in := start.From(len(dst)), mem.Uncheck(b.Data)
		switch {
		case f.Separator == nil:
			out = fillAfter(out, nil, in, strip.Values)
		case b.KeyType == engines.Text:
			out = fillTexts(out, &separator, in, strip.Texts, strip.Values)
		default:
			out = fillInts(out, &separator, &strip)
		}
		dst, done = dst[:out.Offset(start)], done+strip.Len()
	}
	return dst, done
}

// fitting returns how many of b's rows can surely be copied in wide moves to so
// much room. The loops below rely on that, and check nothing.
func (f Format) fitting(b *engines.Batch, room int) int {
	n := b.Len()
	for ; n > 0; n /= 2 {
		values, keys := mem.Measure(b.Values[:n]), mem.Extent{}
		if f.Separator != nil && b.KeyType == engines.Text {
			keys = mem.Measure(b.Texts[:n])
		} else if f.Separator != nil {
			keys.Bytes = int64(n * maxIntSize)
		}
		size := keys.Bytes + values.Bytes + int64(n*(len(f.Separator)+len(newline)))
		if size <= int64(room) && max(keys.End, values.End) <= int64(len(b.Data)-mem.Overrun) {
			break
		}
	}
	return n
}

// fillAfter writes rows that all start with the same head, of up to 15 bytes.
func fillAfter(out mem.Unchecked, head []byte, in mem.Unchecked, values []engines.Span) mem.Unchecked {
	// Each line end goes in one move with the next head.
	between := short{size: 1 + len(head)}
	between.padded[0] = '\n'
	copy(between.padded[1:], head)
	copy(out.Bytes(0, len(head)), head)
	return fillBetween(out.From(len(head)), &between, in, values).From(-len(head))
}

// fillBetween and fillBand are apart from their callers so that their variables
// all get registers.
//
//go:noinline
func fillBetween(out mem.Unchecked, between *short, in mem.Unchecked, values []engines.Span) mem.Unchecked {
	for _, value := range values {
		out = out.Append(in, value)
		out = out.Put(&between.padded, between.size)
	}
	return out
}

func fillTexts(out mem.Unchecked, separator *short, in mem.Unchecked, keys, values []engines.Span) mem.Unchecked {
	keys = keys[:len(values)]
	for i, value := range values {
		out = out.Append(in, keys[i])
		out = out.Put(&separator.padded, separator.size)
		out = out.Append(in, value)
		out = out.PutByte('\n')
	}
	return out
}

func fillInts(out mem.Unchecked, separator *short, b *engines.Batch) mem.Unchecked {
	const manyTies = 16
	var current band
	var text [maxIntSize + len(separator.padded)]byte
	in := mem.Uncheck(b.Data)
	for done, n := 0, 0; done < b.Len(); done += n {
		key := b.Ints[done]
		if done+manyTies < b.Len() && b.Ints[done+manyTies] == key {
			if head := append(strconv.AppendInt(text[:0], key, 10), separator.padded[:separator.size]...); len(head) < len(separator.padded) {
				n = groups.End(b, done) - done
				out = fillAfter(out, head, in, b.Values[done:done+n])
				continue
			}
		}
		current.moveTo(key)
		n = current.digitsOf(b.Ints[done:])
		out = fillBand(out, &current, separator, in, b.Values[done:done+n])
	}
	return out
}

// fillBand writes the rows whose keys b has the digits of.
//
//go:noinline
func fillBand(out mem.Unchecked, b *band, separator *short, in mem.Unchecked, values []engines.Span) mem.Unchecked {
	texts := b.texts[:len(values)]
	for i, value := range values {
		out = out.Put(&b.prefix, b.prefixSize)
		binary.LittleEndian.PutUint64(out.Word(0), texts[i])
		out = out.From(b.digits).Put(&separator.padded, separator.size)
		out = out.Append(in, value)
		out = out.PutByte('\n')
	}
	return out
}
