package buckets

import (
	"encoding/binary"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

// A row is the stored form of a record: a header, the key and the value.
//
// The header has the length of the key's suffix in one byte, if keys are text,
// and then that of the value. If either is too long for that, the header is the
// byte longRow and both lengths as uint32s. Of an int key only the low bytes are
// stored, as many as tell the keys of its bucket apart.
const (
	longRow    = 255
	longHeader = 1 + 4 + 4
)

var le = binary.LittleEndian

// appendHeader appends the header of a row. keySize counts for text keys only.
func appendHeader(dst []byte, keyType engines.KeyType, keySize, valueSize int) []byte {
	switch {
	case max(keySize, valueSize) >= longRow:
		return le.AppendUint32(le.AppendUint32(append(dst, longRow), uint32(keySize)), uint32(valueSize))
	case keyType == engines.Text:
		dst = append(dst, byte(keySize))
	}
	return append(dst, byte(valueSize))
}

// parseHeader returns the sizes of the three parts of the row that starts row.
func (b *bucket) parseHeader(keyType engines.KeyType, row []byte) (header, key, value int) {
	switch {
	case row[0] == longRow:
		return longHeader, int(le.Uint32(row[1:])), int(le.Uint32(row[5:]))
	case keyType == engines.Text:
		return 2, int(row[0]), int(row[1])
	}
	return 1, b.keySize, int(row[0])
}

// intKey returns the key of b whose low bytes are those of word.
func intKey(word uint64, lowest int64, mask uint64) int64 {
	return lowest + int64((word-uint64(lowest))&mask)
}

func (b *bucket) keyMask() uint64 { return 1<<(8*b.keySize) - 1 }

// A tail is the end of a stream: all that adding a row to it has to touch.
type tail struct {
	chunk mem.Unchecked
	fill  fill

	// What a row adds to fill, besides the bytes of its value and its text key's suffix.
	step fill

	keyPart uint32 // the bytes of an int key that are stored, or of a text key that are not
}

// A fill is two numbers in one word. A scatter is limited by its stores, so
// counting a row should take only one.
type fill uint64

const oneRecord fill = 1 << 32

// used is the bytes of the chunk that hold rows.
func (f fill) used() int { return int(uint32(f)) }

// records is the number of them in the current part.
func (f fill) records() uint32 { return uint32(f >> 32) }

// newTail returns the end of an empty stream, as if it had a full chunk.
func (b *bucket) newTail(keyType engines.KeyType, chunkSize int) tail {
	if keyType == engines.Text {
		return tail{fill: fill(chunkSize), step: oneRecord + 2, keyPart: uint32(len(b.prefix))}
	}
	return tail{fill: fill(chunkSize), step: oneRecord + 1 + fill(b.keySize), keyPart: uint32(b.keySize)}
}

// scatterInts appends records to the streams of their buckets with wide moves. It
// stops at one that is long or would pass lastUsed in its chunk, and returns how
// many it has done. No value may end within [mem.Overrun] of the end of data.
func scatterInts(tails []tail, buckets []uint16, keys []int64, values []engines.Span, data mem.Unchecked, lastUsed uint32) int {
	keys, values = keys[:len(buckets)], values[:len(buckets)]
	for i, bucket := range buckets {
		t, value := &tails[bucket], values[i]
		size := value.End - value.Start
		next := t.fill + t.step + fill(size)
		if size >= longRow || uint32(next) > lastUsed {
			return i
		}
		row := t.chunk.From(t.fill.used()).PutByte(byte(size))
		t.fill = next
		le.PutUint64(row.Word(0), uint64(keys[i]))
		row.From(int(t.keyPart)).Append(data, value)
	}
	return len(buckets)
}

// scatterTexts is [scatterInts] for text keys.
func scatterTexts(tails []tail, buckets []uint16, keys, values []engines.Span, data mem.Unchecked, lastUsed uint32) int {
	keys, values = keys[:len(buckets)], values[:len(buckets)]
	for i, bucket := range buckets {
		t, suffix, value := &tails[bucket], keys[i], values[i]
		suffix.Start += t.keyPart
		keySize, size := fill(suffix.End-suffix.Start), fill(value.End-value.Start)
		next := t.fill + t.step + keySize + size
		if keySize+size >= longRow || uint32(next) > lastUsed {
			return i
		}
		row := t.chunk.From(t.fill.used()).PutByte(byte(keySize)).PutByte(byte(size))
		t.fill = next
		row.Append(data, suffix).Append(data, value)
	}
	return len(buckets)
}

// parseInts reads the rows from data[at] into keys and values. There must be
// eight bytes after the last.
func (b *bucket) parseInts(keys []int64, values []engines.Span, data []byte, at int) {
	in, lowest, mask, keySize := mem.Uncheck(data), b.lowest, b.keyMask(), b.keySize
	keys = keys[:len(values)]
	i, at := parseAlike(keys, values, in, at, keySize, lowest, mask)
	for ; i < len(values); i++ {
		size := int(*in.Byte(at))
		if size == longRow {
			size = int(le.Uint32(in.Word(at + 1)[4:]))
			at += longHeader - 1
		}
		keys[i] = intKey(le.Uint64(in.Word(at+1)), lowest, mask)
		at += 1 + keySize
		values[i] = engines.Span{Start: uint32(at), End: uint32(at + size)}
		at += size
	}
}

// parseAlike reads rows for as long as their values have the first one's length, as
// they often do. Then the processor can go on to the next row before it has loaded
// this one's header. It returns how many rows it read, and where the next starts.
//
//go:noinline
func parseAlike(keys []int64, values []engines.Span, in mem.Unchecked, at, keySize int, lowest int64, mask uint64) (n, end int) {
	size := *in.Byte(at)
	if size == longRow {
		return 0, at
	}
	stride := 1 + keySize + int(size)
	values = values[:len(keys)]
	for n = range keys {
		row := in.From(at)
		if *row.Byte(0) != size {
			return n, at
		}
		at += stride
		keys[n], values[n] = intKey(le.Uint64(row.Word(1)), lowest, mask), engines.Span{Start: uint32(at) - uint32(size), End: uint32(at)}
	}
	return len(keys), at
}

// parseTexts is [bucket.parseInts] for text keys, of which it finds the suffixes.
func parseTexts(keys, values []engines.Span, data []byte, at int) {
	in := mem.Uncheck(data)
	keys = keys[:len(values)]
	for i := range values {
		keySize, size := int(*in.Byte(at)), int(*in.Byte(at + 1))
		if keySize == longRow {
			sizes := in.Word(at + 1)
			keySize, size = int(le.Uint32(sizes)), int(le.Uint32(sizes[4:]))
			at += longHeader - 2
		}
		keys[i] = engines.Span{Start: uint32(at + 2), End: uint32(at + 2 + keySize)}
		at += 2 + keySize
		values[i] = engines.Span{Start: uint32(at), End: uint32(at + size)}
		at += size
	}
}

// restoreKeys writes prefix and each suffix to data[at:], points the suffix at the
// whole key, and returns where the last ends. There must be room for them and
// for [mem.Overrun] more.
func restoreKeys(keys []engines.Span, prefix, data []byte, at int) int {
	var padded [maxPrefix + mem.Overrun]byte
	copy(padded[:], prefix)
	in, head := mem.Uncheck(data), engines.Span{End: uint32(len(prefix))}
	for i, suffix := range keys {
		end := in.From(at).Append(mem.Uncheck(padded[:]), head).Append(in, suffix).Offset(in)
		keys[i], at = engines.Span{Start: uint32(at), End: uint32(end)}, end
	}
	return at
}
