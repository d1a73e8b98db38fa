package enginebench

import (
	"context"
	"flag"
	"testing"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/engines/inmem"
	"github.com/onesort/onesort/job"
)

type backwards struct{ inmem.Engine }

func (e backwards) Sort(ctx context.Context, src engines.Source, dst engines.Sink, opts engines.Options) error {
	opts.Reverse = !opts.Reverse
	return e.Engine.Sort(ctx, src, dst, opts)
}

func TestOnlyARightEngineGetsATime(t *testing.T) {
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} { // where each system has its cache
		t.Setenv(name, t.TempDir())
	}
	benchtime := flag.Lookup("test.benchtime").Value
	defer func(was string) { _ = benchtime.Set(was) }(benchtime.String())
	if err := benchtime.Set("2x"); err != nil {
		t.Fatal(err)
	}
	benchmark := func(engine engines.Engine) testing.BenchmarkResult {
		return testing.Benchmark(func(b *testing.B) { measure(b, workload{shape: "zipf", job: job.Job{Engine: engine}}, 1000) })
	}
	if right := benchmark(inmem.Engine{}); right.N != 2 || right.Bytes == 0 || right.Extra[results.RowRate] <= 0 {
		t.Errorf("a right engine has %+v", right)
	}
	if wrong := benchmark(backwards{}); wrong.N != 0 {
		t.Errorf("a wrong engine has %+v", wrong)
	}
}
