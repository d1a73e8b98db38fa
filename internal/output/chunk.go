package output

import (
	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

// A chunk is rows that are formatted ahead of their turn. If they outgrow it,
// it waits for the turn and passes them on as they come.
type chunk struct {
	*Writer
	takeTurn func() error // nil once the chunk has the turn
	err      error        // the first failure; after it rows are dropped

	text   []byte
	shares []share // of text
	digits [maxIntSize]byte

	finished engines.Batch
	byPart   partSorter
}

// A share is the rows of one part, up to an offset in a chunk's text.
type share struct{ part, end int32 }

// add formats a block, before which first records came.
func (c *chunk) add(first int64, b *engines.Batch) {
	if b.Len() == 0 {
		return
	}
	if need := min(len(b.Data)+b.Len()*(maxIntSize+2)+rowSlack, c.ChunkSize); need > cap(c.text) {
		c.text = mem.Resize(c.text, need)[:0]
	}
	switch {
	case c.Parts == 1:
		c.addToPart(0, *b)
	case c.Hash:
		c.addHashed(b)
	default:
		c.addRanged(first, *b)
	}
}

func (c *chunk) addToPart(part int, rest engines.Batch) {
	if c.Finish == nil {
		c.addRows(part, rest)
		return
	}
	const step = 256 // few enough to stay in cache
	for from := 0; from < rest.Len() && c.err == nil; from += step {
		c.finished.Reset(rest.KeyType)
		c.Finish(&c.finished, new(rest.Slice(from, min(from+step, rest.Len()))))
		c.finished.Store(make([]byte, mem.Overrun))
		c.addRows(part, c.finished)
	}
}

func (c *chunk) addRows(part int, rest engines.Batch) {
	for rest.Len() > 0 && c.err == nil {
		var n int
		c.text, n = c.fill(c.text, &rest)
		if n < rest.Len() {
			c.addRow(part, &rest, n)
			n++
		}
		c.endShare(part)
		rest = rest.Slice(n, rest.Len())
	}
}

// addRow is the slow way, for a row of any length.
func (c *chunk) addRow(part int, b *engines.Batch, i int) {
	room := c.ChunkSize - rowSlack
	for _, field := range c.fields(b, i, c.digits[:0]) {
		if len(c.text)+len(field) > room {
			c.endShare(part)
			c.flush()
		}
		if len(field) <= room {
			c.text = append(c.text, field...)
		} else if c.err == nil {
			c.err = c.write(part, field)
		}
	}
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
			c.err = c.write(int(s.part), c.text[start:s.end])
		}
		start = s.end
	}
	c.text, c.shares = c.text[:0], c.shares[:0]
}
