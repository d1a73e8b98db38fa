package reduce

import (
	"cmp"
	"context"
	"iter"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

// An openGroup reduces a key whose values may span any number of blocks. Reduce
// runs as a coroutine that pauses when it has seen all values so far, so they
// are never all in memory.
type openGroup struct {
	sink *Sink
	ctx  context.Context // of the call that is running the coroutine

	key     engines.Record
	pending engines.Batch // values that Reduce has yet to see
	results engines.Batch // its Data starts with the key, which all of them share

	resume             func() (struct{}, bool)
	stop               func() // nil if no group is open
	sendErr, reduceErr error
}

// add takes the next values of one key, first finishing any other key.
func (o *openGroup) add(ctx context.Context, s *Sink, records engines.Batch) error {
	first := records.Record(0)
	if (engines.Order{KeyType: records.KeyType}).Compare(first, o.key) != 0 {
		if err := o.finish(ctx); err != nil {
			return err
		}
	}
	if o.stop == nil {
		o.results.Reset(records.KeyType)
		o.results.Data = append(mem.Resize(o.results.Data, len(first.Text)+len(first.Value)+mem.Overrun)[:0], first.Text...)
		o.key = engines.Record{Int: first.Int, Text: o.results.Data[:len(first.Text):len(first.Text)]}
		o.resume, o.stop = iter.Pull(o.reduce)
	}
	o.sink, o.ctx, o.pending = s, ctx, records
	o.resume()
	o.pending = engines.Batch{}
	return o.sendErr
}

func (o *openGroup) reduce(pause func(struct{}) bool) {
	values := func(yield func([]byte) bool) {
		for more := true; more && o.sendErr == nil; more = pause(struct{}{}) {
			for _, value := range o.pending.Values {
				if !yield(o.pending.Bytes(value)) {
					return
				}
			}
		}
	}
	o.reduceErr = o.sink.withKey(o.sink.Reducer.Reduce(o.key, values, o.emit), o.key)
}

func (o *openGroup) emit(value []byte) {
	results := &o.results
	if results.KeyType == engines.Text {
		results.Texts = append(results.Texts, engines.Span{End: uint32(len(o.key.Text))})
	} else {
		results.Ints = append(results.Ints, o.key.Int)
	}
	results.Values = append(results.Values, results.Store(value))
	if o.sink.full(results, len(results.Data)-len(o.key.Text)) {
		o.flush()
	}
}

func (o *openGroup) flush() {
	if o.sendErr == nil {
		o.sendErr = o.sink.send(o.ctx, &o.results)
	}
	o.results.Reset(o.results.KeyType)
	o.results.Data = o.results.Data[:len(o.key.Text)]
}

// finish lets Reduce see the end of the open key's values, and sends its results.
func (o *openGroup) finish(ctx context.Context) error {
	if o.stop == nil {
		return nil
	}
	o.ctx = ctx
	o.stop()
	o.stop = nil
	o.flush()
	return cmp.Or(o.sendErr, o.reduceErr)
}

// abort ends the coroutine, and drops what it makes of its partial values.
func (o *openGroup) abort() {
	o.sendErr = context.Canceled
	_ = o.finish(o.ctx)
}
