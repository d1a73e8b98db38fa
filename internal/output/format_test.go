package output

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
	"github.com/onesort/onesort/internal/mem/guard"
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
	for n := range int64(10_000) { // every group of four digits, in both places
		keys = append(keys, n*1e4+n, -1e17-n*1e4-9999)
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
	got, n := Format{[]byte("\t")}.fill(make([]byte, 0, want.Len()+maxIntSize+rowSlack), &b)
	if n != b.Len() || string(got) != want.String() {
		t.Errorf("%d of %d rows (-want +got):\n%.900s", n, b.Len(), cmp.Diff(want.String(), string(got)))
	}
}

func TestFillStaysWithinCapacity(t *testing.T) {
	for kind := range 8 {
		j := Format{[][]byte{nil, []byte("\t"), []byte(" => "), []byte("<--------------->"[1:])}[kind/2]}
		b := engines.Batch{KeyType: engines.KeyType(kind % 2)}
		var want []byte
		for i := range 60 {
			b.Append(engines.Record{Int: math.MinInt64 + int64(i/20)<<62, Text: bytes.Repeat([]byte("k"), i%19), Value: bytes.Repeat([]byte("v"), i%18)})
			for _, field := range j.fields(&b, i, nil) {
				want = append(want, field...)
			}
		}
		b.Data = guard.After(t, b.Data)
		memory := guard.After(t, make([]byte, len(want)))
		for capacity := range len(want) {
			if got, _ := j.fill(memory[len(memory)-capacity:][:0], &b); !bytes.HasPrefix(want, got) {
				t.Fatalf("%+v, capacity %d: wrote %q", j, capacity, got)
			}
		}
	}
}

func TestPartsPastFourBillionRows(t *testing.T) {
	const total = 1<<62 + 2
	got := []int64{rowsIn(1, 4, total), rowsIn(2, 4, total), rowsIn(3, 4, total), rowsIn(4, 4, total)}
	if diff := cmp.Diff([]int64{1<<60 + 1, 2<<60 + 2, 3<<60 + 2, total}, got); diff != "" {
		t.Error(diff)
	}
}
