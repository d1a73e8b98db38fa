package gate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
)

// Results holds the measurements of one side of a comparison.
// The zero value is empty and ready to use.
type Results struct {
	// Problems lists the signs that measurements are wrong or missing.
	Problems []string

	order  []Benchmark
	series map[Benchmark]*series
	units  benchfmt.UnitMetadataMap

	skipped, failed []Benchmark
	deleted         []Benchmark // functions
}

// A series is every sample of one benchmark.
type series struct {
	first      *benchfmt.Result // what policy rules match against
	listed     bool             // it was not run
	units      []string
	values     map[string][]float64
	conditions map[string][]string // the distinct values of each of conditionKeys
}

const timeUnit = "sec/op"

// conditionKeys are the configuration keys that must agree for two timings to
// be comparable. Any other, such as a commit or a date, is free to differ.
var conditionKeys = []string{"goos", "goarch", "cpu", "cpus", "data", "dataset"}

// Add adds one sample of b.
func (r *Results) Add(b Benchmark, sample Sample) {
	result := &benchfmt.Result{Name: benchfmt.Name(b.Name)}
	result.SetConfig("pkg", b.Package)
	for _, unit := range slices.Sorted(maps.Keys(sample)) {
		result.Values = append(result.Values, benchfmt.Value{Value: sample[unit], Unit: unit})
	}
	r.add(result)
}

// List records that b exists, although it was not run.
func (r *Results) List(b Benchmark) {
	r.Add(b, Sample{timeUnit: 0})
	r.series[b].listed, r.series[b].values[timeUnit] = true, []float64{}
}

// Skip records that b, with all below it, chose not to run.
func (r *Results) Skip(b Benchmark) { r.skipped = append(r.skipped, b) }

// Fail records that b, with all below it, may lack results because of a failure.
func (r *Results) Fail(b Benchmark, problem string) {
	r.failed, r.Problems = append(r.failed, b), append(r.Problems, problem)
}

// Delete records that a benchmark function is not part of this side's own code.
// Any results that it has come from the other side's copy.
func (r *Results) Delete(function Benchmark) { r.deleted = append(r.deleted, function) }

func (r *Results) problemf(format string, args ...any) {
	const most = 1000 // a file of nothing but damage must not fill the memory
	if len(r.Problems) < most {
		r.Problems = append(r.Problems, fmt.Sprintf(format, args...))
	}
}

func benchmarkOf(result *benchfmt.Result) Benchmark {
	return Benchmark{Package: result.GetConfig("pkg"), Name: result.Name.String()}
}

func (r *Results) add(result *benchfmt.Result) {
	b := benchmarkOf(result)
	s := r.series[b]
	if s == nil {
		s = &series{first: result.Clone(), values: map[string][]float64{}, conditions: map[string][]string{}}
		if r.series == nil {
			r.series = map[Benchmark]*series{}
		}
		r.series[b] = s
		r.order = append(r.order, b)
	}
	for _, v := range result.Values {
		if s.values[v.Unit] == nil {
			s.units = append(s.units, v.Unit)
		}
		s.values[v.Unit] = append(s.values[v.Unit], v.Value)
	}
	for _, key := range conditionKeys {
		if value := strings.TrimSpace(result.GetConfig(key)); !slices.Contains(s.conditions[key], value) {
			s.conditions[key] = append(s.conditions[key], value)
		}
	}
}
