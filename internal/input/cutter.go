package input

import (
	"slices"

	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/internal/rows"
	"github.com/onesort/onesort/internal/scan"
)

// A cutter carries the unfinished row from each split to the next.
type cutter struct {
	longestRow int

	carry   []byte // scan.LookBehind bytes, and then that row
	spare   []byte // takes turns with carry when a long row is lent
	retryAt int    // the length that a long row must reach before its end is looked for again
	broken  bool   // a split has failed, so later ones have no known start
}

// cut makes sp whole rows. Its new bytes start at sp.text[room].
func (c *cutter) cut(sp *split, room int) {
	if c.broken = c.broken || len(sp.pieces) == 0; c.broken {
		sp.pieces, sp.text = sp.pieces[:0], sp.text[:0]
		return
	}
	c.broken = sp.err != nil
	first, last := &sp.pieces[0], &sp.pieces[len(sp.pieces)-1]
	sp.above = append(sp.above[:0], first.file.above...)

	// A short row is copied to the split. A long one stays, and the split is copied to it.
	first.size += len(c.carry) - scan.LookBehind
	long := len(c.carry) > room
	if long {
		c.carry = append(c.grow(c.carry, len(sp.text)-room), sp.text[room:]...)
		sp.text = c.carry
	} else {
		sp.text = sp.text[room-len(c.carry):]
		copy(sp.text, c.carry)
	}

	// Only the last piece can end within a row, as the others end their files.
	text, stillLong := sp.text[len(sp.text)-last.size:], long && first == last
	if last.size = c.wholeRows(text, last, stillLong); stillLong && last.size == 0 {
		sp.text = nil
		return
	}
	if !last.last {
		last.file.above = keepEnd(last.file.above, text[:last.size], rows.ContextBytes)
	}
	if sp.borrowed = long; long {
		c.carry, c.spare, c.retryAt = c.grow(c.spare[:0], scan.LookBehind), nil, 0
	}
	rest := text[last.size:]
	c.carry = append(c.grow(c.carry[:scan.LookBehind], len(rest)), rest...)
	sp.text = sp.text[:len(sp.text)-len(rest)]
}

// wholeRows returns how much of text, which ends in p, goes to the parser now.
func (c *cutter) wholeRows(text []byte, p *piece, long bool) int {
	tooLong := len(text) > c.longestRow+len("\r\n")
	switch {
	case p.last:
		return len(text)
	case long && len(text) < c.retryAt && !tooLong:
		return 0
	}
	size := p.file.form.WholeRows(text)
	switch {
	case size == 0 && tooLong: // the parser says what is wrong with it
		c.broken = true
		return len(text)
	case size == 0 && long:
		c.retryAt = len(text) + len(text)/4 // so a row costs linear time, however small the splits
	}
	return size
}

// grow returns buffer with room for n more bytes. Pages cost nothing until they
// are written, so a long row gets ample room at once: for itself, and for the
// fields that are copied from it.
func (c *cutter) grow(buffer []byte, n int) []byte {
	need := len(buffer) + n + scan.Slack
	if need+need/2 <= cap(buffer) || need <= cap(buffer) && need > c.longestRow {
		return buffer
	}
	size := 4 * need
	if size > c.longestRow/2 && need > 64<<10 {
		size = 2*c.longestRow + need
	}
	defer mem.Release(buffer)
	grown := make([]byte, 0, size)
	if size > 2*c.longestRow {
		mem.Release(grown) // memory that Go uses again has just been zeroed, and so is resident
	}
	return append(grown, buffer...)
}

// keepEnd returns the last n bytes of kept and text together, in kept's memory.
func keepEnd(kept, text []byte, n int) []byte {
	text = text[max(len(text)-n, 0):]
	return append(slices.Delete(kept, 0, max(len(kept)+len(text)-n, 0)), text...)
}
