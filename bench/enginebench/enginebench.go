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
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/conformance/check"
	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/dataset"
	"github.com/onesort/onesort/internal/units"
	"github.com/onesort/onesort/job"
)

// sizes are row counts that fit in the processor's cache, that take some
// milliseconds, and that outgrow the cache.
var sizes = []int64{10_000, 100_000, 3_000_000}

// A workload is a shape of data and a job to do on it.
type workload struct {
	shape   string
	options string // as "onesort bench" names them
	job     job.Job
}

var workloads = []workload{
	{shape: "zipf"},
	{shape: "uniform"},
	{shape: "sorted"},
	{shape: "sku"},
	{"sku", "/key=text", job.Job{Key: "1", KeyType: engines.Text}},
	{"uniform", "/memory=32M", job.Job{Memory: 32 << 20}}, // the largest size has to spill
}

// Run runs a sub-benchmark for each shape, size and engine. An iteration is
// the whole job in this process: it parses a cached file, sorts, and formats
// rows that are then dropped. An engine whose output is wrong gets no time, and
// one that refuses a memory cap with [engines.ErrMemory] is skipped there.
func Run(b *testing.B, contenders ...engines.Engine) {
	for _, w := range workloads {
		for _, rows := range sizes {
			for _, w.job.Engine = range contenders {
				name := fmt.Sprintf("shape=%s/rows=%s%s", w.shape, units.FormatCount(rows), w.options)
				id := results.ID{Workload: name, Program: dataset.NameValue(w.job.Engine.Name())}
				b.Run(id.String(), func(b *testing.B) { measure(b, w, rows) })
			}
		}
	}
}

// An input is a data set on disk.
type input struct {
	path string
	size int64
}

// verified holds the input of each benchmark that has given the right output,
// so that -count and "onesort gate" pay for the set-up once.
var verified = map[string]input{}

func setUp(b *testing.B, w workload, rows int64) input {
	key := fmt.Sprintf("%d %#v", rows, w)
	if in, ok := verified[key]; ok {
		return in
	}
	cache, err := dataset.DefaultCache()
	if err != nil {
		b.Fatal(err)
	}
	path, content, err := cache.Get(b.Context(), dataset.Set{Shape: w.shape, Rows: rows, Seed: dataset.DefaultSeed})
	if err != nil {
		b.Fatal(err)
	}
	j := w.job
	j.Inputs = []string{path}
	if err := verify(b.Context(), j, filepath.Join(b.TempDir(), "sorted")); j.Memory > 0 && errors.Is(err, engines.ErrMemory) {
		b.Skip(err)
	} else if err != nil {
		b.Fatal(err)
	}
	verified[key] = input{path, content.Bytes}
	return verified[key]
}

func measure(b *testing.B, w workload, rows int64) {
	ctx, in := b.Context(), setUp(b, w, rows)
	j := w.job
	j.Inputs, j.Stdout = []string{in.path}, io.Discard

	b.SetBytes(in.size)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := j.Run(ctx); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(rows)*float64(b.N)/b.Elapsed().Seconds(), results.RowRate)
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
