package runs

import (
	"context"
	"slices"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/turn"
)

// Merge writes the records of runs, which are in input order, to dst.
func (ms *MergeSort) Merge(ctx context.Context, runs []*Run, workers int, dst engines.Sink) error {
	return ms.merge(ctx, ms.newPartitioner(runs, false), workers, func(ctx context.Context, w *Worker, b block) error {
		return dst.Write(ctx, b.number, b.sort(w))
	})
}

// MergeInMemory makes one run of several, and frees them as it goes.
func (ms *MergeSort) MergeInMemory(ctx context.Context, runs []*Run, workers int) (*Run, error) {
	merged := new(Run)
	var queue turn.Queue
	return merged, ms.merge(ctx, ms.newPartitioner(runs, false), workers, func(_ context.Context, w *Worker, b block) error {
		part, err := w.pack(b.sort(w))
		if err != nil {
			return err
		}
		return queue.Do(b.number, func() error {
			merged.extend(part)
			return nil
		})
	})
}

// A block is what a worker sorts and hands on at a time.
type block struct {
	number int
	pieces []Piece
	wanted int64 // records still within the limit
}

func (b block) sort(w *Worker) *engines.Batch { return firstRecords(w.Sort(b.pieces), b.wanted) }

type emitFunc func(context.Context, *Worker, block) error

// A merger is the state that the workers of one merge share.
type merger struct {
	partitioner *partitioner
	workers     int
	emit        emitFunc

	numbering turn.Queue // a partition is usually one block, but may be none or many
	blocks    int
	records   int64

	finishing turn.Queue // a frame is free once all partitions that use it are
}

func (ms *MergeSort) merge(ctx context.Context, c *partitioner, workers int, emit emitFunc) error {
	m := &merger{partitioner: c, workers: workers, emit: emit}
	return ms.RunWorkers(ctx, workers, m.work)
}

// work is the loop of each worker: cut a partition under the partitioner's lock,
// then trim, sort and emit it in parallel with the others.
func (m *merger) work(ctx context.Context, w *Worker) error {
	ms := w.ms
	var s partition
	var pieces []Piece
	for ctx.Err() == nil {
		if more, err := m.partitioner.cut(&s); !more {
			return err
		}
		pieces = ms.trim(pieces[:0], &s)
		if err := m.emitPartition(ctx, w, s.number, pieces); err != nil {
			return err
		}
		// Frames wait for the slowest worker, so the others may not run far ahead.
		if err := m.finishing.Await(ctx, s.number-2*m.workers+1); err != nil {
			return err
		}
		done := s.done
		if err := m.finishing.Do(s.number, func() error {
			for _, f := range done {
				ms.pool.put(f)
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// emitPartition divides a partition into blocks, takes their numbers in turn, and
// emits those that are within the limit.
func (m *merger) emitPartition(ctx context.Context, w *Worker, partition int, pieces []Piece) error {
	blocks := slices.Collect(w.ms.Blocks(pieces))
	records, _ := total(pieces)
	var first int
	var wanted int64
	if err := m.numbering.Run(ctx, partition, func() error {
		first, wanted = m.blocks, w.ms.limit()-m.records
		m.blocks += len(blocks)
		m.records += int64(records)
		return nil
	}); err != nil {
		return err
	}
	for i := 0; i < len(blocks) && wanted > 0 && ctx.Err() == nil; i++ {
		if err := m.emit(ctx, w, block{first + i, blocks[i], wanted}); err != nil {
			return err
		}
		records, _ := total(blocks[i])
		wanted -= int64(records)
	}
	return ctx.Err()
}
