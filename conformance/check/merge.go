package check

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"io"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

// A merger merges a sorter's runs. However many there are, it holds only one
// long record at a time.
type merger struct {
	*sorter
	cursors []cursor
	heap    []head    // least first
	long    []byte    // the record being visited, if it exceeds readBuffer
	pieces  [2][]byte // of long keys that are being compared
	err     error     // from reading those
}

// A cursor is at the next record of a run.
type cursor struct {
	run  *io.SectionReader
	text *bufio.Reader

	keyAt              int64 // in the run
	keySize, valueSize int
	start              []byte // the key and value, or as much of them as text holds
}

// A head is a cursor's entry in the heap.
type head struct {
	prefix uint64
	cursor int
}

func (m *merger) merge(ctx context.Context, runs []*io.SectionReader, visit func(key, value []byte) error) error {
	m.cursors, m.heap = make([]cursor, len(runs)), nil
	for i, run := range runs {
		c := &m.cursors[i]
		*c = cursor{run: run, text: bufio.NewReaderSize(run, readBuffer)}
		if err := c.advance(); err != nil {
			return err
		}
		m.heap = append(m.heap, head{m.prefix(c.keyStart()), i})
	}
	for i := len(m.heap)/2 - 1; i >= 0; i-- {
		m.siftDown(i)
	}
	for n := 0; len(m.heap) > 0 && m.err == nil; n++ {
		if n%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		c := &m.cursors[m.heap[0].cursor]
		record, err := m.take(c)
		if err == nil {
			err = visit(record[:c.keySize], record[c.keySize:])
		}
		if err != nil {
			return err
		}
		if c.end() == c.run.Size() {
			m.heap[0], m.heap = m.heap[len(m.heap)-1], m.heap[:len(m.heap)-1]
		} else if err := c.advance(); err != nil {
			return err
		} else {
			m.heap[0].prefix = m.prefix(c.keyStart())
		}
		m.siftDown(0)
	}
	return m.err
}

// take reads the cursor's key and value.
func (m *merger) take(c *cursor) ([]byte, error) {
	size := c.keySize + c.valueSize
	if size == len(c.start) {
		_, err := c.text.Discard(size)
		return c.start, err
	}
	m.long = mem.Resize(m.long, size)
	_, err := io.ReadFull(c.text, m.long)
	return m.long, err
}

func (c *cursor) end() int64 { return c.keyAt + int64(c.keySize+c.valueSize) }

func (c *cursor) keyStart() []byte { return c.start[:min(c.keySize, len(c.start))] }

// advance moves to the next record, which must exist.
func (c *cursor) advance() error {
	at := c.end()
	text, err := c.text.Peek(int(min(2*binary.MaxVarintLen32, c.run.Size()-at)))
	if err != nil {
		return err
	}
	var lengths int
	c.keySize, c.valueSize, lengths = readLengths(text)
	c.keyAt = at + int64(lengths)
	_, _ = c.text.Discard(lengths) // they are in the buffer
	c.start, err = c.text.Peek(min(c.keySize+c.valueSize, readBuffer))
	return err
}

func (m *merger) siftDown(i int) {
	for h := m.heap; 2*i+1 < len(h); {
		child := 2*i + 1
		if child+1 < len(h) && m.less(h[child+1], h[child]) {
			child++
		}
		if !m.less(h[child], h[i]) {
			return
		}
		h[i], h[child], i = h[child], h[i], child
	}
}

func (m *merger) less(a, b head) bool {
	if a.prefix != b.prefix {
		return a.prefix < b.prefix
	}
	return m.breakTie(a.cursor, b.cursor) < 0
}

// breakTie orders keys with equal prefixes. Of equal keys, the earlier run's comes first.
func (m *merger) breakTie(i, j int) int {
	if m.order.KeyType == engines.Int {
		return i - j
	}
	a, b := &m.cursors[i], &m.cursors[j]
	x, y := a.keyStart(), b.keyStart()
	order := m.compare(x, y)
	for at := len(x); order == 0 && at >= readBuffer && at < max(a.keySize, b.keySize) && m.err == nil; at += 4 * readBuffer {
		order = m.compare(m.keyPiece(0, a, at), m.keyPiece(1, b, at))
	}
	return cmp.Or(order, i-j)
}

// keyPiece reads a stretch of a long key from its run.
func (m *merger) keyPiece(side int, c *cursor, at int) []byte {
	piece := mem.Resize(m.pieces[side], min(max(c.keySize-at, 0), 4*readBuffer))
	if n, err := c.run.ReadAt(piece, c.keyAt+int64(at)); n < len(piece) {
		m.err = err
	}
	m.pieces[side] = piece
	return piece
}
