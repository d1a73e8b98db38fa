package extsort

import (
	"encoding/binary"
	"errors"

	"github.com/onesort/onesort/engines"
)

// An item is a record and its position in the input.
type item struct {
	engines.Record
	position uint64
}

// A spilled item is its position, int key and text length, then its text and value.
const headerBytes = 8 + 8 + 4

var errShort = errors.New("a spilled record is cut short")

func encode(it item) ([]byte, error) {
	p := make([]byte, 0, headerBytes+len(it.Text)+len(it.Value))
	p = binary.LittleEndian.AppendUint64(p, it.position)
	p = binary.LittleEndian.AppendUint64(p, uint64(it.Int))
	p = binary.LittleEndian.AppendUint32(p, uint32(len(it.Text)))
	return append(append(p, it.Text...), it.Value...), nil
}

func decode(p []byte) (item, error) {
	if len(p) < headerBytes {
		return item{}, errShort
	}
	fields, textLen := p[headerBytes:], int(binary.LittleEndian.Uint32(p[16:]))
	if textLen > len(fields) {
		return item{}, errShort
	}
	record := engines.Record{Int: int64(binary.LittleEndian.Uint64(p[8:])), Text: fields[:textLen], Value: fields[textLen:]}
	return item{record, binary.LittleEndian.Uint64(p)}, nil
}
