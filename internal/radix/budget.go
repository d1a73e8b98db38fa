package radix

import (
	"cmp"
	"runtime"

	"github.com/onesort/onesort/engines"
)

const (
	memoryPerWorker = 2 << 20 // with less, fewer workers run
	scratchShare    = 24      // all workers' scratch is this fraction of memory
	minScratch      = 64 << 10
	maxScratch      = 4 << 20 // more would only fall out of cache
)

// Budget returns how many workers a sort's memory allows, and the bytes of
// scratch in which each of them sorts a batch.
func Budget(opts engines.Options) (workers, scratch int) {
	workers = cmp.Or(max(opts.Workers, 0), runtime.GOMAXPROCS(0))
	if opts.Memory <= 0 {
		return workers, maxScratch
	}
	workers = int(max(1, min(int64(workers), opts.Memory/memoryPerWorker)))
	return workers, int(max(minScratch, min(maxScratch, opts.Memory/int64(scratchShare*workers))))
}
