package suite

import (
	"fmt"
	"slices"
	"time"

	"github.com/onesort/onesort/internal/workload"
)

const (
	million = 1_000_000
	mib     = 1 << 20
)

// The data sets that most figures are about.
var (
	zipf    = workload.Workload{Shape: "zipf", Rows: 20 * million}
	uniform = workload.Workload{Shape: "uniform", Rows: 20 * million}
	sku     = workload.Workload{Shape: "sku", Rows: 8 * million}
	text    = workload.Workload{Shape: "sku", Rows: 8 * million, Text: true}
	tiny    = workload.Workload{Shape: "zipf", Rows: 1000}
)

var (
	engines = []string{"inmem", "parallel", "external"}
	rivals  = []string{"duckdb", "polars", "clickhouse"} // the fastest of them is "the peer"
)

// Floor is the program that copies the input.
const Floor = "copy"

// A case's samples may take this long together. These keep the quick suite
// under a minute and the full one under thirty, on two cores.
const (
	quickBudget    = 2 * time.Second
	usualBudget    = 3 * time.Second
	headlineBudget = 8 * time.Second
)

// Names lists the suites that [Named] knows.
func Names() []string { return []string{"quick", "full", "scaling"} }

// Named returns one of the suites in [Names].
func Named(name string) (Suite, error) {
	switch name {
	case "quick":
		return quick(), nil
	case "full":
		return full(), nil
	case "scaling":
		return scaling(), nil
	}
	return Suite{}, fmt.Errorf("unknown suite %q: choose from %v", name, Names())
}

// Of returns the suite of the three engines on the given workloads.
func Of(workloads ...workload.Workload) Suite {
	var s Suite
	for _, w := range workloads {
		s.add(Entry{Budget: headlineBudget}, on(w, engines...)...)
	}
	return s.With(Floor)
}

// quick is the three engines on the main data sets, cut down.
func quick() Suite {
	var s Suite
	for _, w := range []workload.Workload{
		withRows(zipf, 3*million), withRows(uniform, 3*million), withRows(sku, million), withRows(text, million),
	} {
		s.add(Entry{Budget: quickBudget, Headline: true}, on(w, engines...)...)
	}
	return s.With(Floor)
}

// scaling varies the rows, the workers and the memory cap.
func scaling() Suite {
	var s Suite
	usual := Entry{Budget: usualBudget}
	for _, rows := range []int64{20_000, 200_000, 2 * million, 20 * million} {
		s.add(usual, on(withRows(zipf, rows), engines...)...)
	}
	for _, workers := range []int{1, 2, 4, 16} {
		s.add(usual, on(withWorkers(zipf, workers), "parallel", "external")...)
	}
	for _, memory := range []int64{32 * mib, 64 * mib, 256 * mib, 1024 * mib} {
		s.add(usual, on(withMemory(uniform, memory), "external")...)
	}
	return s
}

// full is every peer beside the engines, then all that the targets need, then
// scaling. The slowest peers run on the first data set only.
func full() Suite {
	s := Suite{Targets: targets()}
	headline := Entry{Budget: headlineBudget, Headline: true}
	for _, w := range []workload.Workload{zipf, uniform, sku, text} {
		s.add(headline, on(w, slices.Concat(engines, rivals, []string{"gnu-sort", Floor})...)...)
	}
	s.add(headline, on(zipf, "uutils-sort", "hadoop")...)
	for _, t := range s.Targets {
		s.add(Entry{Budget: usualBudget}, t.cases()...)
	}
	for _, e := range scaling().Entries {
		s.add(e, e.Case)
	}
	return s
}

func withRows(w workload.Workload, rows int64) workload.Workload {
	w.Rows = rows
	return w
}

func withMemory(w workload.Workload, memory int64) workload.Workload {
	w.Memory = memory
	return w
}

func withWorkers(w workload.Workload, workers int) workload.Workload {
	w.Workers = workers
	return w
}
