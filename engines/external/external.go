// Package external is the engine for input of any size, in fixed memory.
//
// It is a merge sort, so it needs to know nothing about the keys to come, and no
// order of the input slows it down. Workers sort each split into a run, which is
// packed tightly in a buffer. When that is nearly full, its runs are merged into
// one on disk in the background, while reading goes on in the rest. The last
// merge, of the runs on disk and what is still in the buffer, feeds the output.
//
// A run on disk takes only 64 KiB to read, so one merge usually takes them all.
// Where there are more than fit, earlier passes merge just enough of them. Input
// that fits never touches the disk.
package external

import (
	"context"
	"errors"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/runs"
)

// Engine is the external sort.
type Engine struct{}

// Name returns "external".
func (Engine) Name() string { return "external" }

// Estimate implements [engines.Engine].
func (Engine) Estimate(size engines.Size, opts engines.Options) engines.Estimate {
	ms := runs.NewMergeSort(opts)
	p, err := newPlan(ms, opts)
	packed := runs.PackedSize(size, opts)
	switch {
	case err != nil:
		return engines.Estimate{Memory: opts.Memory + 1, Temp: packed}
	case packed < p.spillAt:
		return engines.Estimate{Memory: runs.Estimate(size, opts)}
	}
	memory := min(packed, p.buffer+p.hold) + ms.SpillScratch()
	if opts.Memory > 0 {
		memory = min(memory, opts.Memory)
	}
	return engines.Estimate{Memory: memory, Temp: packed - packed%p.spillAt}
}

// Sort implements [engines.Engine].
func (Engine) Sort(ctx context.Context, src engines.Source, dst engines.Sink, opts engines.Options) (err error) {
	s := &sorter{ms: runs.NewMergeSort(opts), options: opts.Spill}
	defer s.ms.Close()
	if s.plan, err = newPlan(s.ms, opts); err != nil {
		return err
	}
	defer func() {
		if s.file != nil {
			err = errors.Join(err, s.file.Close())
		}
	}()
	if err := s.fill(ctx, src); err != nil {
		return err
	}
	return s.drain(ctx, dst)
}

// A sorter is the state of one sort. Its runs, in input order, are those on
// disk, those held, those being spilled and those in the buffer.
type sorter struct {
	ms      *runs.MergeSort
	plan    plan
	options engines.SpillOptions

	file   *runs.File // nil until the first spill
	onDisk []*runs.Run
	held   runs.List
	buffer runs.List
}
