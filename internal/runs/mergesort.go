package runs

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/radix"
)

// A MergeSort is the memory and the workers of one sort.
type MergeSort struct {
	opts    engines.Options
	scratch int // bytes in which a worker sorts a split or a block
	pool    pool

	// cutoff, once set, is a key such that opts.Limit earlier records come
	// no later than it.
	cutoff atomic.Pointer[engines.Record]

	mu   sync.Mutex
	idle []*Worker
}

// NewMergeSort prepares a sort. It allocates nothing until there are records.
func NewMergeSort(opts engines.Options) *MergeSort {
	ms := &MergeSort{opts: opts}
	ms.opts.Workers, ms.scratch = radix.Budget(opts)
	ms.opts.Counters = cmp.Or(opts.Counters, new(engines.Counters))
	ms.pool.slabs.Cap = opts.Memory
	return ms
}

// Close ends the sort.
func (ms *MergeSort) Close() { ms.pool.slabs.Release(ms.Workers()) }

// Workers returns how many workers the memory allows.
func (ms *MergeSort) Workers() int { return ms.opts.Workers }

// Counters returns where the sort counts.
func (ms *MergeSort) Counters() *engines.Counters { return ms.opts.Counters }

// Scratch returns the most memory that all workers together need besides runs:
// for sorting, for gathering a block, and for combining or packing it.
func (ms *MergeSort) Scratch() int64 { return int64(ms.opts.Workers) * int64(ms.scratch) * 2 }

// SpillScratch is Scratch for a sort that spills: reading and spilling overlap,
// so two sets of workers are at work, and one may be compressing.
func (ms *MergeSort) SpillScratch() int64 {
	if ms.opts.Spill.Compress {
		return 2*ms.Scratch() + int64(ms.opts.Workers)*compressorMemory
	}
	return 2 * ms.Scratch()
}

// KeepInMemory makes the sort fail with [engines.ErrMemory] once its runs no
// longer fit beside the scratch.
func (ms *MergeSort) KeepInMemory() {
	if ms.opts.Memory > 0 {
		ms.pool.limit = max(ms.opts.Memory-ms.Scratch()-ms.opts.Memory/32, frameSize)
	}
}

// A Worker is one goroutine's scratch memory.
type Worker struct {
	ms         *MergeSort
	sorter     radix.Sorter
	writer     writer
	gathered   engines.Batch
	combined   engines.Batch
	compressed []byte
}

// RunWorkers runs work on n goroutines, each with a worker of its own, and
// returns the first error. With n of 1 it stays on the calling goroutine.
func (ms *MergeSort) RunWorkers(ctx context.Context, n int, work func(context.Context, *Worker) error) error {
	run := func(ctx context.Context) error {
		w := ms.getWorker()
		defer ms.putWorker(w)
		return work(ctx, w)
	}
	if n == 1 {
		return run(ctx)
	}
	group, ctx := errgroup.WithContext(ctx)
	for range n {
		group.Go(func() error { return run(ctx) })
	}
	return group.Wait()
}

func (ms *MergeSort) getWorker() *Worker {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	if len(ms.idle) > 0 {
		return pop(&ms.idle)
	}
	return &Worker{
		ms:       ms,
		sorter:   radix.Sorter{Order: ms.opts.Order},
		writer:   writer{pool: &ms.pool},
		gathered: engines.Batch{KeyType: ms.opts.KeyType},
	}
}

func (ms *MergeSort) putWorker(w *Worker) {
	w.writer.close()
	ms.mu.Lock()
	defer ms.mu.Unlock()
	ms.idle = append(ms.idle, w)
}

// Sort returns the records of a block in order, valid until w's next use.
func (w *Worker) Sort(block []Piece) *engines.Batch {
	if p := longRecord(block); p != nil {
		return p.asBatch(w.ms.opts.KeyType)
	}
	gather(&w.gathered, block)
	return w.sorter.Sort(&w.gathered)
}

// longRecord returns the page of a block that is one record too long to copy lightly.
func longRecord(block []Piece) page {
	if len(block) == 1 && block[0].bytes > frameSize {
		return block[0].page
	}
	return nil
}
