package conformance

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job"
)

// TestMain fixes rapid's seed. To search further, pass -rapid.seed=0 and a
// large -rapid.checks.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true", "rapid.checks": "100"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func pick[T any](t *rapid.T, label string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(t, label)
}

func drawEngine(t *rapid.T) engines.Engine {
	all := job.Engines()
	// Most options concern the external engine alone, so it is drawn most.
	name := pick(t, "engine", "external", "external", "parallel", "inmem")
	return all[slices.IndexFunc(all, func(e engines.Engine) bool { return e.Name() == name })]
}

// drawRecipe returns a recipe of at most a few megabytes, and its key type.
func drawRecipe(t *rapid.T) (recipe, engines.KeyType) {
	r := recipe{seed: rapid.IntRange(0, 1000).Draw(t, "seed")}
	keyType := pick(t, "key type", engines.Int, engines.Text)
	if keyType == engines.Int {
		r.keys = pick(t, "keys", slices.Sorted(maps.Keys(intKeys()))...)
	} else {
		r.keys = pick(t, "keys", slices.DeleteFunc(slices.Sorted(maps.Keys(textKeys())), func(s string) bool { return s == "megabytes" })...)
	}
	r.values = pick(t, "values", "numbered", "varied", "amounts", "empty", "kilobytes")
	r.rows = pick(t, "rows", 3000, 500, 0, 30, 12000) + rapid.IntRange(0, 40).Draw(t, "more rows")
	if r.keys == "kilobytes" || r.values == "kilobytes" {
		r.rows /= 30
	}
	return r, keyType
}

// TestAnyJobMatchesTheReference varies all that must not change a result,
// under all that must.
func TestAnyJobMatchesTheReference(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		r, keyType := drawRecipe(t)
		reducers := []string{"all", "all", "count", "unique"}
		if r.values == "amounts" {
			reducers = []string{"sum", "all"}
		}
		flags := []string{
			"--key-type " + keyType.String(),
			pick(t, "direction", "", "-r"),
			"--reduce " + pick(t, "reduce", reducers...),
			pick(t, "limit", "", "", fmt.Sprint("--limit ", rapid.IntRange(0, r.rows+1).Draw(t, "rows wanted"))),
			pick(t, "parts", "", "", "--output-dir out --partitions 3", "--output-dir out --partitions 4 --partitioner hash"),
			"--workers " + pick(t, "workers", "2", "1", "3", "8"),
			pick(t, "memory", "", "--memory 3M", "--memory 24M", "--memory 64M"),
			pick(t, "split", "--split-size 4K", "--split-size 333", "--split-size 50K", ""),
			pick(t, "buffer", "--sort-buffer 24K", "--sort-buffer 4K", "--sort-buffer 80K", ""),
			pick(t, "factor", "-D io.sort.factor=3", "-D io.sort.factor=2", "-D io.sort.factor=100", ""),
			pick(t, "spill at", "", "-D io.sort.spill.percent=0.3", "-D io.sort.spill.percent=1"),
			pick(t, "hold", "", "-D mapred.job.shuffle.input.buffer.percent=0.02", "-D mapred.job.shuffle.input.buffer.percent=0.3"),
			pick(t, "merge at", "", "-D mapred.job.shuffle.merge.percent=0.1", "-D mapred.job.shuffle.merge.percent=1"),
			pick(t, "compress", "", "--compress-spills"),
		}
		text := fmt.Sprintf("# A drawn job.\nflags: %s\ngenerate: rows=%d keys=%s values=%s seed=%d files=%d\n",
			strings.Join(flags, " "), r.rows, r.keys, r.values, r.seed, pick(t, "files", 0, 3))
		c, err := parseCase("drawn/job", text)
		if err != nil {
			t.Fatal(err)
		}
		run := runner{Target{Engine: drawEngine(t)}, dir, DefaultTimeout, ""}
		if fault, err := run.fault(t.Context(), entry{job: c}, c.generated); fault != nil || err != nil {
			t.Fatalf("%s\n%s%v%v", run.name(), text, fault, err)
		}
	})
}

// TestAnyRecordsMatchTheReference calls engines directly, with keys that no
// text file can hold and splits of any size.
func TestAnyRecordsMatchTheReference(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		r, keyType := drawRecipe(t)
		input := r.pairs()
		if keyType == engines.Text {
			prefix := strings.Repeat(pick(t, "filler", "\x00", "\xff", "\n"), rapid.IntRange(0, 17).Draw(t, "prefix"))
			longest := pick(t, "longest key", 1<<20, 7, 8, 14, 15, 1)
			for i, p := range input {
				input[i].key = (prefix + p.key)[min(i%3, len(prefix)+len(p.key)):]
				input[i].key = input[i].key[:min(longest, len(input[i].key))]
			}
		}
		trial := setup{engine: drawEngine(t), dir: dir, opts: engines.Options{
			Order:   engines.Order{Reverse: rapid.Bool().Draw(t, "reverse")},
			Workers: pick(t, "workers", 2, 1, 5),
			Limit:   pick(t, "limit", 0, 0, rapid.Int64Range(1, int64(r.rows)+1).Draw(t, "records wanted")),
			Spill: engines.SpillOptions{
				Buffer:   pick[int64](t, "buffer", 16<<10, 4<<10, 128<<10, 0),
				Factor:   pick(t, "factor", 3, 2, 0),
				Compress: rapid.Bool().Draw(t, "compress"),
			},
		}}.trial(keyType, input)
		if trial.opts.Limit == 0 && rapid.Bool().Draw(t, "combine") {
			trial.opts.Combine = concatenateBatch
		}
		if trial.engine.Name() == "external" || r.rows < 1000 && r.keys != "kilobytes" && r.values != "kilobytes" {
			trial.opts.Memory = pick[int64](t, "memory", 0, 1<<20, 6<<20) // a low cap makes merges cut often
		}
		trial.src.splits = slices.Collect(slices.Chunk(input, pick(t, "split", 100, 513, 7, 20000)))
		trial.src.scatter, trial.dst.waits = rapid.Bool().Draw(t, "scatter"), true
		if fault := watch(t.Context(), DefaultTimeout, trial.sorts); fault != nil {
			t.Fatalf("%s: %v", trial.engine.Name(), fault)
		}
	})
}
