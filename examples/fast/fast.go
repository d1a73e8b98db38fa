// Package fast is an engine that shows the fast way to use the interface: it
// reads and writes on every worker, and allocates nothing for a single record.
//
// It sorts each split into a run, samples the runs to cut the output into blocks,
// and then gathers and sorts each block. Every step fits in the processor's cache.
package fast

import (
	"cmp"
	"context"
	"math/rand/v2"
	"runtime"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/onesort/onesort/engines"
)

// Engine is a parallel sort by regular sampling, in memory.
type Engine struct{}

func (Engine) Name() string { return "fast" }

func (Engine) Estimate(size engines.Size, _ engines.Options) engines.Estimate {
	return engines.Estimate{Memory: size.Bytes + 20*size.Records}
}

func (Engine) Sort(ctx context.Context, src engines.Source, dst engines.Sink, opts engines.Options) error {
	var mu sync.Mutex
	var runs []run
	err := onWorkers(ctx, opts, func(ctx context.Context, s *sorter) error {
		return src.Each(ctx, func(split int, b *engines.Batch) error {
			r := run{split, compact(s.sort(b))} // a copy, as the batch is only lent
			mu.Lock()
			defer mu.Unlock()
			runs = append(runs, r)
			return nil
		})
	})
	if err != nil {
		return err
	}
	slices.SortFunc(runs, func(a, b run) int { return a.split - b.split })
	cuts := chooseCuts(opts.Order, runs)

	// One counter hands out the blocks, so each worker's numbers rise.
	var taken atomic.Int64
	return onWorkers(ctx, opts, func(ctx context.Context, s *sorter) error {
		var b engines.Batch
		for block := int(taken.Add(1) - 1); block <= len(cuts); block = int(taken.Add(1) - 1) {
			b.Reset(opts.KeyType)
			for _, r := range runs { // in input order, which keeps ties in order
				for i, end := r.find(opts.Order, cuts, block-1), r.find(opts.Order, cuts, block); i < end; i++ {
					b.Append(r.Record(i))
				}
			}
			if err := cmp.Or(ctx.Err(), dst.Write(ctx, block, s.sort(&b))); err != nil {
				return err
			}
		}
		return nil
	})
}

// onWorkers runs work on each worker, with scratch memory of its own.
func onWorkers(ctx context.Context, opts engines.Options, work func(context.Context, *sorter) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for range cmp.Or(opts.Workers, runtime.GOMAXPROCS(0)) {
		group.Go(func() error { return work(ctx, &sorter{order: opts.Order}) })
	}
	return group.Wait()
}

// A run is the sorted records of one split.
type run struct {
	split int
	*engines.Batch
}

// compact copies b's records, so that neighbours in order are neighbours in memory.
func compact(b *engines.Batch) *engines.Batch {
	size := 0
	for _, s := range slices.Concat(b.Texts, b.Values) {
		size += s.Len()
	}
	c := &engines.Batch{KeyType: b.KeyType, Data: make([]byte, 0, size)}
	c.Ints, c.Texts, c.Values = slices.Clone(b.Ints), slices.Clone(b.Texts), slices.Clone(b.Values)
	for _, column := range [][]engines.Span{c.Texts, c.Values} {
		for i, s := range column {
			column[i] = c.Store(b.Bytes(s))
		}
	}
	return c
}

// A cut is where a block starts. It has a split's number as well as a key, so
// that the records of one very common key can go to several blocks.
type cut struct {
	key   engines.Record
	split int
}

func (c cut) compare(order engines.Order, other cut) int {
	return cmp.Or(order.Compare(c.key, other.key), c.split-other.split)
}

// chooseCuts makes blocks of about the size of a split.
func chooseCuts(order engines.Order, runs []run) (cuts []cut) {
	const samplesPerRun = 32
	var samples []cut
	for _, r := range runs {
		step := r.Len()/samplesPerRun + 1
		for i := rand.IntN(step); i < r.Len(); i += step {
			samples = append(samples, cut{r.Record(i), r.split})
		}
	}
	slices.SortFunc(samples, func(a, b cut) int { return a.compare(order, b) })
	for i := samplesPerRun; i < len(samples); i += samplesPerRun {
		cuts = append(cuts, samples[i])
	}
	return cuts
}

// find returns how many records of r come before cut n.
func (r run) find(order engines.Order, cuts []cut, n int) int {
	return sort.Search(r.Len(), func(i int) bool {
		return n < 0 || n < len(cuts) && cuts[n].compare(order, cut{r.Record(i), r.split}) <= 0
	})
}
