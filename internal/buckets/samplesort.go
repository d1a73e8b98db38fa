package buckets

import (
	"math"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/internal/radix"
)

const (
	// recordCost is the memory for one record of a block, besides its bytes.
	recordCost = 16 + radix.RecordCost

	// The size of the input is not known when its first split arrives. But large
	// inputs come in large splits, so a split gets a bucket for every pieceBytes.
	// Shorter pieces would cost more to note and to read than they save.
	pieceBytes = 512

	maxBlockCost = 1 << 20 // about a level 2 cache

	minBuckets = 4
	maxBuckets = 4096 // the ends of more streams would not stay in a level 2 cache
)

// A SampleSort is the memory of one sort.
type SampleSort struct {
	order     engines.Order
	workers   int
	scratch   int // the most that a block may cost
	blockCost int // what it should cost, where there is a choice
	pool      pool
}

// NewSampleSort prepares a sort. It allocates nothing until there are records.
func NewSampleSort(opts engines.Options) *SampleSort {
	workers, scratch := radix.Budget(opts)
	ss := &SampleSort{order: opts.Order, workers: workers, scratch: scratch, blockCost: min(scratch/2, maxBlockCost)}
	// Each worker has a partly filled chunk for every bucket, so chunks are
	// smaller when workers are many or memory is short.
	ss.pool.chunkSize = max(512, min(16<<10/workers, 8<<10, scratch/256))&^63 + 64
	ss.pool.slabs.Cap = opts.Memory
	ss.pool.free.Store(math.MaxInt64)
	if opts.Memory > 0 {
		ss.pool.free.Store(max(opts.Memory-ss.overhead()-opts.Memory/32, int64(scratch)))
	}
	return ss
}

// overhead returns the memory that the workers need besides the buckets.
func (ss *SampleSort) overhead() int64 { return int64(ss.workers) * int64(ss.scratch) * 2 }

// Workers returns how many workers the memory allows.
func (ss *SampleSort) Workers() int { return ss.workers }

// WorkersFor returns how many workers may read blocks at once. That is fewer
// than usual if very long records make a block larger than a worker's scratch.
func (ss *SampleSort) WorkersFor(blocks []Block) (int, error) {
	excess := 0
	for _, b := range blocks {
		excess = max(excess, b.room()*9/8-2*ss.scratch)
	}
	if excess == 0 {
		return ss.workers, nil
	}
	if n := ss.pool.free.Load() / int64(excess); n > 0 {
		return int(min(n, int64(ss.workers))), nil
	}
	return 0, errFull
}

// A Worker is one goroutine's scratch memory.
type Worker struct {
	sort *SampleSort

	set *Set // that it last added to
	*writer
	classifier
	spare [zones][]chunk

	batch   engines.Batch
	emptied []*slab // by the last read
	sorter  radix.Sorter
	cursors []int // for each writer, where its next row is in the batch's data
}

// NewWorker returns a worker, which allocates its memory as it needs it.
func (ss *SampleSort) NewWorker() *Worker {
	return &Worker{sort: ss, sorter: radix.Sorter{Order: ss.order}}
}

// Close ends the sort.
func (ss *SampleSort) Close() { ss.pool.slabs.Release(ss.workers) }

// NewSet returns empty buckets for an input that starts like first, which must
// not be empty.
func (ss *SampleSort) NewSet(first *engines.Batch) *Set {
	size := 8*first.Len() + int(mem.FieldBytes(first))
	return ss.newSet(newSplitters(first, ss.bucketCount(size/pieceBytes)))
}

// bucketCount keeps a number of buckets within what the memory allows.
func (ss *SampleSort) bucketCount(wanted int) int {
	return max(minBuckets, min(wanted, maxBuckets, 8*ss.scratch/ss.pool.chunkSize))
}
