package report

import (
	"encoding/xml"
	"fmt"
	"io"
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
		"| easy | " + escaped + " | at least 1.5× as fast | 4.00× | met |",
		"| hard | " + escaped + " | at least 10× as fast | 4.00× | missed |",
		"| open |  | at least 2× as fast |  | not measured; no time for broken |",
		"1 of 3 targets are met",
		"| external | (3.68 s) | 1.05 s | 525 ms |",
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
	if strings.Contains(text, "\x1b") || !strings.Contains(text, "525 ms") || !strings.Contains(text, "missed") {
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
		formatBytes(0): "0 B", formatBytes(1536): "1.50 KiB", round(formatBytes(64 << 20)): "64 MiB", round(formatPercent(1)): "100%",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
