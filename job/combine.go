package job

import (
	"iter"
	"sync/atomic"

	"github.com/onesort/onesort/engines"
)

// A combiner gives a reducer's Combine the form that engines take.
type combiner struct {
	reducer *Reducer
	in, out atomic.Int64
}

func (c *combiner) combine(dst, sorted *engines.Batch) (err error) {
	before := dst.Len()
	g := &group{batch: sorted}
	combineGroup := c.reducer.groupCombiner(g)
	for g.next() {
		r := sorted.Record(g.from)
		if g.to-g.from > 1 {
			if r.Value, err = combineGroup(); err != nil {
				return err
			}
		}
		dst.Append(r)
	}
	c.in.Add(int64(sorted.Len()))
	c.out.Add(int64(dst.Len() - before))
	return nil
}

// groupCombiner returns a function that combines the values that g is at. Its
// result is valid until the next call.
func (r *Reducer) groupCombiner(g *group) func() ([]byte, error) {
	scratch := make([]byte, 0, maxIntSize)
	if fold := r.fold(); fold != nil {
		return func() ([]byte, error) { return fold(scratch, g) }
	}
	values := iter.Seq[[]byte](g.values)
	return func() (_ []byte, err error) {
		scratch, err = r.Combine(scratch[:0], g.key(), values)
		return scratch, err
	}
}
