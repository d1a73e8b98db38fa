package inmem

import (
	"context"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/sorttest"
)

// The cap is so low that misled splitters leave buckets to be distributed again.
func TestSortMatchesAStableSort(t *testing.T) {
	for _, n := range []int{900, 10_000} {
		sorttest.EachInput(t, n, func(t *testing.T, in sorttest.Input) {
			in.Check(t, func(src engines.Source, dst engines.Sink) error {
				return Engine{}.Sort(t.Context(), src, dst, engines.Options{Order: in.Order, Memory: 4 << 20})
			})
		})
	}
}

// falling is a source whose every split comes before the earlier ones in order.
type falling struct{ splits, records int }

func (s falling) Each(_ context.Context, f func(int, *engines.Batch) error) error {
	var b engines.Batch
	for split := range s.splits {
		b.Reset(engines.Int)
		for i := range s.records {
			b.Append(engines.Record{Int: int64(i - split*s.records), Value: []byte("1010037")})
		}
		if err := f(split, &b); err != nil {
			return err
		}
	}
	return nil
}

type keys []int64

func (k *keys) Write(_ context.Context, _ int, b *engines.Batch) error {
	*k = append(*k, b.Ints...)
	return nil
}

func TestLimitBoundsMemory(t *testing.T) {
	opts := engines.Options{Memory: 1 << 20, Limit: 100}
	var got keys
	if err := (Engine{}).Sort(t.Context(), falling{300, 1000}, &got, opts); err != nil || got[0] != -299_000 || got[99] != -298_901 {
		t.Errorf("got %d keys, %v", len(got), err)
	}
	if e := (Engine{}).Estimate(engines.Size{Records: 300_000, Bytes: 2_100_000}, opts); e.Memory > opts.Memory {
		t.Errorf("the estimate is %d bytes", e.Memory)
	}
}
