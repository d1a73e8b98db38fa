package runs

import (
	"context"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/radix"
	"github.com/onesort/onesort/internal/turn"
)

// A List is runs in memory, in input order.
type List struct {
	Runs    []*Run
	Memory  int64
	records int64
}

// Add puts run at the end of l.
func (l *List) Add(run *Run) {
	l.Runs = append(l.Runs, run)
	l.Memory += run.memory
	l.records += run.records
}

// Take empties l and returns what it held.
func (l *List) Take() List {
	taken := *l
	*l = List{}
	return taken
}

// Collect has every worker read splits from src and sort them into runs, which
// it adds to list.
//
// If makeRoom is not nil, it is called after each addition, and before an
// unusually large one with the memory that this will take. It may take runs
// from list, and reading pauses while it waits. No two calls overlap.
func (ms *MergeSort) Collect(ctx context.Context, src engines.Source, list *List, makeRoom func(need int64) error) error {
	if makeRoom == nil {
		makeRoom = func(int64) error { return nil }
	}
	var queue turn.Queue
	return ms.RunWorkers(ctx, ms.Workers(), func(ctx context.Context, w *Worker) error {
		return src.Each(ctx, func(split int, b *engines.Batch) error {
			if err := ms.waitForRoom(ctx, &queue, split, b, makeRoom); err != nil {
				return err
			}
			made, err := w.sortSplit(ctx, b)
			if err != nil {
				return err
			}
			return queue.Do(split, func() error {
				for _, run := range made {
					list.Add(run)
				}
				if err := ms.dropBeyondLimit(ctx, list); err != nil {
					return err
				}
				return makeRoom(0)
			})
		})
	})
}

// Backlog returns the most memory in runs that are made but not yet listed.
func (ms *MergeSort) Backlog() int64 { return ms.opts.Memory / 8 }

// waitForRoom holds a split back until its runs will be within the backlog, or have
// had room made for them.
func (ms *MergeSort) waitForRoom(ctx context.Context, queue *turn.Queue, split int, b *engines.Batch, makeRoom func(int64) error) error {
	ahead := 2 * ms.Workers()
	size := int64(len(b.Data))
	if ms.opts.Memory == 0 || size <= ms.Backlog()/int64(ahead) {
		return queue.Await(ctx, split-ahead+1)
	}
	if err := queue.Await(ctx, split); err != nil {
		return err
	}
	return makeRoom(size)
}

// sortSplit makes one run of b, or several if b is too large to sort at once.
func (w *Worker) sortSplit(ctx context.Context, b *engines.Batch) (made []*Run, err error) {
	ms := w.ms
	if cutoff := ms.cutoff.Load(); cutoff != nil {
		radix.KeepBefore(b, ms.opts.Order, *cutoff)
	}
	for from := 0; from < b.Len() && ctx.Err() == nil; {
		part := b.Slice(from, from+ms.sortable(b, from))
		from += part.Len()
		run, err := w.pack(firstRecords(w.sorter.Sort(&part), ms.limit()))
		if err != nil {
			return nil, err
		}
		made = append(made, run)
	}
	return made, ctx.Err()
}

// sortable returns how many records of b, from the one at from, to sort at once.
func (ms *MergeSort) sortable(b *engines.Batch, from int) int {
	left := b.Len() - from
	most := min(ms.scratch/radix.RecordCost, radix.MaxRecords)
	n := left / ((left + most - 1) / most)
	if ms.opts.Combine == nil || len(b.Data) <= ms.scratch {
		return n
	}
	size := 0 // the combiner copies records, so their bytes must fit as well
	for i := range n {
		r := b.Record(from + i)
		if size += len(r.Text) + len(r.Value); size > ms.scratch {
			return max(i, 1)
		}
	}
	return n
}
