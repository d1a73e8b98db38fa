package runs

import (
	"context"
	"slices"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/turn"
)

// Merge writes the records of runs, which are in input order, to dst.
func (k *Kit) Merge(ctx context.Context, runs []*Run, workers int, dst engines.Sink) error {
	return k.merge(ctx, k.newCutter(runs, false), workers, func(ctx context.Context, _ *Worker, block int, b *engines.Batch) error {
		return dst.Write(ctx, block, b)
	})
}

// MergeInMemory makes one run of several, and frees them as it goes.
func (k *Kit) MergeInMemory(ctx context.Context, runs []*Run, workers int) (*Run, error) {
	merged := new(Run)
	return merged, k.mergeToRun(ctx, runs, workers, func(*Worker, *Run) {}, func(part *Run) error {
		merged.extend(part)
		return nil
	})
}

// mergeToRun packs each merged block, has its worker prepare it, and gives it
// to keep in output order.
func (k *Kit) mergeToRun(ctx context.Context, runs []*Run, workers int, prepare func(*Worker, *Run), keep func(*Run) error) error {
	var queue turn.Queue
	return k.merge(ctx, k.newCutter(runs, true), workers, func(ctx context.Context, w *Worker, block int, b *engines.Batch) error {
		part, err := w.pack(b)
		if err != nil {
			return err
		}
		prepare(w, part)
		if err := queue.Await(ctx, block-workers+1); err != nil {
			return err
		}
		return queue.Do(block, func() error { return keep(part) })
	})
}

// A merger is the state that the workers of one merge share.
type merger struct {
	cutter  *cutter
	workers int
	emit    func(ctx context.Context, w *Worker, block int, b *engines.Batch) error

	numbering turn.Queue // a stretch is usually one block, but may be none or many
	blocks    int
	records   int64

	finishing turn.Queue // a frame is free once all stretches that use it are
}

func (k *Kit) merge(ctx context.Context, c *cutter, workers int, emit func(context.Context, *Worker, int, *engines.Batch) error) error {
	m := &merger{cutter: c, workers: workers, emit: emit}
	return k.Together(ctx, workers, m.work)
}

func (m *merger) work(ctx context.Context, w *Worker) error {
	k := w.kit
	var s stretch
	var pieces []Piece
	for ctx.Err() == nil {
		if more, err := m.cutter.cut(&s); !more {
			return err
		}
		pieces = k.trim(pieces[:0], &s)
		if err := m.emitStretch(ctx, w, s.number, pieces); err != nil {
			return err
		}
		if err := m.finishing.Await(ctx, s.number-2*m.workers+1); err != nil {
			return err
		}
		done := s.done
		if err := m.finishing.Do(s.number, func() error {
			for _, f := range done {
				k.pool.put(f)
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (m *merger) emitStretch(ctx context.Context, w *Worker, stretch int, pieces []Piece) error {
	blocks := slices.Collect(w.kit.Blocks(pieces))
	records, _ := total(pieces)
	var first int
	var wanted int64
	if err := m.numbering.Run(ctx, stretch, func() error {
		first, wanted = m.blocks, w.kit.limit()-m.records
		m.blocks += len(blocks)
		m.records += int64(records)
		return nil
	}); err != nil {
		return err
	}
	for i, block := range blocks {
		if wanted <= 0 || ctx.Err() != nil {
			break
		}
		sorted := firstRecords(w.Sort(block), wanted)
		wanted -= int64(sorted.Len())
		if err := m.emit(ctx, w, first+i, sorted); err != nil {
			return err
		}
	}
	return ctx.Err()
}
