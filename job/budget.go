package job

import (
	"cmp"
	"runtime"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/machine"
	"github.com/onesort/onesort/job/storage"
)

const (
	kib = 1 << 10
	mib = 1 << 20

	programMemory   = 15 * mib // code, stacks and the Go runtime
	memoryPerWorker = 8 * mib  // with less, fewer workers run
	maxRow          = 16 * mib

	// splitCost is a worker's memory as a multiple of the split size: the text,
	// and sixteen bytes for each row of two. Formatting later reuses the share.
	splitCost = 10
)

// A budget divides a job's memory. All but workers are in bytes.
type budget struct {
	total      int64
	workers    int
	longestRow int64 // and the room to read one
	splitSize  int64
	chunkSize  int64 // formatted rows that one block may hold before its turn
	tally      int64 // of each worker, for Count
	decoder    int64 // window of a compressed input
	output     int64 // buffers and compressor of the output
	parts      int64 // buffers of rows that wait for their part file
	engine     int64
}

// newBudget plans for inputs whose size may be unknown: -1.
func (j Job) newBudget(size int64, compressed bool) budget {
	total := j.Memory
	if total == 0 {
		total = machine.DefaultMemory()
	}
	workers := clamp(total/memoryPerWorker, 1, int64(cmp.Or(j.Workers, runtime.GOMAXPROCS(0))))
	b := budget{
		total:      total,
		workers:    int(workers),
		longestRow: clamp(total/8, 1, maxRow),
		output:     clamp((total-programMemory)/16, mib, 64*mib),
	}
	perWorker := clamp(total/(128*workers), kib, maxRow)
	b.splitSize = min(cmp.Or(j.SplitSize, usualSplit(size, workers)), perWorker, b.longestRow)
	b.chunkSize = min(3*perWorker, 4*mib)

	used := min(programMemory, total/2) + total/32 + b.longestRow + b.output +
		workers*max(splitCost*b.splitSize, 3*b.chunkSize)
	if j.Reduce == Count {
		b.tally = min(8*perWorker, 5*mib)
		used += workers * b.tally
	}
	if compressed {
		b.decoder = clamp(total/8, 2*mib, 2048*mib)
		used += max(b.decoder+2*mib, storage.ReaderMemory)
	}
	if j.spoolsParts() {
		b.parts = clamp(total/16, 64*kib, 64*mib)
		used += b.parts
	}
	if j.BadRows != "" {
		used += mib
	}
	b.engine = max(total-used, total/8, 256*kib)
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

func (j Job) engineOptions(b budget) engines.Options {
	opts := engines.Options{
		Order:   engines.Order{KeyType: j.KeyType, Reverse: j.Reverse},
		Memory:  b.engine,
		Workers: b.workers,
		Spill:   j.Spill,
	}
	if opts.Spill.Create == nil {
		opts.Spill.Create = j.Storage.CreateTemp
	}
	if j.Limit != nil && j.Reduce == nil {
		opts.Limit = max(*j.Limit, 1)
	}
	return opts
}

// Estimate predicts what the job takes with the given engine, on an input of
// the given size. Its Memory is the peak of a whole process, and is above the
// job's cap if the input does not fit. Run goes by the same model when it
// chooses an engine.
func (j Job) Estimate(engine engines.Engine, size engines.Size) engines.Estimate {
	text := size.Bytes + 4*size.Records
	b := j.newBudget(text, false)
	estimate := engine.Estimate(size, j.engineOptions(b))
	if estimate.Memory > b.engine {
		estimate.Memory += b.total - b.engine
		return estimate
	}
	buffers := min(b.output, 8*mib) + b.parts + int64(b.workers)*2*b.splitSize
	estimate.Memory = min(b.total, estimate.Memory+programMemory+min(buffers, text/2))
	return estimate
}

func clamp(n, least, most int64) int64 { return max(least, min(n, most)) }
