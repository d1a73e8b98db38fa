// Package parallel is the fastest engine for input that fits in memory.
//
// Workers parse splits and sort each into a run. The output is then cut by
// rank into partitions of about equal size, so that one hot key cannot idle a
// worker, and each worker merges and formats one partition after another.
package parallel

import (
	"context"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/runs"
)

// Engine is the parallel partitioned merge. It fails with [engines.ErrMemory]
// if the input does not fit.
type Engine struct{}

// Name returns "parallel".
func (Engine) Name() string { return "parallel" }

// Estimate implements [engines.Engine].
func (Engine) Estimate(size engines.Size, opts engines.Options) engines.Estimate {
	return engines.Estimate{Memory: runs.Estimate(size, opts)}
}

// Sort implements [engines.Engine].
func (Engine) Sort(ctx context.Context, src engines.Source, dst engines.Sink, opts engines.Options) error {
	ms := runs.NewMergeSort(opts)
	defer ms.Close()
	ms.KeepInMemory()
	var sorted runs.List
	if err := ms.Collect(ctx, src, &sorted, nil); err != nil {
		return err
	}
	return ms.Merge(ctx, sorted.Runs, ms.Workers(), dst)
}
