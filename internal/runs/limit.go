package runs

import (
	"context"
	"math"

	"github.com/onesort/onesort/engines"
)

// limit returns how many records are wanted.
func (ms *MergeSort) limit() int64 {
	if ms.opts.Limit > 0 {
		return ms.opts.Limit
	}
	return math.MaxInt64
}

func firstRecords(b *engines.Batch, n int64) *engines.Batch {
	if int64(b.Len()) <= n {
		return b
	}
	first := b.Slice(0, int(n))
	return &first
}

// dropBeyondLimit keeps the memory of list in proportion to the limit. The last
// record that is still wanted becomes the cutoff for the splits to come.
func (ms *MergeSort) dropBeyondLimit(ctx context.Context, list *List) error {
	if list.records/2 <= ms.limit() {
		return nil
	}
	run, err := ms.MergeInMemory(ctx, list.Take().Runs, 1)
	if err != nil {
		return err
	}
	list.Add(run)
	if run.records == ms.limit() {
		last := page(run.segments[len(run.segments)-1].pages)
		for len(last) > last.size() {
			last = last[last.size():]
		}
		if key := last.key(ms.opts.KeyType, last.length()-1); len(key.Text) <= pageBytes {
			ms.cutoff.Store(new(key.Clone()))
		}
	}
	return nil
}
