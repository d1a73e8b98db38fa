package buckets

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/internal/mem/guard"
	"github.com/onesort/onesort/internal/sorttest"
)

func TestTableFindsWhatABinarySearchFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		centres := []uint64{0, math.MaxUint64, random.Uint64(), random.Uint64()}[random.IntN(4):]
		shift := random.IntN(64)
		sample := make([]uint64, 1+random.IntN(300))
		for i := range sample {
			sample[i] = centres[random.IntN(len(centres))] + uint64(int64(random.Uint64())>>max(shift, random.IntN(64)))
		}
		slices.Sort(sample)
		table := newTable(sample, 1+random.IntN(5), random.Uint64())

		words := []uint64{0, math.MaxUint64}
		for _, word := range slices.Concat(sample, table.highest) {
			words = append(words, word-1, word, word+1)
		}
		// Alone, a word takes the portable code, and no other word's cell starts a search.
		together, alone := make([]uint16, len(words)), make([]uint16, len(words))
		table.find(together, words, 0)
		for i, word := range words {
			var eight [8]uint16
			table.find(eight[:], slices.Repeat([]uint64{^word}, len(eight)), math.MaxUint64)
			table.find(alone[i:], words[i:i+1], 0)
			if want, _ := slices.BinarySearch(table.highest, word); int(together[i]) != want || int(alone[i]) != want || int(eight[7]) != want {
				t.Fatalf("%#x is in range %d of %#x, not %d, %d or %d", word, want, table.highest[:table.ranges], together[i], alone[i], eight[7])
			}
		}
	}
}

func TestSpreadKeysAndCountsNeedNoSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, draw := range map[string]func() uint64{
		"spread": random.Uint64, "narrow": func() uint64 { return 1<<60 + random.Uint64N(1e6) }, "counts": rand.NewZipf(random, 1.2, 1, 1e7).Uint64,
	} {
		sample := make([]uint64, 1000*oversampling)
		for i := range sample {
			sample[i] = draw()
		}
		slices.Sort(sample)
		table := newTable(sample, oversampling)
		if lookUp(make([]uint16, len(sample)), sample, 0, table.cells, &table.scale) != 0 {
			t.Errorf("%s: a key is in a shared cell", name)
		}
	}
}

// An output in memory can then take their place.
func TestSlabsAreEmptiedAsTheOutputPassesThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	ss := NewSampleSort(engines.Options{Workers: 1})
	w := ss.NewWorker()
	var set *Set
	b := engines.Batch{Data: make([]byte, 200+mem.Overrun), Values: slices.Repeat([]engines.Span{{End: 200}}, 2000), Ints: make([]int64, 2000)}
	for split := range 200 {
		for i := range b.Ints {
			b.Ints[i] = random.Int64()
		}
		if split == 0 {
			set = ss.NewSet(&b)
		}
		add(t, w, set, split, &b)
	}
	blocks, emptied := set.Blocks(), 0
	for _, block := range blocks[:len(blocks)*2/3] {
		w.Sort(block)
		emptied += len(w.emptied) * mem.HugePage
	}
	if emptied < ss.pool.allocated/4 {
		t.Errorf("after two thirds of the output, %d of %d bytes are free", emptied, ss.pool.allocated)
	}
}

// Splitters from any few keys must separate them, unless they are all equal.
// Otherwise a bucket of very long records would be distributed for ever.
func TestSplittersMakeProgress(t *testing.T) {
	for n := 1; n < 20; n++ {
		sorttest.EachInput(t, n, func(t *testing.T, in sorttest.Input) {
			b := in.Batch()
			s := newSplitters(b, minBuckets)
			found := new(classifier).classify(s, b)
			if slices.Min(found) == slices.Max(found) && !s.buckets[found[0]].equal {
				t.Errorf("all keys are in bucket %d", found[0])
			}
		})
	}
}

// A sample of all of a bucket must divide it evenly at once, whatever the order of
// its keys.
func TestSecondDistributionIsEven(t *testing.T) {
	for name, key := range map[string]func(i int) int64{
		"rising":  func(i int) int64 { return int64(i) },
		"falling": func(i int) int64 { return int64(-i) },
		"squares": func(i int) int64 { return int64(i * i) },
	} {
		ss := NewSampleSort(engines.Options{Workers: 1, Memory: 8 << 20})
		w := ss.NewWorker()
		var set *Set
		for split := range 100 {
			var b engines.Batch
			for i := range 1000 {
				b.Append(engines.Record{Int: key(split*1000 + i)})
			}
			if split == 0 {
				set = ss.NewSet(&b)
			}
			add(t, w, set, split, &b)
		}
		blocks := set.Blocks()
		large := blocks[slices.IndexFunc(blocks, Block.TooLarge)]
		finer, free := large.NewSet(), ss.pool.free.Load()
		for i, split := range large.Cut() {
			add(t, w, finer, i, w.Read(split))
		}
		if slices.ContainsFunc(finer.Blocks(), Block.TooLarge) {
			t.Errorf("%s: a bucket is still too large", name)
		}
		if grown := free - ss.pool.free.Load(); grown > int64(large.rows.bytes/2) {
			t.Errorf("%s: moving %d bytes took %d more", name, large.rows.bytes, grown)
		}
	}
}

func add(t *testing.T, w *Worker, set *Set, split int, b *engines.Batch) {
	t.Helper()
	if err := w.Add(set, split, b); err != nil {
		t.Fatal(err)
	}
}

// A guard page follows the batch that is added, every chunk, and the data that a
// block is read into.
func TestRowsAreWrittenAndReadWithinBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, keyType := range []engines.KeyType{engines.Int, engines.Text} {
		for _, size := range []int{0, 1, 8, 15, 16, 17, 63, 64, 65, 81, longRow - 2, 600} {
			in := sorttest.Input{Order: engines.Order{KeyType: keyType}}
			for i := range 200 {
				key := append(bytes.Repeat([]byte("k"), size), "abcdefghi"[random.IntN(10):]...)
				in.Records = append(in.Records, engines.Record{Int: random.Int64() >> size, Text: key, Value: bytes.Repeat([]byte{byte(i)}, size+i%2*random.IntN(3))})
			}
			ss := NewSampleSort(engines.Options{Order: in.Order, Workers: 1, Memory: 3 << 20})
			for range 700 * (size + 30) / ss.pool.chunkSize {
				ss.pool.used = append(ss.pool.used, chunk{bytes: guard.After(t, make([]byte, ss.pool.chunkSize)), slab: new(slab)})
			}
			b := in.Batch()
			b.Data = guard.After(t, b.Data)
			w, set := ss.NewWorker(), ss.newSet(newSplitters(b, minBuckets))
			add(t, w, set, 0, b)

			var got []engines.Record
			for _, block := range set.Blocks() {
				w.batch.Data = guard.After(t, make([]byte, block.room()))
				sorted := w.Sort(block)
				for r := range sorted.Records() {
					got = append(got, r.Clone())
				}
				if last := slices.MaxFunc(slices.Concat(sorted.Texts, sorted.Values), byEnd); int(last.End)+mem.Overrun > len(sorted.Data) {
					t.Errorf("a field ends at %d of %d bytes, too late for a wide move", last.End, len(sorted.Data))
				}
			}
			in.Compare(t, got)
		}
	}
}

func byEnd(a, b engines.Span) int { return int(a.End) - int(b.End) }
