package runs

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/onesort/onesort/engines"
)

// splits is a source for one worker.
type splits struct {
	count, records int
	key            func(split, i int) int64
	afterEach      func()
}

func (s splits) Each(_ context.Context, f func(int, *engines.Batch) error) error {
	for split := range s.count {
		var b engines.Batch
		for i := range s.records {
			b.Append(engines.Record{Int: s.key(split, i), Value: []byte("1010037")})
		}
		if err := f(split, &b); err != nil {
			return err
		}
		if s.afterEach != nil {
			s.afterEach()
		}
	}
	return nil
}

type blockSizes []int

func (s *blockSizes) Write(_ context.Context, _ int, b *engines.Batch) error {
	*s = append(*s, b.Len())
	return nil
}

func TestBlocksAreEvenAndWithinScratch(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for name, key := range map[string]func(split, i int) int64{
		"one hot key": func(int, int) int64 { return max(0, random.Int64N(1000)-700) },
		"uniform":     func(int, int) int64 { return random.Int64() },
		"sorted":      func(split, i int) int64 { return int64(split*1e6 + i) },
		"an outlier in each split": func(split, i int) int64 {
			return min(int64(i), 1)*1e9 + int64(split)
		},
	} {
		ms := NewMergeSort(engines.Options{Workers: 1, Memory: 8 << 20})
		src := splits{count: 100, records: 3000, key: key}
		var list List
		var sizes blockSizes
		if err := ms.Collect(t.Context(), src, &list, nil); err != nil {
			t.Fatal(err)
		}
		if err := ms.Merge(t.Context(), list.Runs, 1, &sizes); err != nil {
			t.Fatal(err)
		}
		most, total := ms.scratch/(recordCost+len("1010037")), 0
		for _, size := range sizes {
			if total += size; size > most {
				t.Errorf("%s: a block has %d records, and the scratch holds %d", name, size, most)
			}
		}
		if total != src.count*src.records || len(sizes) > 3*total/most {
			t.Errorf("%s: %d records in %d blocks of up to %d", name, total, len(sizes), most)
		}
		if ms.pool.inUse != 0 {
			t.Errorf("%s: %d bytes of frames are still in use", name, ms.pool.inUse)
		}
	}
}

func TestLimitBoundsMemory(t *testing.T) {
	ms := NewMergeSort(engines.Options{Workers: 1, Limit: 1000})
	var peak int64
	src := splits{
		count: 400, records: 800,
		key:       func(split, i int) int64 { return int64(-split*1e3 + i) }, // each split beats all before it
		afterEach: func() { peak = max(peak, ms.pool.inUse) },
	}
	if err := ms.Collect(t.Context(), src, new(List), nil); err != nil || peak > 4*frameSize {
		t.Errorf("held up to %d bytes for 1,000 records, %v", peak, err)
	}
}

func TestLimitPastFourBillionRecords(t *testing.T) {
	ms, run, _, _ := spill(t, 0, false)
	ms.opts.Limit = 1<<32 + 5
	var sizes blockSizes
	m := &merger{partitioner: ms.newPartitioner([]*Run{run}, false), workers: 1, records: 1<<32 - 5}
	m.emit = func(ctx context.Context, w *Worker, b block) error {
		return sizes.Write(ctx, b.number, b.sort(w))
	}
	if err := ms.RunWorkers(t.Context(), 1, m.work); err != nil || len(sizes) != 1 || sizes[0] != 10 {
		t.Errorf("wrote blocks of %v records, want 10; %v", sizes, err)
	}
}
