package suite

import (
	"slices"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/internal/dataset"
	"github.com/onesort/onesort/internal/workload"
)

// targets are the speeds that onesort means to reach, on two cores.
func targets() []Target {
	return slices.Concat(engineTargets(), workerTargets(), pathTargets(), untunedTargets(), largeTargets())
}

func target(name string, measure results.Measure, bound float64, subject Case, against ...Case) Target {
	return Target{name, measure, bound, []Comparison{{subject, against}}}
}

// faster says that a program beats the fastest of others, times over.
func faster(name, program string, w workload.Workload, times float64, others ...string) Target {
	return target(name, results.Speedup, times, Case{w, program}, on(w, others...)...)
}

func engineTargets() []Target {
	var all []Target
	intKeys := []workload.Workload{zipf, uniform, sku}
	for _, engine := range []string{"parallel", "auto"} {
		mean := Target{Name: "int-keys", Measure: results.Speedup, Bound: 4}
		for _, w := range intKeys {
			speed := faster("int-keys", engine, w, 3, rivals...)
			memory := speed
			memory.Measure, memory.Bound = results.MemoryShare, 0.4
			all = append(all, speed, memory)
			mean.Comparisons = append(mean.Comparisons, speed.Comparisons...)
		}
		all = append(all, mean)
	}
	all = append(all, faster("text-keys", "parallel", text, 3, rivals...))
	for _, w := range []workload.Workload{zipf, uniform, sku, text} {
		all = append(all, faster("inmem", "inmem", w, 1.5, rivals...))
	}
	for _, w := range intKeys {
		all = append(all, faster("external-256M", "external", withMemory(w, 256*mib), 3, "duckdb"))
	}
	for _, w := range intKeys {
		all = append(all, faster("external-64M", "external", withMemory(w, 64*mib), 6, "gnu-sort"))
	}
	return all
}

func workerTargets() []Target {
	hot := workload.Workload{Shape: "hot", Rows: 20 * million}
	workers := func(w workload.Workload, these, those int, measure results.Measure, bound float64) Target {
		return target("workers", measure, bound, Case{withWorkers(w, these), "parallel"}, Case{withWorkers(w, those), "parallel"})
	}
	return []Target{
		workers(zipf, 2, 1, results.Speedup, 1.7),
		workers(hot, 2, 1, results.Speedup, 1.7),
		workers(zipf, 16, 2, results.Slowdown, 1.15),
		workers(hot, 16, 2, results.Slowdown, 1.15),
	}
}

// pathTargets cover the other ways in which people run the job.
func pathTargets() []Target {
	plain := Case{zipf, "auto"}
	variant := func(w workload.Workload) workload.Workload {
		w.Shape, w.Rows = zipf.Shape, zipf.Rows
		return w
	}
	nearPlain := func(name string, w workload.Workload) Target {
		w = variant(w)
		return target(name, results.Slowdown, 1.4, Case{w, "auto"}, plain)
	}
	compressed := func(form dataset.Form, decoder string) Target {
		w := variant(workload.Workload{Form: form})
		return target(string(form), results.Slowdown, 1.3, Case{w, "auto"}, plain, Case{w, decoder})
	}
	visits := workload.Workload{Shape: "visits", Rows: 20 * million, Text: true, Count: true}

	return []Target{
		target("small-file", results.ExtraTime, 0.005, Case{tiny, "auto"}, Case{tiny, "gnu-sort"}),
		target("small-file", results.ExtraTime, 0.005, Case{tiny, "auto"}, Case{tiny, "bare-sort"}),
		faster("limit", "auto", variant(workload.Workload{Limit: 100}), 2, "duckdb"),
		faster("limit", "auto", variant(workload.Workload{Limit: 100, Reverse: true}), 2, "duckdb"),
		faster("count", "auto", visits, 2, "duckdb"),
		faster("many-keys", "auto", variant(workload.Workload{Text: true, Count: true}), 2, rivals...),
		faster("many-keys", "auto", workload.Workload{Shape: uniform.Shape, Rows: uniform.Rows, Count: true}, 2, rivals...),
		faster("short-text", "auto", variant(workload.Workload{Text: true}), 3, rivals...),
		nearPlain("pipe", workload.Workload{Pipe: workload.PipeIn}),
		nearPlain("pipe", workload.Workload{Pipe: workload.PipeOut}),
		nearPlain("pipe", workload.Workload{Pipe: workload.PipeBoth}),
		nearPlain("reverse", workload.Workload{Reverse: true}),
		nearPlain("keep-line", workload.Workload{KeepLine: true}),
		nearPlain("partitions", workload.Workload{Partitions: 8}),
		nearPlain("files", workload.Workload{Form: dataset.Files}),
		nearPlain("crlf", workload.Workload{Form: dataset.CRLF}),
		nearPlain("comma", workload.Workload{Form: dataset.Comma}),
		compressed(dataset.Gzip, "decompress"),
		compressed(dataset.Gzip, "gzip"),
		compressed(dataset.Zstd, "decompress"),
		compressed(dataset.Zstd, "zstd"),
		faster("check", "check", zipf, 1, "auto"),
	}
}

// untunedTargets guard against speed that holds only on the main data sets.
func untunedTargets() []Target {
	overPeer := func(name string, w workload.Workload) Target { return faster(name, "auto", w, 2, rivals...) }
	return []Target{
		overPeer("seeds", workload.Workload{Shape: "zipf", Rows: 20 * million, Seed: 2}),
		overPeer("seeds", workload.Workload{Shape: "sku", Rows: 8 * million, Seed: 3}),
		overPeer("wide", workload.Workload{Shape: "wide", Rows: 2 * million}),
		overPeer("sorted", workload.Workload{Shape: "sorted", Rows: 20 * million}),
		overPeer("reversed", workload.Workload{Shape: "reversed", Rows: 20 * million}),
		overPeer("clustered", workload.Workload{Shape: "clustered", Rows: 20 * million}),
		overPeer("drift", workload.Workload{Shape: "drift", Rows: 20 * million}),
		overPeer("tenfold", withRows(zipf, 200*million)),
		faster("go-api", "go-api", zipf, 2, rivals...),
	}
}

// largeTargets hold an input of some sixty times the memory cap to that cap.
func largeTargets() []Target {
	small := Case{withMemory(uniform, 64*mib), "external"}
	large := Case{withRows(small.Workload, 200*million), "external"}
	return []Target{
		target("large", results.Slowdown, 13, large, small),
		target("large", results.Peak, 64*mib, large),
		target("large", results.SpillShare, 1, large),
	}
}
