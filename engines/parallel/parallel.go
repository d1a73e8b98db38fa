// Package parallel is the fastest engine for input that fits in memory.
//
// It is a sample sort. As everything fits, a record can go straight to the part
// of memory that holds its range of keys, and is then sorted only once:
//
//  1. The keys of the first split give the splitters of about a thousand buckets.
//  2. Each worker parses splits and appends their records to the buckets, unsorted.
//  3. If the first split was not typical, some buckets are now too large. They are
//     distributed again, by splitters that are sampled from all of their records.
//  4. Each worker takes the next bucket into its cache, sorts it and writes it.
//
// A very common key has a bucket to itself. That needs no sorting, and is written
// in many blocks, so it leaves no worker idle.
//
// Two kinds of input are better served by sorting each split at once and merging
// the runs, as package external does: input whose keys rise or fall, and input
// of which a limit or a combiner drops much. The first split decides, together
// with [engines.Options.Sample] if there is one.
package parallel

import (
	"context"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/buckets"
	"github.com/onesort/onesort/internal/runs"
)

// Engine is the parallel sample sort. It fails with [engines.ErrMemory] if the
// input does not fit, and does so before it writes anything.
type Engine struct{}

// Name returns "parallel".
func (Engine) Name() string { return "parallel" }

// Estimate implements [engines.Engine].
func (Engine) Estimate(size engines.Size, opts engines.Options) engines.Estimate {
	if opts.Limit > 0 || hasTrend(size.Sample) {
		return engines.Estimate{Memory: runs.Estimate(size, opts)}
	}
	return engines.Estimate{Memory: buckets.Estimate(size, opts)}
}

// Sort implements [engines.Engine].
func (Engine) Sort(ctx context.Context, src engines.Source, dst engines.Sink, opts engines.Options) error {
	in := newInput(src, opts)
	defer in.sampleSort.Close()
	defer in.mergeSort.Close()

	in.mergeSort.KeepInMemory()
	var sorted runs.List
	if err := in.mergeSort.Collect(ctx, in, &sorted, nil); err != nil {
		return err
	}
	if in.set == nil {
		return in.mergeSort.Merge(ctx, sorted.Runs, in.mergeSort.Workers(), dst)
	}
	return in.finish(ctx, in.set, dst)
}
