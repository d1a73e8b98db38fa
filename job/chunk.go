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
}

// A share is the rows of one part, up to an offset in a chunk's text.
type share struct{ part, end int32 }

// reserve makes room for the rows of b, within the chunk's capacity.
func (c *chunk) reserve(b *engines.Batch) {
	need := len(b.Data) + b.Len()*(maxIntSize+2) + rowSlack
	c.text = mem.Resize(c.text, min(need, c.capacity))[:0]
}

func (c *chunk) addBatch(b *engines.Batch) {
	for from := 0; from < b.Len() && c.err == nil; {
		part, to := c.result.partOf(b.Record(from)), b.Len()
		if c.result.hashParts > 1 {
			to = groupEnd(b, from)
		}
		for from < to {
			rest := b.Slice(from, to)
			var n int
			c.text, n = c.format.fill(c.text, &rest)
			c.endShare(part)
			if from += n; from < to {
				c.addRow(b.Record(from))
				from++
			}
		}
	}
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
