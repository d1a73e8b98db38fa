package job

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

func TestFillWritesWhatPrintfDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	keys := []int64{math.MinInt64, math.MinInt64 + 1, math.MaxInt64, 0}
	for power := int64(1); power > 0 && power <= 1e18; power *= 10 {
		for _, key := range []int64{power - 1, power, power + 1, random.Int64N(power)} {
			keys = append(keys, key, -key)
			keys = append(keys, slices.Repeat([]int64{key, -key}, random.IntN(2)*20)...)
		}
	}
	for range 20_000 {
		keys = append(keys, int64(random.Uint64())>>random.IntN(64))
	}
	slices.Sort(keys)
	falling := slices.Clone(keys)
	slices.Reverse(falling)

	var b engines.Batch
	var want strings.Builder
	for _, key := range append(keys, falling...) {
		value := bytes.Repeat([]byte("v"), random.IntN(200)>>random.IntN(6))
		b.Append(engines.Record{Int: key, Value: value})
		fmt.Fprintf(&want, "%d\t%s\n", key, value)
	}
	b.Store(make([]byte, mem.Overrun))
	got, n := Job{}.rowFormat().fill(make([]byte, 0, want.Len()+rowSlack), &b)
	if n != b.Len() || string(got) != want.String() {
		t.Errorf("%d of %d rows (-want +got):\n%.900s", n, b.Len(), cmp.Diff(want.String(), string(got)))
	}
}

func TestFillStaysWithinCapacity(t *testing.T) {
	for _, j := range []Job{{}, {KeyType: engines.Text}, {KeepLine: true}} {
		b := engines.Batch{KeyType: j.KeyType}
		var want []byte
		for i := range 60 {
			b.Append(engines.Record{Int: math.MinInt64 + int64(i/20)<<62, Text: bytes.Repeat([]byte("k"), i%19), Value: bytes.Repeat([]byte("v"), i%18)})
			want = j.AppendRow(want, b.Record(i))
		}
		for capacity := range len(want) {
			memory := bytes.Repeat([]byte{0xAA}, capacity+200)
			got, _ := j.rowFormat().fill(memory[:0:capacity], &b)
			if !bytes.HasPrefix(want, got) || bytes.Count(memory[capacity:], []byte{0xAA}) != 200 {
				t.Fatalf("%+v, capacity %d: wrote %q and then %q", j, capacity, got, memory[capacity:])
			}
		}
	}
}

func TestPartsPastFourBillionRows(t *testing.T) {
	const total = 1<<62 + 2
	w := partWriter{count: 4, total: func() int64 { return total }}
	got := []int64{w.rowsIn(1), w.rowsIn(2), w.rowsIn(3), w.rowsIn(4)}
	if diff := cmp.Diff([]int64{1<<60 + 1, 2<<60 + 2, 3<<60 + 2, total}, got); diff != "" {
		t.Error(diff)
	}
	count, _ := Count.Combine(nil, engines.Record{}, slices.Values([][]byte{[]byte("4294967295"), nil, nil}))
	if string(count) != "4294967297" {
		t.Errorf("count = %s", count)
	}
}
