package gate

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/onesort/onesort/bench/results"
)

var defaults = Policy{Threshold: DefaultThreshold}

// lines writes n samples spread evenly within the given share of value.
func lines(name string, n int, value, spread float64, unit string) string {
	var text strings.Builder
	for i := range n {
		offset := float64((i*73)%n)/float64(max(n-1, 1))*2 - 1
		fmt.Fprintf(&text, "Benchmark%s 100 %g %s\n", name, value*(1+spread*offset), unit)
	}
	return text.String()
}

func steady(name string, value float64, unit string) string {
	return lines(name, 10, value, 0.01, unit)
}

// asJSON writes text as go test -json does, which sends a name and its figures
// in two events, with other packages' events between them.
func asJSON(text string) string {
	var events strings.Builder
	for line := range strings.Lines("pkg: p\n" + text) {
		for _, part := range strings.SplitAfterN(line, " ", 2) {
			fmt.Fprintf(&events, `{"Time":"2026-01-01T00:00:00Z","Action":"output","Package":"p","Output":%q}`+"\n", part)
			events.WriteString(`{"Action":"output","Package":"q","Output":"ok\n"}` + "\n")
		}
	}
	return events.String()
}

func parse(name, text string) *Results {
	r := new(Results)
	r.Parse(name, []byte(text))
	return r
}

func compare(before, after string, policy Policy) *Report {
	return Compare(parse("old.txt", before), parse("new.txt", after), policy)
}

func expect(t *testing.T, report *Report, verdict Verdict, mention string) {
	t.Helper()
	if text := report.Text(true); report.Verdict != verdict || !strings.Contains(text, mention) {
		t.Errorf("want %s, mentioning %q; got\n%s", verdict, mention, text)
	}
}

func TestCompare(t *testing.T) {
	base := steady("A-8", 1000, "ns/op")
	slower := steady("A-8", 1100, "ns/op")
	allocs := func(n int, value float64) string { return lines("A", n, value, 0, "allocs/op") }
	drifting := func(value float64) string {
		return lines("A", 100, 0.85*value, 0.01, "ns/op") + lines("A", 100, 1.15*value, 0.01, "ns/op")
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(slower)

	for _, c := range []struct {
		name, before, after string
		want                Verdict
		mention             string
	}{
		{"unchanged", base, base, Pass, "+0.0%"},
		{"slower", base, slower, Regression, "+10.0%"},
		{"significant but within the threshold", base, steady("A-8", 1040, "ns/op"), Pass, "+4.0%"},
		{"faster", slower, base, Pass, "improvement"},
		{"one stall hides nothing", base, slower + "BenchmarkA-8 1 9000 ns/op\n", Regression, ""},
		{"one stall fails nothing", base, base + "BenchmarkA-8 1 9000 ns/op\n", Pass, ""},

		{"more throughput", steady("A", 100, "MB/s"), steady("A", 120, "MB/s"), Pass, "improvement"},
		{"less throughput", steady("A", 100, "MB/s"), steady("A", 90, "MB/s"), Regression, "-10.0%"},
		{"a rate of our own", steady("A", 100, "rows/s"), steady("A", 90, "rows/s"), Regression, ""},
		{"a size of our own", steady("A", 100, "peak-RSS-bytes"), steady("A", 120, "peak-RSS-bytes"), Regression, ""},
		{"bytes for each nanosecond", steady("A", 2, "bytes/ns"), steady("A", 1, "bytes/ns"), Regression, ""},
		{"bytes for each cycle", steady("A", 2, "bytes/cycle"), steady("A", 1, "bytes/cycle"), Regression, ""},
		{"a rate in words", steady("A", 2, "rows-per-sec"), steady("A", 1, "rows-per-sec"), Regression, ""},
		{"cycles for each byte", steady("A", 1, "cycles/byte"), steady("A", 2, "cycles/byte"), Regression, ""},
		{"bytes for each row", steady("A", 1, "B/row"), steady("A", 2, "B/row"), Regression, ""},
		{"bytes for something unknown", steady("A", 2, "bytes/joule"), steady("A", 1, "bytes/joule"), Undecided, "which way is better"},
		{"a cost for each second", steady("A", 1, "gc-ms/s"), steady("A", 2, "gc-ms/s"), Undecided, "which way is better"},
		{"declared direction", "Unit score better=higher\n" + steady("A", 100, "score"), steady("A", 90, "score"), Regression, ""},
		{"redeclared direction", "Unit x better=lower\n" + steady("A", 1, "x"), "Unit x better=higher\n" + steady("A", 2, "x"), Regression, ""},
		{"unknown direction, changed", steady("A", 100, "score"), steady("A", 80, "score"), Undecided, "which way is better"},
		{"unknown direction, unchanged", steady("A", 100, "score"), steady("A", 100, "score"), Pass, ""},

		{"exact", allocs(4, 10), allocs(4, 11), Regression, "exact"},
		{"exact, within the threshold", allocs(4, 100), allocs(4, 101), Pass, "exact"},
		{"one 3 among 2s", allocs(6, 2), allocs(2, 2) + allocs(1, 3) + allocs(3, 2), Pass, "exact"},
		{"one 2 among 3s", allocs(6, 2), allocs(5, 3) + allocs(1, 2), Regression, "exact"},
		{"one 200 among 2s", allocs(6, 2), allocs(5, 2) + allocs(1, 200), Undecided, "too noisy"},
		{"as many 3s as 2s", allocs(6, 2), allocs(4, 2) + allocs(3, 3), Undecided, "too noisy"},
		{"from zero", allocs(4, 0), allocs(4, 1), Regression, "+Inf%"},
		{"to zero", allocs(4, 1), allocs(4, 0), Pass, "-100.0%"},
		{"zero throughout", allocs(4, 0), allocs(4, 0), Pass, ""},
		{"noisy, from zero", lines("A", 10, 0, 0, "B/op"), steady("A", 64, "B/op"), Regression, ""},
		{"zero in an untidied unit", lines("A", 10, 0, 0, "ns/op"), steady("A", 64, "ns/op"), Regression, "sec/op"},
		{"one sample does not agree with itself", allocs(1, 10), allocs(1, 10), Undecided, "too few samples"},
		{"declared exact", "Unit allocs/op assume=exact\n" + allocs(1, 10), "Unit allocs/op assume=exact\n" + allocs(1, 12), Regression, ""},

		{"too few samples", base, lines("A-8", 3, 2000, 0.01, "ns/op"), Undecided, "too few samples: 3"},
		{"too noisy", lines("A", 10, 1000, 0.3, "ns/op"), lines("A", 10, 1000, 0.3, "ns/op"), Undecided, "rule out that it is 10% worse"},
		{"beyond the threshold, unproven", lines("A", 4, 1000, 0.01, "ns/op") + allocs(4, 1), lines("A", 4, 1052, 0.018, "ns/op") + allocs(4, 1), Undecided, "too noisy to prove"},
		{"many samples outweigh noise", lines("A", 200, 1000, 0.2, "ns/op"), lines("A", 200, 1000, 0.2, "ns/op"), Pass, ""},
		{"but not drift", drifting(1000), drifting(1200), Undecided, "too noisy"},
		{"empty baseline", "", base, Undecided, "old side is empty"},
		{"no results", base, "PASS\n", Undecided, "new side is empty"},
		{"nothing in common", base, steady("A-4", 1000, "ns/op"), Undecided, "gone"},
		{"benchmark gone", base + steady("B", 5, "ns/op"), base, Undecided, "B: gone"},
		{"unit gone", base + steady("A-8", 5, "B/op"), base, Undecided, "A-8: gone"},
		{"benchmark added", base, base + lines("B", 1, 5, 0, "ns/op"), Pass, "1 new"},
		{"a regression outranks the undecided", base + steady("B", 5, "ns/op"), slower + "BenchmarkC 1\n", Regression, "B: gone"},

		{"another CPU", "cpu: Z80\n" + base, "cpu: 6502\n" + slower, Undecided, `different cpu: "Z80" and "6502"`},
		{"spaces after the CPU's name", "cpu: Z80    \n" + base, "cpu: Z80\n" + base, Pass, ""},
		{"a file from two CPUs", "cpu: a\n" + base, "cpu: a\n" + base + "cpu: b\n" + base, Undecided, "different cpu"},
		{"another data set", "dataset: a\n" + base, "dataset: b\n" + base, Undecided, "different dataset"},
		{"another commit and date", "commit: a\ndate: 1\n" + base, "commit: b\ndate: 2\n" + base, Pass, ""},
		{"log lines", base, "warning: slow\nBenchmarking now\nBenchmarkA\n" + base, Pass, ""},
		{"one name in two packages", "pkg: p\n" + base + "pkg: q\n" + slower, "pkg: p\n" + slower + "pkg: q\n" + base, Regression, "p.A-8"},

		{"garbled line", base, "BenchmarkA-8 100 fast ns/op\n" + base, Undecided, "new.txt:1: damaged"},
		{"printing before the name", base + "loading... BenchmarkB-8 \tloading... 100\t5 ns/op\n", base, Undecided, "old.txt:11: other output is mixed"},
		{"printing that looks like configuration", base, base + "state: BenchmarkB-8 100 5 ns/op\n", Undecided, "new.txt:11: other output is mixed"},
		{"printing that ends its line", base, base + "[BenchmarkB-8 \t]\n  100\t5 ns/op\n", Undecided, "other output is mixed"},
		{"a logged result", base, base + "    a_test.go:7: took 100 5 ns/op\n", Pass, ""},
		{"announced, with no result", "BenchmarkB\n" + base, "BenchmarkB\n" + base, Undecided, "BenchmarkB began and gave no result"},
		{"announced, with results below it", base, "BenchmarkB\nBenchmarkB/x\n" + steady("B/x-8", 1, "ns/op") + base, Pass, ""},
		{"skipped on both sides", base + "BenchmarkB\n--- SKIP: BenchmarkB\n", base + "--- SKIP: BenchmarkB\n", Pass, "B: skipped on both sides"},
		{"skipped on the old side", base + "--- SKIP: BenchmarkB\n", base + steady("B/x-8", 1, "ns/op"), Undecided, "B/x-8: the old side skipped it"},
		{"go test -json", asJSON(base), asJSON(slower), Regression, "10+10"},
		{"go test -json, cut short", asJSON(base), asJSON(base) + `{"Action":"out`, Undecided, "damaged"},
		{"go test -json, failed", asJSON(base), asJSON(base + "FAIL\n"), Undecided, "records a failure"},
		{"NaN", base, base + "BenchmarkA-8 100 NaN ns/op\n", Undecided, "new.txt:11: damaged"},
		{"cut inside a unit", base, base + "BenchmarkA-8 100 1000 ns/", Undecided, "cut short"},
		{"cut inside a name", base + "BenchmarkB", base, Undecided, "cut short"},
		{"a failed run", base, base + "--- FAIL: BenchmarkB\nFAIL\n", Undecided, "records a failure"},
		{"a crash is not a deletion", base + steady("B-8", 1, "ns/op"), base + "BenchmarkB\npanic: oops\n", Undecided, "B-8: the new side failed"},
		{"a crashed run", base + "panic: oops\n", base, Undecided, "records a failure"},
		{"no last line end", base, strings.TrimSuffix(base, "\n"), Pass, ""},
		{"CRLF and a byte-order mark", base, "\ufeff" + strings.ReplaceAll(slower, "\n", "\r\n"), Regression, "10+10"},
		{"UTF-16", base, utf16, Regression, "10+10"},
	} {
		t.Run(c.name, func(t *testing.T) { expect(t, compare(c.before, c.after, defaults), c.want, c.mention) })
	}
}

func TestCompareReadsTheNotesOfOnesortBench(t *testing.T) {
	write := func(edit func(*results.Run)) string {
		run := &results.Run{Workloads: []results.Workload{{Name: "Sort/rows=1k", Fingerprint: "aa"}}}
		good := &results.Case{ID: results.ID{Workload: "Sort/rows=1k", Program: "inmem"}}
		for i := range 10 {
			good.Add(results.Time, 1+float64(i)/1000)
		}
		run.Cases = []*results.Case{good, {ID: results.ID{Workload: "Sort/rows=1k", Program: "peer"}, Failure: results.Missing}}
		edit(run)
		var text strings.Builder
		if err := run.Write(&text); err != nil {
			t.Fatal(err)
		}
		return text.String()
	}
	whole := write(func(*results.Run) {})
	expect(t, compare(whole, write(func(r *results.Run) { r.Version = "v2" }), defaults), Pass, "")

	for mention, edit := range map[string]func(*results.Run){
		"interrupted":       func(r *results.Run) { r.Interrupted = true },
		"timed out":         func(r *results.Run) { r.Cases[1].Fail(results.TimedOut, "") },
		"wrong output":      func(r *results.Run) { r.Cases[0].Fail(results.Wrong, "") },
		"different dataset": func(r *results.Run) { r.Workloads[0].Fingerprint = "bb" },
		"different cpus":    func(r *results.Run) { r.Machine.CPUs = 64 },
	} {
		expect(t, compare(whole, write(edit), defaults), Undecided, mention)
		expect(t, compare(write(edit), whole, defaults), Undecided, mention)
	}
}

func TestAHundredUnchangedBenchmarksRarelyFail(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	file := func() string {
		var text strings.Builder
		for i := range 100 * 10 {
			fmt.Fprintf(&text, "BenchmarkN%d 1 %g ns/op\n", i/10, 1000*math.Exp(0.1*random.NormFloat64()))
		}
		return text.String()
	}
	failures := 0
	for range 50 {
		// With no threshold, only the correction holds false alarms back.
		if compare(file(), file(), Policy{}).Verdict == Regression {
			failures++
		}
	}
	if failures > 1 {
		t.Errorf("%d of 50 runs failed", failures)
	}
}

func TestFilesPastTheLimitAreRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, 64<<20+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadFile(path); err == nil || !strings.Contains(err.Error(), "limit of 64 MiB") {
		t.Errorf("results: got %v", err)
	}
	if _, err := ReadPolicy(path); err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
		t.Errorf("policy: got %v", err)
	}
}

func TestSelect(t *testing.T) {
	text := steady("Sort/engine=inmem-2", 1, "ns/op") + steady("Sort/engine=external-2", 1, "ns/op") + steady("Parse-2", 1, "ns/op")
	for pattern, want := range map[string]int{"": 3, "Sort": 2, "/inmem$": 1, "^BenchmarkParse$": 1, "Parse/x": 0, "Sort/inmem|Parse": 2, "Sort/(inmem|external)": 2} {
		selection, err := ParseSelection(pattern)
		if err != nil {
			t.Fatal(err)
		}
		if got := compare(text, text, Policy{Selection: selection}).Comparisons; len(got) != want {
			t.Errorf("%q selects %v, want %d", pattern, got, want)
		}
	}
	typo, _ := ParseSelection("Sort|Prase")
	expect(t, compare(text, text, Policy{Threshold: DefaultThreshold, Selection: typo}), Undecided, `no benchmark matches "Prase"`)
}

func TestShardsCoverEachBenchmarkOnce(t *testing.T) {
	var two, eight string // as machines with two and eight processors name them
	for i := range 20 {
		two += steady(fmt.Sprintf("N%d/n-10-2", i), 1, "ns/op")
		eight += steady(fmt.Sprintf("N%d/n-10-8", i), 1, "ns/op")
	}
	for _, count := range []uint32{3, 50} { // some of 50 are empty
		seen := map[string]int{}
		for i := range count {
			text := []string{two, eight}[i%2]
			report := compare(text, text, Policy{Threshold: DefaultThreshold, Shard: Shard{i + 1, count}})
			expect(t, report, Pass, "this is shard")
			for _, c := range report.Comparisons {
				stem, _ := c.SplitName()
				seen[stem]++
			}
		}
		if len(seen) != 20 || slices.Max(slices.Collect(maps.Values(seen))) != 1 {
			t.Errorf("%d shards judged %v", count, seen)
		}
	}
	for _, bad := range []string{"0/2", "3/2", "1", "1/2x", "-1/2"} {
		if new(Shard).Set(bad) == nil {
			t.Errorf("%s was accepted", bad)
		}
	}
}
