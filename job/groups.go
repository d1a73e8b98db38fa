package job

import (
	"bytes"
	"cmp"
	"iter"
	"sync/atomic"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

// groupEnd returns the index after the last record that has the key of record from.
func groupEnd(b *engines.Batch, from int) int {
	end := from + 1
	if b.KeyType == engines.Text {
		for key := b.Bytes(b.Texts[from]); end < len(b.Texts) && bytes.Equal(b.Bytes(b.Texts[end]), key); {
			end++
		}
	} else {
		// Gallop, then halve: most keys have one record, and most records few keys.
		key, step := b.Ints[from], 1
		for ; end+step <= len(b.Ints) && b.Ints[end+step-1] == key; step *= 2 {
			end += step
		}
		for step /= 2; step > 0; step /= 2 {
			if end+step <= len(b.Ints) && b.Ints[end+step-1] == key {
				end += step
			}
		}
	}
	return end
}

// countKeys returns the number of distinct keys in a sorted batch that is not empty.
func countKeys(b *engines.Batch) int64 {
	groups := int64(1)
	if b.KeyType == engines.Text {
		for i := 1; i < len(b.Texts); i++ {
			if !bytes.Equal(b.Bytes(b.Texts[i]), b.Bytes(b.Texts[i-1])) {
				groups++
			}
		}
	} else if b.Ints[0] != b.Ints[b.Len()-1] {
		for i := 1; i < len(b.Ints); i++ {
			if b.Ints[i] != b.Ints[i-1] {
				groups++
			}
		}
	}
	return groups
}

// A group is the records of one key in a sorted batch.
type group struct {
	batch    *engines.Batch
	from, to int
}

// next moves to the following key, and reports whether there is one.
func (g *group) next() bool {
	if g.from = g.to; g.from == g.batch.Len() {
		return false
	}
	g.to = groupEnd(g.batch, g.from)
	return true
}

func (g *group) key() engines.Record {
	key := g.batch.Record(g.from)
	key.Value = nil
	return key
}

func (g *group) values(yield func([]byte) bool) {
	for _, value := range g.batch.Values[g.from:g.to] {
		if !yield(g.batch.Bytes(value)) {
			return
		}
	}
}

// A combiner gives a reducer's Combine the form that engines take.
type combiner struct {
	reducer *Reducer
	in, out atomic.Int64
}

func (c *combiner) combine(dst, sorted *engines.Batch) (err error) {
	before := dst.Len()
	g := &group{batch: sorted}
	values := iter.Seq[[]byte](g.values)
	var combined []byte
	for g.next() {
		r := sorted.Record(g.from)
		if g.to-g.from > 1 {
			if combined, err = c.reducer.Combine(combined[:0], g.key(), values); err != nil {
				return err
			}
			r.Value = combined
		}
		dst.Append(r)
	}
	c.in.Add(int64(sorted.Len()))
	c.out.Add(int64(dst.Len() - before))
	return nil
}

// reduceInner reduces into c the keys of b from the one at from, but not the
// last, and returns where that starts.
func (r *Reducer) reduceInner(c *chunk, b *engines.Batch, from int) (last int, err error) {
	g := &group{batch: b, to: from}
	values := iter.Seq[[]byte](g.values)
	emit := func(value []byte) {
		row := g.key()
		row.Value = value
		c.addRow(row)
	}
	for err == nil && c.err == nil && g.next() && g.to < b.Len() {
		err = r.Reduce(g.key(), values, emit)
	}
	return g.from, err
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
