// Package sorttest has hard inputs for the tests of the sort kernels and the
// engines, and compares a result with that of the standard library's stable sort.
package sorttest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/onesort/onesort/engines"
)

// A keyFunc makes key i of n.
type keyFunc[K any] func(r *rand.Rand, i, n int) K

var intKeys = map[string]keyFunc[int64]{
	"equal":      func(*rand.Rand, int, int) int64 { return 7 },
	"int32":      func(r *rand.Rand, _, _ int) int64 { return int64(int32(r.Uint32())) },
	"int64":      func(r *rand.Rand, _, _ int) int64 { return int64(r.Uint64()) },
	"long tails": func(r *rand.Rand, _, _ int) int64 { return int64(math.Tan(math.Pi*r.Float64()) * 100) },
	"any length": func(r *rand.Rand, _, _ int) int64 { return int64(r.Uint64()) >> r.IntN(64) },
	"near min":   func(r *rand.Rand, _, _ int) int64 { return math.MinInt64 + r.Int64N(900) },
	"near max":   func(r *rand.Rand, _, _ int) int64 { return math.MaxInt64 - r.Int64N(900) },
	"both ends":  func(r *rand.Rand, _, _ int) int64 { return math.MaxInt64 - 95 + r.Int64N(100) },
	"clusters":   func(r *rand.Rand, _, _ int) int64 { return r.Int64N(3)<<61 + r.Int64N(4)<<30 + r.Int64N(200) },
	"hot":        func(r *rand.Rand, _, _ int) int64 { return max(0, r.Int64N(1e6)-7e5) * (1 - 2*r.Int64N(2)) },

	// These mislead a sample of the first records.
	"falling":      func(_ *rand.Rand, i, _ int) int64 { return int64(-i / 3) },
	"drifting":     func(r *rand.Rand, i, n int) int64 { return int64(i + r.IntN(n/10+1)) },
	"closing in":   func(r *rand.Rand, i, n int) int64 { return int64(r.Uint64()) >> (64 * i / n) },
	"spreading":    func(r *rand.Rand, i, n int) int64 { return int64(r.Uint64()) >> (63 - 64*i/n) },
	"late hot key": func(r *rand.Rand, i, n int) int64 { return 12345 + r.Int64N(1e9)*int64(1-min(3*i/n, 1)) },
}

var textKeys = map[string]keyFunc[string]{
	"equal":     func(*rand.Rand, int, int) string { return "the same long key" },
	"digits":    func(r *rand.Rand, _, _ int) string { return strconv.Itoa(r.IntN(1e7)) },
	"zeros":     func(r *rand.Rand, _, _ int) string { return strings.Repeat("\x00", r.IntN(20)) },
	"ones":      func(r *rand.Rand, _, _ int) string { return strings.Repeat("\xff", r.IntN(20)) },
	"staircase": func(r *rand.Rand, _, _ int) string { return strings.Repeat("a", r.IntN(90)) + "b\xff"[r.IntN(3):] },
	"few bytes": func(r *rand.Rand, _, _ int) string { return "https://shop/" + spell(r, r.IntN(14), "\x00\x01\xff") },
	"paths": func(r *rand.Rand, _, _ int) string {
		return "/department/" + spell(r, 1, "ab") + "/a long category/" + spell(r, 1, "abc") + "/item/" + spell(r, r.IntN(9), "0123456789")
	},
	"long": func(r *rand.Rand, _, _ int) string {
		return strings.Repeat("k", 245+r.IntN(3)*7) + spell(r, r.IntN(6), "jkl")
	},

	// These mislead a sample of the first records.
	"rising": func(_ *rand.Rand, i, _ int) string { return fmt.Sprintf("2027-01-02T%09d", i/2) },
	"prefix ends": func(r *rand.Rand, i, n int) string {
		return "a prefix that only the first keys share"[:39-r.IntN(40)*min(2*i/n, 1)] + spell(r, r.IntN(5), " az")
	},
	"late hot key": func(r *rand.Rand, i, n int) string { return "key of " + spell(r, 6*(1-min(3*i/n, 1)), "abcdefgh") },
}

func spell(r *rand.Rand, length int, alphabet string) string {
	word := make([]byte, length)
	for i := range word {
		word[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(word)
}

// An Input is records and the order to sort them in. Each value starts with the
// record's number, so the order of ties shows.
type Input struct {
	Order   engines.Order
	Records []engines.Record
}

// EachInput runs a subtest for each kind of key, in both directions, with n records.
func EachInput(t *testing.T, n int, test func(*testing.T, Input)) {
	run := func(keyType engines.KeyType, name string, key keyFunc[engines.Record]) {
		t.Run(fmt.Sprintf("%v/%s/%d", keyType, name, n), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(n), 1))
			records := make([]engines.Record, n)
			for i := range records {
				records[i] = key(random, i, n)
				records[i].Value = value(random, i)
			}
			for _, reverse := range []bool{false, true} {
				test(t, Input{engines.Order{KeyType: keyType, Reverse: reverse}, records})
			}
		})
	}
	for name, key := range intKeys {
		run(engines.Int, name, func(r *rand.Rand, i, n int) engines.Record { return engines.Record{Int: key(r, i, n)} })
	}
	for name, key := range textKeys {
		run(engines.Text, name, func(r *rand.Rand, i, n int) engines.Record { return engines.Record{Text: []byte(key(r, i, n))} })
	}
}

// value is mostly short, sometimes a few hundred bytes, and rarely far longer.
func value(r *rand.Rand, i int) []byte {
	padding := 0
	switch chance := r.IntN(10_000); {
	case chance == 0:
		padding = 70_000
	case chance < 200:
		padding = r.IntN(300)
	}
	return []byte(strconv.Itoa(i) + strings.Repeat(".", padding))
}
