package parallel

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/sorttest"
)

func check(t *testing.T, in sorttest.Input, memory int64) {
	t.Helper()
	in.Check(t, func(src engines.Source, dst engines.Sink) error {
		return Engine{}.Sort(t.Context(), src, dst, engines.Options{Order: in.Order, Workers: 5, Memory: memory})
	})
}

// The cap is so low that misled splitters leave buckets to be distributed again.
func TestSortMatchesAStableSort(t *testing.T) {
	sorttest.EachInput(t, 12_000, func(t *testing.T, in sorttest.Input) { check(t, in, 10<<20) })
}

// Any two of these records are too large for one block, so the buckets must be
// divided until each has one key.
func TestRecordsLargerThanABlock(t *testing.T) {
	for _, keyType := range []engines.KeyType{engines.Int, engines.Text} {
		for n := 1; n < 12; n++ {
			in := sorttest.Input{Order: engines.Order{KeyType: keyType}}
			for i := range n {
				key := i * 5 % 7
				text := append(bytes.Repeat([]byte("k"), 100_000), byte(key))
				in.Records = append(in.Records, engines.Record{Int: int64(key), Text: text, Value: bytes.Repeat([]byte{byte(i)}, 200_000)})
			}
			check(t, in, 16<<20)
		}
	}
}

// An input that the estimate admits must fit, and one of twice the size must be
// refused, or the estimate would send jobs to disk for nothing.
func TestEstimateIsHonest(t *testing.T) {
	if testing.Short() {
		t.Skip("sorts millions of records")
	}
	const memory, step = 4 << 20, 2000
	random := rand.New(rand.NewPCG(1, 1))
	for name, record := range map[string]func() engines.Record{
		"counts":    func() engines.Record { return engines.Record{Int: random.Int64N(20), Value: []byte("1010037")} },
		"int64":     func() engines.Record { return engines.Record{Int: random.Int64(), Value: []byte("1010037")} },
		"long rows": func() engines.Record { return engines.Record{Int: random.Int64N(1e6), Value: make([]byte, 300)} },
		"prefixes": func() engines.Record {
			return engines.Record{Text: append([]byte("https://shop.example.com/goods/"), byte(random.Int()), byte(random.Int()))}
		},
	} {
		in := sorttest.Input{}
		if record().Text != nil {
			in.Order.KeyType = engines.Text
		}
		opts := engines.Options{Order: in.Order, Workers: 2, Memory: memory}
		for range 700 {
			in.Records = append(in.Records, record())
		}
		size := engines.Size{Sample: in.Batch()}
		for (Engine{}).Estimate(size, opts).Memory <= memory {
			for range step {
				r := record()
				in.Records = append(in.Records, r)
				size.Records, size.Bytes = size.Records+1, size.Bytes+int64(len(r.Text)+len(r.Value))
			}
		}
		all := in.Records
		in.Records = all[:size.Records-step]
		if err := (Engine{}).Sort(t.Context(), in.Source(), sorttest.Discard{}, opts); err != nil {
			t.Errorf("%s: %d records: %v", name, len(in.Records), err)
		}
		in.Records = slices.Repeat(all, 2)
		if err := (Engine{}).Sort(t.Context(), in.Source(), sorttest.Discard{}, opts); !errors.Is(err, engines.ErrMemory) {
			t.Errorf("%s: %d records: got %v, want a refusal", name, len(in.Records), err)
		}
	}
}

func TestHasTrend(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, c := range map[string]struct {
		key  func(i int) int
		want bool
	}{
		"random":        {func(int) int { return random.Int() }, false},
		"equal":         {func(int) int { return 1 }, false},
		"rising":        {func(i int) int { return i }, true},
		"falling ties":  {func(i int) int { return -i / 100 }, true},
		"nearly rising": {func(i int) int { return i + random.IntN(1000) }, true},
	} {
		var b engines.Batch
		for i := range 2000 {
			b.Append(engines.Record{Int: int64(c.key(i))})
		}
		if got := hasTrend(&b); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

// These keys drift too slowly for one split to show it.
func TestSampleRevealsSlowDrift(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var records sorttest.Input
	for i := range int64(50_000) {
		records.Records = append(records.Records, engines.Record{Int: i + random.Int64N(10_000)})
	}
	for sample, wantBuckets := range map[*engines.Batch]bool{nil: true, records.Batch(): false} {
		in := newInput(records.Source(), engines.Options{Sample: sample})
		err := in.Each(t.Context(), func(int, *engines.Batch) error { return nil })
		if err != nil || (in.set != nil) != wantBuckets {
			t.Errorf("with a sample: %v; used buckets: %v; %v", sample != nil, in.set != nil, err)
		}
	}
}
