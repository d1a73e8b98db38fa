// Package enginebench measures Go engines under "go test -bench". One call
// gives an engine from any module the benchmarks that onesort's own have:
//
//	func BenchmarkSort(b *testing.B) { enginebench.Run(b, myEngine{}, parallel.Engine{}) }
//
// The names end in /engine=NAME, so "benchstat -col /engine" compares them.
package enginebench

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/bench/workload"
	"github.com/onesort/onesort/conformance/check"
	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job"
)

// sizes are row counts that fit in the processor's cache, that take some
// milliseconds, and that outgrow the cache.
var sizes = []int64{10_000, 300_000, 3_000_000}

var shapes = []workload.Workload{
	{Shape: "zipf"},
	{Shape: "uniform"},
	{Shape: "sorted"},
	{Shape: "sku"},
	{Shape: "sku", Text: true},
	{Shape: "uniform", Memory: 32 << 20}, // the largest size has to spill
}

// Run runs a sub-benchmark for each shape, size and engine. An iteration is
// the whole job in this process: it parses a cached file, sorts, and formats
// rows that are then dropped. An engine whose output is wrong gets no time, and
// one that refuses a memory cap with [engines.ErrMemory] is skipped there.
func Run(b *testing.B, contenders ...engines.Engine) {
	for _, w := range shapes {
		for _, w.Rows = range sizes {
			for _, engine := range contenders {
				id := results.ID{Workload: w.Name(), Program: workload.NameValue(engine.Name())}
				b.Run(id.String(), func(b *testing.B) { measure(b, w, engine) })
			}
		}
	}
}

func measure(b *testing.B, w workload.Workload, engine engines.Engine) {
	ctx, dir := b.Context(), b.TempDir()
	input := filepath.Join(dir, w.Form.FileName())
	if err := w.Set().Write(ctx, input); err != nil {
		b.Fatal(err)
	}
	info, err := os.Stat(input)
	if err != nil {
		b.Fatal(err)
	}
	j := w.Job(input, "")
	j.Engine, j.Stdout = engine, io.Discard
	if err := verify(ctx, j, filepath.Join(dir, "sorted")); w.Memory > 0 && errors.Is(err, engines.ErrMemory) {
		b.Skip(err)
	} else if err != nil {
		b.Fatal(err)
	}

	b.SetBytes(info.Size())
	b.ReportAllocs()
	for b.Loop() {
		if _, err := j.Run(ctx); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(w.Rows)*float64(b.N)/b.Elapsed().Seconds(), results.RowRate)
}

// verify runs j once, which is also the warm-up, and checks its output.
func verify(ctx context.Context, j job.Job, path string) error {
	output, err := os.Create(path)
	if err != nil {
		return err
	}
	defer os.Remove(path)
	j.Stdout = output // as the job's Output it would be synced, which is slow
	_, err = j.Run(ctx)
	if err := errors.Join(err, output.Close()); err != nil {
		return err
	}
	j.Engine, j.Memory = nil, 0
	verdict, err := check.Output(ctx, j, path, check.Options{})
	if err == nil && !verdict.OK {
		return errors.New("wrong output: " + verdict.String())
	}
	return err
}
