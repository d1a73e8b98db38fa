package gate

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"sync"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchunit"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Results holds the measurements of one side of a comparison.
// The zero value is empty and ready to use.
type Results struct {
	// Problems lists the signs that measurements are wrong or missing.
	Problems []string

	order  []Benchmark
	series map[Benchmark]*series
	units  benchfmt.UnitMetadataMap
}

// A series is every sample of one benchmark.
type series struct {
	first      *benchfmt.Result // what policy rules match against
	units      []string
	values     map[string][]float64
	conditions map[string][]string // the distinct values of each of conditionKeys
}

// conditionKeys are the configuration keys that must agree for two timings to
// be comparable. Any other, such as a commit or a date, is free to differ.
var conditionKeys = []string{"goos", "goarch", "cpu", "cpus", "data", "dataset"}

// failureLine matches what go test prints when a benchmark or a build fails.
var failureLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:[ \t]*--- FAIL|FAIL\b|panic: |fatal error: |signal: )[^\r\n]*`)
})

// ReadFile reads a file of results. A damaged file is no error: see Problems.
func ReadFile(path string) (*Results, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r := new(Results)
	r.Parse(path, text)
	return r, nil
}

// Parse adds the results in text, which is in Go benchmark format.
// Damage is recorded in Problems, under the given name.
func (r *Results) Parse(name string, text []byte) {
	// PowerShell redirects output as UTF-16.
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		r.problemf("%s is damaged: %v", name, err)
	}
	if failure := failureLine().Find(text); failure != nil {
		r.problemf("%s records a failure: %q", name, failure)
	}

	lines := bytes.Split(text, []byte("\n"))
	reader := benchfmt.NewReader(bytes.NewReader(text), name)
	for reader.Scan() {
		_, line := reader.Result().Pos()
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			if !isProse(lines[line-1]) {
				r.problemf("%s:%d: damaged line: %s", name, line, record.Msg)
			}
		case *benchfmt.Result:
			tidy(record)
			switch {
			case slices.ContainsFunc(record.Values, func(v benchfmt.Value) bool { return !finite(v.Value) }):
				r.problemf("%s:%d: damaged line: a measurement is not a finite number", name, line)
			case line == len(lines) && !r.hasSameUnits(record):
				r.problemf("%s:%d: the last line is cut short", name, line)
			default:
				r.add(record)
			}
		}
	}
	if last := lines[len(lines)-1]; bytes.HasPrefix(last, []byte("Benchmark")) && !bytes.ContainsAny(last, " \t") {
		r.problemf("%s:%d: the last line is cut short", name, len(lines)) // the reader skips a bare name
	}
	if err := reader.Err(); err != nil {
		r.problemf("damaged file: %v", err)
	}
	if r.units == nil {
		r.units = benchfmt.UnitMetadataMap{}
	}
	for key, metadata := range reader.Units() {
		r.units[key] = metadata
	}
	r.parseRunNotes(name, text)
}

// Add adds one sample of b.
func (r *Results) Add(b Benchmark, sample Sample) {
	result := &benchfmt.Result{Name: benchfmt.Name(b.Name)}
	result.SetConfig("pkg", b.Package)
	for _, unit := range slices.Sorted(maps.Keys(sample)) {
		result.Values = append(result.Values, benchfmt.Value{Value: sample[unit], Unit: unit})
	}
	r.add(result)
}

// Benchmarks lists the benchmarks in order of first appearance.
func (r *Results) Benchmarks() []Benchmark { return slices.Clone(r.order) }

// Values returns the samples of b in a tidied unit such as "sec/op".
func (r *Results) Values(b Benchmark, unit string) []float64 {
	if s := r.series[b]; s != nil {
		return slices.Clone(s.values[unit])
	}
	return nil
}

// Sample returns the median of each unit of b. It is empty if b has no results.
func (r *Results) Sample(b Benchmark) Sample {
	sample := Sample{}
	if s := r.series[b]; s != nil {
		for unit, values := range s.values {
			sample[unit] = median(values)
		}
	}
	return sample
}

func (r *Results) problemf(format string, args ...any) {
	r.Problems = append(r.Problems, fmt.Sprintf(format, args...))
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
		if value := result.GetConfig(key); !slices.Contains(s.conditions[key], value) {
			s.conditions[key] = append(s.conditions[key], value)
		}
	}
}

// hasSameUnits tells a line that has lost only its line end from one that has
// lost more: it has just the units of the earlier lines of its benchmark.
func (r *Results) hasSameUnits(result *benchfmt.Result) bool {
	s := r.series[benchmarkOf(result)]
	return s != nil && slices.EqualFunc(s.units, result.Values, func(unit string, v benchfmt.Value) bool {
		return unit == v.Unit
	})
}

// tidy finishes the reader's work, which leaves "0 ns/op" in its first unit.
func tidy(result *benchfmt.Result) {
	for i, v := range result.Values {
		if value, unit := benchunit.Tidy(v.Value, v.Unit); unit != v.Unit {
			result.Values[i] = benchfmt.Value{Value: value, Unit: unit, OrigValue: v.Value, OrigUnit: v.Unit}
		}
	}
}

// isProse reports whether line is a log message such as "Benchmarking on 8
// cores". No benchmark's name goes on in lower case.
func isProse(line []byte) bool {
	rest, ok := bytes.CutPrefix(line, []byte("Benchmark"))
	return ok && len(rest) > 0 && 'a' <= rest[0] && rest[0] <= 'z'
}
