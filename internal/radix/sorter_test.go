package radix

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/onesort/onesort/engines"
)

var intKeys = map[string]func(r *rand.Rand, i int) int64{
	"equal":      func(*rand.Rand, int) int64 { return 7 },
	"falling":    func(_ *rand.Rand, i int) int64 { return int64(-i / 3) },
	"int32":      func(r *rand.Rand, _ int) int64 { return int64(int32(r.Uint32())) },
	"int64":      func(r *rand.Rand, _ int) int64 { return int64(r.Uint64()) },
	"long tails": func(r *rand.Rand, _ int) int64 { return int64(math.Tan(math.Pi*r.Float64()) * 100) },
	"any length": func(r *rand.Rand, _ int) int64 { return int64(r.Uint64()) >> r.IntN(64) },
	"near min":   func(r *rand.Rand, _ int) int64 { return math.MinInt64 + r.Int64N(900) },
	"near max":   func(r *rand.Rand, _ int) int64 { return math.MaxInt64 - r.Int64N(900) },
	"both ends":  func(r *rand.Rand, _ int) int64 { return math.MaxInt64 - 950 + r.Int64N(1000) },
	"clusters":   func(r *rand.Rand, _ int) int64 { return r.Int64N(3)<<61 + r.Int64N(4)<<30 + r.Int64N(200) },
}

var textKeys = map[string]func(r *rand.Rand, i int) string{
	"equal":     func(*rand.Rand, int) string { return "the same long key" },
	"digits":    func(r *rand.Rand, _ int) string { return strconv.Itoa(r.IntN(1e7)) },
	"zeros":     func(r *rand.Rand, _ int) string { return strings.Repeat("\x00", r.IntN(20)) },
	"staircase": func(r *rand.Rand, _ int) string { return strings.Repeat("a", r.IntN(90)) + "b\xff"[r.IntN(3):] },
	"few bytes": func(r *rand.Rand, _ int) string {
		key := []byte("https://shop/")
		for range r.IntN(14) {
			key = append(key, "\x00\x01\xff"[r.IntN(3)])
		}
		return string(key)
	},
}

// lowBitKeys vary in so many low bits of each byte, under high bits that
// depend on the place.
func lowBitKeys(bits int) func(*rand.Rand, int) engines.Record {
	return func(r *rand.Rand, _ int) engines.Record {
		key := make([]byte, r.IntN(20))
		for i := range key {
			key[i] = byte(i*i<<bits | []int{0, 0, 1<<bits - 1, r.IntN(1 << bits)}[r.IntN(4)])
		}
		return engines.Record{Text: key}
	}
}

func TestSortMatchesAStableSort(t *testing.T) {
	for bits := range 9 {
		testShape(t, fmt.Sprint(bits, " low bits"), engines.Text, lowBitKeys(bits))
	}
	for name, key := range intKeys {
		testShape(t, name, engines.Int, func(r *rand.Rand, i int) engines.Record { return engines.Record{Int: key(r, i)} })
	}
	for name, key := range textKeys {
		testShape(t, name, engines.Text, func(r *rand.Rand, i int) engines.Record { return engines.Record{Text: []byte(key(r, i))} })
	}
}

func testShape(t *testing.T, name string, keyType engines.KeyType, record func(*rand.Rand, int) engines.Record) {
	for _, reverse := range []bool{false, true} {
		t.Run(fmt.Sprintf("%v/%s/reverse=%v", keyType, name, reverse), func(t *testing.T) {
			s := Sorter{Order: engines.Order{KeyType: keyType, Reverse: reverse}}
			for _, n := range []int{0, 1, 2, fewTexts + 1, fewWords, fewWords + 1, 700, 3 * denseKeys, 5} {
				random := rand.New(rand.NewPCG(uint64(n), 1))
				b := engines.Batch{KeyType: keyType}
				for i := range n {
					r := record(random, i)
					r.Value = []byte(strconv.Itoa(i))
					b.Append(r)
				}
				want := slices.SortedStableFunc(b.Records(), s.Order.Compare)
				got := slices.Collect(s.Sort(&b).Records())
				if !slices.EqualFunc(want, got, func(a, b engines.Record) bool {
					return s.Order.Compare(a, b) == 0 && string(a.Value) == string(b.Value)
				}) {
					t.Fatalf("%d records (-want +got):\n%.900s", n, cmp.Diff(want, got))
				}
			}
		})
	}
}
