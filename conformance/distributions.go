package conformance

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
)

// A distribution gives a field of row i of n. Each aims at a way in which
// sorters go wrong.
type distribution func(r *rand.Rand, i, n int) string

func intKeys() map[string]func(r *rand.Rand, i, n int) int64 {
	edges := []int64{math.MinInt64, -1 << 53, math.MinInt32, 0, math.MaxInt32, 1 << 32, 1 << 53, math.MaxInt64}
	return map[string]func(r *rand.Rand, i, n int) int64{
		"int32":    func(r *rand.Rand, _, _ int) int64 { return int64(int32(r.Uint32())) },
		"int64":    func(r *rand.Rand, _, _ int) int64 { return int64(r.Uint64()) },
		"equal":    func(*rand.Rand, int, int) int64 { return 7 },
		"few":      func(r *rand.Rand, _, _ int) int64 { return r.Int64N(13) - 2 },
		"repeated": func(r *rand.Rand, _, n int) int64 { return r.Int64N(int64(n/8+1)) - 100 },
		"rising":   func(_ *rand.Rand, i, _ int) int64 { return int64(i / 3) },
		"falling":  func(_ *rand.Rand, i, n int) int64 { return int64((n - i) / 3) },
		"sawtooth": func(_ *rand.Rand, i, _ int) int64 { return int64(i % 4099) },
		// Sorted but for the last row, which a check for sorted input may miss.
		"late-low": func(_ *rand.Rand, i, n int) int64 { return int64((i + 1) % n) },
		// Seven rows in ten share one key in the middle of the others.
		"hot": func(r *rand.Rand, _, _ int) int64 {
			if r.IntN(10) < 7 {
				return 500
			}
			return r.Int64N(1000)
		},
		// Neighbours of the limits of int32, float64 and int64, wrapping around.
		"edges":  func(r *rand.Rand, _, _ int) int64 { return oneOf(r, edges...) + r.Int64N(7) - 3 },
		"widths": func(r *rand.Rand, _, _ int) int64 { return int64(r.Uint64()) >> r.IntN(64) },
		// Dense clumps, far apart: the high and the low bits both matter.
		"clusters": func(r *rand.Rand, _, _ int) int64 { return (r.Int64N(9)-4)<<60 + r.Int64N(3000) },
		// One byte is set, so each radix digit is constant in most rows.
		"one-byte": func(r *rand.Rand, _, _ int) int64 { return r.Int64N(256) << (8 * r.IntN(8)) },
		// Rare extremes among small keys defeat a sampled range.
		"outliers": func(r *rand.Rand, _, _ int) int64 {
			if r.IntN(5000) == 0 {
				return oneOf(r, edges...)
			}
			return r.Int64N(100)
		},
		// The range changes every thousand rows, and with it a packed key's width.
		"drifting": func(r *rand.Rand, i, _ int) int64 { return int64(r.Uint64()) >> (63 - i/1000*7%64) },
	}
}

func textKeys() map[string]distribution {
	letters := []string{"a", "b", "B", "z", "0", "9", "-", " ", "é", "中", "\uff5e", "😀"}
	rawBytes := []string{"\x00", "\x00", "\x01", "a", "\x7f", "\x80", "\xfe", "\xff", "\xff"}
	const url = "https://shop.example/catalogue/goods/"
	return map[string]distribution{
		"words":  func(r *rand.Rand, _, _ int) string { return "w" + spell(r, r.IntN(6), letters) },
		"binary": func(r *rand.Rand, _, _ int) string { return spell(r, 1+r.IntN(18), rawBytes) },
		// Keys part at every depth of a long shared prefix.
		"prefixed": func(r *rand.Rand, _, _ int) string {
			return url + strings.Repeat("x", r.IntN(40)) + strconv.Itoa(r.IntN(500))
		},
		// Each key is a prefix of all longer ones.
		"nested": func(r *rand.Rand, _, _ int) string { return strings.Repeat("k", 1+r.IntN(70)) },
		// Keys that are equal once padded with NUL or 0xFF.
		"padded": func(r *rand.Rand, _, _ int) string {
			return "goods-0123456789"[:1+r.IntN(16)] + strings.Repeat(oneOf(r, "\x00", "\xff"), r.IntN(18))
		},
		// The shared prefix changes every thousand rows.
		"drifting-prefix": func(r *rand.Rand, i, _ int) string {
			return url[:1+i/1000*5%len(url)] + strconv.Itoa(r.IntN(3000))
		},
		"hot-url": func(r *rand.Rand, _, _ int) string {
			return url + strconv.Itoa(max(r.IntN(1000), 700)) + oneOf(r, "", "", "", "/")
		},
		"kilobytes": func(r *rand.Rand, _, _ int) string {
			return strings.Repeat("k", oneOf(r, 1, 254, 4090, 4090, 9000)+r.IntN(8)) + spell(r, r.IntN(3), letters)
		},
		"megabytes": func(r *rand.Rand, i, n int) string {
			return strings.Repeat("k", rarelyHuge(i, n)) + spell(r, 1+r.IntN(2), letters)
		},
	}
}

// values hold the row's number where they can, so that ties can be told apart.
func values() map[string]distribution {
	number := func(i int) string { return strconv.Itoa(1_000_000 + i*7919%9_000_000) }
	return map[string]distribution{
		"numbered": func(_ *rand.Rand, i, _ int) string { return number(i) },
		"amounts":  func(r *rand.Rand, _, _ int) string { return strconv.Itoa(r.IntN(2000) - 500) },
		"varied": func(r *rand.Rand, i, _ int) string {
			if r.IntN(8) == 0 {
				return "7654321"[:r.IntN(8)]
			}
			return oneOf(r, "", " ", "00", "商品") + number(i) + strings.Repeat(oneOf(r, "x", " "), r.IntN(34))
		},
		"empty": func(*rand.Rand, int, int) string { return "" },
		// Lengths around the limits of one-byte, two-byte and page-sized fields.
		"kilobytes": func(r *rand.Rand, i, _ int) string {
			length := oneOf(r, 4, 120, 248, 4088)
			if r.IntN(40) == 0 {
				length = oneOf(r, 16376, 65528)
			}
			return strings.Repeat("v", length+r.IntN(5)-2) + number(i)
		},
		"megabytes": func(_ *rand.Rand, i, n int) string { return strings.Repeat("v", rarelyHuge(i, n)) + number(i) },
	}
}

// rarelyHuge is over a megabyte for about three rows of n, and otherwise 0.
func rarelyHuge(i, n int) int {
	if i%(n/3+1) == n/5 {
		return 1<<20 + 1<<18
	}
	return 0
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func spell(r *rand.Rand, length int, alphabet []string) string {
	var b strings.Builder
	for range length {
		b.WriteString(oneOf(r, alphabet...))
	}
	return b.String()
}
