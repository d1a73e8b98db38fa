package hadoop

import (
	"encoding/binary"
	"io"
	"slices"
)

// Each block is the value of one record in Streaming's "rawbytes" form, where a
// key and a value each follow their length. The key is:
//
//	route     routeSize bytes, which Hadoop's BinaryPartitioner hashes
//	map       4 bytes
//	sequence  8 bytes
//
// So Hadoop's sort by key gives a reducer its blocks in the order that it needs.
const routeSize = 5

// appendRoute appends bytes that Hadoop sends to the given reducer. Its hash
// starts at 1 and takes each byte by h = 31*h + b, so the bytes act as digits in
// base 31, below a leading 1. Five digits cover the most partitions that a job can have.
func appendRoute(key []byte, reducer, reducers int) []byte {
	const leadingOne = 31 * 31 * 31 * 31 * 31
	n := (reducer + reducers - leadingOne%reducers) % reducers
	for unit := leadingOne / 31; unit > 0; unit /= 31 {
		key = append(key, byte(n/unit%31))
	}
	return key
}

// A recordWriter writes a mapper's output.
type recordWriter struct {
	out            io.Writer
	task, reducers int
	sequence       uint64
}

func (w *recordWriter) write(reducer int, block []byte) error {
	head := binary.BigEndian.AppendUint32(nil, routeSize+4+8)
	head = appendRoute(head, reducer, w.reducers)
	head = binary.BigEndian.AppendUint32(head, uint32(w.task))
	head = binary.BigEndian.AppendUint64(head, w.sequence)
	w.sequence++
	if _, err := w.out.Write(binary.BigEndian.AppendUint32(head, uint32(len(block)))); err != nil {
		return err
	}
	_, err := w.out.Write(block)
	return err
}

// readRecord appends the next block of a reducer's input to buffer, or returns [io.EOF].
func readRecord(in io.Reader, buffer []byte) ([]byte, error) {
	var head [4 + routeSize + 4 + 8 + 4]byte
	if _, err := io.ReadFull(in, head[:]); err != nil {
		return buffer, err
	}
	start, size := len(buffer), int(binary.BigEndian.Uint32(head[len(head)-4:]))
	buffer = slices.Grow(buffer, size)[:start+size]
	_, err := io.ReadFull(in, buffer[start:])
	return buffer, err
}
