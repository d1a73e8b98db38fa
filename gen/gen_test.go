package gen

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/dgryski/go-farm"
)

func mustBytes(t *testing.T, s Spec) []byte {
	t.Helper()
	data, err := s.Bytes()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// If one of these has to change, so does Version.
func TestFingerprints(t *testing.T) {
	want := map[string]uint64{
		"zipf":          0xea6ad95faa098084,
		"uniform":       0xd9c3b19ec6fbbfae,
		"few":           0xe4de77ddb2068a5b,
		"equal":         0x39fce7e241d97fc8,
		"sorted":        0x7a79517b5bd97551,
		"reversed":      0x2ca1fa3fee005dc6,
		"nearly-sorted": 0xc6cba808ed7294ef,
		"hot":           0x8092ac2367bca21f,
		"int64":         0xe4aa61da764f94f0,
		"clustered":     0x31af50eb6d5a841e,
		"drift":         0xeb4c31465e74b496,
		"sku":           0x069ad3faa9e1d99a,
		"url":           0x8107747a1122f61a,
		"chinese":       0xad035361e2875b60,
		"wide":          0xf218a0b8d7b4a1cf,
		"visits":        0xed14d0076e3183c3,
		"floats":        0xf1f3fe4c96123426,
		"quoted":        0xc551128b154d9c70,
		"catalog":       0x6dc1ec3806040213,
		"log":           0x136425f3c0c676a6,
	}
	for _, shape := range Shapes() {
		got := farm.Fingerprint64(mustBytes(t, Spec{Shape: shape.Name, Rows: 10_000, Seed: 1}))
		if got != want[shape.Name] {
			t.Errorf("%q: %#016x, want %#016x", shape.Name, got, want[shape.Name])
		}
	}
}

func TestStretchesJoinUp(t *testing.T) {
	for _, shape := range Shapes() {
		whole := mustBytes(t, Spec{Shape: shape.Name, Rows: 100, Seed: 7})
		head := mustBytes(t, Spec{Shape: shape.Name, Rows: 33, Seed: 7})
		tail := mustBytes(t, Spec{Shape: shape.Name, Rows: 67, Seed: 7, From: 33})
		if !bytes.Equal(whole, slices.Concat(head, tail)) {
			t.Errorf("%s: two stretches differ from the whole", shape.Name)
		}
		if bytes.Equal(whole, mustBytes(t, Spec{Shape: shape.Name, Rows: 100, Seed: 8})) {
			t.Errorf("%s: the seed has no effect", shape.Name)
		}
	}
}

func TestWriteOnAnyWorkerCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, rows := range []int64{0, 1, blockRows, 7*blockRows + 5} {
		spec := Spec{Rows: rows, Seed: 1, From: 12345}
		want := mustBytes(t, spec)
		for _, workers := range []int{1, 2, 3, 16} {
			runtime.GOMAXPROCS(workers)
			var got bytes.Buffer
			if err := spec.Write(t.Context(), &got); err != nil || !bytes.Equal(got.Bytes(), want) {
				t.Errorf("%d rows on %d workers: wrong bytes, or error %v", rows, workers, err)
			}
		}
	}
}

func TestWriteStops(t *testing.T) {
	endless := Spec{Rows: 1 << 50}
	reader, writer := io.Pipe()
	reader.Close()
	if err := endless.Write(t.Context(), writer); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("on a closed pipe: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := endless.Write(ctx, io.Discard); !errors.Is(err, context.Canceled) {
		t.Errorf("when cancelled: %v", err)
	}
}

func TestWriteInConstantMemory(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if err := (Spec{Rows: 1_000_000}).Write(t.Context(), io.Discard); err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 4<<20 {
		t.Errorf("allocated %d bytes to write 10 MB", allocated)
	}
}

func TestInvalidSpecs(t *testing.T) {
	for _, spec := range []Spec{{Shape: "round"}, {Rows: -1}, {From: -1}, {Rows: 2, From: math.MaxInt64}} {
		if err := spec.Write(t.Context(), io.Discard); err == nil {
			t.Errorf("%+v: no error", spec)
		}
	}
}

// columns holds a data set's ids and keys.
type columns struct {
	ids  []string
	keys []int64
}

func parse(t *testing.T, data []byte) (c columns) {
	t.Helper()
	for line := range strings.Lines(string(data)) {
		id, field, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		key, err := strconv.ParseInt(field, 10, 64)
		if err != nil || !utf8.ValidString(id) {
			t.Fatalf("bad row %q", line)
		}
		c.ids, c.keys = append(c.ids, id), append(c.keys, key)
	}
	return c
}

func distinct[T cmp.Ordered](values []T) int {
	return len(slices.Compact(slices.Sorted(slices.Values(values))))
}

func TestShapesAreAsDescribed(t *testing.T) {
	const rows = 100_000
	// share is the percentage of rows that satisfy f.
	share := func(f func(i int) bool) (percent float64) {
		for i := 1; i < rows; i++ {
			if f(i) {
				percent += 100.0 / rows
			}
		}
		return percent
	}
	descents := func(c columns) float64 { return share(func(i int) bool { return c.keys[i] < c.keys[i-1] }) }
	keyBits := func(c columns) float64 {
		return math.Log2(float64(slices.Max(c.keys)) - float64(slices.Min(c.keys)))
	}
	idLength := func(pick func([]string, func(a, b string) int) string) func(columns) float64 {
		return func(c columns) float64 {
			return float64(len(pick(c.ids, func(a, b string) int { return len(a) - len(b) })))
		}
	}
	for _, test := range []struct {
		shape, what string
		measure     func(columns) float64
		low, high   float64
	}{
		{"zipf", "% with 10 clicks or more", func(c columns) float64 { return share(func(i int) bool { return c.keys[i] >= 10 }) }, 21, 23},
		{"uniform", "bits", keyBits, 31.9, 32},
		{"int64", "bits", keyBits, 63.9, 64},
		{"clustered", "bits", keyBits, 62, 64},
		{"few", "keys", func(c columns) float64 { return float64(distinct(c.keys)) }, 16, 16},
		{"equal", "keys", func(c columns) float64 { return float64(distinct(c.keys)) }, 1, 1},
		{"sorted", "% descents", descents, 0, 0},
		{"reversed", "% descents", descents, 24.9, 25},
		{"nearly-sorted", "% descents", descents, 0.8, 1.2},
		{"drift", "rise", func(c columns) float64 { return float64(slices.Min(c.keys[rows-1000:])) }, 24_000, 27_000},
		{"hot", "% on one key", func(c columns) float64 { return share(func(i int) bool { return c.keys[i] == 500_000 }) }, 69, 71},
		{"sku", "shortest id", idLength(slices.MinFunc), 8, 8},
		{"sku", "longest id", idLength(slices.MaxFunc), 66, 66},
		{"url", "shortest id", idLength(slices.MinFunc), 48, 48},
		{"chinese", "shortest id", idLength(slices.MinFunc), 12, 12},
		{"wide", "shortest id", idLength(slices.MinFunc), 192, 192},
		{"visits", "goods", func(c columns) float64 { return float64(distinct(c.ids)) }, 9_700, 10_000},
	} {
		got := test.measure(parse(t, mustBytes(t, Spec{Shape: test.shape, Rows: rows, Seed: 1})))
		if got < test.low || got > test.high {
			t.Errorf("%s: %s = %v, want %v to %v", test.shape, test.what, got, test.low, test.high)
		}
	}
}

func TestTablesAreValidCSV(t *testing.T) {
	const rows = 10_000
	read := func(shape string) [][]string {
		records, err := csv.NewReader(bytes.NewReader(mustBytes(t, Spec{Shape: shape, Rows: rows, Seed: 1}))).ReadAll()
		if err != nil || len(records) != 1+rows {
			t.Fatalf("%s: %d records, %v", shape, len(records), err)
		}
		return records[1:]
	}
	catalog := read("catalog")
	for text, want := range map[string]int{",": 2400, `"`: 1000, "\n": 200} {
		got := len(slices.DeleteFunc(slices.Clone(catalog), func(r []string) bool { return !strings.Contains(r[1], text) }))
		if got < want*8/10 || got > want*12/10 {
			t.Errorf("%d titles hold %q, want about %d", got, text, want)
		}
	}
	details := map[string]string{}
	for _, visit := range read("log") {
		id, own := visit[2], visit[3]+visit[4]
		if details[id] = cmp.Or(details[id], own); details[id] != own {
			t.Fatalf("%s has two categories or prices", id)
		}
	}
	zipf := parse(t, mustBytes(t, Spec{Rows: rows, Seed: 1}))
	for i, record := range read("quoted") {
		if record[0] != zipf.ids[i] || record[1] != fmt.Sprint(zipf.keys[i]) {
			t.Fatalf("quoted row %d is %q", i, record)
		}
	}
}

func TestAppend7Digits(t *testing.T) {
	for quad := range int64(10_000) { // the two halves do not affect each other
		n := quad%1000*10_000 + quad
		if got, want := string(append7Digits([]byte("x"), n)), fmt.Sprintf("x%07d", n); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, shape := range Shapes() {
		b.Run("shape="+shape.Name, func(b *testing.B) {
			spec := Spec{Shape: shape.Name, Rows: 1_000_000, Seed: 1}
			data, _ := spec.Bytes()
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if err := spec.Write(b.Context(), io.Discard); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
