package gate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchunit"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The largest files that the gate reads, in MiB.
const (
	maxResultsMiB = 64
	maxPolicyMiB  = 1
)

func readAtMost(path string, mib int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, mib<<20+1))
	if int64(len(text)) > mib<<20 {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, mib)
	}
	return text, err
}

// ReadFile reads a file of results. A damaged file is no error: see Problems.
func ReadFile(path string) (*Results, error) {
	text, err := readAtMost(path, maxResultsMiB)
	if err != nil {
		return nil, err
	}
	r := new(Results)
	r.Parse(path, text)
	return r, nil
}

// Parse adds the results in text, which is in Go benchmark format or comes from
// go test -json. Damage is recorded in Problems, under the given name.
func (r *Results) Parse(name string, text []byte) {
	// PowerShell redirects output as UTF-16.
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err == nil && bytes.Contains(text, []byte(`"Action":"output"`)) {
		text, err = outputOfEvents(text)
	}
	if err != nil {
		r.problemf("%s is damaged: %v", name, err)
	}

	// The reader passes over lines that it does not know. They may hold a
	// result, so each goes to otherLine.
	p := &parser{Results: r, name: name, rest: text}
	reader := benchfmt.NewReader(bytes.NewReader(text), name)
	for reader.Scan() {
		_, number := reader.Result().Pos()
		for p.number+1 < number {
			p.otherLine(p.nextLine())
		}
		if p.number < number { // a Unit line can give several records
			p.record(reader.Result(), p.nextLine())
		}
	}
	for len(p.rest) > 0 {
		p.otherLine(p.nextLine())
	}
	p.endAnnouncement("")
	if err := reader.Err(); err != nil {
		r.problemf("damaged file: %v", err)
	}
	if r.units == nil {
		r.units = benchfmt.UnitMetadataMap{}
	}
	maps.Copy(r.units, reader.Units())
	r.parseRunNotes(name, text)
}

// outputOfEvents returns the text that go test would have printed without -json.
// One line may be spread over several events, among those of other packages.
func outputOfEvents(text []byte) ([]byte, error) {
	outputs := map[string][]byte{}
	for line := range bytes.Lines(text) {
		var event struct{ Package, Output string }
		if !bytes.HasPrefix(line, []byte("{")) {
			event.Output = string(line) // standard error, sent to the same file
		} else if err := json.Unmarshal(line, &event); err != nil {
			return nil, err
		}
		outputs[event.Package] = append(outputs[event.Package], event.Output...)
	}
	var joined [][]byte
	for _, pkg := range slices.Sorted(maps.Keys(outputs)) {
		joined = append(joined, outputs[pkg])
	}
	return bytes.Join(joined, []byte("\n")), nil
}

// A parser accounts for every line of one file.
type parser struct {
	*Results
	name   string
	rest   []byte
	number int // of the line read last

	pkg       string
	announced string // a benchmark that go test -v has begun, until it has an outcome
}

func (p *parser) nextLine() string {
	line := p.rest
	if end := bytes.IndexByte(line, '\n'); end >= 0 {
		line = line[:end+1]
	}
	p.rest = p.rest[len(line):]
	p.number++
	return string(line)
}

func (p *parser) faultf(format string, args ...any) {
	p.problemf("%s:%d: %s", p.name, p.number, fmt.Sprintf(format, args...))
}

func (p *parser) record(record benchfmt.Record, line string) {
	switch record := record.(type) {
	case *benchfmt.SyntaxError:
		if isProse(line) {
			p.otherLine(line)
		} else {
			p.faultf("damaged line: %s", record.Msg)
		}
	case *benchfmt.Result:
		tidy(record)
		p.endAnnouncement("Benchmark" + record.Name.String())
		switch {
		case slices.ContainsFunc(record.Values, func(v benchfmt.Value) bool { return !finite(v.Value) }):
			p.faultf("damaged line: a measurement is not a finite number")
		case !strings.HasSuffix(line, "\n") && !p.hasSameUnits(record):
			p.faultf("the last line is cut short")
		default:
			p.add(record)
		}
	}
}

var (
	// failureLine matches what go test prints when a benchmark or a build fails.
	failureLine = lazyRegexp(`^(?:\s*--- FAIL|FAIL\b|panic: |fatal error: |signal: )`)
	// figures matches the end of a result, and loggedLine a message from b.Log.
	figures    = lazyRegexp(`\d\s+[\d.]+ \S+/op\b|Benchmark[^a-z\s]\S*\s+\d+\s+[\d.]+ \S`)
	loggedLine = lazyRegexp(`^\s+\S+\.go:\d+: `)
)

// lazyRegexp keeps the cost of compiling out of every other command's start.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func (p *parser) otherLine(line string) {
	text := strings.TrimSpace(line)
	_, skipped, isSkip := strings.Cut(text, "--- SKIP: Benchmark")
	switch {
	case text == "" || loggedLine().MatchString(line):
	case strings.HasPrefix(line, "pkg:"):
		p.pkg = strings.TrimSpace(text[len("pkg:"):])
	case failureLine().MatchString(line):
		if _, name, ok := strings.Cut(text, "--- FAIL: Benchmark"); ok || p.announced != "" {
			p.failed = append(p.failed, Benchmark{p.pkg, cmp.Or(name, strings.TrimPrefix(p.announced, "Benchmark"))})
		}
		p.announced = ""
		p.faultf("the file records a failure: %q", text)
	case isSkip:
		p.endAnnouncement("Benchmark" + skipped)
		p.Skip(Benchmark{p.pkg, skipped})
	case figures().MatchString(line) && text[0] != '#':
		p.faultf("other output is mixed into a result; end it with a line end and use go test -v, or use --base: %.80q", text)
	case !strings.HasPrefix(line, "Benchmark") || isProse(line):
	case !strings.HasSuffix(line, "\n"):
		p.faultf("the last line is cut short")
	default:
		p.endAnnouncement(text)
		p.announced = text
	}
}

// endAnnouncement checks that next, the name on the current line, is that of
// the announced benchmark or of one below it.
func (p *parser) endAnnouncement(next string) {
	if !strings.HasPrefix(next, p.announced) {
		p.faultf("%s began and gave no result", p.announced)
	}
	p.announced = ""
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
func isProse(line string) bool {
	rest, ok := strings.CutPrefix(line, "Benchmark")
	return ok && len(rest) > 0 && 'a' <= rest[0] && rest[0] <= 'z'
}
