// Package shuffle carries records from a job's map tasks to its reduce tasks,
// packed in large blocks, so that whatever moves the blocks does no work for
// each record.
//
// A map task deals its records to the reducers with a [Sender], and keeps their
// order. A reducer takes the blocks of map 0, then those of map 1, and so on,
// through a [Receiver]. So it sees its records in input order, and one stable
// sort there gives the order of the whole job.
package shuffle

import (
	"encoding/binary"
	"errors"

	"github.com/onesort/onesort/engines"
)

// A block is a header and then records. A record is its key and its value. An
// int is a varint, and bytes follow their length, which is a uvarint.
type header struct {
	Map, Reducer uint32
	Sequence     uint32 // among the blocks between those two, from 0
	Last         bool
}

var headerSize = binary.Size(header{})

var errDamaged = errors.New("a shuffled block is damaged")

func appendRecord(block []byte, b *engines.Batch, i int) []byte {
	if b.KeyType == engines.Text {
		block = appendBytes(block, b.Bytes(b.Texts[i]))
	} else {
		block = binary.AppendVarint(block, b.Ints[i])
	}
	return appendBytes(block, b.Bytes(b.Values[i]))
}

func appendBytes(block, p []byte) []byte {
	return append(binary.AppendUvarint(block, uint64(len(p))), p...)
}

// unpack finds the records in b.Data, which is a block, and leaves their bytes where they are.
func unpack(b *engines.Batch) error {
	data := b.Data
	for at := headerSize; at < len(data); {
		if b.KeyType == engines.Text {
			key, ok := spanAt(data, at)
			if !ok {
				return errDamaged
			}
			b.Texts, at = append(b.Texts, key), int(key.End)
		} else {
			key, size := binary.Varint(data[at:])
			if size <= 0 {
				return errDamaged
			}
			b.Ints, at = append(b.Ints, key), at+size
		}
		value, ok := spanAt(data, at)
		if !ok {
			return errDamaged
		}
		b.Values, at = append(b.Values, value), int(value.End)
	}
	return nil
}

func spanAt(data []byte, at int) (engines.Span, bool) {
	length, size := binary.Uvarint(data[at:])
	start := at + size
	return engines.Span{Start: uint32(start), End: uint32(start) + uint32(length)}, size > 0 && length <= uint64(len(data)-start)
}
