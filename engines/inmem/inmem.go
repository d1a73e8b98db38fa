// Package inmem is the simple engine: one goroutine, everything in memory.
//
// It sorts each split as it is read. It then runs a three-way quicksort over
// the sorted pieces, which splits them by binary search and moves no record,
// until a range of keys is small enough to be sorted in cache and written.
package inmem

import (
	"context"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/runs"
)

// Engine is the in-memory engine. It fails with [engines.ErrMemory] if the
// input does not fit.
type Engine struct{}

// Name returns "inmem".
func (Engine) Name() string { return "inmem" }

// Estimate implements [engines.Engine].
func (Engine) Estimate(size engines.Size, opts engines.Options) engines.Estimate {
	opts = oneWorker(opts)
	memory := runs.Estimate(size, opts)
	return engines.Estimate{Memory: memory + memory/(listShare-1)}
}

// Sort implements [engines.Engine].
func (Engine) Sort(ctx context.Context, src engines.Source, dst engines.Sink, opts engines.Options) error {
	ms := runs.NewMergeSort(oneWorker(opts))
	defer ms.Close()
	ms.KeepInMemory()
	var sorted runs.List
	if err := ms.Collect(ctx, src, &sorted, nil); err != nil {
		return err
	}
	return ms.RunWorkers(ctx, 1, func(ctx context.Context, w *runs.Worker) error {
		number := 0
		for block := range ms.Blocks(ms.Pieces(sorted.Runs)) {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := dst.Write(ctx, number, w.Sort(block)); err != nil {
				return err
			}
			number++
		}
		return ctx.Err()
	})
}

// listShare is the fraction of memory that is left to the quicksort's lists.
const listShare = 16

func oneWorker(opts engines.Options) engines.Options {
	opts.Workers = 1
	opts.Memory -= opts.Memory / listShare
	return opts
}
