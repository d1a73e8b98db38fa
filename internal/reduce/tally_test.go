package reduce

import (
	"context"
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/keys"
)

// batches is a source of copies of its batches.
type batches []engines.Batch

func (s batches) Each(_ context.Context, f func(int, *engines.Batch) error) error {
	for i := range s {
		b := engines.Batch{KeyType: s[i].KeyType}
		for r := range s[i].Records() {
			b.Append(r)
		}
		if err := f(i, &b); err != nil {
			return err
		}
	}
	return nil
}

// totalsOf adds up a source with math/big, and counts its records.
func totalsOf(t *testing.T, source engines.Source) (totals map[string]*big.Rat, records int64) {
	totals = map[string]*big.Rat{}
	err := source.Each(t.Context(), func(_ int, b *engines.Batch) error {
		for r := range b.Records() {
			key, term := fmt.Sprintf("%d %q", r.Int, r.Text), big.NewRat(1, 1)
			if len(r.Value) > 0 {
				term.SetString(string(r.Value))
			}
			if totals[key] != nil {
				term.Add(term, totals[key])
			}
			totals[key] = term
			records++
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return totals, records
}

func TestTallyKeepsEveryTotal(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 16 {
		keyType, sums, memory := engines.KeyType(trial&1), trial&2 != 0, []int64{1, 4 << 10, 256 << 10, 8 << 20}[trial/4]
		source := make(batches, 10)
		for i := range source {
			source[i].KeyType = keyType
			for range 1000 {
				// Keys differ in their length alone, and on both sides of what a slot holds.
				id := r.IntN(1 << r.IntN(13))
				record := engines.Record{Int: int64(id/2) - 9, Text: fmt.Append(nil, strings.Repeat("k", id/4%20), id/4, "\x00\x00\x00"[:id%4])}
				if id == 0 {
					record.Text = nil
				}
				if sums {
					record.Value = fmt.Appendf(nil, []string{"%[2]d.", "-%d.%d", "%d.0%d", "%[1]d"}[min(r.IntN(20+i*i), 3)], r.Int64N(1<<r.IntN(45)), r.IntN(1000))
				}
				source[i].Append(record)
			}
		}
		var counts Counts
		want, given := totalsOf(t, source)
		got, left := totalsOf(t, TallySource{source, func() int { return 0 }, keyType, sums, memory, &counts})
		for key, total := range want {
			if got[key] == nil || got[key].Cmp(total) != 0 {
				t.Fatalf("trial %d: key %s has %v, want %v", trial, key, got[key], total)
			}
		}
		if len(got) != len(want) || left != given-counts.In.Load()+counts.Out.Load() || memory > 1<<20 && left > given*3/4 {
			t.Errorf("trial %d: %d records of %d keys became %d of %d", trial, given, len(want), left, len(got))
		}
	}
}

func TestTallyLeavesWhatWouldOverflow(t *testing.T) {
	source := make(batches, 1)
	for range 10_000 {
		source[0].Append(engines.Record{Value: []byte("99999999")})
	}
	got, _ := totalsOf(t, TallySource{source, func() int { return 0 }, engines.Int, true, 1 << 20, new(Counts)})
	if total := got[`0 ""`].RatString(); total != "999999990000" {
		t.Errorf("got %s", total)
	}
}

// Only a sum of ints must fit in int64, so a tally must not make halves look like one.
func TestTallyRemembersDecimals(t *testing.T) {
	source := make(batches, 1)
	for _, term := range []string{"9223372036854775807", "0.5", "0.5"} {
		source[0].Append(engines.Record{Value: []byte(term)})
	}
	var sum keys.Sum
	tally := TallySource{source, func() int { return 0 }, engines.Int, true, 1 << 20, new(Counts)}
	err := tally.Each(t.Context(), func(_ int, b *engines.Batch) error { return sum.Add(b.Record(0).Value) })
	if total, rangeErr := sum.AppendTotal(nil); err != nil || rangeErr != nil || string(total) != "9223372036854775808" {
		t.Errorf("got %s, %v, %v", total, err, rangeErr)
	}
}
