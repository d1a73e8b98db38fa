package job

import (
	"cmp"
	"runtime"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/layout"
	"github.com/onesort/onesort/internal/machine"
	"github.com/onesort/onesort/internal/units"
	"github.com/onesort/onesort/job/storage"
)

const (
	kib = units.KiB
	mib = units.MiB

	programMemory   = 15 * mib // code, stacks and the Go runtime
	memoryPerWorker = 8 * mib  // with less, fewer workers run
	maxRow          = 16 * mib

	listingShare   = 32       // of the memory, for the names of inputs; more go to a temporary file
	copyShare      = 64       // of the memory, for the fields of one row that are copied
	leastPerMerged = 64 * kib // for each input of a merge

	// splitCost is a worker's memory as a multiple of the split size: the text,
	// and sixteen bytes for each row of two. Formatting later reuses the share.
	splitCost = 10
	copyCost  = 4 // more for each time that fields are copied, into keys or into rows
)

// A budget divides a job's memory. All but workers are in bytes.
type budget struct {
	total      int64
	workers    int
	longestRow int64 // and the room to read one
	splitSize  int64
	chunkSize  int64 // formatted rows that one block may hold before its turn
	tally      int64 // of each worker, for Count and Sum
	reader     int64 // of an open input, with its decoder
	output     int64 // buffers and compressor of the output
	spool      int64 // buffers of rows that wait for their part file, or for a second pass
	engine     int64
}

func (j Job) memory() int64 {
	if j.Memory == 0 {
		return machine.DefaultMemory()
	}
	return j.Memory
}

// newBudget plans for inputs whose size may be unknown: -1.
func (j Job) newBudget(size int64, compressed bool) budget {
	total := j.memory()
	workers := clamp(total/memoryPerWorker, 1, int64(cmp.Or(j.Workers, runtime.GOMAXPROCS(0))))
	b := budget{
		total:      total,
		workers:    int(workers),
		reader:     storage.ReaderMemory,
		longestRow: clamp(total/8, 1, maxRow),
		output:     clamp((total-programMemory)/16, mib, 64*mib),
	}
	perWorker := clamp(total/(128*workers), kib, maxRow)
	cost := splitCost + copyCost*int64(j.spec().Copies())
	b.splitSize = min(cmp.Or(j.SplitSize, usualSplit(size, workers)), perWorker*splitCost/cost, b.longestRow)
	b.chunkSize = min(3*perWorker, 4*mib)

	used := min(programMemory, total/2) + total/32 + b.longestRow + b.output +
		workers*max(cost*b.splitSize, 3*b.chunkSize)
	if (j.Reduce == Count || j.Reduce == Sum) && !j.Merge {
		b.tally = min(8*perWorker, 80*mib)
		used += workers * b.tally
	}
	if compressed {
		window := clamp(total/8, 2*mib, 2048*mib)
		b.reader += window
		used += max(window+2*mib, storage.ReaderMemory)
	}
	if j.hashed() || j.Rank || j.countsFirst() {
		b.spool = clamp(total/16, 64*kib, 64*mib)
		used += b.spool
	}
	if j.BadRows != "" {
		used += mib
	}
	b.engine = max(total-used, total/8, 256*kib)
	return b
}

// forFiles takes the list of so many files out of the engine's share. A merge has
// all of them open at once and no engine, so they divide what is left.
func (b budget) forFiles(n int, merge bool) budget {
	const listed = 256 // bytes for each file
	b.engine = max(b.engine-min(int64(n)*listed, b.total/listingShare), b.engine/2)
	if merge {
		b.engine += b.longestRow + b.reader - storage.ReaderMemory
		each := b.engine / int64(max(n, 1))
		b.reader = min(b.reader, each/2)
		b.longestRow = clamp(each/int64(14+b.workers), kib, b.longestRow) // buffers that grow, and a copy in each worker's block
		b.splitSize = min(b.splitSize, clamp(each/16, kib, 64*kib), b.longestRow)
	}
	return b
}

// UsableWorkers returns how many of the job's workers its memory allows.
func (j Job) UsableWorkers() int { return j.newBudget(-1, false).workers }

// usualSplit is small enough to be sorted in cache and to give every worker
// several, and grows with a large input so that its runs stay few.
func usualSplit(size, workers int64) int64 {
	const usual = 512 * kib
	if size < 0 {
		return usual
	}
	return clamp(size/(8*workers), 64*kib, clamp(size/512, usual, 4*mib))
}

func (j Job) engineOptions(b budget, order engines.Order) engines.Options {
	opts := engines.Options{Order: order, Memory: b.engine, Workers: b.workers, Spill: j.Spill}
	if opts.Spill.Create == nil {
		opts.Spill.Create = j.Storage.CreateTemp
	}
	if j.Reduce == nil {
		opts.Limit = j.limitHint()
	}
	return opts
}

// limitHint returns the limit that the last sort may apply, or 0.
func (j Job) limitHint() int64 {
	if j.Limit == nil || j.limitsGroups() {
		return 0
	}
	return max(*j.Limit, 1)
}

// sizedOptions returns the options for an estimate. The keys are like its sample's.
func (j Job) sizedOptions(b budget, size engines.Size) engines.Options {
	order := layout.New(j.spec()).Order()
	if size.Sample != nil {
		order.KeyType = size.Sample.KeyType
	}
	return j.engineOptions(b, order)
}

// Estimate predicts what the job takes with the given engine, on an input of
// the given size. Its Memory is the peak of a whole process, and is above the
// job's cap if the input does not fit. Run goes by the same model when it
// chooses an engine.
func (j Job) Estimate(engine engines.Engine, size engines.Size) engines.Estimate {
	text := size.Bytes + 4*size.Records
	b := j.newBudget(text, false)
	estimate := engine.Estimate(size, j.sizedOptions(b, size))
	if estimate.Memory > b.engine {
		estimate.Memory += b.total - b.engine
		return estimate
	}
	buffers := min(b.output, 8*mib) + b.spool + int64(b.workers)*2*b.splitSize
	estimate.Memory = min(b.total, estimate.Memory+programMemory+min(buffers, text/2))
	return estimate
}

func clamp(n, least, most int64) int64 { return max(least, min(n, most)) }
