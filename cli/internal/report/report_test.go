package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/conformance"
)

// markup is a name that each format would act on if it were not escaped.
const markup = "<u>a|b</u>*&\x1b"

// madeUpRun has a part for every section, and markup in every kind of name.
func madeUpRun(day int, slowness float64) *results.Run {
	run := &results.Run{
		Header: results.Header{
			Date: time.Date(2026, 1, day, 0, 0, 0, 0, time.UTC), Command: markup, Version: markup, Count: 6,
			Machine: results.Machine{CPU: markup, CPUs: 2},
		},
		Programs: []results.Program{
			{Name: "external", Role: results.Own, Headline: true},
			{Name: markup, Role: results.Peer, Version: markup, AnyTies: true, Headline: true},
			{Name: "copy", Role: results.Yardstick},
		},
	}
	add := func(key string, w results.Workload) {
		w.Name, w.Title = "Sort/"+key, markup+", "+key
		run.Workloads = append(run.Workloads, w)
		for i, seconds := range []float64{0.5, 2, 0.1} {
			c := &results.Case{ID: results.ID{Workload: w.Name, Program: run.Programs[i].Name}}
			for sample := range 6 - 4*i%6 {
				c.Add(results.Time, slowness*seconds*(1+float64(sample%2)/10))
				c.Add(results.PeakRSS, seconds*100*(1<<20))
			}
			run.Cases = append(run.Cases, c)
		}
	}
	add("shape=zipf/memory=64M", results.Workload{Headline: true, Memory: 64 << 20})
	for n := range int64(3) {
		add(fmt.Sprint("rows=", n+1), results.Workload{Rows: n + 1})
		add(fmt.Sprint("workers=", n+1), results.Workload{Workers: int(n + 1)})
		add(fmt.Sprint("memory=", n+1), results.Workload{Memory: (n + 1) << 30})
	}
	ours, theirs := run.Cases[0].ID, run.Cases[1].ID
	broken := results.ID{Workload: ours.Workload, Program: "broken"}
	run.Cases = append(run.Cases, &results.Case{ID: broken, Failure: results.Wrong, Detail: markup})
	target := func(path string, bound float64, against results.ID) results.Target {
		comparisons := []results.Comparison{{Subject: ours, Against: []results.ID{against}}}
		return results.Target{Path: path, Measure: results.Speedup, Bound: bound, Comparisons: comparisons}
	}
	run.Targets = []results.Target{target("easy", 1.5, theirs), target("hard", 10, theirs), target("open", 2, broken)}
	return run
}

func madeUpReport() *Report {
	elsewhere := madeUpRun(1, 7)
	elsewhere.Machine.CPU = "another"
	conformed := &conformance.Report{Suite: markup, Results: []conformance.Result{
		{Engine: markup, Cases: []conformance.Outcome{{Case: "core/a", Status: conformance.Passed}, {Case: "core/b", Status: conformance.Failed}}},
	}}
	return New([]*results.Run{madeUpRun(3, 1), elsewhere, madeUpRun(2, 2)}, conformed)
}

func render(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var text strings.Builder
	if err := write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestMarkdown(t *testing.T) {
	const escaped = `\<u\>a\|b\</u\>\*\&`
	text := render(t, madeUpReport().WriteMarkdown)
	for _, want := range []string{
		"| external | 525 ms | -5% +5% | 6 | 1.00× |  |  | 50.0 MiB |  |",
		"| " + escaped + "  (any ties) | 2.10 s | range -5% +5% | 2 | 4.00× |  |  | 200 MiB (over the cap) |  |",
		"| broken | wrong output |  |",
		"| easy | " + escaped + " | at least 1.5× as fast | 4.00× | too few samples | undecided |",
		"| open |  | at least 2× as fast |  |  | not measured; no time for broken |",
		"Of 3 targets, 0 met, 0 missed and 2 undecided",
		"| external | (3.68 s) | 1.05 s | 525 ms | -50.0% |",
		"| core | 1/2 FAIL |",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q", want)
		}
	}
	if t.Failed() || strings.Contains(text, "<u>") || strings.Contains(text, "\x1b") {
		t.Errorf("in:\n%s", text)
	}
}

func TestComparisonCannotSteerATerminal(t *testing.T) {
	text := render(t, func(w io.Writer) error { return WriteComparison(w, madeUpRun(1, 1)) })
	if strings.Contains(text, "\x1b") || !strings.Contains(text, "525 ms") || !strings.Contains(text, "undecided") {
		t.Errorf("got:\n%s", text)
	}
}

func TestChartsAreWellFormed(t *testing.T) {
	dir := t.TempDir()
	if err := madeUpReport().WriteDir(dir); err != nil {
		t.Fatal(err)
	}
	readme, _ := os.ReadFile(filepath.Join(dir, "README.md"))
	for _, name := range []string{"headline", "memory", "time-by-rows-1", "time-by-workers-1", "time-by-memory-1", "rss-by-memory-1", "trend-1"} {
		svg, err := os.ReadFile(filepath.Join(dir, name+".svg"))
		if err != nil {
			t.Fatal(err)
		}
		var parsed struct {
			Texts []string `xml:"text"`
		}
		if err := xml.Unmarshal(svg, &parsed); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if !slices.ContainsFunc(parsed.Texts, func(s string) bool { return strings.Contains(s, "<u>a|b</u>") }) {
			t.Errorf("%s lacks the name as text: %q", name, parsed.Texts)
		}
		if strings.Contains(string(svg), "NaN") || strings.Contains(string(svg), "Inf") {
			t.Errorf("%s has a shape with no place", name)
		}
		if !strings.Contains(string(readme), "("+name+".svg)") {
			t.Errorf("README.md does not show %s", name)
		}
	}
}

func TestNothingToChart(t *testing.T) {
	run := madeUpRun(1, 1)
	for _, c := range run.Cases {
		c.Fail(results.TimedOut, "")
	}
	r := New([]*results.Run{run, run}, nil)
	if page := render(t, r.WriteHTML); strings.Contains(page, "<svg") || !strings.Contains(page, "timed out") {
		t.Errorf("got:\n%s", page)
	}
	if r.WriteHeadline(io.Discard) == nil {
		t.Error("a chart of no times was written")
	}
}

func TestFigures(t *testing.T) {
	for got, want := range map[string]string{
		Seconds(0.31249): "312 ms", Seconds(9.996): "10.0 s", Seconds(-0.0012): "-1.20 ms", Seconds(4000): "4000 s",
		Seconds(4e-9): "4.00 ns", Seconds(2.5e-5): "25.0 µs", Seconds(0.9998): "1.00 s", round(formatChange(-0.02)): "-2%",
		formatBytes(0): "0 B", formatBytes(1536): "1.50 KiB", round(formatBytes(64 << 20)): "64 MiB", round(formatPercent(1)): "100%",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// sampled returns a case with so many samples, which rise from seconds in steps of 1%.
func sampled(workload, program string, n int, seconds, cpu, peak float64) *results.Case {
	c := &results.Case{ID: results.ID{Workload: workload, Program: program}}
	for i := range n {
		noise := 1 + float64(i)/100
		c.Add(results.Time, seconds*noise)
		c.Add(results.CPU, cpu*noise)
		c.Add(results.PeakRSS, peak)
		c.Add(results.Spilled, 900)
	}
	return c
}

func TestJudge(t *testing.T) {
	run := &results.Run{Workloads: []results.Workload{{Name: "w", Bytes: 1000}}, Cases: []*results.Case{
		sampled("w", "us", 6, 2, 3, 100), sampled("w", "quick", 6, 4, 6, 1000), sampled("w", "lean", 6, 16, 30, 200), sampled("w", "once", 1, 99, 99, 99),
	}}
	for _, test := range []struct {
		measure results.Measure
		bound   float64
		others  string // of each comparison
		want    string
	}{
		{results.Speedup, 1.9, "lean,quick", "met 2.00 [quick] []"},
		{results.Speedup, 1.99, "lean,quick", "undecided 2.00 [quick] []"},
		{results.Speedup, 2.01, "quick", "undecided 2.00 [quick] []"},
		{results.Speedup, 2.1, "quick", "missed 2.00 [quick] []"},
		{results.Speedup, 2, "once", "undecided 48.29 [once] []"},
		{results.Speedup, 3, "quick lean", "met 4.00 [lean quick] []"},
		{results.Speedup, 2, "broken,lean", "met 8.00 [lean] [broken]"},
		{results.Speedup, 2, "broken", "not measured 0.00 [] [broken]"},
		{results.Slowdown, 0.2, "quick,lean", "met 0.12 [lean] []"},
		{results.Slowdown, 9, "quick,broken", "not measured 0.00 [] [broken]"},
		{results.ExtraTime, 0.005, "quick", "met -2.05 [quick] []"},
		{results.CPUShare, 0.9, "quick,lean", "met 0.50 [quick] []"},
		{results.MemoryShare, 0.4, "quick,lean", "missed 0.50 [lean] []"},
		{results.Peak, 99, "-", "missed 100.00 [] []"},
		{results.Duration, 2.05, "-", "undecided 2.05 [] []"},
		{results.SpillShare, 1, "-", "met 0.90 [] []"},
	} {
		target := results.Target{Measure: test.measure, Bound: test.bound}
		for others := range strings.FieldsSeq(test.others) {
			c := results.Comparison{Subject: run.Cases[0].ID}
			for other := range strings.SplitSeq(others, ",") {
				c.Against = append(c.Against, results.ID{Workload: "w", Program: other})
			}
			target.Comparisons = append(target.Comparisons, c)
		}
		v, program := judge(run, target), func(id results.ID) string { return id.Program }
		if got := fmt.Sprintf("%s %.2f %v %v", v.outcome, v.figure.Median, names(v.against, program), names(v.absent, program)); got != test.want {
			t.Errorf("%v: got %s", test, got)
		}
	}
}

// A ratio's interval leaves out 1 exactly when benchstat finds a difference.
func TestIntervalsAgreeWithBenchstat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	differences := 0
	for range 500 {
		var a, b results.Case
		for i, c := range []*results.Case{&a, &b} {
			for range 1 + random.IntN(12) {
				c.Add(results.Time, 1+0.3*float64(i)+random.Float64())
			}
		}
		ratio := between(&a, &b, results.Time, func(a, b float64) float64 { return a / b })
		if apart := ratio.Confident && (ratio.Low > 1 || ratio.High < 1); apart != differ(&a, &b, results.Time) {
			t.Fatalf("%v and %v have the interval %+v", a.Values, b.Values, ratio)
		} else if apart {
			differences++
		}
	}
	if differences < 50 || differences > 450 {
		t.Errorf("%d of 500 differ, which tests too little", differences)
	}
}

func TestWinners(t *testing.T) {
	run := &results.Run{Header: results.Header{Machine: results.Machine{CPUs: 2}}}
	for _, name := range []string{"small", "big", "auto"} {
		run.Programs = append(run.Programs, results.Program{Name: name, Role: results.Own})
	}
	for _, rows := range []int64{1000, 2000} {
		for _, memory := range []int64{0, 64} {
			w := results.Workload{Name: fmt.Sprintf("Sort/rows=%d/memory=%d", rows, memory), Title: fmt.Sprint(rows, " in ", memory), Rows: rows, Memory: memory}
			run.Workloads = append(run.Workloads, w)
			run.Cases = append(run.Cases, sampled(w.Name, "small", 6, float64(rows*rows), 1, float64(rows)/20),
				sampled(w.Name, "big", 6, 2e6, 1.01, 60), sampled(w.Name, "auto", 6, 0.1, 0.1, 1))
		}
	}
	r := New([]*results.Run{run}, nil)
	text := render(t, r.WriteMarkdown)
	for _, want := range []string{
		"results\n\n## Which engine to use\n",
		"| 1000 in 0 | small | small ≈ big | small |",
		"| 2000 in 0 | big | small ≈ big | big |",
		"| 2000 in 64 | big | big | big |", // small is over the cap
		"big wins or ties on time in 2 of 4 workloads, on CPU time in 4 and on memory in 2; its clearest lead is 2.00× in time, on 2000 in 0.",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
	if charts := r.sections[0].Charts; len(charts) != 3 || len(charts[0].Bars) != 4 {
		t.Errorf("want three maps of four cells, got %+v", charts)
	}
}

func TestTheLongestBarHasTheLargestNumber(t *testing.T) {
	run := madeUpRun(1, 1)
	c := timeBars.chart(run, run.Workloads[0])[0]
	if ratio := c.Bars[1].Width / c.Bars[0].Width; ratio < 3.99 || ratio > 4.01 {
		t.Errorf("2.10 s is drawn %.2f times as long as 525 ms", ratio)
	}
}

func TestTrendShowsFourPercent(t *testing.T) {
	var paths []string
	for day, ns := range []float64{4, 4.16} {
		text := fmt.Sprintf("commit: %d23abcdef0123\ndate: 2027-01-0%[1]d\n", day+1)
		for i := range 6 {
			text += fmt.Sprintf("BenchmarkAdd-2 1000 %.3f ns/op\n", ns+float64(i-3)/1000)
		}
		paths = slices.Insert(paths, 0, filepath.Join(t.TempDir(), "r.txt"))
		if err := os.WriteFile(paths[0], []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	r, err := Load(paths, "")
	if err != nil {
		t.Fatal(err)
	}
	text := render(t, r.WriteMarkdown)
	if !strings.Contains(text, "| 123abcd 2027-01-01 | 223abcd 2027-01-02 | Change |") || !strings.Contains(text, "| 4.00 ns | 4.16 ns | +4.0% |") {
		t.Errorf("got:\n%s", text)
	}
	trend := r.charts()[len(r.charts())-1]
	if rise := trend.Dots[0].Y - trend.Dots[1].Y; rise < (plotBottom-plotTop)/3 {
		t.Errorf("4%% is %.0f pixels high", rise)
	}
}

func TestCommit(t *testing.T) {
	for version, want := range map[string]string{
		"97f80bd": "97f80bd", "v1.2.0-3-g97f80bd-dirty": "97f80bd+", "v0.0.0-20270102095449-97f80bd12345": "97f80bd", "v1.2.0": "v1.2.0",
	} {
		if got := commit(&results.Run{Header: results.Header{Version: version}}); got != want {
			t.Errorf("%s: got %s", version, got)
		}
	}
}

func TestReleasedResultsAreReported(t *testing.T) {
	r, err := Load([]string{"../../../bench/results/testdata/released.txt"}, "")
	if err != nil {
		t.Fatal(err)
	}
	if text := render(t, r.WriteMarkdown); !strings.Contains(text, "Of 63 targets") || !strings.Contains(text, "| auto | 443 ms |") || strings.Contains(text, notMeasured) {
		t.Errorf("got:\n%s", text)
	}
}

func TestOnlyADifferenceThatBenchstatFindsIsShownAsOne(t *testing.T) {
	run := &results.Run{Workloads: []results.Workload{{Name: "w"}}, Cases: []*results.Case{
		sampled("w", "a", 6, 1, 1, 1), sampled("w", "close", 6, 1.012, 1, 1), sampled("w", "apart", 6, 1.1, 1, 1), sampled("w", "once", 1, 2.05, 1, 1),
	}}
	var got []string
	for _, row := range caseTable(run, run.Workloads).Rows[1:] {
		got = append(got, row.Cells[4])
	}
	if want := []string{"1.00×", "≈1.01×", "1.10×", "≈2.00×"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
