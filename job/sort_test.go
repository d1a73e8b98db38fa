package job_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.uber.org/goleak"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/job/storage"
	"github.com/onesort/onesort/job/storage/storagetest"
)

// scrambledRecords yields n records in one reused buffer.
func scrambledRecords(n int, keyType engines.KeyType) iter.Seq[engines.Record] {
	return func(yield func(engines.Record) bool) {
		var r engines.Record
		for i := range int64(n) {
			if key := i * 7919 % 50_021; keyType == engines.Text {
				r.Text = strconv.AppendInt(r.Text[:0], key, 36)
			} else {
				r.Int = key
			}
			if r.Value = strconv.AppendInt(r.Value[:0], i, 10); !yield(r) {
				return
			}
		}
	}
}

func TestSortYieldsRecordsToKeep(t *testing.T) {
	for _, order := range []engines.Order{{}, {KeyType: engines.Text, Reverse: true}} {
		for _, c := range []struct{ records, limit int }{{0, 0}, {1, 0}, {120_000, 0}, {120_000, 70}} {
			var want, got []engines.Record
			for r := range scrambledRecords(c.records, order.KeyType) {
				want = append(want, r.Clone())
			}
			if slices.SortStableFunc(want, order.Compare); c.limit > 0 {
				want = want[:c.limit]
			}
			opts := engines.Options{Order: order, Memory: 4 << 20, Limit: int64(c.limit), Counters: new(engines.Counters)}
			for r, err := range job.Sort(t.Context(), scrambledRecords(c.records, order.KeyType), opts) {
				if err != nil {
					t.Fatal(err)
				}
				got = append(got, r)
			}
			same := func(a, b engines.Record) bool { return order.Compare(a, b) == 0 && string(a.Value) == string(b.Value) }
			if !slices.EqualFunc(want, got, same) {
				t.Errorf("%+v, %+v:\n%.500s", order, c, cmp.Diff(want[:min(9, len(want))], got[:min(9, len(got))], cmpopts.EquateEmpty()))
			}
			if c.records > 1 && c.limit == 0 && opts.Counters.Spills.Load() == 0 {
				t.Error("nothing was spilled")
			}
		}
	}
}

func TestSortLeavesNothingWhenItEnds(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	errDisk := errors.New("disk")
	for _, end := range []string{"break", "panic", "cancel", "cancel early", "disk", "long record"} {
		var failing atomic.Bool
		disk := &storagetest.Disk{Before: func(string, string) error { return map[bool]error{true: errDisk}[failing.Load()] }}
		opts := engines.Options{Memory: 4 << 20, Spill: engines.SpillOptions{Dir: t.TempDir(), Create: storage.Mounts{Local: disk}.CreateTemp}}
		ctx, cancel := context.WithCancel(t.Context())
		records, want := scrambledRecords(200_000, engines.Int), error(nil)
		switch end {
		case "cancel early":
			cancel()
			want = context.Canceled
		case "cancel":
			want = context.Canceled
		case "disk":
			failing.Store(true)
			want = errDisk
		case "long record":
			records = slices.Values([]engines.Record{{Value: make([]byte, 1<<20)}})
		}
		var got error
		func() {
			defer func() { _ = recover() }()
			for _, got = range job.Sort(ctx, records, opts) {
				if end == "break" {
					break
				} else if end == "panic" {
					panic(end)
				}
				cancel()
			}
		}()
		cancel()
		if !errors.Is(got, want) != (end == "long record") || disk.OpenFiles() != 0 {
			t.Errorf("%s: %v, and %d open files", end, got, disk.OpenFiles())
		}
	}
}

// BenchmarkSort is for the peak memory too: run its test binary under time -v.
func BenchmarkSort(b *testing.B) {
	const records = 20_000_000
	for b.Loop() {
		n := 0
		for _, err := range job.Sort(b.Context(), scrambledRecords(records, engines.Int), engines.Options{Memory: 64 << 20}) {
			if n++; err != nil {
				b.Fatal(err)
			}
		}
		if n != records {
			b.Fatalf("%d records", n)
		}
	}
}

func ExampleSort() {
	visits := slices.Values([]engines.Record{
		{Int: 100, Value: []byte("tea")},
		{Int: 96, Value: []byte("rice")},
	})
	for r, err := range job.Sort(context.Background(), visits, engines.Options{Memory: 64 << 20}) {
		if err != nil {
			panic(err)
		}
		fmt.Println(r.Int, string(r.Value))
	}
	// Output:
	// 96 rice
	// 100 tea
}
