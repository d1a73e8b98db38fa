package job

import (
	"cmp"
	"iter"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

// reduceInner reduces into c the keys of b from the one at from, but not the
// last, and returns where that starts.
func (r *Reducer) reduceInner(c *chunk, b *engines.Batch, from int) (last int, err error) {
	g := &group{batch: b, to: from}
	reduceGroup := r.groupReducer(g, func(value []byte) { c.gather(b, g.from, value) })
	for err == nil && c.err == nil && g.next() && g.to < b.Len() {
		err = reduceGroup()
	}
	c.addGathered()
	return g.from, err
}

// groupReducer returns a function that reduces the values that g is at.
func (r *Reducer) groupReducer(g *group, emit func([]byte)) func() error {
	values := iter.Seq[[]byte](g.values)
	reduce := func() error { return r.Reduce(g.key(), values, emit) }
	fold := r.fold()
	if fold == nil {
		return reduce
	}
	scratch := make([]byte, 0, maxIntSize)
	return func() error {
		value, err := fold(scratch, g)
		if err != nil {
			return err
		}
		if r == Sum && len(value) > safeIntSize {
			return reduce() // which knows a sum that is too large
		}
		emit(value)
		return nil
	}
}

// An openGroup reduces a key whose values may span any number of blocks. Reduce
// runs as a coroutine that pauses when it has seen all values so far, so they
// are never all in memory.
type openGroup struct {
	reducer *Reducer
	order   engines.Order
	rows    chunk // only used in turn

	key     engines.Record
	pending engines.Batch
	resume  func() (struct{}, bool)
	stop    func() // nil if no group is open
	err     error
}

// add takes the next values of one key, first finishing any other key.
func (o *openGroup) add(records engines.Batch) error {
	key := records.Record(0)
	if o.order.Compare(key, o.key) != 0 {
		if err := o.finish(); err != nil {
			return err
		}
	}
	if o.stop == nil {
		o.key = engines.Record{Int: key.Int, Text: append(mem.Resize(o.key.Text, len(key.Text))[:0], key.Text...)}
		o.resume, o.stop = iter.Pull(o.reduce)
	}
	o.pending = records
	o.resume()
	o.pending = engines.Batch{}
	return o.rows.err
}

func (o *openGroup) reduce(pause func(struct{}) bool) {
	values := func(yield func([]byte) bool) {
		for more := true; more && o.rows.err == nil; more = pause(struct{}{}) {
			for _, value := range o.pending.Values {
				if !yield(o.pending.Bytes(value)) {
					return
				}
			}
		}
	}
	o.err = o.reducer.Reduce(o.key, values, func(value []byte) {
		o.rows.addRow(engines.Record{Int: o.key.Int, Text: o.key.Text, Value: value})
	})
}

// finish lets Reduce see the end of the open key's values, and writes its rows.
func (o *openGroup) finish() error {
	if o.stop == nil {
		return nil
	}
	o.stop()
	o.stop = nil
	o.rows.flush()
	return cmp.Or(o.rows.err, o.err)
}

// abort ends the coroutine, and drops what it makes of its partial values.
func (o *openGroup) abort() {
	o.rows.err = errLimitReached
	_ = o.finish()
}
