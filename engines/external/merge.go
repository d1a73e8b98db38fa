package external

import (
	"context"
	"slices"

	"github.com/onesort/onesort/engines"
)

// drain merges all runs into dst.
func (s *sorter) drain(ctx context.Context, dst engines.Sink) error {
	room := s.plan.room - s.held.Memory - s.buffer.Memory
	inMemory := append(s.held.Take().Runs, s.buffer.Take().Runs...)
	if n, _ := s.plan.fanIn(s.onDisk, room); n < len(s.onDisk) {
		if len(inMemory) > 0 {
			s.ms.Counters().Spills.Add(1)
			if err := s.store(ctx, inMemory); err != nil {
				return err
			}
		}
		inMemory, room = nil, s.plan.room
		if err := s.mergeUntilFew(ctx); err != nil {
			return err
		}
	}
	workers := s.ms.Workers()
	if len(s.onDisk) > 0 {
		s.ms.Counters().MergePasses.Add(1)
		_, most := s.plan.fanIn(s.onDisk, room)
		workers = int(min(int64(workers), most))
	}
	return s.ms.Merge(ctx, append(s.onDisk, inMemory...), workers, dst)
}

// mergeUntilFew merges runs on disk until one merge can take all that are left.
// It sweeps from first to last, as only neighbours can be merged stably, and
// rewrites no more runs than it must.
func (s *sorter) mergeUntilFew(ctx context.Context) error {
	for at := 0; ; at++ {
		last, _ := s.plan.fanIn(s.onDisk, s.plan.room)
		excess := len(s.onDisk) - max(last, 1)
		if excess <= 0 {
			return nil
		}
		if at+1 >= len(s.onDisk) {
			at = 0
		}
		n, workers := s.plan.fanIn(s.onDisk[at:], s.plan.room)
		n = min(max(n, 2), excess+1)
		s.ms.Counters().MergePasses.Add(1)
		merged, err := s.ms.MergeToFile(ctx, s.onDisk[at:at+n], int(min(int64(s.ms.Workers()), workers)), s.file)
		if err != nil {
			return err
		}
		s.onDisk = slices.Replace(s.onDisk, at, at+n, merged)
	}
}
