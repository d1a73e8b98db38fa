package output

import (
	"io"
	"sort"

	"github.com/onesort/onesort/engines"
)

// A Target is a folder of parts, or a file or stream as one part.
type Target interface {
	Part(i int) (io.WriteCloser, error)
}

// A partWriter fills the parts of a target one after another.
type partWriter struct {
	target  Target
	header  func() []byte
	current io.WriteCloser
	opened  int
}

// moveTo makes part the current one. Any that it passes over stay empty.
func (w *partWriter) moveTo(part int) (err error) {
	for ; w.opened <= part; w.opened++ {
		if w.current != nil {
			if err := w.current.Close(); err != nil {
				return err
			}
		}
		if w.current, err = w.target.Part(w.opened); err != nil {
			return err
		}
		if w.opened == 0 {
			if _, err := w.current.Write(w.header()); err != nil {
				return err
			}
		}
	}
	return nil
}

// addRanged cuts rows into parts whose sizes differ by at most one row.
func (c *chunk) addRanged(first int64, rest engines.Batch) {
	total := c.Total()
	if c.Limit != nil {
		total = min(total, *c.Limit)
	}
	part := sort.Search(c.Parts-1, func(part int) bool { return rowsIn(part+1, c.Parts, total) > first })
	for ; part < c.Parts-1 && rest.Len() > 0; part++ {
		n := int(min(int64(rest.Len()), rowsIn(part+1, c.Parts, total)-first))
		c.addToPart(part, rest.Slice(0, n))
		rest, first = rest.Slice(n, rest.Len()), first+int64(n)
	}
	c.addToPart(part, rest)
}

// rowsIn returns how many of the total rows the first n of so many parts hold.
func rowsIn(n, parts int, total int64) int64 {
	return total/int64(parts)*int64(n) + min(total%int64(parts), int64(n))
}
