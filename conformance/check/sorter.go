package check

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/dgryski/go-farm"

	"github.com/onesort/onesort/engines"
)

// A sorter is a textbook external merge sort, and is stable. Records are
// gathered in a buffer, which is sorted and stored as a run whenever it is
// full. The runs are then merged through a heap.
//
// Every key is held as bytes: an int key as eight big-endian ones with the sign
// bit turned round. A stored record is the lengths of its key and value as
// varints, then the key, then the value.
type sorter struct {
	order  engines.Order
	memory int // for each of three: the buffer, runs kept in memory, and reading runs

	buffer       []byte
	items, spare []item

	runs    []*io.SectionReader
	kept    int // bytes of runs in memory
	newFile func() (engines.TempFile, error)
	file    engines.TempFile
	size    int64
}

// An item locates a record in the buffer.
type item struct {
	prefix     uint64 // of the key; it orders most pairs of items
	start, end uint32
}

const (
	itemMemory    = 2 * 16   // an item and its place in spare
	largestBuffer = 8 << 20  // a larger one is slower, as it leaves the cache
	readBuffer    = 16 << 10 // for each run in a merge
)

func (c *checker) newSorter(order engines.Order) *sorter {
	// Up to three sorters are at work at once: one merges into another, and so on.
	return &sorter{
		order: order, memory: int(min(max(c.memory/32, 4*readBuffer), math.MaxInt32)),
		newFile: func() (engines.TempFile, error) { return c.job.Storage.CreateTemp(c.job.Spill.Dir) },
	}
}

func (s *sorter) close() {
	if s.file != nil {
		s.file.Close()
	}
}

func (s *sorter) add(r engines.Record) error {
	var intKey [8]byte
	key := r.Text
	if s.order.KeyType == engines.Int {
		key = binary.BigEndian.AppendUint64(intKey[:0], uint64(r.Int)^1<<63)
	}
	size, room := len(key)+len(r.Value), min(s.memory, largestBuffer)
	if len(s.buffer)+size+len(s.items)*itemMemory > room {
		if err := s.flush(); err != nil {
			return err
		}
	}
	if size > room { // a run by itself, so that the buffer need not grow
		key := r.Text
		if s.order.KeyType == engines.Int {
			key = bytes.Clone(intKey[:])
		}
		return s.writeRun(func(w *bufio.Writer) error { return writeRecord(w, key, r.Value) })
	}
	start := len(s.buffer)
	s.buffer = append(append(appendLengths(s.buffer, key, r.Value), key...), r.Value...)
	s.items = append(s.items, item{s.prefix(key), uint32(start), uint32(len(s.buffer))})
	return nil
}

func appendLengths(dst, key, value []byte) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(dst, uint64(len(key))), uint64(len(value)))
}

// readLengths returns the lengths at the start of a stored record, and the bytes that they take.
func readLengths(record []byte) (key, value, size int) {
	k, n := binary.Uvarint(record)
	v, m := binary.Uvarint(record[n:])
	return int(k), int(v), n + m
}

func writeRecord(w *bufio.Writer, key, value []byte) error {
	_, _ = w.Write(appendLengths(w.AvailableBuffer(), key, value)) // a Writer keeps its first error
	_, _ = w.Write(key)
	_, err := w.Write(value)
	return err
}

// prefix returns the first eight bytes of a key, as a number that rises in the sorter's order.
func (s *sorter) prefix(key []byte) uint64 {
	if len(key) < 8 {
		var padded [8]byte
		copy(padded[:], key)
		key = padded[:]
	}
	if s.order.Reverse {
		return ^binary.BigEndian.Uint64(key)
	}
	return binary.BigEndian.Uint64(key)
}

// flush sorts the buffer and stores it as a run.
func (s *sorter) flush() error {
	if len(s.items) == 0 {
		return nil
	}
	s.sortItems()
	buffer, items := s.buffer, s.items
	s.buffer, s.items = buffer[:0], items[:0]
	if s.kept+len(buffer) > s.memory {
		return s.writeRun(func(w *bufio.Writer) error {
			for _, it := range items {
				_, _ = w.Write(buffer[it.start:it.end]) // Flush reports the first error
			}
			return nil
		})
	}
	run := make([]byte, 0, len(buffer))
	for _, it := range items {
		run = append(run, buffer[it.start:it.end]...)
	}
	s.kept += len(run)
	s.runs = append(s.runs, io.NewSectionReader(bytes.NewReader(run), 0, int64(len(run))))
	return nil
}

// sortItems is a least-significant-digit radix sort of the prefixes. Text keys
// that share a prefix are then compared whole.
func (s *sorter) sortItems() {
	var differing uint64
	for _, it := range s.items {
		differing |= it.prefix ^ s.items[0].prefix
	}
	s.spare = slices.Grow(s.spare[:0], len(s.items))[:len(s.items)]
	for shift := 0; shift < 64; shift += 8 {
		if byte(differing>>shift) == 0 {
			continue
		}
		var next [256]int
		for _, it := range s.items {
			next[byte(it.prefix>>shift)]++
		}
		total := 0
		for digit, n := range next {
			next[digit], total = total, total+n
		}
		for _, it := range s.items {
			digit := byte(it.prefix >> shift)
			s.spare[next[digit]] = it
			next[digit]++
		}
		s.items, s.spare = s.spare, s.items
	}
	for rest := s.items; s.order.KeyType == engines.Text && len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].prefix == rest[0].prefix {
			n++
		}
		slices.SortFunc(rest[:n], func(a, b item) int {
			return cmp.Or(s.compare(s.key(a), s.key(b)), cmp.Compare(a.start, b.start))
		})
		rest = rest[n:]
	}
}

func (s *sorter) key(it item) []byte {
	record := s.buffer[it.start:it.end]
	key, _, lengths := readLengths(record)
	return record[lengths:][:key]
}

func (s *sorter) compare(a, b []byte) int {
	if s.order.Reverse {
		a, b = b, a
	}
	return bytes.Compare(a, b)
}

// writeRun adds a run at the end of the temporary file.
func (s *sorter) writeRun(write func(*bufio.Writer) error) (err error) {
	if s.file == nil {
		if s.file, err = s.newFile(); err != nil {
			return err
		}
	}
	end := io.NewOffsetWriter(s.file, s.size)
	w := bufio.NewWriterSize(end, 4*readBuffer)
	err = cmp.Or(write(w), w.Flush())
	size, _ := end.Seek(0, io.SeekCurrent) // cannot fail
	s.runs = append(s.runs, io.NewSectionReader(s.file, s.size, size))
	s.size += size
	return err
}

// A visitor gets records in order, and must not keep their bytes. newKey says
// whether the key differs from that of the record before.
type visitor func(r engines.Record, newKey bool) error

// each visits all the records that were added. It can be called only once.
func (s *sorter) each(ctx context.Context, visit visitor) error {
	if err := s.flush(); err != nil {
		return err
	}
	s.buffer, s.items, s.spare = nil, nil, nil
	m := merger{sorter: s}
	for most := s.memory / readBuffer; len(s.runs) > most; {
		runs := s.runs
		s.runs = nil
		for some := range slices.Chunk(runs, most) {
			if err := s.writeRun(func(w *bufio.Writer) error {
				return m.merge(ctx, some, func(key, value []byte) error { return writeRecord(w, key, value) })
			}); err != nil {
				return err
			}
		}
	}
	var last uint64 // the key before, or its fingerprint: a copy could be megabytes long
	started := false
	return m.merge(ctx, s.runs, func(key, value []byte) error {
		r, id := engines.Record{Value: value}, uint64(0)
		if s.order.KeyType == engines.Int {
			id = binary.BigEndian.Uint64(key)
			r.Int = int64(id ^ 1<<63)
		} else {
			r.Text, id = key, farm.Fingerprint64(key)
		}
		newKey := id != last || !started
		last, started = id, true
		return visit(r, newKey)
	})
}
