package job

import (
	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

// A chunk is output rows that are formatted ahead of their turn. If they
// outgrow it, it waits for the turn and passes them on as they come.
type chunk struct {
	format   rowFormat
	result   *result
	capacity int
	takeTurn func() error // nil once the chunk has the turn
	err      error        // the first failure; after it rows are dropped

	text   []byte
	shares []share // of text, if rows are partitioned by hash
	digits [maxIntSize]byte

	gathered engines.Batch // rows that are yet to be formatted
	dealer   dealer
}

// A share is the rows of one part, up to an offset in a chunk's text.
type share struct{ part, end int32 }

// reserve makes room for the rows of b, within the chunk's capacity.
func (c *chunk) reserve(b *engines.Batch) {
	need := len(b.Data) + b.Len()*(maxIntSize+2) + rowSlack
	c.text = mem.Resize(c.text, min(need, c.capacity))[:0]
}

func (c *chunk) addBatch(b *engines.Batch) {
	if c.result.hashParts > 1 {
		c.addHashed(b)
	} else {
		c.addToPart(0, *b)
	}
}

func (c *chunk) addToPart(part int, rest engines.Batch) {
	for rest.Len() > 0 && c.err == nil {
		var n int
		c.text, n = c.format.fill(c.text, &rest)
		c.endShare(part)
		if n < rest.Len() {
			c.addRow(rest.Record(n))
			n++
		}
		rest = rest.Slice(n, rest.Len())
	}
}

// gather adds a row with the key of b's record i. Short rows wait for
// [chunk.addGathered], since many together are far faster to format. It does
// without [engines.Batch.Append], whose records would slow a count by a third.
func (c *chunk) gather(b *engines.Batch, i int, value []byte) {
	const mostRows, mostBytes = 512, 8 * kib
	rows := &c.gathered
	var text []byte
	if b.KeyType == engines.Text {
		text = b.Bytes(b.Texts[i])
	}
	size := len(text) + len(value)
	if rows.Len() == mostRows || len(rows.Data)+size > mostBytes {
		c.addGathered()
	}
	switch {
	case size > mostBytes:
		row := b.Record(i)
		row.Value = value
		c.addRow(row)
		return
	case b.KeyType == engines.Text:
		rows.Texts = append(rows.Texts, rows.Store(text))
	default:
		rows.Ints = append(rows.Ints, b.Ints[i])
	}
	rows.Values = append(rows.Values, rows.Store(value))
}

func (c *chunk) addGathered() {
	rows := &c.gathered
	rows.KeyType = c.format.keyType
	rows.Data = append(rows.Data, make([]byte, mem.Overrun)...)
	c.addBatch(rows)
	rows.Reset(rows.KeyType)
}

func (c *chunk) addRow(r engines.Record) {
	part := c.result.partOf(r)
	for _, field := range c.format.fields(r, c.digits[:0]) {
		if len(c.text)+len(field) > c.capacity-rowSlack {
			c.endShare(part)
			c.flush()
		}
		if len(field) <= c.capacity-rowSlack {
			c.text = append(c.text, field...)
		} else if c.err == nil {
			c.err = c.result.write(part, field)
		}
	}
	c.endShare(part)
}

func (c *chunk) endShare(part int) {
	if n := len(c.shares); n > 0 && c.shares[n-1].part == int32(part) {
		c.shares = c.shares[:n-1]
	}
	c.shares = append(c.shares, share{int32(part), int32(len(c.text))})
}

// flush takes the turn and empties c.
func (c *chunk) flush() {
	if takeTurn := c.takeTurn; takeTurn != nil {
		c.takeTurn = nil
		c.err = takeTurn()
	}
	var start int32
	for _, s := range c.shares {
		if c.err == nil {
			c.err = c.result.write(int(s.part), c.text[start:s.end])
		}
		start = s.end
	}
	c.text, c.shares = c.text[:0], c.shares[:0]
}
