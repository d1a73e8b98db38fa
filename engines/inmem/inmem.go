// Package inmem is the engine that spends the least CPU time: one goroutine, with
// everything in memory. It suits one core, small inputs, and many jobs at once.
//
// Records first go to a buffer that fits in cache. If they all fit there, or a
// limit or a combiner keeps making room, one radix sort of the buffer is the
// whole job. Otherwise they are distributed into buckets by key, and each bucket
// is sorted in turn. A bucket that is too large for the cache is sorted by the
// same method, recursively, as in a quicksort with a thousand pivots.
package inmem

import (
	"cmp"
	"context"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/buckets"
)

// Engine is the sequential engine. It fails with [engines.ErrMemory] if the
// input does not fit.
type Engine struct{}

// Name returns "inmem".
func (Engine) Name() string { return "inmem" }

// Estimate implements [engines.Engine].
func (Engine) Estimate(size engines.Size, opts engines.Options) engines.Estimate {
	opts.Workers = 1
	if room := newBuffer(opts).room; opts.Limit > 0 && opts.Limit < size.Records &&
		opts.Limit < int64(room/2)/(recordCost+size.Bytes/size.Records) {
		return engines.Estimate{Memory: 3 * int64(room)}
	}
	return engines.Estimate{Memory: buckets.Estimate(size, opts)}
}

// Sort implements [engines.Engine].
func (Engine) Sort(ctx context.Context, src engines.Source, dst engines.Sink, opts engines.Options) error {
	opts.Workers = 1
	s := sorter{sampleSort: buckets.NewSampleSort(opts), dst: dst}
	defer s.sampleSort.Close()
	s.worker = s.sampleSort.NewWorker()

	buffer := newBuffer(opts)
	var set *buckets.Set
	err := src.Each(ctx, func(split int, b *engines.Batch) error {
		if set == nil {
			n, err := buffer.add(b)
			if n == b.Len() || err != nil {
				return err
			}
			set = s.sampleSort.NewSet(b)
			if err := s.worker.Add(set, split, &buffer.records); err != nil {
				return err
			}
			b, buffer = new(b.Slice(n, b.Len())), nil
		}
		return s.worker.Add(set, split, b)
	})
	if err != nil {
		return err
	}
	if set != nil {
		return s.sort(ctx, set)
	}
	if err := buffer.shrink(); err != nil {
		return err
	}
	return s.write(ctx, buffer.sorted())
}

type sorter struct {
	sampleSort *buckets.SampleSort
	worker     *buckets.Worker
	dst        engines.Sink
	written    int // blocks
}

// sort writes the records of set in order.
func (s *sorter) sort(ctx context.Context, set *buckets.Set) error {
	for _, block := range set.Blocks() {
		if err := s.sortBlock(ctx, block); err != nil {
			return err
		}
	}
	return nil
}

func (s *sorter) sortBlock(ctx context.Context, block buckets.Block) error {
	if !block.TooLarge() {
		if _, err := s.sampleSort.WorkersFor([]buckets.Block{block}); err != nil {
			return err
		}
		return s.write(ctx, s.worker.Sort(block))
	}
	finer, splits := block.NewSet(), block.Cut()
	if _, err := s.sampleSort.WorkersFor(splits); err != nil {
		return err
	}
	for i, split := range splits {
		if err := cmp.Or(s.worker.Add(finer, i, s.worker.Read(split)), ctx.Err()); err != nil {
			return err
		}
	}
	return s.sort(ctx, finer)
}

func (s *sorter) write(ctx context.Context, b *engines.Batch) error {
	s.written++
	return cmp.Or(s.dst.Write(ctx, s.written-1, b), ctx.Err())
}
