package external

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/runs"
	"github.com/onesort/onesort/internal/tempfile"
)

// fill reads all of src into the buffer, and spills that in the background as
// often as it must. One spill runs at a time.
func (s *sorter) fill(ctx context.Context, src engines.Source) error {
	group, ctx := errgroup.WithContext(ctx)
	var spilling int64 // bytes of the buffer that the last spill may still hold
	spilled := make(chan error, 1)
	finishSpill := func() error {
		if spilling == 0 {
			return nil
		}
		spilling = 0
		return <-spilled
	}
	makeRoom := func(need int64) error {
		if s.buffer.Memory > 0 && s.buffer.Memory+need >= s.plan.spillAt {
			if err := finishSpill(); err != nil {
				return err
			}
			full := s.buffer.Take()
			spilling = full.Memory
			group.Go(func() error {
				err := s.spill(ctx, full)
				spilled <- err
				return err
			})
		}
		if spilling+s.buffer.Memory+need > s.plan.buffer {
			return finishSpill()
		}
		return nil
	}
	group.Go(func() error { return s.ms.Collect(ctx, src, &s.buffer, makeRoom) })
	return group.Wait()
}

// spill merges what the buffer held into one run. That goes to disk, unless
// some memory is set aside to hold it until there are several.
func (s *sorter) spill(ctx context.Context, full runs.List) error {
	s.ms.Counters().Spills.Add(1)
	if s.held.Memory+full.Memory > s.plan.hold {
		return s.store(ctx, append(s.held.Take().Runs, full.Runs...))
	}
	run, err := s.ms.MergeInMemory(ctx, full.Runs, s.ms.Workers())
	if err != nil {
		return err
	}
	if s.held.Add(run); s.held.Memory < s.plan.mergeAt {
		return nil
	}
	return s.store(ctx, s.held.Take().Runs)
}

// store merges runs in memory into a new last run on disk.
func (s *sorter) store(ctx context.Context, inMemory []*runs.Run) error {
	if s.file == nil {
		create := s.options.Create
		if create == nil {
			create = tempfile.Create
		}
		dir := cmp.Or(s.options.Dir, tempfile.DefaultDir())
		temp, err := create(dir)
		if err != nil {
			return err
		}
		if s.file, err = s.ms.NewFile(temp, dir); err != nil {
			return err
		}
	}
	run, err := s.ms.MergeToFile(ctx, inMemory, s.ms.Workers(), s.file)
	s.onDisk = append(s.onDisk, run)
	return err
}
