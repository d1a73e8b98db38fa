package job

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/engines/external"
	"github.com/onesort/onesort/internal/audit"
	"github.com/onesort/onesort/internal/turn"
)

// Sort yields records in opts.Order, those with equal keys in the order in which
// they came. It takes any number of records: what does not fit in opts.Memory,
// which means what [Job.Memory] does, goes to a temporary file.
//
// It copies each record, so records may reuse its buffers, and the records that
// it yields are the caller's to keep. If opts.Limit is positive, it yields no
// more than that. An error is the last thing that it yields. Once the loop over
// it ends, for any reason, no goroutine or file is left.
func Sort(ctx context.Context, records iter.Seq[engines.Record], opts engines.Options) iter.Seq2[engines.Record, error] {
	return func(yield func(engines.Record, error) bool) {
		b := Job{Memory: opts.Memory, Workers: opts.Workers}.newBudget(-1, false)
		opts := opts
		// The records that are yielded become garbage, and by default the
		// collector lets the heap grow to twice what is in use.
		opts.Memory, opts.Workers = b.engine/2, b.workers

		ctx, cancel := context.WithCancel(ctx)
		s := stream{in: make(chan numberedBatch), spent: make(chan *engines.Batch, b.workers+1), out: make(chan engines.Batch)}
		checked := &audit.Sink{Next: &s, Order: opts.Order}
		var engine sync.WaitGroup
		var engineErr error
		engine.Go(func() {
			defer close(s.out)
			defer cancel()
			engineErr = external.Engine{}.Sort(ctx, &s, checked, opts)
		})
		defer engine.Wait()
		defer cancel()

		given, err := s.feed(ctx, records, opts.KeyType, b)
		if errors.Is(err, errLongRecord) {
			yield(engines.Record{}, err)
			return
		}
		var yielded int64
		for block := range s.out {
			for r := range block.Records() {
				if yielded++; !yield(r, nil) || yielded == opts.Limit {
					return
				}
			}
		}
		least := given
		if opts.Combine != nil {
			least = min(given, 1)
		}
		if err := checked.Check(engineErr, nil, least, given); err != nil {
			yield(engines.Record{}, err)
		}
	}
}

var errLongRecord = errors.New("a record is longer than the limit: a sixteenth of the memory, and at most 16 MiB")

// A stream joins an engine to the caller's goroutine, on which both of the
// caller's loops run. It is the engine's source and its sink.
type stream struct {
	in    chan numberedBatch
	spent chan *engines.Batch // batches to fill again
	out   chan engines.Batch
	queue turn.Queue
}

type numberedBatch struct {
	split int
	*engines.Batch
}

// feed hands all records to the engine, and counts them.
func (s *stream) feed(ctx context.Context, records iter.Seq[engines.Record], keyType engines.KeyType, b budget) (n int64, err error) {
	next := numberedBatch{0, &engines.Batch{KeyType: keyType}}
	send := func() error {
		select {
		case s.in <- next:
		case <-ctx.Done():
			return ctx.Err()
		}
		select {
		case next.Batch = <-s.spent:
		default:
			next.Batch = new(engines.Batch)
		}
		next.Reset(keyType)
		next.split++
		return nil
	}
	for r := range records {
		if int64(len(r.Text)+len(r.Value)) > min(b.total/16, maxRow) {
			return n, errLongRecord
		}
		next.Append(r)
		if n++; int64(len(next.Data)+8*next.Len()) >= b.splitSize {
			if err := send(); err != nil {
				return n, err
			}
		}
	}
	if err = send(); err == nil {
		close(s.in)
	}
	return n, err
}

// Each implements [engines.Source].
func (s *stream) Each(ctx context.Context, f func(split int, b *engines.Batch) error) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case next, more := <-s.in:
			if !more {
				return nil
			}
			if err := f(next.split, next.Batch); err != nil {
				return err
			}
			s.spent <- next.Batch
		}
	}
}

// Write implements [engines.Sink].
func (s *stream) Write(ctx context.Context, block int, b *engines.Batch) error {
	size := 0
	for r := range b.Records() {
		size += len(r.Text) + len(r.Value)
	}
	own := engines.Batch{KeyType: b.KeyType, Ints: slices.Clone(b.Ints), Data: make([]byte, 0, size)}
	own.Texts, own.Values = storeAll(&own, b, b.Texts), storeAll(&own, b, b.Values)
	return s.queue.Run(ctx, block, func() error {
		select {
		case s.out <- own:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

func storeAll(dst, src *engines.Batch, spans []engines.Span) []engines.Span {
	stored := make([]engines.Span, len(spans))
	for i, span := range spans {
		stored[i] = dst.Store(src.Bytes(span))
	}
	return stored
}
