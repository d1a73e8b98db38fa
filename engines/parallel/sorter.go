package parallel

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/buckets"
)

// A sorter is a sample sort and its workers.
type sorter struct {
	sampleSort *buckets.SampleSort

	mu      sync.Mutex
	workers []*buckets.Worker
}

func (s *sorter) newWorker() *buckets.Worker {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.sampleSort.NewWorker()
	s.workers = append(s.workers, w)
	return w
}

// finish sorts the buckets of set, and writes them.
func (s *sorter) finish(ctx context.Context, set *buckets.Set, dst engines.Sink) (err error) {
	blocks := set.Blocks()
	for slices.ContainsFunc(blocks, buckets.Block.TooLarge) {
		if blocks, err = s.distributeAgain(ctx, blocks); err != nil {
			return err
		}
	}
	return s.each(ctx, blocks, func(ctx context.Context, w *buckets.Worker, i int) error {
		return dst.Write(ctx, i, w.Sort(blocks[i]))
	})
}

// distributeAgain replaces each block that is too large by smaller ones. Their
// records are shared out as one list of splits, so the workers are as busy with one
// huge block as with many.
func (s *sorter) distributeAgain(ctx context.Context, blocks []buckets.Block) (finer []buckets.Block, err error) {
	var splits []buckets.Block
	var targets []func() *buckets.Set // of each split
	sets := map[int]func() *buckets.Set{}
	for i, block := range blocks {
		if block.TooLarge() {
			sets[i] = sync.OnceValue(block.NewSet)
			for _, split := range block.Cut() {
				splits, targets = append(splits, split), append(targets, sets[i])
			}
		}
	}
	err = s.each(ctx, splits, func(_ context.Context, w *buckets.Worker, i int) error {
		set := targets[i]() // samples the block, so it must come before any reading
		return w.Add(set, i, w.Read(splits[i]))
	})
	if err != nil {
		return nil, err
	}
	for i, block := range blocks {
		if set, ok := sets[i]; ok {
			finer = append(finer, set().Blocks()...)
		} else {
			finer = append(finer, block)
		}
	}
	return finer, nil
}

// each has the workers call f for every block, each taking the next in order.
func (s *sorter) each(ctx context.Context, blocks []buckets.Block, f func(context.Context, *buckets.Worker, int) error) error {
	n, err := s.sampleSort.WorkersFor(blocks)
	if err != nil {
		return err
	}
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for _, w := range s.workers[:n] {
		group.Go(func() error {
			for i := int(taken.Add(1) - 1); i < len(blocks) && ctx.Err() == nil; i = int(taken.Add(1) - 1) {
				if err := f(ctx, w, i); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}
