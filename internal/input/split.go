package input

import (
	"slices"

	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/internal/rows"
	"github.com/onesort/onesort/internal/scan"
)

// mostPieces bounds the forms and builders that one split of tiny files keeps alive.
const mostPieces = 128

// A split is a stretch of one file, or several small files. Once it is cut, it is whole rows.
type split struct {
	number int
	pieces []piece

	// text is the pieces one after another. Until the split is cut, it is preceded
	// by room for an unfinished row, and after that by scan.LookBehind bytes.
	text  []byte
	above []byte // the end of the text before the first piece

	unloaded bool // the only piece is yet to be read, from offset
	offset   int64
	borrowed bool // text is the cutter's, so the turn to cut is kept

	// err is what stopped the reading. It counts only if no row before it is bad.
	err error
}

// A piece is one file's share of a split.
type piece struct {
	file *file
	size int
	last bool // of its file
}

// claim gives sp the next bytes of the input. The caller holds the source's lock.
func (s *Source) claim(sp *split) {
	sp.number, sp.err = s.splits, s.failure
	s.splits++
	for room := s.config.SplitSize; room > 0 && len(sp.pieces) < mostPieces && sp.err == nil && s.hasMore(); {
		if s.current == nil {
			if sp.err = s.openNext(); sp.err != nil {
				break
			}
		}
		f, at := s.current, len(sp.text)
		p := piece{file: f, size: room}
		if len(sp.pieces) == 0 && f.section != nil && f.window == nil && f.end-f.offset > int64(room) {
			sp.unloaded, sp.offset = true, f.offset
			f.offset += int64(room)
			f.users.Add(1)
		} else {
			p.size, sp.err = f.read(sp.text[at : at+room])
		}
		f.claimed += int64(p.size)
		if p.last = f.drained() && sp.err == nil; p.last {
			sp.err = s.closeCurrent()
			p.last = sp.err == nil
		} else {
			s.countStored(f)
		}
		sp.text, sp.pieces = sp.text[:at+p.size], append(sp.pieces, p)
		room -= p.size + len(f.form.Header)
	}
	s.ended = sp.err != nil || !s.hasMore()
}

func (s *Source) hasMore() bool { return s.current != nil || s.next < s.count }

// A cutter carries the unfinished row from each split to the next.
type cutter struct {
	longestRow int

	carry   []byte // scan.LookBehind bytes, and then that row
	spare   []byte // takes turns with carry when a long row is lent
	retryAt int    // the length that a long row must reach before its end is looked for again
	above   []byte // the end of the current file's text before carry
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
	if first.file.above != nil {
		c.above, first.file.above = first.file.above, nil
	}
	sp.above = append(sp.above[:0], c.above...)

	c.carry = c.grow(c.carry, scan.LookBehind-len(c.carry))[:max(len(c.carry), scan.LookBehind)]
	first.size += len(c.carry) - scan.LookBehind
	long := len(c.carry) > room
	if long {
		c.carry = append(c.grow(c.carry, len(sp.text)-room), sp.text[room:]...)
		sp.text = c.carry
	} else {
		sp.text = sp.text[room-len(c.carry):]
		copy(sp.text, c.carry)
	}

	text := sp.text[len(sp.text)-last.size:]
	last.size = c.wholeRows(text, last, long && first == last)
	if long && first == last && last.size == 0 {
		sp.text = nil
		return
	}
	if first != last || last.last {
		c.above = c.above[:0]
	}
	if last.file.above != nil {
		c.above, last.file.above = last.file.above, nil
	}
	if !last.last {
		c.above = keepEnd(c.above, text[:last.size], rows.ContextBytes)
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
	need := len(buffer) + max(n, 0) + scan.Slack
	if need+need/2 <= cap(buffer) || need <= cap(buffer) && need > c.longestRow {
		return buffer
	}
	size := 4 * need
	if size > c.longestRow/2 && need > 64<<10 {
		size = 2*c.longestRow + need
	}
	defer mem.Release(buffer)
	return append(make([]byte, 0, size), buffer...)
}

// keepEnd returns the last n bytes of kept and text together, in kept's memory.
func keepEnd(kept, text []byte, n int) []byte {
	text = text[max(len(text)-n, 0):]
	return append(slices.Delete(kept, 0, max(len(kept)+len(text)-n, 0)), text...)
}
